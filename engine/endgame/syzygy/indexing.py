"""A position's place in its table: mirror the board, then number each group of like men."""

from plywise.engine.board.pieces import (
    KING,
    PAWN,
    PIECES,
    Piece,
    color_of,
    opponent_of,
    piece_of,
    type_of,
)
from plywise.engine.board.position import Position, pieces
from plywise.engine.board.squares import (
    EVERYWHERE,
    FILES,
    SQUARES,
    Bitboard,
    Square,
    file_of,
    flip_file,
    flip_rank,
    rank_of,
    square_at,
)
from plywise.engine.endgame.syzygy.layout import LEADING_PAWNS, TWO_KINGS, Part
from plywise.engine.endgame.syzygy.numbering import (
    CHOOSE,
    KING_PAIR_NUMBER,
    OFF_DIAGONAL,
    ON_DIAGONAL,
    ONE_ON_DIAGONAL,
    PAWN_FILES,
    PAWN_PLACE,
    PLACE_BELOW_DIAGONAL,
    PLACE_IN_TRIANGLE,
    PLACEMENTS_BEFORE_LEADER,
    THREE_ON_DIAGONAL,
    TWO_ON_DIAGONAL,
)
from plywise.engine.jit import (
    bit,
    inline,
    kernel,
    lowest_bit,
    popcount,
    shl,
    struct,
    without_lowest_bit,
)

HALF_BOARD = 4
KIND_BITS = 3  # in a material's number, for the count of each kind of man
KINDS = PIECES - 2  # there is no need to count kings


@struct
class Orientation:
    """How the board is turned to match the table, in this order."""

    swaps_colors: bool
    flips_ranks: bool
    flips_files: bool
    transposes: bool


@inline
def worth_in_material(piece: Piece) -> int:
    return 0 if type_of(piece) == KING else bit(KIND_BITS * piece)


@inline
def recolored(piece: Piece) -> Piece:
    return piece_of(type_of(piece), opponent_of(color_of(piece)))


@kernel
def material_of(position: Position, swaps_colors: bool) -> int:
    """A number that tells how many men of each kind there are."""
    material = 0
    for piece in range(KINDS):
        count = popcount(pieces(position, type_of(piece), color_of(piece)))
        material += count * worth_in_material(recolored(piece) if swaps_colors else piece)
    return material


@kernel
def _squares_of(position: Position, orientation: Orientation, piece: Piece) -> Bitboard:
    """Where the men stand that the table calls `piece`."""
    piece = recolored(piece) if orientation.swaps_colors else piece
    men, seen = pieces(position, type_of(piece), color_of(piece)), 0
    while men:
        square, men = lowest_bit(men), without_lowest_bit(men)
        square = flip_rank(square) if orientation.flips_ranks else square
        square = flip_file(square) if orientation.flips_files else square
        seen |= bit(
            square_at(rank_of(square), file_of(square)) if orientation.transposes else square
        )
    return seen


@kernel
def _leader_among(pawns: Bitboard) -> Square:
    leader = lowest_bit(pawns)
    while pawns:
        if PAWN_PLACE[lowest_bit(pawns)] > PAWN_PLACE[leader]:
            leader = lowest_bit(pawns)
        pawns = without_lowest_bit(pawns)
    return leader


@inline
def turn_to_leading_pawn(position: Position, orientation: Orientation, pawn: Piece) -> int:
    """Mirror the board so that the leading pawn is on the queen's side, and give its file."""
    file = file_of(_leader_among(_squares_of(position, orientation, pawn)))
    orientation.flips_files = file >= HALF_BOARD
    return min(file, FILES - 1 - file)


@inline
def _turn_to_leading_men(position: Position, orientation: Orientation, part: Part) -> None:
    """The first goes into the triangle, and the first that is off the diagonal, below it."""
    first = lowest_bit(_squares_of(position, orientation, part.groups[0].piece))
    orientation.flips_files = file_of(first) >= HALF_BOARD
    orientation.flips_ranks = orientation.flips_ranks != (rank_of(first) >= HALF_BOARD)
    for leader in range(part.leaders):
        square = lowest_bit(_squares_of(position, orientation, part.groups[leader].piece))
        if not _is_on_diagonal(square):
            orientation.transposes = rank_of(square) > file_of(square)
            return


@kernel
def index_of(position: Position, orientation: Orientation, part: Part, lead: int) -> int:
    """With pawns, `orientation` has been turned to the leading one. Without, this turns it."""
    if lead != LEADING_PAWNS:
        _turn_to_leading_men(position, orientation, part)
    taken = _squares_of(position, orientation, part.groups[0].piece)
    if lead == LEADING_PAWNS:
        number = _number_of_leading_pawns(taken)
    else:
        first = lowest_bit(taken)
        second = lowest_bit(_squares_of(position, orientation, part.groups[1].piece))
        last = lowest_bit(_squares_of(position, orientation, part.groups[part.leaders - 1].piece))
        taken |= bit(second) | bit(last)
        if lead == TWO_KINGS:
            number = KING_PAIR_NUMBER[PLACE_IN_TRIANGLE[first]][second]
        else:
            number = _number_of_triple(first, second, last)
    index = number * part.groups[0].factor
    for place in range(part.leaders, part.group_count):
        group = part.groups[place]
        men = _squares_of(position, orientation, group.piece)
        first_square = FILES if type_of(group.piece) == PAWN else 0
        index += _number_of_set(men, taken, first_square) * group.factor
        taken |= men
    return index


@kernel
def _number_of_set(members: Bitboard, taken: Bitboard, first_square: Square) -> int:
    """Its rank among all sets of its size, on the squares from the first that are not `taken`."""
    number = count = 0
    while members:
        square, members, count = lowest_bit(members), without_lowest_bit(members), count + 1
        below = ~shl(EVERYWHERE, square)
        number += CHOOSE[square - first_square - popcount(taken & below)][count]
    return number


@inline
def _number_of_leading_pawns(pawns: Bitboard) -> int:
    leader, places = _leader_among(pawns), 0
    followers = pawns & ~bit(leader)
    while followers:
        places |= bit(PAWN_PLACE[lowest_bit(followers)])
        followers = without_lowest_bit(followers)
    before = PLACEMENTS_BEFORE_LEADER[popcount(places)]
    return before[rank_of(leader) * PAWN_FILES + file_of(leader)] + _number_of_set(places, 0, 0)


@inline
def _number_of_triple(first: Square, second: Square, third: Square) -> int:
    # A square that an earlier man has taken is not counted.
    before_second, before_third = int(first < second), int(first < third) + int(second < third)
    if not _is_on_diagonal(first):
        pair = PLACE_IN_TRIANGLE[first] * (SQUARES - 1) + second - before_second
        return pair * (SQUARES - 2) + third - before_third
    if not _is_on_diagonal(second):
        pair = rank_of(first) * OFF_DIAGONAL + PLACE_BELOW_DIAGONAL[second]
        return ONE_ON_DIAGONAL + pair * (SQUARES - 2) + third - before_third
    pair = rank_of(first) * (ON_DIAGONAL - 1) + rank_of(second) - before_second
    if not _is_on_diagonal(third):
        return TWO_ON_DIAGONAL + pair * OFF_DIAGONAL + PLACE_BELOW_DIAGONAL[third]
    return THREE_ON_DIAGONAL + pair * (ON_DIAGONAL - 2) + rank_of(third) - before_third


@inline
def _is_on_diagonal(square: Square) -> bool:
    return rank_of(square) == file_of(square)
