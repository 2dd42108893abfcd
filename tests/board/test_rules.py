"""The kernels' rules of chess against python-chess and published counts."""

import chess
import chess.polyglot
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plywise.engine import jit
from plywise.engine.board.conversion import decode_move, encode_move, position_from
from plywise.engine.board.generation import NOISY, QUIET, add_moves
from plywise.engine.board.legality import is_legal
from plywise.engine.board.making import make_move
from plywise.engine.board.moves import MoveList
from plywise.engine.board.perft import perft
from plywise.engine.board.position import Position, has_insufficient_material
from plywise.engine.rules import read_fen

from support import reference_data, run_plywise
from support.boards import random_game

SEEDS = st.integers(0, 2**32)


@jit.entry
def generate(position: Position, moves: MoveList, wanted: int) -> None:
    add_moves(position, moves, wanted)


@jit.entry
def make_if_legal(before: Position, move: int, after: Position) -> bool:
    if not is_legal(before, move):
        return False
    make_move(before, move, after)
    return True


def generated(board, wanted):
    moves = jit.new(MoveList)
    generate(position_from(board), moves, wanted)
    return sorted(decode_move(m, chess960=board.chess960).uci() for m in moves.moves[: moves.count])


@settings(max_examples=60)
@given(SEEDS)
def test_moves_match_python_chess(seed):
    for board in random_game(seed):
        noisy = {m.uci() for m in board.legal_moves if board.is_capture(m) or m.promotion}
        assert generated(board, NOISY) == sorted(noisy)
        assert generated(board, QUIET) == sorted({m.uci() for m in board.legal_moves} - noisy)
        assert has_insufficient_material(position_from(board)) == board.is_insufficient_material()


@settings(max_examples=15)
@given(SEEDS)
def test_making_a_move_gives_python_chess_position_and_leaves_the_original(seed):
    after, met = jit.new(Position), set()
    for board in random_game(seed, 40):
        before = position_from(board)
        original = bytes(before)
        legal = {encode_move(board, move): move for move in board.legal_moves}
        met |= legal.keys()
        for move in met:  # moves from earlier positions, as the hash table offers them
            assert make_if_legal(before, move, after) == (move in legal), (board, move)
            if move in legal:
                board.push(legal[move])
                assert bytes(after) == bytes(position_from(board))
                assert after.checkers % 2**64 == board.checkers_mask()
                board.pop()
        assert bytes(before) == original


@settings(max_examples=40)
@given(SEEDS)
def test_keys_match_python_chess(seed):
    for board in random_game(seed):
        # This FEN drops an en passant square whose capture is illegal, as repetition requires.
        expected = chess.polyglot.zobrist_hash(chess.Board(board.fen(), chess960=board.chess960))
        assert position_from(board).key % 2**64 == expected


@pytest.mark.parametrize(
    "name", ["standard", "chess960", "tricky", "tricky960", "tricky-unreachable"]
)
def test_published_counts(name):
    lines = reference_data(f"perft/{name}.epd").read_text().splitlines()
    assert lines
    for line in lines:
        fen, *counts = line.split(";")
        board = read_fen(fen, chess960="960" in name)
        for label, count in (each.split() for each in counts):
            if int(count) < 1_000_000:
                assert perft(board, int(label[1:])) == int(count), line


def test_the_perft_command():
    lines = run_plywise("perft", 6, "--divide").stdout.splitlines()
    assert (len(lines), lines[-1]) == (21, "Nodes searched: 119060324")
