"""Random positions of an ending, and Gaviota's tables as an oracle for ours."""

import contextlib
import random
from unittest import mock

import chess
import chess.gaviota

from plywise.engine.endgame.dtm.values import DRAW, HORIZON, MATED

# Longest mates: in 33 and in 35.
BISHOP_AND_KNIGHT = "K7/2k5/8/8/8/8/8/N2B4 w - - 0 1"
QUEEN_AGAINST_ROOK = "r6K/8/7Q/1k6/8/8/8/8 w - - 0 1"


def random_positions(name, count, seed=0):
    """Legal positions, either side having either colour. Some of KPvKP's allow en passant."""
    chance = random.Random(f"{name} {seed}")
    first, second = name.split("v")
    while count:
        board = chess.Board.empty()
        letters = first + second.lower()
        for letter, square in zip(letters, chance.sample(chess.SQUARES, len(letters)), strict=True):
            board.set_piece_at(square, chess.Piece.from_symbol(letter))
        board.turn = chance.choice(chess.COLORS)
        if not board.is_valid():
            continue
        if name == "KPvKP" and count % 10 == 0 and not _allow_en_passant(board):
            continue
        count -= 1
        yield board.mirror() if chance.random() < 0.5 else board


def _allow_en_passant(board):
    for move in list(board.generate_legal_moves(board.pawns)):
        board.push(move)
        if board.has_legal_en_passant():
            board.clear_stack()
            return True
        board.pop()
    return False


class _LazyBlock:
    def __init__(self, side, _, packed):
        self.side, self.packed = side, packed

    def __getitem__(self, index):
        return chess.gaviota._dtm_unpack(self.side, self.packed[index])


@contextlib.contextmanager
def open_gaviota(folder):
    """python-chess's prober, made to decode the one entry it needs, not a block of 16,384."""
    with mock.patch("chess.gaviota._egtb_block_unpack", _LazyBlock):
        gaviota = chess.gaviota.PythonTablebase()
        gaviota.add_directory(str(folder))
        with contextlib.closing(gaviota):
            yield gaviota


def gaviota_value(gaviota, board):
    plies = gaviota.probe_dtm(board)
    if plies == 0:
        return MATED if board.is_checkmate() else DRAW
    return HORIZON - plies if plies > 0 else -HORIZON - plies


def play_out(fen, white, black):
    """A game between two functions from a board to a result that has a `move`."""
    board = chess.Board(fen)
    while not (board.is_game_over() or board.is_repetition(3) or board.is_fifty_moves()):
        board.push((white if board.turn == chess.WHITE else black)(board).move)
    return board
