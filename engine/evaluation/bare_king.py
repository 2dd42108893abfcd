"""Mating a bare king. A learned evaluation calls all such positions won and shows no way on."""

from plywise.engine.board.pieces import BISHOP, KNIGHT, QUEEN, ROOK, Color, opponent_of
from plywise.engine.board.position import Position, king_square, straight_sliders
from plywise.engine.board.squares import (
    FILES,
    LIGHT_SQUARES,
    distance,
    file_of,
    flip_file,
    has_several,
    rank_of,
)
from plywise.engine.jit import inline, kernel, popcount

CERTAIN_WIN = 4000
PER_PIECE, EXTRA_PER_ROOK, EXTRA_PER_QUEEN = 500, 300, 800
PER_STEP_FROM_CENTRE = 40
PER_STEP_TO_CORNER = 300
PER_STEP_BETWEEN_KINGS = 60
LAST = FILES - 1


@inline
def faces_bare_king(position: Position, side: Color) -> bool:
    """Whether `side` has the pieces to force mate, and the opponent only a king."""
    if has_several(position.by_color[opponent_of(side)]):
        return False
    bishops = position.by_type[BISHOP]
    has_both_bishops = bishops & LIGHT_SQUARES != 0 and bishops & ~LIGHT_SQUARES != 0
    has_bishop_and_knight = bishops != 0 and position.by_type[KNIGHT] != 0
    return straight_sliders(position) != 0 or has_both_bishops or has_bishop_and_knight


@kernel
def mating_progress(position: Position, winner: Color) -> int:
    """The score for `winner`: higher as the bare king is driven back and approached."""
    prey, bishops = king_square(position, opponent_of(winner)), position.by_type[BISHOP]
    score = CERTAIN_WIN + PER_PIECE * popcount(position.by_color[winner])
    score += EXTRA_PER_ROOK * popcount(position.by_type[ROOK])
    score += EXTRA_PER_QUEEN * popcount(position.by_type[QUEEN])
    score -= PER_STEP_BETWEEN_KINGS * distance(prey, king_square(position, winner))
    if straight_sliders(position) or has_several(bishops):
        from_centre = abs(2 * file_of(prey) - LAST) + abs(2 * rank_of(prey) - LAST)
        return score + PER_STEP_FROM_CENTRE * from_centre
    # Bishop and knight mate only in a corner of the bishop's colour; a1 and h8 are dark.
    if bishops & LIGHT_SQUARES:
        prey = flip_file(prey)
    return score + PER_STEP_TO_CORNER * abs(LAST - file_of(prey) - rank_of(prey))
