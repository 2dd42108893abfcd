"""From features to the chance of each legal move.

A move's first layer is the sum of its features' rows. The position's features and the player's
rating sum to a *context* in three parts: biases for the first layer, weights from it straight to
the move's logit, and biases for a small second layer. The chances are the softmax of the logits.
"""

import math

from plywise.engine.board.moves import MAX_MOVES
from plywise.engine.jit import F32, Array, array, entry, inline, kernel, single, skip, struct
from plywise.engine.playing.human.decisions import Decision, GameRecords, replay_to
from plywise.engine.playing.human.features import ActiveFeatures
from plywise.engine.playing.human.move_features import add_move_features
from plywise.engine.playing.human.position_features import PositionSummary, add_position_features

Floats = Array[F32]

MAX_WIDTH, MAX_SECOND_WIDTH = 256, 32
MIDDLE_RATING, RATING_UNIT = 1700, 500
RATING_POWERS = 3  # the context is a quadratic in the rating
ZERO = single(0)


@struct
class PolicyWeights:
    """Each array is a matrix, row after row."""

    width: int  # of the first layer
    second_width: int  # of the second
    context_width: int
    of_move: Floats  # by case of a feature
    of_position: Floats
    of_rating: Floats  # by power
    second: Floats  # by neuron of the second layer
    output: Floats


@struct
class MoveActivations:
    active: ActiveFeatures
    chance: float
    first: Floats = array(MAX_WIDTH)
    second: Floats = array(MAX_SECOND_WIDTH)


@struct
class ForwardPass:
    """One decision, as it passes through the network."""

    summary: PositionSummary
    active: ActiveFeatures
    context: Floats = array(2 * MAX_WIDTH + MAX_SECOND_WIDTH)
    moves: Array[MoveActivations] = array(MAX_MOVES)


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
def _add_rows(total: Floats, matrix: Floats, active: ActiveFeatures, width: int) -> None:
    """Four at a time, as most of the time would otherwise go in loading and storing `total`."""
    rows, whole = active.rows, active.count - active.count % 4
    for at in range(0, whole, 4):
        a, b = skip(matrix, rows[at] * width), skip(matrix, rows[at + 1] * width)
        c, d = skip(matrix, rows[at + 2] * width), skip(matrix, rows[at + 3] * width)
        for index in range(width):
            total[index] += a[index] + b[index] + c[index] + d[index]
    for at in range(whole, active.count):
        add_scaled(total, skip(matrix, rows[at] * width), 1.0, width)


@kernel
def extract_features(forward: ForwardPass, records: GameRecords, decision: Decision) -> None:
    """Of the position and of each move. `records.recent` must be the decision's."""
    all_scores, choices = skip(records.all_scores, decision.first_scores), decision.choices
    add_position_features(forward.summary, records.recent, all_scores, choices, forward.active)
    for index in range(choices):
        add_move_features(
            forward.summary,
            records.recent,
            all_scores,
            choices,
            index + 1,
            forward.moves[index].active,
        )


@kernel
def run_network(weights: PolicyWeights, forward: ForwardPass, choices: int, rating: float) -> None:
    """Give each move its chance, once its features are extracted."""
    size = weights.context_width
    for index in range(size):
        forward.context[index] = 0
    _add_rows(forward.context, weights.of_position, forward.active, size)
    for power in range(RATING_POWERS):
        add_scaled(
            forward.context, skip(weights.of_rating, power * size), power_of(rating, power), size
        )
    most, total = -math.inf, 0.0
    for index in range(choices):
        forward.moves[index].chance = _logit(weights, forward.context, forward.moves[index])
        most = max(most, forward.moves[index].chance)
    for index in range(choices):
        forward.moves[index].chance = math.exp(forward.moves[index].chance - most)
        total += forward.moves[index].chance
    for index in range(choices):
        forward.moves[index].chance /= total


@kernel
def _logit(weights: PolicyWeights, context: Floats, move: MoveActivations) -> float:
    width, first = weights.width, move.first
    for index in range(width):
        first[index] = context[index]
    _add_rows(first, weights.of_move, move.active, width)
    for index in range(width):
        first[index] = first[index] if first[index] > ZERO else ZERO
    for neuron in range(weights.second_width):
        total = context[2 * width + neuron] + dot(
            first, skip(weights.second, neuron * width), width
        )
        move.second[neuron] = max(total, ZERO)
    straight = dot(first, skip(context, width), width)
    return straight + dot(move.second, weights.output, weights.second_width)


@entry
def find_chances(
    weights: PolicyWeights,
    forward: ForwardPass,
    records: GameRecords,
    decision: Decision,
    ratings: Array[float],
    chances: Array[float],
) -> None:
    """Fill `chances` with a row for each of `ratings`."""
    replay_to(records, decision)
    extract_features(forward, records, decision)
    for row in range(len(ratings)):
        run_network(weights, forward, decision.choices, ratings[row])
        for index in range(decision.choices):
            chances[row * decision.choices + index] = forward.moves[index].chance
