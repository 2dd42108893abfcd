"""Positions that are worth practising, and an opponent that makes them hard, from the tables."""

import itertools
import random
from collections.abc import Iterator

import chess

from plywise.engine.endgame.dtm.endings import Endgame
from plywise.engine.endgame.dtm.library import Library
from plywise.engine.endgame.dtm.values import DRAW, Value, moves_to_mate
from plywise.engine.errors import PlywiseError

LONGEST_MATE = 40  # moves, which leaves room for slips under the fifty-move rule
CANDIDATES, MOST_TRIED, MOST_PLACINGS = 8, 600, 50_000
FEW_MOVES = 2


def keeping_moves(library: Library, board: chess.Board) -> list[chess.Move]:
    """Those after which a win is still a win, or a draw a draw."""
    least = min(library.value_of(board), DRAW + 1)
    return [move for move in list(board.legal_moves) if library.value_of_move(board, move) >= least]


def won_position(ending: Endgame, library: Library, chance: random.Random) -> chess.Board:
    """For White, who is to move with the men that are named first. The longest win of a few."""
    wins = (
        board
        for board in _placings(ending, chess.WHITE, chance)
        if 0 < moves_to_mate(library.value_of(board)) <= LONGEST_MATE
    )
    # Without pawns, most moves keep a win, and the art is to make progress.
    boards = _critical(wins, library) if ending.pawns else list(itertools.islice(wins, CANDIDATES))
    if not boards:
        raise PlywiseError(f"{ending.name} has no win to practise")
    return min(boards, key=library.value_of)


def drawn_position(ending: Endgame, library: Library, chance: random.Random) -> chess.Board:
    """For Black, who is to move with the men that are named second, and can go wrong."""
    draws = (
        board
        for board in itertools.islice(_placings(ending, chess.BLACK, chance), MOST_PLACINGS // 10)
        if library.value_of(board) == DRAW and _needs_care(library, board)
    )
    if not (boards := _critical(draws, library)):
        raise PlywiseError(f"{ending.name} has no draw that is hard to hold")
    return boards[0]


def hardest_move(library: Library, board: chess.Board, chance: random.Random) -> chess.Move:
    """The best. Of moves that draw, one that plays on and leaves the most ways to go wrong."""
    moves = list(board.legal_moves)
    chance.shuffle(moves)

    def worth(move: chess.Move) -> tuple[Value, float]:
        if (value := library.value_of_move(board, move)) != DRAW:
            return value, board.is_capture(move)
        after = board.copy()
        after.push(move)
        if after.is_game_over() or _can_resolve(library, after):
            return value, -3
        repeats = after.is_repetition(2) or after.can_claim_threefold_repetition()
        return value, -2 if repeats else -_share_kept(library, after)

    return max(moves, key=worth)


def _placings(ending: Endgame, turn: chess.Color, chance: random.Random) -> Iterator[chess.Board]:
    ours, theirs = ending.name.split("v")
    men = [chess.Piece.from_symbol(each) for each in ours + theirs.lower()]
    for _ in range(MOST_PLACINGS):
        board = chess.Board(None)
        board.set_piece_map(dict(zip(chance.sample(chess.SQUARES, len(men)), men, strict=True)))
        board.turn = turn
        if board.is_valid() and not board.is_insufficient_material():
            yield board


def _critical(boards: Iterator[chess.Board], library: Library) -> list[chess.Board]:
    """Some where few moves keep the result, and none of them is obvious; or else the nearest."""
    found, others = list[chess.Board](), list[chess.Board]()
    for board in itertools.islice(boards, MOST_TRIED):
        moves = keeping_moves(library, board)
        is_few = len(moves) <= FEW_MOVES and 2 * len(moves) < board.legal_moves.count()
        is_obvious = any(map(board.is_zeroing, moves))  # the pawn just runs, or is taken
        (found if is_few and not is_obvious else others).append(board)
        if len(found) == CANDIDATES:
            break
    return found or sorted(others, key=lambda board: _share_kept(library, board))[:1]


def _needs_care(library: Library, board: chess.Board) -> bool:
    return (
        not (board.is_stalemate() or _can_resolve(library, board))
        and _share_kept(library, board) < 1
    )


def _can_resolve(library: Library, board: chess.Board) -> bool:
    """By a capture or a promotion that keeps the result."""
    return any(move.promotion or board.is_capture(move) for move in keeping_moves(library, board))


def _share_kept(library: Library, board: chess.Board) -> float:
    return len(keeping_moves(library, board)) / board.legal_moves.count()
