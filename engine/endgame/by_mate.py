"""Rating root moves by our own tables."""

from collections.abc import Callable

import chess

from plywise.engine.board.position import FIFTY_MOVES
from plywise.engine.endgame.advice import (
    UNSURE,
    ForcedLine,
    Outcome,
    Rating,
    RootAdvice,
    has_repeated,
    is_drawn_by_repetition,
)
from plywise.engine.endgame.dtm.library import Library
from plywise.engine.endgame.dtm.probing import beats_the_clock
from plywise.engine.endgame.dtm.values import DRAW, UNKNOWN, Value
from plywise.engine.endgame.late_mates import only_mate_wins

# This near the fifty-move draw, a search sees better than the distance to mate does.
SEARCHABLE_PLIES = 12


def advise_by_mate(
    library: Library,
    board: chess.Board,
    moves: list[chess.Move],
    lines: int,
    is_late: Callable[[], bool],
) -> RootAdvice | None:
    values = _values_of(library, board, moves)
    if not values:
        return None
    ratings = {move: _rating(board, move, value) for move, value in values.items()}
    best = sorted(ratings, key=ratings.__getitem__, reverse=True)[:lines]
    if ratings[best[0]].result == Outcome.WIN and values[best[0]] < max(values.values()):
        # A faster mate may yet beat the clock. The search will meet the sure one too.
        wins = Rating(Outcome.WIN)
        return RootAdvice(
            {m: wins if values[m] > DRAW else rating for m, rating in ratings.items()},
            left_to_search=frozenset(m for m in ratings if ratings[m].result in UNSURE),
        )
    # Of several drawing moves, a search picks one that keeps some chances.
    is_open_draw = lines == 1 and values[best[0]] == DRAW
    if is_open_draw or any(ratings[move].result in UNSURE for move in best):
        return RootAdvice(ratings, knows_the_clock=only_mate_wins(board))
    solutions = [ForcedLine(_line(library, board, m, values[m], is_late), values[m]) for m in best]
    return RootAdvice(ratings, solutions)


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


def _rating(board: chess.Board, move: chess.Move, value: Value) -> Rating:
    if value == DRAW:
        return Rating(Outcome.DRAW)
    if board.is_zeroing(move) or beats_the_clock(value, board.halfmove_clock):
        return Rating(Outcome.WIN if value > DRAW else Outcome.LOSS, value)
    is_searchable = 0 < FIFTY_MOVES - board.halfmove_clock <= SEARCHABLE_PLIES
    result = Outcome.UNSURE_WIN if value > DRAW else Outcome.UNSURE_LOSS
    return Rating(result, 0 if is_searchable else value)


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
