"""Ranking root moves by our own tables."""

from collections.abc import Callable

import chess

from plywise.engine.board.position import FIFTY_MOVES
from plywise.engine.endgame.dtm.library import Library
from plywise.engine.endgame.dtm.probing import beats_the_clock
from plywise.engine.endgame.dtm.values import DRAW, UNKNOWN, Value
from plywise.engine.endgame.late_mates import only_mate_wins
from plywise.engine.endgame.ranking import (
    UNSURE,
    ForcedLine,
    MoveRank,
    Outcome,
    RootRanking,
    has_repeated,
    is_drawn_by_repetition,
)

# This near the fifty-move draw, a search sees better than the distance to mate does.
SEARCHABLE_PLIES = 12


def rank_by_dtm(
    library: Library,
    board: chess.Board,
    moves: list[chess.Move],
    lines: int,
    is_late: Callable[[], bool],
) -> RootRanking | None:
    values = _values_of(library, board, moves)
    if not values:
        return None
    ranks = {move: _rank(board, move, value) for move, value in values.items()}
    best = sorted(ranks, key=ranks.__getitem__, reverse=True)[:lines]
    if ranks[best[0]].result == Outcome.WIN and values[best[0]] < max(values.values()):
        # A faster mate may yet beat the clock. The search will meet the sure one too.
        wins = MoveRank(Outcome.WIN)
        return RootRanking(
            {m: wins if values[m] > DRAW else rank for m, rank in ranks.items()},
            left_to_search=frozenset(m for m in ranks if ranks[m].result in UNSURE),
        )
    # Of several drawing moves, a search picks one that keeps some chances.
    is_open_draw = lines == 1 and values[best[0]] == DRAW
    if is_open_draw or any(ranks[move].result in UNSURE for move in best):
        return RootRanking(ranks, knows_the_clock=only_mate_wins(board))
    solutions = [ForcedLine(_line(library, board, m, values[m], is_late), values[m]) for m in best]
    return RootRanking(ranks, solutions)


def _values_of(
    library: Library, board: chess.Board, moves: list[chess.Move]
) -> dict[chess.Move, Value]:
    """Nothing, if a missing table might hide the best move."""
    values = {move: library.value_of_move(board, move) for move in moves}
    known = {move: value for move, value in values.items() if value != UNKNOWN}
    if known and has_repeated(board):
        for move, value in known.items():
            if value != DRAW and is_drawn_by_repetition(board, move, wins=value > DRAW):
                known[move] = DRAW
    is_enough = len(known) == len(values) or library.value_of(board) in known.values()
    return known if is_enough else {}


def _rank(board: chess.Board, move: chess.Move, value: Value) -> MoveRank:
    if value == DRAW:
        return MoveRank(Outcome.DRAW)
    if board.is_zeroing(move) or beats_the_clock(value, board.halfmove_clock):
        return MoveRank(Outcome.WIN if value > DRAW else Outcome.LOSS, value)
    is_searchable = 0 < FIFTY_MOVES - board.halfmove_clock <= SEARCHABLE_PLIES
    result = Outcome.UNSURE_WIN if value > DRAW else Outcome.UNSURE_LOSS
    return MoveRank(result, 0 if is_searchable else value)


def _line(
    library: Library,
    board: chess.Board,
    move: chess.Move,
    value: Value,
    is_late: Callable[[], bool],
) -> list[chess.Move]:
    """Best play from `move`, cut where the game would end by repetition."""
    board.push(move)
    line = [move] if value == DRAW else [move, *library.best_line(board, is_late)]
    board.pop()
    if not has_repeated(board):
        return line
    ahead = board.copy()
    for length, step in enumerate(line, 1):
        ahead.push(step)
        if ahead.is_repetition(3):
            return line[:length]
    return line
