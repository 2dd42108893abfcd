"""The kernel that replays stored games in search of a position, or of a balance of material.

The moves were checked when they were added, so it only shifts pieces and needs no attack tables.
"""

from plywise.engine.board.pieces import (
    KING,
    NO_PIECE,
    PAWN,
    PIECES,
    ROOK,
    WHITE,
    Color,
    Piece,
    color_of,
    opponent_of,
    piece_of,
    type_of,
)
from plywise.engine.board.squares import (
    FILES,
    NO_SQUARE,
    RANK_SQUARES,
    RANKS,
    SQUARES,
    Bitboard,
    Square,
    contains,
    file_of,
    rank_of,
    square_at,
)
from plywise.engine.jit import U8, U16, Array, array, bit, copy_struct, entry, inline, struct, table

ANY = -1
BITS_PER_COUNT = 5
MATERIAL_OF = table([1 << BITS_PER_COUNT * piece for piece in range(PIECES)] + [0])
"""Summed over a position, these count each kind of piece in one number."""
CASTLED_FILES = table([2, 3, 6, 5])  # the king's and the rook's, on the queen's side and the king's


@struct
class Mailbox:
    piece_on: Array[U8] = array(SQUARES)
    turn: Color
    castling_rooks: Bitboard
    en_passant: Square  # after any double step
    men: int
    material: int
    differences: int  # squares on which it is not as the target
    is_hopeless: bool


@struct
class Scan:
    start: Mailbox
    board: Mailbox
    target: Mailbox  # its turn, castling_rooks and en_passant may be ANY
    seeks_material: bool
    other_material: int  # the target's, with the colours exchanged
    home_pawns: Bitboard  # the target's unmoved ones
    capturable: Bitboard  # where the target would allow a capture en passant
    moves: Array[U16]  # game after game
    lengths: Array[int]
    hit_games: Array[int]
    hit_plies: Array[int]


@entry
def scan_games(scan: Scan) -> int:
    """Note every ply at which a game has the position, or the first with the material."""
    board, first, hits = scan.board, 0, 0
    for game in range(len(scan.lengths)):
        copy_struct(board, scan.start)
        for ply in range(scan.lengths[game] + 1):
            if ply:
                _make(scan, scan.moves[first + ply - 1])
            if board.is_hopeless or board.men < scan.target.men:
                break
            if _is_target(scan):
                scan.hit_games[hits], scan.hit_plies[hits] = game, ply
                hits += 1
                board.is_hopeless = scan.seeks_material
        first += scan.lengths[game]
    return hits


@inline
def _is_target(scan: Scan) -> bool:
    board, target = scan.board, scan.target
    if scan.seeks_material:
        return board.material == target.material or board.material == scan.other_material
    if board.differences:
        return False
    may_capture = board.en_passant != NO_SQUARE and contains(scan.capturable, board.en_passant)
    return (
        _agrees(target.turn, board.turn)
        and _agrees(target.castling_rooks, board.castling_rooks)
        and _agrees(target.en_passant, board.en_passant if may_capture else NO_SQUARE)
    )


@inline
def _agrees(wanted: int, found: int) -> bool:
    return True if wanted == ANY else wanted == found


@inline
def _make(scan: Scan, move: int) -> None:
    board, target, origin = scan.board, move % SQUARES, move // SQUARES % SQUARES
    us, mover, victim = board.turn, board.piece_on[origin], board.piece_on[target]
    board.turn, board.en_passant = opponent_of(us), NO_SQUARE
    if not move:
        return
    board.castling_rooks &= ~(bit(origin) | bit(target))
    if type_of(mover) == KING:
        board.castling_rooks &= ~RANK_SQUARES[0 if us == WHITE else RANKS - 1]
    _put(scan, origin, NO_PIECE)
    if victim != NO_PIECE and color_of(victim) == us:
        side = 2 if target > origin else 0
        _put(scan, target, NO_PIECE)
        _put(scan, square_at(CASTLED_FILES[side], rank_of(origin)), mover)
        _put(scan, square_at(CASTLED_FILES[side + 1], rank_of(origin)), piece_of(ROOK, us))
        return
    if victim != NO_PIECE:
        board.men -= 1
    if type_of(mover) == PAWN:
        if contains(scan.home_pawns, origin) and scan.target.piece_on[origin] == mover:
            board.is_hopeless = True
        if abs(target - origin) == 2 * FILES:
            board.en_passant = (origin + target) // 2
        elif victim == NO_PIECE and file_of(origin) != file_of(target):
            _put(scan, square_at(file_of(target), rank_of(origin)), NO_PIECE)
            board.men -= 1
        mover = piece_of(PAWN + move // (SQUARES * SQUARES), us)
    _put(scan, target, mover)


@inline
def _put(scan: Scan, square: Square, piece: Piece) -> None:
    board, before, wanted = scan.board, scan.board.piece_on[square], scan.target.piece_on[square]
    board.piece_on[square] = piece
    board.material += MATERIAL_OF[piece] - MATERIAL_OF[before]
    board.differences += int(before == wanted) - int(piece == wanted)
