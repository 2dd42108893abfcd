"""How the format numbers squares, and the placements of the leading men."""

import itertools
import math

import chess

from plywise.engine.board.squares import SQUARES
from plywise.engine.endgame.syzygy.layout import MOST_MEN
from plywise.engine.jit import I16, U8, grid, table

PAWN_FILES = 4  # the others are mirrored onto these
PAWN_SQUARES = 48
_PAWN_RANKS = range(1, 7)

DIAGONAL = [chess.square(line, line) for line in range(8)]
BELOW_DIAGONAL = [s for s in chess.SQUARES if chess.square_rank(s) < chess.square_file(s)]
# Mirroring brings the first man into the triangle a1, d1, d4.
INSIDE_TRIANGLE = [s for s in BELOW_DIAGONAL if chess.square_file(s) <= 3]
TRIANGLE_EDGE = DIAGONAL[:4]
# From the centre files to the edge, and backwards. The pawn that comes last here leads.
_PAWN_ORDER = [
    chess.square(each, rank)
    for file in reversed(range(PAWN_FILES))
    for rank in reversed(_PAWN_RANKS)
    for each in (7 - file, file)
]


def _places_in(squares: list[chess.Square]) -> list[int]:
    places = {square: place for place, square in enumerate(squares)}
    return [places.get(square, 0) for square in chess.SQUARES]


def _king_pairs() -> list[tuple[chess.Square, chess.Square]]:
    """With the first on the diagonal, the second is not above it. Both on it come last."""
    pairs = [
        (first, second)
        for first, second in itertools.product(INSIDE_TRIANGLE + TRIANGLE_EDGE, chess.SQUARES)
        if chess.square_distance(first, second) > 1
        and (first in INSIDE_TRIANGLE or second in BELOW_DIAGONAL or second in DIAGONAL)
    ]
    return sorted(pairs, key=lambda pair: pair[0] in DIAGONAL and pair[1] in DIAGONAL)


def pawn_placements(pawns: int, file: int, below_rank: int = _PAWN_RANKS.stop) -> int:
    """How many ways `pawns` like pawns can stand, with their leader on `file` below a rank."""
    leaders = (chess.square(file, rank) for rank in range(_PAWN_RANKS.start, below_rank))
    return sum(math.comb(PAWN_PLACE[leader], pawns - 1) for leader in leaders)


CHOOSE = grid([math.comb(n, k) for k in range(MOST_MEN)] for n in range(SQUARES))
PLACE_BELOW_DIAGONAL = table(_places_in(BELOW_DIAGONAL), U8)
PLACE_IN_TRIANGLE = table(_places_in(INSIDE_TRIANGLE + TRIANGLE_EDGE), U8)
PAWN_PLACE = table(_places_in(_PAWN_ORDER), U8)
# By the number of pawns less one, and the leader's rank and file.
PLACEMENTS_BEFORE_LEADER = grid(
    [pawn_placements(pawns, file, rank) for rank in range(7) for file in range(PAWN_FILES)]
    for pawns in range(1, MOST_MEN - 1)
)

_PAIR_NUMBERS = {pair: number for number, pair in enumerate(_king_pairs())}
KING_PAIRS = len(_PAIR_NUMBERS)
KING_PAIR_NUMBER = grid(
    (
        [_PAIR_NUMBERS.get((first, second), 0) for second in chess.SQUARES]
        for first in INSIDE_TRIANGLE + TRIANGLE_EDGE
    ),
    I16,
)

# Three unique men are numbered in four ranges, by how many of the first stand on the diagonal.
ON_DIAGONAL, OFF_DIAGONAL, _EDGE = len(DIAGONAL), len(BELOW_DIAGONAL), len(TRIANGLE_EDGE)
ONE_ON_DIAGONAL = len(INSIDE_TRIANGLE) * (SQUARES - 1) * (SQUARES - 2)
TWO_ON_DIAGONAL = ONE_ON_DIAGONAL + _EDGE * OFF_DIAGONAL * (SQUARES - 2)
THREE_ON_DIAGONAL = TWO_ON_DIAGONAL + _EDGE * (ON_DIAGONAL - 1) * OFF_DIAGONAL
TRIPLES = THREE_ON_DIAGONAL + _EDGE * (ON_DIAGONAL - 1) * (ON_DIAGONAL - 2)
