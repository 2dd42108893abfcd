"""The static evaluation as the search uses it: corrected by how wrong it has been before."""

from plywise.engine.board.position import FIFTY_MOVES, Position, occupancy
from plywise.engine.jit import inline, popcount
from plywise.engine.search import tunables
from plywise.engine.search.evaluator import evaluate_quickly, refine
from plywise.engine.search.heuristics.correction import correction_of, find_correction_slots
from plywise.engine.search.scores import NO_SCORE, is_decisive
from plywise.engine.search.state import Worker, position_at
from plywise.engine.search.transposition_table import proves_cutoff


@inline
def find_static_evaluation(worker: Worker, ply: int, alpha: int, beta: int) -> None:
    """Fill in the node's evaluations. The hash table has been consulted."""
    node, position = worker.stack[ply], position_at(worker, ply)
    if position.checkers:
        node.raw_evaluation = node.evaluation = node.estimate = NO_SCORE
        node.correction = 0
        return
    find_correction_slots(worker, ply)
    is_known, margin = node.tt.evaluation != NO_SCORE, tunables.LAZY_MARGIN
    raw = node.tt.evaluation if is_known else evaluate_quickly(worker.evaluator, ply)
    node.correction = correction_of(worker, ply)  # by now its slots have come from memory
    # Lazy evaluation: far from the window, the dense layers seldom change a decision.
    quick = _in_context(position, raw) + node.correction
    if not is_known and alpha - margin < quick < beta + margin:
        raw = refine(worker.evaluator, ply, raw)
    node.raw_evaluation = raw
    node.evaluation = node.estimate = _in_context(position, raw) + node.correction
    if proves_cutoff(node.tt, node.evaluation) and not is_decisive(node.tt.score):
        node.estimate = node.tt.score


@inline
def _in_context(position: Position, raw: int) -> int:
    """A lead counts for more with more pieces to press it, and fades as the fifty moves run out."""
    lead = min(max(raw, -tunables.MOST_THAT_FADES), tunables.MOST_THAT_FADES)
    spare_pieces = popcount(occupancy(position)) - tunables.USUAL_PIECES
    growth = lead * spare_pieces * tunables.GROWTH_PER_PIECE // tunables.GROWTH_UNIT
    return raw + growth - lead * min(position.halfmove_clock, FIFTY_MOVES) // tunables.FADING_PLIES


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
