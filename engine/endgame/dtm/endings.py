"""The 35 endings of three and four men, and which leads to which."""

import functools
import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass

import chess

from plywise.engine.board.conversion import TYPE_OFFSET
from plywise.engine.board.pieces import (
    BLACK,
    KING,
    KNIGHT,
    NO_PIECE,
    PAWN,
    PIECE_LETTERS,
    WHITE,
    Piece,
    PieceType,
    color_of,
    piece_of,
    type_of,
)
from plywise.engine.endgame.dtm.indexing import BLOCK, anchor_squares, partner_squares
from plywise.engine.endgame.dtm.probing import MOST_MEN, slot_of
from plywise.engine.errors import PlywiseError

KINGS = 2


@dataclass(frozen=True)
class Endgame:
    """The men besides the kings, coloured so that the anchor is White's."""

    anchor_type: PieceType
    partner: Piece = NO_PIECE

    @classmethod
    def of(cls, pieces: Iterable[Piece]) -> "Endgame":
        """The ending with one or two men besides the kings."""
        anchor, *others = sorted(pieces)
        if not others:
            return cls(type_of(anchor))
        color = WHITE if color_of(others[0]) == color_of(anchor) else BLACK
        return cls(type_of(anchor), piece_of(type_of(others[0]), color))

    @property
    def pieces(self) -> list[Piece]:
        return [p for p in (piece_of(self.anchor_type, WHITE), self.partner) if p != NO_PIECE]

    @property
    def men(self) -> int:
        return KINGS + len(self.pieces)

    @property
    def pawns(self) -> int:
        return sum(type_of(piece) == PAWN for piece in self.pieces)

    @property
    def name(self) -> str:
        """As Syzygy has it, with the higher men first: KRvKP."""
        pieces = sorted(self.pieces, reverse=True)
        sides = ["K", "K"]
        for piece in pieces:
            sides[color_of(piece) != color_of(pieces[0])] += PIECE_LETTERS[piece].upper()
        return "v".join(sides)

    @property
    def slot(self) -> int:
        return slot_of(self.anchor_type, self.partner)

    @property
    def size(self) -> int:
        return len(anchor_squares(self.anchor_type)) * partner_squares(self.partner) * BLOCK

    @property
    def successors(self) -> list["Endgame"]:
        """The other endings that captures and promotions can lead to."""
        return [ending for ending in endings_within(self.pieces) if ending != self]


def _endings_from(pieces: list[Piece]) -> set[Endgame]:
    counts = range(1, MOST_MEN - KINGS + 1)
    return {Endgame.of(men) for count in counts for men in itertools.combinations(pieces, count)}


ENDINGS = sorted(
    _endings_from([*range(piece_of(KING, WHITE))] * 2),
    key=lambda ending: (ending.men, ending.pawns, ending.name),
)
"""Each comes after all its successors."""


def endings_within(pieces: list[Piece]) -> list[Endgame]:
    """The endings that can arise from these men besides the kings, in the order of `ENDINGS`."""
    survivors = set(itertools.combinations(sorted(pieces), min(len(pieces), MOST_MEN - KINGS)))
    return [ENDINGS[place] for place in sorted(set().union(*map(_places_of_futures, survivors)))]


@functools.cache
def _places_of_futures(men: tuple[Piece, ...]) -> set[int]:
    promoted = itertools.product(*map(_futures_of, men))
    return {ENDINGS.index(ending) for pieces in promoted for ending in _endings_from(list(pieces))}


def _futures_of(piece: Piece) -> list[Piece]:
    promotions = range(KNIGHT, KING) if type_of(piece) == PAWN else ()
    return [piece, *(piece_of(piece_type, color_of(piece)) for piece_type in promotions)]


def men_besides_kings(board: chess.Board) -> list[tuple[Piece, chess.Square]]:
    white = board.occupied_co[chess.WHITE]
    return [
        (piece_of(kind - TYPE_OFFSET, WHITE if white & chess.BB_SQUARES[square] else BLACK), square)
        for square in chess.scan_forward(board.occupied & ~board.kings)
        if (kind := board.piece_type_at(square))
    ]


def ending_named(name: str) -> Endgame:
    """Read a name such as KRvKP, in either case, with the sides and the men in any order."""
    sides = re.fullmatch("K([QRBNP]*)V?K([QRBNP]*)", name.strip().upper())
    if not sides:
        raise PlywiseError(f"{name[:20]!r} is not an ending: write one like KRvKP")
    letters = sides[1] + sides[2].lower()
    if not KINGS < KINGS + len(letters) <= MOST_MEN:
        raise PlywiseError(
            f"{name[:20]!r} has {KINGS + len(letters)} men, and tables have three or four"
        )
    return Endgame.of(map(PIECE_LETTERS.index, letters))
