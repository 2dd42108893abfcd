"""Rating root moves by Syzygy tables, which count the plies to a capture, pawn move or mate."""

from collections.abc import Callable

import chess

from plywise.engine.board.position import FIFTY_MOVES
from plywise.engine.endgame import syzygy
from plywise.engine.endgame.advice import (
    Outcome,
    Rating,
    RootAdvice,
    has_repeated,
    is_drawn_by_repetition,
)
from plywise.engine.endgame.syzygy import Syzygy, Wdl

# The shortest way to a capture is often a sacrifice, so the search may take any winning way that
# resets the halfmove clock by this count. Past it, only the shortest will do.
PATIENCE = 24
IN_GOOD_TIME = -PATIENCE
UNMEASURED = -10_000  # a merit below that of any distance

Ratings = dict[chess.Move, Rating]


def advise_by_zeroing(
    tables: Syzygy,
    board: chess.Board,
    moves: list[chess.Move],
    is_late: Callable[[], bool],
    has_fifty_move_rule: bool = True,
) -> RootAdvice | None:
    """Raises `FileError` if a table is damaged. Out of time, it makes do with what it has."""
    outcomes = _outcomes(tables, board, moves, is_late)
    if not outcomes:
        return None
    is_repeating = has_repeated(board)
    for move, wdl in outcomes.items():
        if is_repeating and wdl and is_drawn_by_repetition(board, move, wins=wdl > 0):
            outcomes[move] = syzygy.DRAW
    best = max(outcomes.values())
    contenders = [move for move, wdl in outcomes.items() if wdl == best]
    ratings = {move: Rating(Outcome(wdl), UNMEASURED) for move, wdl in outcomes.items()}
    distances = _distances(tables, board, contenders, best, is_late) if best != syzygy.DRAW else {}
    for move, distance in distances.items():
        ratings[move] = _rating(board, move, best, distance, is_repeating)
    if best != syzygy.DRAW and not distances:
        ratings |= _without_distances(board, contenders, best)
    if not has_fifty_move_rule:
        ratings = {move: _made_sure(rating) for move, rating in ratings.items()}
        return RootAdvice(ratings, knows_the_clock=bool(distances))
    # Where one ply of rounding would decide the game, the search must.
    favourite = max(ratings, key=ratings.__getitem__)
    is_known = favourite in distances and not _hangs_on_rounding(board, distances[favourite])
    return RootAdvice(ratings, knows_the_clock=is_known)


def _outcomes(
    tables: Syzygy, board: chess.Board, moves: list[chess.Move], is_late: Callable[[], bool]
) -> dict[chess.Move, Wdl]:
    """Nothing, if a missing table or the lack of time might hide the best move."""
    expected = None if is_late() else tables.wdl(board)
    if expected is None:
        return {}
    outcomes = {}
    for move in moves:
        if is_late():
            break
        board.push(move)
        wdl = tables.wdl(board)
        board.pop()
        if wdl is not None:
            outcomes[move] = -wdl
    best = max(outcomes.values(), default=syzygy.LOSS)
    is_complete = len(outcomes) == board.legal_moves.count()
    # One ply more can turn a win into a cursed win, but no further.
    if _sign(best) > _sign(expected) or (is_complete and _sign(best) != _sign(expected)):
        raise tables.contradiction(board)
    return outcomes if len(outcomes) == len(moves) or best >= expected else {}


def _sign(wdl: Wdl) -> int:
    return (wdl > syzygy.DRAW) - (wdl < syzygy.DRAW)


def _distances(
    tables: Syzygy,
    board: chess.Board,
    moves: list[chess.Move],
    wdl: Wdl,
    is_late: Callable[[], bool],
) -> dict[chess.Move, int]:
    """The plies until the halfmove clock is reset or the game ends, counting the move itself.

    Some of the moves will do, if one of them wins as fast as can be. Otherwise, all or none.
    """
    fastest = None if is_late() else tables.dtz(board)
    if fastest is None:
        return {}
    distances = {}
    for move in moves:
        board.push(move)
        if board.halfmove_clock == 0 or board.is_checkmate():
            distances[move] = 1
        elif not is_late() and (remaining := tables.dtz(board)) is not None:
            distances[move] = 1 + abs(remaining)
        board.pop()
    makes_progress = wdl > syzygy.DRAW and any(each <= fastest for each in distances.values())
    return distances if makes_progress or len(distances) == len(moves) else {}


def _rating(
    board: chess.Board, move: chess.Move, wdl: Wdl, distance: int, is_repeating: bool
) -> Rating:
    clock = board.halfmove_clock + distance
    is_in_time = clock <= FIFTY_MOVES and not _hangs_on_rounding(board, distance)
    is_sure = abs(wdl) == syzygy.WIN and (is_in_time or board.is_zeroing(move))
    if wdl < syzygy.DRAW:
        # While the draw is out of reach, the search finds the stiffer defence.
        merit = max(clock, PATIENCE)
        return Rating(Outcome.LOSS if is_sure else Outcome.UNSURE_LOSS, merit)
    merit = -clock if is_repeating else min(-clock, IN_GOOD_TIME)
    return Rating(Outcome.WIN if is_sure else Outcome.UNSURE_WIN, merit)


def _hangs_on_rounding(board: chess.Board, distance: int) -> bool:
    """A distance that came from a file may be one ply short."""
    return distance > 1 and board.halfmove_clock + distance == FIFTY_MOVES


def _made_sure(rating: Rating) -> Rating:
    return Rating(Outcome(_sign(rating.result) * syzygy.WIN), rating.merit)


def _without_distances(board: chess.Board, moves: list[chess.Move], wdl: Wdl) -> Ratings:
    """A pawn move that keeps the win is always progress. A capture may be a sacrifice, so waits."""
    is_pressed = board.halfmove_clock >= PATIENCE
    ratings = dict.fromkeys(moves, Rating(Outcome(_sign(wdl) if is_pressed else wdl)))
    has_pawn_move = any(board.piece_type_at(move.from_square) == chess.PAWN for move in moves)
    if wdl > syzygy.DRAW and (is_pressed or has_pawn_move):
        for move in moves:
            if board.is_zeroing(move) or board.gives_checkmate(move):
                ratings[move] = Rating(Outcome(wdl), merit=1)
    return ratings
