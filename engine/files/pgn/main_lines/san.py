"""Kernels that read a move in plain SAN, and write it and its position as Polyglot does."""

from plywise.engine.board.attacks import PAWN_ATTACKS, attacks_of
from plywise.engine.board.legality import is_legal
from plywise.engine.board.moves import (
    CASTLING,
    EN_PASSANT,
    NO_MOVE,
    ORDINARY,
    Move,
    is_promotion,
    move_of,
    origin_of,
    promoted_type,
    promotion_to,
    target_of,
)
from plywise.engine.board.pieces import (
    KNIGHT,
    NO_TYPE,
    PAWN,
    QUEEN,
    PieceType,
    opponent_of,
    type_of,
)
from plywise.engine.board.position import Position, king_square, occupancy, pieces
from plywise.engine.board.squares import (
    EVERYWHERE,
    FILE_SQUARES,
    FILES,
    NO_SQUARE,
    RANK_SQUARES,
    RANKS,
    SQUARES,
    Bitboard,
    Square,
    file_of,
    pawn_step,
    rank_of,
    square_at,
)
from plywise.engine.board.zobrist import EN_PASSANT_KEYS
from plywise.engine.jit import U8, Array, inline, kernel, lowest_bit, table, without_lowest_bit

BYTES = range(256)
LETTER_A, DIGIT_1, TAKES, BECOMES, DASH, LETTER_O, ZERO = b"a1x=-O0"
SHORT_CASTLING, LONG_CASTLING = len("O-O"), len("O-O-O")
TYPE_OF_LETTER = table(
    [KNIGHT + b"NBRQK".index(byte) if byte in b"NBRQK" else NO_TYPE for byte in BYTES], U8
)


@kernel
def move_from_san(position: Position, text: Array[U8], start: int, end: int) -> Move:
    """The one legal move that the word names, or NO_MOVE. A byte must precede the word."""
    if text[start] == LETTER_O or text[start] == ZERO:
        return _castling(position, text, start, end)
    mover, kind = TYPE_OF_LETTER[text[start]], ORDINARY
    if mover != NO_TYPE:
        start += 1
    if KNIGHT <= TYPE_OF_LETTER[text[end - 1]] <= QUEEN:
        kind = promotion_to(TYPE_OF_LETTER[text[end - 1]])
        end -= 2 if text[end - 2] == BECOMES else 1
    end -= 2
    if end < start or not _is_file(text[end]) or not _is_rank(text[end + 1]):
        return NO_MOVE
    target = square_at(text[end] - LETTER_A, text[end + 1] - DIGIT_1)

    file, rank = EVERYWHERE, EVERYWHERE
    if start < end and _is_file(text[start]):
        file = FILE_SQUARES[text[start] - LETTER_A]
        start += 1
    if start < end and _is_rank(text[start]):
        rank = RANK_SQUARES[text[start] - DIGIT_1]
        start += 1
    if start < end and (text[start] == TAKES or text[start] == DASH):
        start += 1
    if start < end:
        return NO_MOVE
    return _only_move(position, _movers(position, mover, target, file, rank), target, kind)


@inline
def _is_file(byte: int) -> bool:
    return 0 <= byte - LETTER_A < FILES


@inline
def _is_rank(byte: int) -> bool:
    return 0 <= byte - DIGIT_1 < RANKS


@inline
def _movers(
    position: Position, mover: PieceType, target: Square, file: Bitboard, rank: Bitboard
) -> Bitboard:
    us, own_file = position.turn, FILE_SQUARES[file_of(target)]
    if mover != NO_TYPE:
        near = attacks_of(mover, target, occupancy(position))
        return near & pieces(position, mover, us) & file & rank
    if file == EVERYWHERE:
        return pieces(position, PAWN, us) & own_file & rank
    if rank != EVERYWHERE:  # coordinates
        return position.by_color[us] & file & rank
    return pieces(position, PAWN, us) & file & ~own_file


@kernel
def _only_move(position: Position, movers: Bitboard, target: Square, kind: int) -> Move:
    found = NO_MOVE
    while movers:
        origin = lowest_bit(movers)
        is_pawn = type_of(position.piece_on[origin]) == PAWN
        in_passing = is_pawn and target == position.en_passant and kind == ORDINARY
        move = move_of(origin, target, EN_PASSANT if in_passing else kind)
        if is_legal(position, move):
            if found != NO_MOVE:
                return NO_MOVE
            found = move
        movers = without_lowest_bit(movers)
    return found


@kernel
def _castling(position: Position, text: Array[U8], start: int, end: int) -> Move:
    """In ordinary chess, where the rooks stand in the corners."""
    if end - start != SHORT_CASTLING and end - start != LONG_CASTLING:
        return NO_MOVE
    for at in range(start + 1, end, 2):
        if text[at] != DASH or text[at + 1] != text[start]:
            return NO_MOVE
    king = king_square(position, position.turn)
    rook = square_at(FILES - 1 if end - start == SHORT_CASTLING else 0, rank_of(king))
    move = move_of(king, rook, CASTLING)
    return move if is_legal(position, move) else NO_MOVE


@inline
def polyglot_move(move: Move) -> int:
    promotion = promoted_type(move) - PAWN if is_promotion(move) else 0
    return (promotion * SQUARES + origin_of(move)) * SQUARES + target_of(move)


@inline
def polyglot_key(position: Position, last_move: Move) -> int:
    """Polyglot counts an en passant square even if the capture would be illegal."""
    them, target = opponent_of(position.turn), target_of(last_move)
    is_pawn = type_of(position.piece_on[target]) == PAWN
    stepped_twice = is_pawn and target - origin_of(last_move) == 2 * pawn_step(them)
    if stepped_twice and position.en_passant == NO_SQUARE:
        passed = target - pawn_step(them)
        if PAWN_ATTACKS[them][passed] & pieces(position, PAWN, position.turn):
            return position.key ^ EN_PASSANT_KEYS[file_of(passed)]
    return position.key
