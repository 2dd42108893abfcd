"""The slope of the policy's loss: the negative logarithm of the chance of the move played."""

import math

from plywise.engine.jit import Array, array, entry, kernel, skip, struct
from plywise.engine.playing.human.decisions import Archive, Decision, recall
from plywise.engine.playing.human.features import Noted
from plywise.engine.playing.human.network import (
    MAX_NARROW,
    MAX_WIDTH,
    RATING_POWERS,
    ZERO,
    Floats,
    Mind,
    Option,
    Weights,
    add_scaled,
    observe,
    power_of,
    weigh,
)

# Most moves have next to no chance. Those below this take turns, with a slope of this size.
LEAST_SLOPE = 0.02
FORGETS_ONE_IN = 16  # so that the policy also knows positions that come without their moves
LEAST_CHANCE = 1e-30


@struct
class Lesson:
    mind: Mind
    slopes: Weights
    context_slopes: Floats = array(2 * MAX_WIDTH + MAX_NARROW)
    first_slopes: Floats = array(MAX_WIDTH)
    unspent: float  # the small slopes that are waiting for their turn


@entry
def learn(weights: Weights, lesson: Lesson, archive: Archive, decisions: Array[Decision]) -> float:
    """Add to `lesson.slopes`, and return the summed loss."""
    mind, size, loss = lesson.mind, weights.context_width, 0.0
    lesson.unspent = 0
    for number in range(len(decisions)):
        decision = decisions[number]
        recall(archive, decision)
        if number % FORGETS_ONE_IN == FORGETS_ONE_IN - 1:
            archive.story.known = 0
        observe(mind, archive, decision)
        weigh(weights, mind, decision.choices, decision.rating)
        loss -= math.log(mind.options[decision.chosen].chance + LEAST_CHANCE)
        for index in range(size):
            lesson.context_slopes[index] = 0
        for index in range(decision.choices):
            slope = mind.options[index].chance - int(index == decision.chosen)
            if 0 <= slope < LEAST_SLOPE:
                lesson.unspent += slope
                if lesson.unspent < LEAST_SLOPE:
                    continue
                slope, lesson.unspent = LEAST_SLOPE, lesson.unspent - LEAST_SLOPE
            _back_through(weights, lesson, mind.options[index], slope)
        _spread(lesson.slopes.of_position, lesson.context_slopes, mind.noted, size)
        for power in range(RATING_POWERS):
            row = skip(lesson.slopes.of_rating, power * size)
            add_scaled(row, lesson.context_slopes, power_of(decision.rating, power), size)
    return loss


@kernel
def _back_through(weights: Weights, lesson: Lesson, option: Option, slope: float) -> None:
    width, slopes, back = weights.width, lesson.slopes, lesson.first_slopes
    add_scaled(slopes.output, option.second, slope, weights.narrow)
    add_scaled(skip(lesson.context_slopes, width), option.first, slope, width)
    for index in range(width):
        back[index] = 0
    add_scaled(back, skip(lesson.mind.context, width), slope, width)
    for neuron in range(weights.narrow):
        if option.second[neuron] > 0:
            through = slope * weights.output[neuron]
            lesson.context_slopes[2 * width + neuron] += through
            add_scaled(skip(slopes.second, neuron * width), option.first, through, width)
            add_scaled(back, skip(weights.second, neuron * width), through, width)
    for index in range(width):
        back[index] = back[index] if option.first[index] > ZERO else ZERO
    add_scaled(lesson.context_slopes, back, 1.0, width)
    _spread(slopes.of_move, back, option.noted, width)


@kernel
def _spread(matrix: Floats, row: Floats, noted: Noted, width: int) -> None:
    for at in range(noted.count):
        add_scaled(skip(matrix, noted.rows[at] * width), row, 1.0, width)
