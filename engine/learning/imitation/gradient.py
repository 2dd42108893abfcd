"""The gradient of the policy's cross-entropy loss against the move played."""

import math

from plywise.engine.jit import Array, array, entry, kernel, skip, struct
from plywise.engine.playing.human.decisions import Decision, GameRecords, replay_to
from plywise.engine.playing.human.features import ActiveFeatures
from plywise.engine.playing.human.network import (
    MAX_SECOND_WIDTH,
    MAX_WIDTH,
    RATING_POWERS,
    ZERO,
    Floats,
    ForwardPass,
    MoveActivations,
    PolicyWeights,
    add_scaled,
    extract_features,
    power_of,
    run_network,
)

# Most moves have next to no chance. Those below this take turns, with a slope of this size.
LEAST_SLOPE = 0.02
FORGETS_ONE_IN = 16  # so that the policy also knows positions that come without their moves
LEAST_CHANCE = 1e-30


@struct
class BackwardPass:
    forward: ForwardPass
    gradient: PolicyWeights
    context_gradient: Floats = array(2 * MAX_WIDTH + MAX_SECOND_WIDTH)
    first_gradient: Floats = array(MAX_WIDTH)
    unspent: float  # the small slopes that are waiting for their turn


@entry
def add_gradient(
    weights: PolicyWeights, backward: BackwardPass, records: GameRecords, decisions: Array[Decision]
) -> float:
    """Add to `backward.gradient`, and return the summed loss."""
    forward, size, loss = backward.forward, weights.context_width, 0.0
    backward.unspent = 0
    for number in range(len(decisions)):
        decision = decisions[number]
        replay_to(records, decision)
        if number % FORGETS_ONE_IN == FORGETS_ONE_IN - 1:
            records.recent.known = 0
        extract_features(forward, records, decision)
        run_network(weights, forward, decision.choices, decision.rating)
        loss -= math.log(forward.moves[decision.chosen].chance + LEAST_CHANCE)
        for index in range(size):
            backward.context_gradient[index] = 0
        for index in range(decision.choices):
            slope = forward.moves[index].chance - int(index == decision.chosen)
            if 0 <= slope < LEAST_SLOPE:
                backward.unspent += slope
                if backward.unspent < LEAST_SLOPE:
                    continue
                slope, backward.unspent = LEAST_SLOPE, backward.unspent - LEAST_SLOPE
            _backpropagate(weights, backward, forward.moves[index], slope)
        _spread(backward.gradient.of_position, backward.context_gradient, forward.active, size)
        for power in range(RATING_POWERS):
            row = skip(backward.gradient.of_rating, power * size)
            add_scaled(row, backward.context_gradient, power_of(decision.rating, power), size)
    return loss


@kernel
def _backpropagate(
    weights: PolicyWeights, backward: BackwardPass, move: MoveActivations, slope: float
) -> None:
    width, gradient, back = weights.width, backward.gradient, backward.first_gradient
    add_scaled(gradient.output, move.second, slope, weights.second_width)
    add_scaled(skip(backward.context_gradient, width), move.first, slope, width)
    for index in range(width):
        back[index] = 0
    add_scaled(back, skip(backward.forward.context, width), slope, width)
    for neuron in range(weights.second_width):
        if move.second[neuron] > 0:
            through = slope * weights.output[neuron]
            backward.context_gradient[2 * width + neuron] += through
            add_scaled(skip(gradient.second, neuron * width), move.first, through, width)
            add_scaled(back, skip(weights.second, neuron * width), through, width)
    for index in range(width):
        back[index] = back[index] if move.first[index] > ZERO else ZERO
    add_scaled(backward.context_gradient, back, 1.0, width)
    _spread(gradient.of_move, back, move.active, width)


@kernel
def _spread(matrix: Floats, row: Floats, active: ActiveFeatures, width: int) -> None:
    for at in range(active.count):
        add_scaled(skip(matrix, active.rows[at] * width), row, 1.0, width)
