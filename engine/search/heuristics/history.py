"""Statistics on which moves cause cutoffs, used to order, reduce and prune them."""

from plywise.engine.board.moves import NO_MOVE, Move, origin_of, route_of, target_of
from plywise.engine.board.pieces import PIECE_TYPES, piece_of
from plywise.engine.board.position import Position, is_quiet
from plywise.engine.board.squares import SQUARES, contains
from plywise.engine.jit import I16, Array, inline, kernel, prefetch, view
from plywise.engine.search import tunables
from plywise.engine.search.heuristics.exchange import victim_of
from plywise.engine.search.state import (
    CONTEXT_MEMORY,
    MAX_TRIED,
    PAWN_STRUCTURES,
    Node,
    Worker,
    gain_since_last_move,
    move_before,
    position_at,
)

# A quiet move is judged as a reply to the last move, and as a sequel to our own last. They share
# a table, so sequels also learn from what followed two turns later.
REPLY, SEQUEL, LATER_SEQUEL = 0, 1, 3
SCORES_PER_CACHE_LINE = 32


@inline
def context_of(position: Position, move: Move) -> int:
    return position.piece_on[origin_of(move)] * SQUARES + target_of(move)


@inline
def _continuations(worker: Worker, ply: int, plies_back: int) -> Array[I16]:
    return worker.shared_history.continuation[worker.contexts[CONTEXT_MEMORY + ply - plies_back]]


@inline
def _routes(worker: Worker, ply: int, move: Move) -> Array[I16]:
    attacked = worker.stack[ply].threats.attacked
    state = 2 * contains(attacked, origin_of(move)) + contains(attacked, target_of(move))
    return worker.history.quiet[position_at(worker, ply).turn][state]


@inline
def pawn_history(worker: Worker, position: Position) -> Array[I16]:
    """By context, for positions with these pawns."""
    return worker.shared_history.by_pawns[position.pawn_key % PAWN_STRUCTURES]


@inline
def quiet_history(worker: Worker, ply: int, move: Move) -> int:
    context = context_of(position_at(worker, ply), move)
    return (
        _routes(worker, ply, move)[route_of(move)] * tunables.ROUTE_WEIGHT
        + _continuations(worker, ply, REPLY)[context]
        + _continuations(worker, ply, SEQUEL)[context]
    )


@inline
def prefetch_quiet_histories(worker: Worker, ply: int) -> None:
    position = position_at(worker, ply)
    for piece_type in range(PIECE_TYPES):
        for target in range(0, SQUARES, SCORES_PER_CACHE_LINE):
            context = piece_of(piece_type, position.turn) * SQUARES + target
            prefetch(pawn_history(worker, position), context)
            prefetch(_continuations(worker, ply, REPLY), context)
            prefetch(_continuations(worker, ply, SEQUEL), context)


@inline
def noisy_history(worker: Worker, position: Position, move: Move) -> int:
    return worker.history.noisy[context_of(position, move)][victim_of(position, move)]


@inline
def add_with_gravity(scores: Array[I16], index: int, bonus: int, limit: int) -> None:
    """Move a score towards ±limit, by less the nearer it is."""
    score = scores[index]
    scores[index] = score + bonus - score * abs(bonus) // limit


@inline
def bonus_for(depth: int) -> int:
    return min(
        tunables.HISTORY_BONUS_PER_PLY * depth - tunables.HISTORY_BONUS_OFFSET,
        tunables.MAX_HISTORY_BONUS,
    )


@inline
def penalty_for(depth: int) -> int:
    return -min(
        tunables.HISTORY_PENALTY_PER_PLY * depth - tunables.HISTORY_PENALTY_OFFSET,
        tunables.MAX_HISTORY_PENALTY,
    )


def age_history(worker: Worker) -> None:
    """Before each search, as the routes that suited the last position may not suit this one."""
    routes = view(worker.history.quiet)
    routes -= routes // int(tunables.AGEING_DIVISOR)


@inline
def note_tried(node: Node, move: Move) -> None:
    if node.tried_count < MAX_TRIED:
        node.tried[node.tried_count] = move
        node.tried_count += 1


@kernel
def reward_cutoff(worker: Worker, ply: int, move: Move, depth: int) -> None:
    """Favour the move that caused a cutoff over those that were tried before it."""
    node, position = worker.stack[ply], position_at(worker, ply)
    was_quiet = is_quiet(position, move)
    if was_quiet:
        node.killer = move
    if not (was_quiet and node.moves_seen == 1 and depth <= tunables.UNREWARDED_DEPTH):
        reward(worker, ply, move, bonus_for(depth))
    for index in range(node.tried_count):
        if was_quiet or not is_quiet(position, node.tried[index]):
            reward(worker, ply, node.tried[index], penalty_for(depth))


@inline
def reward_refutation(worker: Worker, ply: int, depth: int, score: int) -> None:
    """No move at `ply` was good enough, which speaks for a quiet move that was doubted."""
    move = move_before(worker, ply)
    if move != NO_MOVE and is_quiet(position_at(worker, ply - 1), move):
        is_late = worker.stack[ply - 1].moves_seen > tunables.LATE_REFUTATION_MOVES
        share = tunables.LATE_REFUTATION_SHARE * is_late
        is_surprise = score < worker.stack[ply].evaluation - tunables.SURPRISE_MARGIN
        if is_surprise and not position_at(worker, ply).checkers:
            share += tunables.SURPRISING_REFUTATION_SHARE
        if share:
            reward(worker, ply - 1, move, bonus_for(depth) * share // tunables.SHARE_UNIT)


@kernel
def reward_second_look(worker: Worker, ply: int, move: Move, depth: int, has_held: bool) -> None:
    """A reduced move looked good, and has been searched again at `depth`."""
    position = position_at(worker, ply)
    if is_quiet(position, move):
        bonus = bonus_for(depth) if has_held else penalty_for(depth)
        _reward_continuations(worker, ply, context_of(position, move), bonus)


@inline
def reward_change_in_evaluation(worker: Worker, ply: int) -> None:
    """A quiet move that pleases the evaluation is worth trying early, even if it cut nothing."""
    move, before = move_before(worker, ply), position_at(worker, ply - 1)
    if move != NO_MOVE and is_quiet(before, move):
        gain = -gain_since_last_move(worker, ply)
        bonus = min(
            max(tunables.BONUS_PER_GAIN * gain + tunables.TEMPO_BONUS, -tunables.MAX_GAIN_BONUS),
            tunables.MAX_GAIN_BONUS,
        )
        add_with_gravity(
            _routes(worker, ply - 1, move), route_of(move), bonus, tunables.MAX_ROUTE_HISTORY
        )


@kernel
def reward(worker: Worker, ply: int, move: Move, bonus: int) -> None:
    position = position_at(worker, ply)
    context = context_of(position, move)
    if not is_quiet(position, move):
        add_with_gravity(
            worker.history.noisy[context], victim_of(position, move), bonus, tunables.MAX_HISTORY
        )
        return
    add_with_gravity(_routes(worker, ply, move), route_of(move), bonus, tunables.MAX_ROUTE_HISTORY)
    add_with_gravity(pawn_history(worker, position), context, bonus, tunables.MAX_HISTORY)
    _reward_continuations(worker, ply, context, bonus)


@inline
def _reward_continuations(worker: Worker, ply: int, context: int, bonus: int) -> None:
    add_with_gravity(_continuations(worker, ply, REPLY), context, bonus, tunables.MAX_HISTORY)
    add_with_gravity(_continuations(worker, ply, SEQUEL), context, bonus, tunables.MAX_HISTORY)
    add_with_gravity(
        _continuations(worker, ply, LATER_SEQUEL), context, bonus, tunables.MAX_HISTORY
    )
