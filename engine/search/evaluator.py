"""Evaluating positions along a line of play, with whichever model is in use.

Making a move only marks the accumulators as stale. They catch up when a position is evaluated.
"""

from plywise.engine.board.making import make_move, make_null_move
from plywise.engine.board.moves import NO_MOVE, Move
from plywise.engine.board.pieces import BLACK, COLORS, WHITE, Color, opponent_of
from plywise.engine.board.position import Position
from plywise.engine.evaluation.bare_king import faces_bare_king, mating_progress
from plywise.engine.evaluation.features import Features
from plywise.engine.evaluation.linear import LinearWeights, evaluate_linear
from plywise.engine.evaluation.network import (
    Network,
    RefreshCache,
    Scratch,
    dense_output,
    direct_output,
    empty_cache,
    refresh,
    update,
    zone_of,
)
from plywise.engine.jit import (
    I16,
    Array,
    Hook,
    array,
    call_hook,
    entry,
    inline,
    kernel,
    new,
    new_array,
    reference,
    skip,
    struct,
)
from plywise.engine.jit.vectors import Row

MAX_PLY = 128
MAX_EVALUATION = 20000
STALE = -1


@struct
class Step:
    position: Position
    move: Move  # that led here; NO_MOVE after a pass
    accumulator_starts: Array[int] = array(COLORS)


@struct
class Evaluator:
    scratch: Scratch = reference()  # apart, to start on a cache line
    uses_network: bool
    network: Network = reference()
    linear: LinearWeights = reference()
    accumulators: Array[I16]
    cache: RefreshCache
    features: Features
    # Training watches what is evaluated.
    is_observed: bool
    observer: Hook = reference()
    latest_ply: int
    latest_score: int
    steps: Array[Step] = array(MAX_PLY + 1)


def install(evaluator: Evaluator, weights: Network | LinearWeights) -> None:
    evaluator.uses_network = isinstance(weights, Network)
    if isinstance(weights, Network):
        evaluator.network, evaluator.scratch = weights, new(Scratch)
        evaluator.accumulators = new_array(I16, (MAX_PLY + 1) * COLORS * weights.width)
        empty_cache(evaluator.cache, weights)
    else:
        evaluator.linear = weights


@inline
def begin_line(evaluator: Evaluator) -> None:
    """Call after changing the position at ply 0."""
    _arrive(evaluator.steps[0], NO_MOVE)


@inline
def step_forward(evaluator: Evaluator, ply: int, move: Move) -> None:
    make_move(evaluator.steps[ply].position, move, evaluator.steps[ply + 1].position)
    _arrive(evaluator.steps[ply + 1], move)


@inline
def step_by_passing(evaluator: Evaluator, ply: int) -> None:
    make_null_move(evaluator.steps[ply].position, evaluator.steps[ply + 1].position)
    _arrive(evaluator.steps[ply + 1], NO_MOVE)


@inline
def _arrive(step: Step, move: Move) -> None:
    step.move = move
    step.accumulator_starts[WHITE] = step.accumulator_starts[BLACK] = STALE


@entry
def evaluate(evaluator: Evaluator, ply: int) -> int:
    """The score of the position at `ply`, for the side to move."""
    return refine(evaluator, ply, evaluate_quickly(evaluator, ply))


@kernel
def evaluate_quickly(evaluator: Evaluator, ply: int) -> int:
    """As `evaluate`, without a network's dense layers."""
    position = evaluator.steps[ply].position
    us, them = position.turn, opponent_of(position.turn)
    if faces_bare_king(position, us):
        score = mating_progress(position, us)
    elif faces_bare_king(position, them):
        score = -mating_progress(position, them)
    elif evaluator.uses_network:
        movers, others = _accumulator(evaluator, ply, us), _accumulator(evaluator, ply, them)
        score = direct_output(evaluator.network, position, movers, others)
    else:
        score = evaluate_linear(evaluator.linear, position, evaluator.features)
    if evaluator.is_observed:
        evaluator.latest_ply, evaluator.latest_score = ply, score
        call_hook(evaluator, evaluator.observer)
    return min(max(score, -MAX_EVALUATION), MAX_EVALUATION)


@kernel
def refine(evaluator: Evaluator, ply: int, quick_score: int) -> int:
    """From the result of `evaluate_quickly` to that of `evaluate`."""
    position, score = evaluator.steps[ply].position, quick_score
    us, them = position.turn, opponent_of(position.turn)
    if not (evaluator.uses_network and evaluator.network.has_dense_layers):
        return score
    if not (faces_bare_king(position, us) or faces_bare_king(position, them)):
        movers, others = _accumulator(evaluator, ply, us), _accumulator(evaluator, ply, them)
        score += dense_output(evaluator.network, position, movers, others, evaluator.scratch)
    return min(max(score, -MAX_EVALUATION), MAX_EVALUATION)


@kernel
def _accumulator(evaluator: Evaluator, ply: int, side: Color) -> Row:
    network, step = evaluator.network, evaluator.steps[ply]
    if step.accumulator_starts[side] == STALE:
        start = (ply * COLORS + side) * network.width
        out, before = skip(evaluator.accumulators, start), evaluator.steps[max(ply - 1, 0)]
        zone = zone_of(network, step.position, side)
        if ply == 0 or zone != zone_of(network, before.position, side):
            refresh(network, evaluator.cache, step.position, side, out)
        else:
            old = _accumulator(evaluator, ply - 1, side)
            if step.move == NO_MOVE:
                start = before.accumulator_starts[side]
            else:
                update(network, before.position, step.move, side, old, out)
        step.accumulator_starts[side] = start
    return skip(evaluator.accumulators, step.accumulator_starts[side])
