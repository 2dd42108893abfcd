import contextlib
import random

import chess
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plywise.protocols.terminal.typed_moves import (
    MoveError,
    UnreadableMoveError,
    moves_starting,
    read_move,
)

START = chess.STARTING_FEN
CASTLING = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"
PROMOTION = "3r3k/4P3/8/8/8/8/8/K7 w - - 0 1"
PAWN_OR_BISHOP = "4k3/8/8/8/8/2n5/1P1B4/4K3 w - - 0 1"
PARTS = ("KQNBb0", "abe", "128", "x-", "adegh", "1468", "qK")
EN_PASSANT = "4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 2"


@pytest.mark.parametrize(
    ("fen", "spellings", "uci"),
    [
        (START, "Nf3|nf3|NF3|g1f3|g1-f3|G1 F3|Ng1-f3|♘f3|1. Nf3!?", "g1f3"),
        (START, "b4|B4|Pb4|b2b4", "b2b4"),
        (START, "b1c3|B1C3", "b1c3"),
        (CASTLING, "O-O|0-0|oo|e1g1|e1h1|Kg1", "e1g1"),
        (CASTLING, "O-O-O|0-0-0+|e1c1|e1a1", "e1c1"),
        (PROMOTION, "e8Q|e8=Q|e8q|e7e8q|e8(Q)", "e7e8q"),
        (PROMOTION, "ed8b|exd8=B", "e7d8b"),
        (EN_PASSANT, "ed6|exd6 e.p.|exd|ed|e5:d6", "e5d6"),
        (PAWN_OR_BISHOP, "bxc3", "b2c3"),
        (PAWN_OR_BISHOP, "Bxc3|Bc3|Bc3+", "d2c3"),
        (PAWN_OR_BISHOP, "bf4", "d2f4"),
    ],
)
def test_moves_as_people_type_them(fen, spellings, uci):
    for text in spellings.split("|"):
        assert read_move(chess.Board(fen), text).uci() == uci, text


@pytest.mark.parametrize("chess960", [False, True])
def test_every_legal_move_reads_back_from_python_chess_spellings(chess960):
    chance = random.Random(1)
    board = chess.Board.from_chess960_pos(chance.randrange(960)) if chess960 else chess.Board()
    while board.ply() < 100 and (moves := list(board.legal_moves)):
        for move in moves:
            for text in (board.san(move), board.lan(move), move.uci()):
                assert read_move(board, text) == move, (board.fen(), text)
        board.push(chance.choice(moves))


@pytest.mark.parametrize(
    ("fen", "text", "reason", "candidate"),
    [
        (START, "e5", "the pawn on e2 cannot reach e5", "e4"),
        (START, "Nd4", "no knight can reach d4", "Nf3"),
        (START, "Bc4", "the pawn on e2 is in the way", "c4"),
        (START, "Nd2", "your own pawn on d2", "Nc3"),
        (START, "e7e5", "White has no piece on e7", "a3"),
        (START, "ed3", "captures diagonally", "e3"),
        (START, "e4q", "only a pawn on the last rank", "e4"),
        (START, "O-O", "the bishop on f1 is in the way", None),
        (PROMOTION, "e8", "say what the pawn becomes", "e8=N"),
        (PAWN_OR_BISHOP, "bc3", "ambiguous", "Bxc3"),
        ("4k3/8/8/8/8/8/8/1N2KN2 w - - 0 1", "Nd2", "say which piece", "Nbd2"),
        ("4r1k1/8/8/8/8/8/4N3/4K3 w - - 0 1", "Nc3", "pinned to the king by the rook on e8", None),
        ("4r1k1/8/8/8/8/8/P7/4K3 w - - 0 1", "a3", "in check from the rook on e8", "Kd1"),
        ("5rk1/8/8/8/8/8/8/4K2R w K - 0 1", "Kf1", "attacked by the rook on f8", "Ke2"),
        ("5rk1/8/8/8/8/8/8/4K2R w K - 0 1", "e1g1", "cross or land on an attacked", "Ke2"),
        ("4r1k1/8/8/8/8/8/8/4K2R w K - 0 1", "0-0", "in check cannot castle", "Kf1"),
        ("6k1/8/8/8/8/8/8/4K2R w - - 0 1", "0-0", "right to castle", "Kf1"),
    ],
)
def test_a_bad_move_gets_its_reason_and_candidates(fen, text, reason, candidate):
    board = chess.Board(fen)
    with pytest.raises(MoveError, match=reason) as caught:
        read_move(board, text)
    assert all(map(board.is_legal, caught.value.candidates))
    assert not candidate or candidate in str(caught.value).partition("Try")[2]


@given(
    st.sampled_from([START, CASTLING, PROMOTION, EN_PASSANT]),
    st.tuples(*(st.sampled_from(["", *letters]) for letters in PARTS)).map("".join),
)
def test_any_text_is_a_legal_move_or_a_clear_error(fen, text):
    board = chess.Board(fen)
    with contextlib.suppress(MoveError, UnreadableMoveError):
        assert board.is_legal(read_move(board, text))


@pytest.mark.parametrize("text", ["0000", "--", "", "hello", "e9"])
def test_null_moves_and_words_are_unreadable(text):
    with pytest.raises(UnreadableMoveError):
        read_move(chess.Board(), text)


def test_completion_by_name_and_by_square():
    board = chess.Board()
    assert [board.san(move) for move in moves_starting(board, "n")] == ["Na3", "Nc3", "Nf3", "Nh3"]
    assert [board.san(move) for move in moves_starting(board, "g1")] == ["Nf3", "Nh3"]
