"""The rules on python-chess boards: what is playable, and how a game ended."""

import chess
import pytest

from plywise.engine.board.perft import perft
from plywise.engine.errors import PositionError
from plywise.engine.rules import Cause, ending_by_rules, forfeit, read_fen


@pytest.mark.parametrize(
    ("fen", "cause"),
    [
        ("4k3/8/8/8/8/8/8/8 w", "White has no kings"),
        ("3kk3/8/8/8/8/8/8/4K3 w", "Black has 2 kings"),
        ("4k3/8/8/8/8/8/4R3/4K3 w", "could capture the king"),
        ("4k2P/8/8/8/8/8/8/4K3 w", "back rank, on h8"),
        ("4k3/8/8/8/NNNNNNNN/NNNNNNNN/NNNNNNNN/4K3 w", "limit is 24"),
        ("not a position", "cannot read the FEN"),
    ],
)
def test_unplayable_positions_are_refused_with_the_cause(fen, cause):
    with pytest.raises(PositionError, match=cause):
        read_fen(fen)


def test_harmless_oddities_are_tidied():
    assert read_fen("4k3/8/8/3P4/8/8/8/4K3 w KQkq e6").fen() == "4k3/8/8/3P4/8/8/8/4K3 w - - 0 1"
    assert perft(read_fen("rnbqkbnr/pppppppp/8/8/8/Q7/PPPPPPPP/RNBQKBNR"), 1) > 20


@pytest.mark.parametrize(
    ("fen", "moves", "result", "cause"),
    [
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "Ra8", "1-0", Cause.CHECKMATE),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "Ra7", "1/2-1/2", Cause.FIFTY_MOVES),
        ("7k/8/6K1/8/8/8/8/5Q2 w", "Qf7", "1/2-1/2", Cause.STALEMATE),
        ("7k/6R1/8/8/8/8/8/KB6 b", "Kxg7", "1/2-1/2", Cause.INSUFFICIENT_MATERIAL),
        (chess.STARTING_FEN, "Nf3 Nf6 Ng1 Ng8 " * 2, "1/2-1/2", Cause.REPETITION),
    ],
)
def test_a_game_ends_with_its_last_move_and_no_sooner(fen, moves, result, cause):
    board = read_fen(fen)
    for move in moves.split():
        assert ending_by_rules(board) is None
        board.push_san(move)
    ending = ending_by_rules(board)
    assert (ending.result, ending.cause, ending.termination) == (result, cause, "normal")


def test_a_bare_king_wins_by_any_forfeit_but_time():
    board = read_fen("7k/8/8/8/8/8/8/KR6 w")
    assert forfeit(board, chess.WHITE, Cause.TIME_LOSS, "ran out of time").winner is None
    assert forfeit(board, chess.BLACK, Cause.TIME_LOSS, "ran out of time").result == "1-0"
    assert forfeit(board, chess.WHITE, Cause.CRASH, "crashed").result == "0-1"
