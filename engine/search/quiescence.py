"""Searching captures at the horizon, so that only quiet positions are evaluated."""

from plywise.engine.board.moves import NO_MOVE, Move, is_promotion, is_underpromotion, target_of
from plywise.engine.board.position import is_quiet
from plywise.engine.jit import inline, kernel
from plywise.engine.search import tunables
from plywise.engine.search.endgames import table_score
from plywise.engine.search.evaluator import MAX_PLY
from plywise.engine.search.heuristics.exchange import gains_at_least
from plywise.engine.search.heuristics.ordering import begin_picking, next_move, next_noisy_move
from plywise.engine.search.heuristics.static_evaluation import find_static_evaluation
from plywise.engine.search.heuristics.threats import find_threats
from plywise.engine.search.scores import DRAW, NO_SCORE, is_loss, is_mate, mated_in, tempered
from plywise.engine.search.state import Worker, draw_score, is_stopped, move_before, position_at
from plywise.engine.search.transposition_table import LOWER, UPPER, proves_cutoff
from plywise.engine.search.tree import (
    descend,
    is_draw,
    join_variation,
    look_up,
    store,
)


@kernel
def quiesce(worker: Worker, ply: int, alpha: int, beta: int) -> int:
    """As `search`, with only captures, promotions, escapes, the hash move or standing still."""
    node, position = worker.stack[ply], position_at(worker, ply)
    is_principal, in_check = beta - alpha > 1, position.checkers != 0
    node.variation.length = 0
    if ply >= MAX_PLY or is_draw(worker, ply):
        return draw_score(worker, ply)
    score = table_score(worker, ply)
    if score != NO_SCORE:
        return score
    look_up(worker, ply)
    if not is_principal and proves_cutoff(node.tt, beta):
        return node.tt.score

    # Out of check, the mover may decline every capture.
    find_static_evaluation(worker, ply, alpha, beta)
    best_score = mated_in(ply) if in_check else node.estimate
    if best_score >= beta:
        if node.tt.evaluation != node.raw_evaluation:
            store(worker, ply, 0, best_score, LOWER, NO_MOVE)
        return best_score if is_principal else tempered(best_score, beta, 1)
    alpha = max(alpha, best_score)

    best_move, searched = NO_MOVE, 0
    if in_check:
        find_threats(position, node.threats)
    begin_picking(node.picker, node.tt.move, not in_check)
    while True:
        move = next_move(worker, ply) if in_check else next_noisy_move(worker, ply, False)
        if move == NO_MOVE:
            break
        if not is_loss(best_score):
            node.picker.skips_quiets = True  # one escape from check is enough
            if _is_hopeless(worker, ply, move, alpha, searched):
                if not in_check:  # the bound must allow for what the move might have gained
                    hope = node.evaluation + tunables.QUIESCENCE_HOPE
                    best_score = max(best_score, min(hope, alpha))
                continue
        descend(worker, ply, move)
        searched += 1
        score = -quiesce(worker, ply + 1, -beta, -alpha)
        if is_stopped(worker):
            return DRAW
        if (score > alpha and is_principal) or (score > best_score and is_mate(score)):
            join_variation(node.variation, move, worker.stack[ply + 1].variation)
        best_score = max(best_score, score)
        if score > alpha:
            alpha, best_move = score, move
            if score >= beta:
                break

    if best_score >= beta and not is_principal:
        best_score = tempered(best_score, beta, 1)
    store(worker, ply, 0, best_score, LOWER if best_score >= beta else UPPER, best_move)
    return best_score


@inline
def _is_hopeless(worker: Worker, ply: int, move: Move, alpha: int, searched: int) -> bool:
    position = position_at(worker, ply)
    if is_quiet(position, move) or is_underpromotion(move):  # unless it has proved its worth
        return move != worker.stack[ply].tt.move or not worker.stack[ply].tt.bound & LOWER
    is_recapture = target_of(move) == target_of(move_before(worker, ply))
    if position.checkers or is_recapture or is_promotion(move):
        return not gains_at_least(position, move, tunables.QUIESCENCE_EXCHANGE_FLOOR)
    if searched >= tunables.QUIESCENCE_MOVES:
        return True
    is_far_behind = worker.stack[ply].evaluation + tunables.QUIESCENCE_FUTILITY_MARGIN <= alpha
    return not gains_at_least(
        position, move, 1 if is_far_behind else tunables.QUIESCENCE_EXCHANGE_FLOOR
    )
