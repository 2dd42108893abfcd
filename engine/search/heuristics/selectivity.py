"""The search's guesses: which nodes and moves deserve less depth, more, or none."""

import math

from plywise.engine.board.moves import NO_MOVE, Move, origin_of, target_of
from plywise.engine.board.pieces import KING, PAWN
from plywise.engine.board.position import (
    Position,
    has_piece_besides_pawns,
    is_quiet,
)
from plywise.engine.board.squares import contains
from plywise.engine.jit import I32, grid, inline, popcount
from plywise.engine.search import tunables
from plywise.engine.search.heuristics.exchange import gains_at_least
from plywise.engine.search.heuristics.ordering import LOSING_NOISY
from plywise.engine.search.heuristics.threats import gives_direct_check
from plywise.engine.search.scores import is_decisive, mate_in
from plywise.engine.search.state import Node, Worker, gain_since_last_move, move_before, position_at
from plywise.engine.search.transposition_table import EXACT, LOWER, NO_BOUND, UPPER, proves_cutoff

TABULATED = 64  # depths and move counts
LOGS = [math.log(max(number, 1)) for number in range(TABULATED)]
LOG_UNIT = 2**26
LOG_PRODUCTS = grid(([round(LOG_UNIT * depth * count) for count in LOGS] for depth in LOGS), I32)


@inline
def hash_settles(worker: Worker, ply: int, depth: int, beta: int, is_cut_node: bool) -> bool:
    """Whether the stored score may stand in for a search with a window just below `beta`."""
    tt = worker.stack[ply].tt
    is_trusted = position_at(worker, ply).halfmove_clock <= tunables.LAST_TRUSTED_HALFMOVE
    if not (is_trusted and proves_cutoff(tt, beta)):
        return False
    if not worker.shared.is_selective:
        return tt.depth == depth
    if tt.depth < depth:  # a shallower score will do if it is far above beta
        is_near = tt.depth >= max(depth - tunables.PROBCUT_REDUCTION, 1)
        is_far_above = tt.score >= beta + tunables.HASH_PROBCUT_MARGIN
        return is_near and is_far_above and not (is_decisive(tt.score) or is_decisive(beta))
    # A surprise is worth checking, where that is cheap.
    return is_cut_node == (tt.score >= beta) or depth > tunables.SURPRISE_CHECK_DEPTH


@inline
def depth_after_good_move(depth: int) -> int:
    """Once one move has raised alpha, another is less likely to."""
    return depth - 1 if 2 < depth <= tunables.GOOD_MOVE_REDUCTION_DEPTH else depth


@inline
def depth_in_hindsight(worker: Worker, ply: int, depth: int) -> int:
    """Revise a late move's reduction, now that the evaluation has seen the move."""
    reduction, gain = worker.stack[ply].reduction, gain_since_last_move(worker, ply)
    is_much_reduced = reduction >= tunables.HINDSIGHT_EXTENSION_REDUCTION
    if reduction > 0 and gain < (0 if is_much_reduced else -tunables.HINDSIGHT_EXTENSION_LOSS):
        return depth + 1
    return depth - (reduction > 0 and depth > 1 and gain > tunables.HINDSIGHT_REDUCTION_GAIN)


@inline
def is_far_ahead(node: Node, depth: int, beta: int) -> bool:
    """Reverse futility: no move in so few plies is likely to throw this lead away."""
    is_comfortable = node.is_improving and not node.threats.endangered
    margin = max(
        tunables.REVERSE_FUTILITY_MARGIN * (depth - is_comfortable),
        tunables.LEAST_REVERSE_FUTILITY_MARGIN,
    )
    margin += abs(node.correction) // tunables.CORRECTION_PER_MARGIN
    margin += tunables.ENDANGERED_MARGIN * (node.threats.endangered != 0)
    return depth <= tunables.REVERSE_FUTILITY_DEPTH and node.estimate - margin >= beta


@inline
def is_far_behind(node: Node, depth: int, alpha: int) -> bool:
    """Razoring: only a capture is likely to make up this much."""
    return (
        depth <= tunables.RAZORING_DEPTH
        and node.estimate + tunables.RAZORING_MARGIN * depth < alpha
    )


@inline
def may_pass(worker: Worker, ply: int, depth: int, beta: int) -> bool:
    """With only pawns left, zugzwang is too common for passing to prove anything."""
    node, position = worker.stack[ply], position_at(worker, ply)
    lead = tunables.NULL_MOVE_LEAD - tunables.NULL_MOVE_LEAD_PER_PLY * depth
    lead += tunables.PRINCIPAL_NULL_MOVE_LEAD * node.tt.was_principal
    return (
        node.estimate >= beta + max(lead, 0)
        and ply >= worker.null_moves_from_ply
        and move_before(worker, ply) != NO_MOVE
        and has_piece_besides_pawns(position, position.turn)
    )


@inline
def null_move_reduction(node: Node, depth: int, beta: int) -> int:
    surplus = min(
        (node.estimate - beta) // tunables.NULL_MOVE_SURPLUS_PER_PLY,
        tunables.NULL_MOVE_MAX_SURPLUS_PLIES,
    )
    return tunables.NULL_MOVE_REDUCTION + depth // tunables.NULL_MOVE_DEPTH_DIVISOR + surplus


@inline
def might_be_zugzwang(position: Position, depth: int) -> bool:
    officers = position.by_color[position.turn] & ~(position.by_type[PAWN] | position.by_type[KING])
    return (
        depth >= tunables.NULL_MOVE_VERIFICATION_DEPTH
        or popcount(officers) <= tunables.ZUGZWANG_PIECES
    )


@inline
def may_probcut(node: Node, depth: int, raised_beta: int) -> bool:
    tt = node.tt
    is_informed = tt.bound != NO_BOUND and tt.depth > depth - tunables.PROBCUT_REDUCTION
    return depth >= tunables.PROBCUT_DEPTH and not (is_informed and tt.score < raised_beta)


@inline
def may_be_singular(worker: Worker, ply: int, depth: int) -> bool:
    """Whether to test if the hash move is the only good one."""
    tt = worker.stack[ply].tt
    return (
        depth >= tunables.SINGULAR_DEPTH
        and 0 < ply < 2 * worker.root.iteration
        and tt.move != NO_MOVE
        and tt.bound & LOWER != 0
        and tt.depth >= depth - tunables.SINGULAR_HASH_DEPTH_SLACK
        and not is_decisive(tt.score)
    )


@inline
def singular_bar(node: Node, depth: int, is_principal: bool) -> int:
    """The hash move is singular if no other reaches this. An exact score needs little margin."""
    margin = depth * tunables.SINGULAR_MARGIN
    bar = node.tt.score - margin * (node.tt.was_principal and not is_principal)
    return bar + (-margin // tunables.EXACT_SINGULAR_DIVISOR if node.tt.bound == EXACT else -margin)


@inline
def looks_singular(node: Node, depth: int, alpha: int) -> bool:
    """Too shallow for that test: the position looks bad, yet the hash move has caused a cutoff."""
    return (
        depth < tunables.SINGULAR_DEPTH
        and node.tt.bound == LOWER
        and node.evaluation <= alpha - tunables.SHALLOW_SINGULAR_MARGIN
    )


@inline
def hash_move_extension(
    node: Node, others_over_bar: int, alpha: int, beta: int, is_cut_node: bool
) -> int:
    """More plies the further the other moves fall short of the bar, and fewer if they reach it."""
    if others_over_bar >= 0:
        if node.tt.score >= beta:
            return -tunables.RIVALLED_CUTOFF_REDUCTION
        return -tunables.RIVALLED_MOVE_REDUCTION * is_cut_node
    if beta - alpha > 1 or node.double_extensions >= tunables.MAX_DOUBLE_EXTENSIONS:
        return 1
    is_double = others_over_bar < -tunables.DOUBLE_EXTENSION_MARGIN
    is_triple = others_over_bar < -tunables.TRIPLE_EXTENSION_MARGIN
    return 1 + is_double + (is_triple and not node.tt.was_principal)


@inline
def base_reduction(depth: int, moves_seen: int) -> int:
    product = LOG_PRODUCTS[min(depth, TABULATED - 1)][min(moves_seen, TABULATED - 1)]
    growth = (tunables.REDUCTION_PER_LOG_PRODUCT * product + LOG_UNIT // 2) // LOG_UNIT
    return tunables.REDUCTION_BASE + growth


@inline
def is_prunable(worker: Worker, ply: int, move: Move, history: int, depth: int, alpha: int) -> bool:
    """Whether to skip a move unsearched. This may also call off the remaining quiet moves."""
    node, position = worker.stack[ply], position_at(worker, ply)
    # Only a faster mate would do, and material says nothing about those.
    if alpha >= mate_in(tunables.MATE_HUNT_PLIES):
        return depth <= tunables.MATE_HUNT_PRUNING_DEPTH and not gives_direct_check(
            position, node.threats, move
        )
    patience = tunables.IMPROVING_PATIENCE if node.is_improving else tunables.PATIENCE
    if (
        node.moves_seen
        >= (tunables.LATE_MOVE_BASE + depth * depth) * patience // tunables.SHARE_UNIT
    ):
        node.picker.skips_quiets = True
    if not is_quiet(position, move):
        return _is_noisy_move_prunable(node, position, move, history, depth, alpha)

    reduction = (
        base_reduction(depth, node.moves_seen) - history // tunables.HISTORY_PER_PRUNING_UNIT
    )
    reduced = max(depth - reduction // tunables.REDUCTION_UNIT, 0)
    if not position.checkers and not gives_direct_check(position, node.threats, move):
        if reduced <= tunables.FUTILITY_DEPTH and _hope_for(node, move, reduced) <= alpha:
            return True
        if (
            depth <= tunables.HISTORY_PRUNING_DEPTH
            and history < -tunables.HISTORY_PRUNING_MARGIN * depth
        ):
            return True
    attacked = node.threats.attacked
    is_exposed = contains(attacked, target_of(move)) or contains(attacked, origin_of(move))
    return is_exposed and not gains_at_least(
        position, move, -tunables.QUIET_EXCHANGE_MARGIN * reduced * reduced
    )


@inline
def _hope_for(node: Node, move: Move, depth: int) -> int:
    """The most that a quiet move is likely to score: less if it leaves a piece in danger."""
    hope = node.evaluation + tunables.FUTILITY_BASE + tunables.FUTILITY_MARGIN * depth
    hope += tunables.IMPROVING_HOPE * node.is_improving
    if contains(node.threats.endangered, origin_of(move)):
        return hope + tunables.ESCAPE_HOPE
    return hope - tunables.IGNORED_THREAT_COST * (node.threats.endangered != 0)


@inline
def _is_noisy_move_prunable(
    node: Node, position: Position, move: Move, history: int, depth: int, alpha: int
) -> bool:
    is_futile = (
        node.picker.stage == LOSING_NOISY
        and depth <= tunables.NOISY_FUTILITY_DEPTH
        and node.evaluation + tunables.NOISY_FUTILITY_MARGIN * depth <= alpha
    )
    if is_futile and not position.checkers and not gives_direct_check(position, node.threats, move):
        return True
    allowance = (
        tunables.NOISY_EXCHANGE_MARGIN * depth
        + history // tunables.CAPTURE_HISTORY_PER_EXCHANGE_POINT
    )
    return not gains_at_least(position, move, -max(allowance, 0))


@inline
def late_move_reduction(
    worker: Worker,
    ply: int,
    move: Move,
    history: int,
    depth: int,
    alpha: int,
    is_cut_node: bool,
    is_principal: bool,
) -> int:
    """The plies to take off a move, already made, that comes too late in the order to be likely."""
    node, position = worker.stack[ply], position_at(worker, ply)
    reduction = base_reduction(depth, node.moves_seen)
    reduction += _reduction_for_move(node, position, move, history, alpha)
    reduction += tunables.CUT_NODE_REDUCTION * is_cut_node
    reduction += tunables.NOT_IMPROVING_REDUCTION * (not node.is_improving)
    if not (is_cut_node or is_principal):  # every move is expected to fail
        reduction += reduction // (depth + 1)
    reduction += tunables.EASY_CUTOFFS_REDUCTION * (
        worker.stack[ply + 1].cutoffs > tunables.EASY_CUTOFFS
    )
    reduction -= tunables.PRINCIPAL_REDUCTION_RELIEF * node.tt.was_principal
    if node.tt.bound & UPPER and node.tt.score <= alpha:
        reduction += tunables.EXPECTED_FAILURE_REDUCTION
    if node.tt.was_principal and node.tt.depth >= depth:
        reduction -= tunables.DEEP_HASH_REDUCTION_RELIEF
    reduction -= tunables.CHECK_REDUCTION_RELIEF * (position_at(worker, ply + 1).checkers != 0)
    reduction -= tunables.REDUCTION_RELIEF_PER_CORRECTION * abs(node.correction)
    reduction -= tunables.KILLER_REDUCTION_RELIEF * (move == node.killer)
    if worker.is_helper:  # so that threads do not all search the same tree
        reduction += worker.nodes % (2 * tunables.REDUCTION_NOISE) - tunables.REDUCTION_NOISE
    return reduction // tunables.REDUCTION_UNIT


@inline
def _reduction_for_move(
    node: Node, position: Position, move: Move, history: int, alpha: int
) -> int:
    if not is_quiet(position, move):
        relief = history // tunables.NOISY_HISTORY_PER_REDUCTION_UNIT
        return -relief - tunables.NOISY_REDUCTION_RELIEF
    # The further the evaluation is below alpha, the less likely a quiet move is to reach it.
    lag = 0 if position.checkers else alpha - node.evaluation - tunables.USUAL_LAG
    lag = min(max(lag, tunables.LEAST_LAG), tunables.MOST_LAG)
    return tunables.REDUCTION_PER_LAG * lag - history // tunables.HISTORY_PER_REDUCTION_UNIT
