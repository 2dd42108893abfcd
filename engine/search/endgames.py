"""Looking positions up in our endgame tables during the search."""

from plywise.engine.board.position import occupancy
from plywise.engine.endgame.probing import beats_the_clock, probe
from plywise.engine.endgame.values import DRAW as TABLE_DRAW
from plywise.engine.endgame.values import UNKNOWN, Value, plies_to_mate
from plywise.engine.jit import inline, kernel, popcount
from plywise.engine.search.scores import DRAW, NO_SCORE, mate_in, mated_in
from plywise.engine.search.state import Worker, position_at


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
    return score_of_value(value, ply)


@inline
def score_of_value(value: Value, ply: int) -> int:
    if value == TABLE_DRAW:
        return DRAW
    plies = ply + plies_to_mate(value)
    return mate_in(plies) if value > TABLE_DRAW else mated_in(plies)
