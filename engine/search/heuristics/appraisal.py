"""The static evaluation as the search uses it: corrected by how wrong it has been before."""

from plywise.engine.board.pieces import BLACK, COLORS, WHITE
from plywise.engine.board.position import FIFTY_MOVES
from plywise.engine.jit import I16, Array, inline, kernel, prefetch
from plywise.engine.search import tunables
from plywise.engine.search.evaluator import evaluate
from plywise.engine.search.hash_table import proves_cutoff
from plywise.engine.search.heuristics.history import nudge
from plywise.engine.search.scores import NO_SCORE, is_decisive
from plywise.engine.search.state import CORRECTION_SLOTS, Worker, context_before, position_at


@kernel
def appraise(worker: Worker, ply: int) -> None:
    """Fill in the node's evaluations. The hash table has been consulted."""
    node, position = worker.stack[ply], position_at(worker, ply)
    if position.checkers:
        node.raw_evaluation = node.evaluation = node.estimate = NO_SCORE
        node.correction = 0
        return
    raw = node.known.evaluation
    if raw == NO_SCORE:
        raw = evaluate(worker.evaluator, ply)
    fading = min(max(raw, -tunables.MOST_THAT_FADES), tunables.MOST_THAT_FADES)
    faded = raw - fading * min(position.halfmove_clock, FIFTY_MOVES) // tunables.FADING_PLIES
    node.raw_evaluation, node.correction = raw, _correction(worker, ply)
    node.evaluation = node.estimate = faded + node.correction
    if proves_cutoff(node.known, node.evaluation) and not is_decisive(node.known.score):
        node.estimate = node.known.score


@inline
def is_improving(worker: Worker, ply: int) -> bool:
    """Whether the mover stands better than at its last turn out of check."""
    now = worker.stack[ply].evaluation
    if now == NO_SCORE:
        return False
    if ply >= 2 and worker.stack[ply - 2].evaluation != NO_SCORE:
        return now > worker.stack[ply - 2].evaluation
    if ply >= 4 and worker.stack[ply - 4].evaluation != NO_SCORE:
        return now > worker.stack[ply - 4].evaluation
    return True


@inline
def prefetch_corrections(worker: Worker, ply: int) -> None:
    history, position = worker.history, position_at(worker, ply)
    prefetch(history.pawn_correction[position.turn], position.pawn_key % CORRECTION_SLOTS)
    by_pieces = history.non_pawn_correction[position.turn]
    prefetch(by_pieces[WHITE], position.non_pawn_keys[WHITE] % CORRECTION_SLOTS)
    prefetch(by_pieces[BLACK], position.non_pawn_keys[BLACK] % CORRECTION_SLOTS)
    prefetch(_reply_corrections(worker, ply), context_before(worker, ply))


@inline
def _correction(worker: Worker, ply: int) -> int:
    history, position = worker.history, position_at(worker, ply)
    by_pieces = history.non_pawn_correction[position.turn]
    pawns = history.pawn_correction[position.turn][position.pawn_key % CORRECTION_SLOTS]
    white = by_pieces[WHITE][position.non_pawn_keys[WHITE] % CORRECTION_SLOTS]
    black = by_pieces[BLACK][position.non_pawn_keys[BLACK] % CORRECTION_SLOTS]
    last_move = context_before(worker, ply)
    return (
        tunables.PAWN_CORRECTION_WEIGHT * pawns
        + tunables.NON_PAWN_CORRECTION_WEIGHT * (white + black)
        + tunables.MOVE_CORRECTION_WEIGHT * history.move_correction[last_move]
        + tunables.REPLY_CORRECTION_WEIGHT * _reply_corrections(worker, ply)[last_move]
    ) // tunables.CORRECTION_UNIT


@inline
def _reply_corrections(worker: Worker, ply: int) -> Array[I16]:
    return worker.history.reply_correction[context_before(worker, ply - 1)]


@kernel
def learn_correction(worker: Worker, ply: int, depth: int, score: int) -> None:
    history, position, node = worker.history, position_at(worker, ply), worker.stack[ply]
    step = (score - node.evaluation) * depth // tunables.CORRECTION_DEPTH_DIVISOR
    step = min(max(step, -tunables.MAX_CORRECTION_STEP), tunables.MAX_CORRECTION_STEP)
    by_pawns = history.pawn_correction[position.turn]
    nudge(by_pawns, position.pawn_key % CORRECTION_SLOTS, step, tunables.MAX_CORRECTION)
    for color in range(COLORS):
        by_pieces = history.non_pawn_correction[position.turn][color]
        nudge(
            by_pieces,
            position.non_pawn_keys[color] % CORRECTION_SLOTS,
            step,
            tunables.MAX_CORRECTION,
        )
    nudge(history.move_correction, context_before(worker, ply), step, tunables.MAX_CORRECTION)
    nudge(
        _reply_corrections(worker, ply), context_before(worker, ply), step, tunables.MAX_CORRECTION
    )
