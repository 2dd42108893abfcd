"""The endings that every player needs, and when one of them is decided."""

import random

import chess

from plywise.books.practice.cards import EndingCard
from plywise.engine.analysis.material import material_lead

DECISIVE_LEAD = 4  # pawns: a queen against a rook
QUIET_PLIES = 3  # without a capture or a pawn move, after which the material counts

ENDINGS = (
    EndingCard(
        name="Opposition",
        holds=False,
        idea="Lead with the king. Face the other king, so that it must give way.",
        fens=(
            "8/8/3k4/8/8/2KP4/8/8 w",
            "8/5k2/8/8/4PK2/8/8/8 w",
            "8/8/8/6k1/8/8/5KP1/8 w",
        ),
        tables="KPvK",
    ),
    EndingCard(
        name="Opposition",
        holds=True,
        idea="Stay in front of the pawn, and face the other king when it steps forward.",
        fens=(
            "8/8/8/8/3k4/3p4/8/3K4 w",
            "8/8/8/8/4k3/4p3/4K3/8 w",
            "8/8/2p5/2k5/8/8/3K4/8 w",
        ),
        tables="KPvK",
    ),
    EndingCard(
        name="Lucena position",
        holds=False,
        idea="Drive their king off. Your rook on its fourth rank then shields yours.",
        fens=(
            "3K4/3P1k2/8/8/8/8/2r5/7R w",
            "2K5/2P1k3/8/8/8/8/1r6/7R w",
            "1K1k4/1P6/8/8/8/8/r7/5R2 w",
        ),
        tables=None,
    ),
    EndingCard(
        name="Philidor position",
        holds=True,
        idea="Hold your third rank with the rook. Once the pawn is on it, check from behind.",
        fens=(
            "R7/8/8/8/3kp3/8/7r/4K3 w",
            "8/7R/8/8/2pk4/8/r7/2K5 w",
            "1R6/8/8/8/3pk3/8/6r1/3K4 w",
        ),
        tables=None,
    ),
    EndingCard(
        name="Queen against pawn",
        holds=False,
        idea="Force their king in front of the pawn. Each time, bring your own a step nearer.",
        fens=(
            "8/1K6/8/8/7Q/8/3pk3/8 w",
            "7K/1Q6/8/8/8/8/4pk2/8 w",
            "K7/8/3Q4/8/8/8/6p1/5k2 w",
        ),
        tables="KQvKP",
    ),
    EndingCard(
        name="Queen against pawn",
        holds=True,
        idea="With a rook's or a bishop's pawn, the corner offers stalemate.",
        fens=(
            "1K6/2P5/1q6/8/8/8/8/6k1 w",
            "1K6/P7/1q6/8/8/8/8/6k1 w",
            "3K4/2P5/3q4/8/8/8/8/7k w",
        ),
        tables="KQvKP",
    ),
)


def position_of(card: EndingCard, chance: random.Random) -> chess.Board:
    """On either wing and with either colour, so that the idea is learned and not the squares."""
    board = chess.Board(chance.choice(card.fens))
    if chance.getrandbits(1):
        board.apply_transform(chess.flip_horizontal)
    return board.mirror() if chance.getrandbits(1) else board


def result_by_material(board: chess.Board, color: chess.Color) -> int | None:
    """1, 0 or -1 for `color`, where there are no tables. None while a pawn may yet change it."""
    lead = material_lead(board, color)
    result = (lead >= DECISIVE_LEAD) - (lead <= -DECISIVE_LEAD)
    open_pawns = board.pawns & ~board.occupied_co[color == (lead > 0)] if result else board.pawns
    return None if open_pawns or board.halfmove_clock < QUIET_PLIES else result
