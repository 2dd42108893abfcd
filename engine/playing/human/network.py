"""From cues to the chance of each legal move.

A move's first layer is the sum of its cues' rows. The position's cues and the player's rating sum
to a *context* in three parts: biases for the first layer, weights from it straight to the move's
appeal, and biases for a small second layer. The chances are the softmax of the appeals.
"""

import math

from plywise.engine.board.moves import MAX_MOVES
from plywise.engine.jit import F32, Array, array, entry, inline, kernel, single, skip, struct
from plywise.engine.playing.human.decisions import Archive, Decision, recall
from plywise.engine.playing.human.features import Noted
from plywise.engine.playing.human.move_features import notice
from plywise.engine.playing.human.position_features import Scene, survey

Floats = Array[F32]

MAX_WIDTH, MAX_NARROW = 256, 32
MIDDLE_RATING, RATING_UNIT = 1700, 500
RATING_POWERS = 3  # the context is a quadratic in the rating
ZERO = single(0)


@struct
class Weights:
    """Each array is a matrix, row after row."""

    width: int  # of the first layer
    narrow: int  # of the second
    context_width: int
    of_move: Floats  # by case of a cue
    of_position: Floats
    of_rating: Floats  # by power
    second: Floats  # by neuron of the second layer
    output: Floats


@struct
class Option:
    noted: Noted
    chance: float
    first: Floats = array(MAX_WIDTH)
    second: Floats = array(MAX_NARROW)


@struct
class Mind:
    """One decision, as it passes through the network."""

    scene: Scene
    noted: Noted
    context: Floats = array(2 * MAX_WIDTH + MAX_NARROW)
    options: Array[Option] = array(MAX_MOVES)


@inline
def add_scaled(total: Floats, row: Floats, scale: F32, width: int) -> None:
    for index in range(width):
        total[index] += scale * row[index]


@inline
def dot(one: Floats, other: Floats, width: int) -> F32:
    total = ZERO
    for index in range(width):
        total += one[index] * other[index]
    return total


@inline
def power_of(rating: float, power: int) -> float:
    return math.pow((rating - MIDDLE_RATING) / RATING_UNIT, float(power))


@kernel
def _add_rows(total: Floats, matrix: Floats, noted: Noted, width: int) -> None:
    """Four at a time, as most of the time would otherwise go in loading and storing `total`."""
    rows, whole = noted.rows, noted.count - noted.count % 4
    for at in range(0, whole, 4):
        a, b = skip(matrix, rows[at] * width), skip(matrix, rows[at + 1] * width)
        c, d = skip(matrix, rows[at + 2] * width), skip(matrix, rows[at + 3] * width)
        for index in range(width):
            total[index] += a[index] + b[index] + c[index] + d[index]
    for at in range(whole, noted.count):
        add_scaled(total, skip(matrix, rows[at] * width), 1.0, width)


@kernel
def observe(mind: Mind, archive: Archive, decision: Decision) -> None:
    """Note all cues. `archive.story` must be the decision's."""
    outlooks, choices = skip(archive.outlooks, decision.first_outlook), decision.choices
    survey(mind.scene, archive.story, outlooks, choices, mind.noted)
    for index in range(choices):
        notice(mind.scene, archive.story, outlooks, choices, index + 1, mind.options[index].noted)


@kernel
def weigh(weights: Weights, mind: Mind, choices: int, rating: float) -> None:
    """Give each observed option its chance."""
    size = weights.context_width
    for index in range(size):
        mind.context[index] = 0
    _add_rows(mind.context, weights.of_position, mind.noted, size)
    for power in range(RATING_POWERS):
        add_scaled(
            mind.context, skip(weights.of_rating, power * size), power_of(rating, power), size
        )
    most, total = -math.inf, 0.0
    for index in range(choices):
        mind.options[index].chance = _appeal(weights, mind.context, mind.options[index])
        most = max(most, mind.options[index].chance)
    for index in range(choices):
        mind.options[index].chance = math.exp(mind.options[index].chance - most)
        total += mind.options[index].chance
    for index in range(choices):
        mind.options[index].chance /= total


@kernel
def _appeal(weights: Weights, context: Floats, option: Option) -> float:
    width, first = weights.width, option.first
    for index in range(width):
        first[index] = context[index]
    _add_rows(first, weights.of_move, option.noted, width)
    for index in range(width):
        first[index] = first[index] if first[index] > ZERO else ZERO
    for neuron in range(weights.narrow):
        total = context[2 * width + neuron] + dot(
            first, skip(weights.second, neuron * width), width
        )
        option.second[neuron] = max(total, ZERO)
    straight = dot(first, skip(context, width), width)
    return straight + dot(option.second, weights.output, weights.narrow)


@entry
def find_chances(
    weights: Weights,
    mind: Mind,
    archive: Archive,
    decision: Decision,
    ratings: Array[float],
    chances: Array[float],
) -> None:
    """Fill `chances` with a row for each of `ratings`."""
    recall(archive, decision)
    observe(mind, archive, decision)
    for row in range(len(ratings)):
        weigh(weights, mind, decision.choices, ratings[row])
        for index in range(decision.choices):
            chances[row * decision.choices + index] = mind.options[index].chance
