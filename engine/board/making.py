"""Making moves, and setting up a position piece by piece."""

from plywise.engine.board.attacks import PAWN_ATTACKS
from plywise.engine.board.legality import (
    castled_king_square,
    castled_rook_square,
    is_safe_en_passant,
)
from plywise.engine.board.moves import (
    CASTLING,
    EN_PASSANT,
    Move,
    is_promotion,
    kind_of,
    origin_of,
    promoted_type,
    target_of,
)
from plywise.engine.board.pieces import (
    COLORS,
    KING,
    NO_PIECE,
    PAWN,
    PIECE_TYPES,
    ROOK,
    WHITE,
    Color,
    Piece,
    color_of,
    opponent_of,
    piece_of,
    type_of,
)
from plywise.engine.board.position import Position, find_checks_and_pins, king_square, pieces
from plywise.engine.board.squares import NO_SQUARE, SQUARES, Bitboard, Square, file_of, pawn_step
from plywise.engine.board.zobrist import (
    CASTLING_KEYS,
    EN_PASSANT_KEYS,
    PIECE_KEYS,
    WHITE_TO_MOVE_KEY,
)
from plywise.engine.jit import bit, copy_struct, inline, kernel, lowest_bit, without_lowest_bit


@kernel
def make_move(before: Position, move: Move, after: Position) -> None:
    """Write into `after`, which is not `before`, the position that a legal move leads to."""
    _pass_turn(before, after)
    us, origin, target = before.turn, origin_of(move), target_of(move)
    mover = before.piece_on[origin]
    _remove_piece(after, mover, origin)
    if kind_of(move) == CASTLING:
        _remove_piece(after, piece_of(ROOK, us), target)
        put_piece(after, piece_of(ROOK, us), castled_rook_square(origin, target))
        put_piece(after, mover, castled_king_square(origin, target))
    else:
        victim_square = square_captured_on(move, us)
        victim = before.piece_on[victim_square]
        if victim != NO_PIECE:
            _remove_piece(after, victim, victim_square)
            after.halfmove_clock = 0
        put_piece(after, piece_after(move, mover), target)

    if type_of(mover) == PAWN:
        after.halfmove_clock = 0
        if target - origin == 2 * pawn_step(us):
            _open_en_passant(after, origin + pawn_step(us))
    disturbed = bit(target) | (before.by_color[us] if type_of(mover) == KING else bit(origin))
    if before.castling_rooks & disturbed:
        after.castling_rooks &= ~disturbed
        after.key ^= _castling_key(before, before.castling_rooks & disturbed)
    find_checks_and_pins(after)


@inline
def make_null_move(before: Position, after: Position) -> None:
    """Pass. The side to move must not be in check."""
    _pass_turn(before, after)
    find_checks_and_pins(after)


@inline
def likely_key_after(position: Position, move: Move) -> int:
    """Exact unless the move promotes, or bears on castling or en passant."""
    origin, target = origin_of(move), target_of(move)
    keys, victim = PIECE_KEYS[position.piece_on[origin]], position.piece_on[target]
    key = position.key ^ WHITE_TO_MOVE_KEY ^ keys[origin] ^ keys[target]
    return key if victim == NO_PIECE else key ^ PIECE_KEYS[victim][target]


@inline
def square_captured_on(move: Move, mover: Color) -> Square:
    return target_of(move) - pawn_step(mover) if kind_of(move) == EN_PASSANT else target_of(move)


@inline
def piece_after(move: Move, mover: Piece) -> Piece:
    return piece_of(promoted_type(move), color_of(mover)) if is_promotion(move) else mover


@kernel
def clear_position(position: Position, turn: Color) -> None:
    """Begin a set-up: `put_piece` each piece, then call `finish_setup`."""
    for piece_type in range(PIECE_TYPES):
        position.by_type[piece_type] = 0
    for color in range(COLORS):
        position.by_color[color] = position.non_pawn_keys[color] = 0
    for square in range(SQUARES):
        position.piece_on[square] = NO_PIECE
    position.turn = turn
    position.en_passant = NO_SQUARE
    position.key = WHITE_TO_MOVE_KEY if turn == WHITE else 0
    position.pawn_key = position.castling_rooks = position.halfmove_clock = 0


@kernel
def finish_setup(position: Position, castling_rooks: Bitboard, en_passant: Square) -> None:
    """`en_passant` is the square behind a pawn that has just stepped twice, or NO_SQUARE."""
    position.castling_rooks = castling_rooks
    position.key ^= _castling_key(position, castling_rooks)
    if en_passant != NO_SQUARE:
        _open_en_passant(position, en_passant)
    find_checks_and_pins(position)


@inline
def put_piece(position: Position, piece: Piece, square: Square) -> None:
    _toggle_piece(position, piece, square)
    position.piece_on[square] = piece


@inline
def _remove_piece(position: Position, piece: Piece, square: Square) -> None:
    _toggle_piece(position, piece, square)
    position.piece_on[square] = NO_PIECE


@inline
def _toggle_piece(position: Position, piece: Piece, square: Square) -> None:
    position.by_type[type_of(piece)] ^= bit(square)
    position.by_color[color_of(piece)] ^= bit(square)
    key = PIECE_KEYS[piece][square]
    position.key ^= key
    if type_of(piece) == PAWN:
        position.pawn_key ^= key
    else:
        position.non_pawn_keys[color_of(piece)] ^= key


@inline
def _pass_turn(before: Position, after: Position) -> None:
    copy_struct(after, before)
    after.turn = opponent_of(before.turn)
    after.key = before.key ^ WHITE_TO_MOVE_KEY
    after.halfmove_clock = before.halfmove_clock + 1
    if before.en_passant != NO_SQUARE:
        after.key ^= EN_PASSANT_KEYS[file_of(before.en_passant)]
        after.en_passant = NO_SQUARE


@kernel
def _open_en_passant(position: Position, target: Square) -> None:
    us = position.turn
    capturers = PAWN_ATTACKS[opponent_of(us)][target] & pieces(position, PAWN, us)
    while capturers:
        if is_safe_en_passant(position, lowest_bit(capturers), target):
            position.en_passant = target
            position.key ^= EN_PASSANT_KEYS[file_of(target)]
            return
        capturers = without_lowest_bit(capturers)


@kernel
def _castling_key(position: Position, rooks: Bitboard) -> int:
    key = 0
    while rooks:
        rook = lowest_bit(rooks)
        color = color_of(position.piece_on[rook])
        is_queenside = rook < king_square(position, color)
        key ^= CASTLING_KEYS[color][is_queenside]
        rooks = without_lowest_bit(rooks)
    return key
