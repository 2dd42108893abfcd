"""Looking positions up in our own endgame tables and Syzygy's during the search."""

from plywise.engine.board.position import occupancy
from plywise.engine.endgame.dtm.probing import beats_the_clock, probe
from plywise.engine.endgame.dtm.values import DRAW as TABLE_DRAW
from plywise.engine.endgame.dtm.values import UNKNOWN, Value, plies_to_mate
from plywise.engine.endgame.syzygy import NO_ANSWER
from plywise.engine.jit import call_hook, inline, kernel, popcount
from plywise.engine.search.scores import DRAW, NO_SCORE, TABLE_WIN, mate_in, mated_in
from plywise.engine.search.state import Worker, draw_score, position_at


@inline
def table_score(worker: Worker, ply: int) -> int:
    """The exact score from a table, or NO_SCORE."""
    if popcount(occupancy(position_at(worker, ply))) > worker.shared.men_to_probe:
        return NO_SCORE
    return _probed_score(worker, ply)


@kernel
def _probed_score(worker: Worker, ply: int) -> int:
    position = position_at(worker, ply)
    value = probe(worker.shared.endgames, position)
    if value == UNKNOWN or not beats_the_clock(value, position.halfmove_clock):
        return NO_SCORE
    worker.table_hits += 1
    return draw_score(worker, ply) if value == TABLE_DRAW else score_of_value(value, ply)


@inline
def score_of_value(value: Value, ply: int) -> int:
    if value == TABLE_DRAW:
        return DRAW
    plies = ply + plies_to_mate(value)
    return mate_in(plies) if value > TABLE_DRAW else mated_in(plies)


@inline
def syzygy_score(worker: Worker, ply: int, depth: int) -> int:
    """A draw, the least that a win is worth, the most that a loss is, or NO_SCORE."""
    position = position_at(worker, ply)
    # The tables' results hold only while the fifty-move count is fresh.
    if popcount(occupancy(position)) > worker.shared.syzygy_men or position.halfmove_clock:
        return NO_SCORE
    return _probed_syzygy_score(worker, ply, depth)


@kernel
def _probed_syzygy_score(worker: Worker, ply: int, depth: int) -> int:
    position, shared = position_at(worker, ply), worker.shared
    is_too_dear = popcount(occupancy(position)) == shared.syzygy_men and depth < shared.syzygy_depth
    if ply == 0 or is_too_dear or position.castling_rooks or worker.stack[ply].is_probed:
        return NO_SCORE
    result = call_hook(position, worker.syzygy)
    if result == NO_ANSWER:
        return NO_SCORE
    worker.table_hits += 1
    if abs(result) < shared.least_syzygy_win:
        return draw_score(worker, ply)
    return TABLE_WIN - ply if result > 0 else ply - TABLE_WIN
