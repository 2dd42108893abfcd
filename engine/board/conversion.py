"""Between python-chess's boards and moves and the kernels' own."""

import functools

import chess

from plywise.engine.board.legality import castled_king_square
from plywise.engine.board.making import clear_position, finish_setup, put_piece
from plywise.engine.board.moves import (
    CASTLING,
    EN_PASSANT,
    ORDINARY,
    Move,
    is_promotion,
    kind_of,
    move_of,
    origin_of,
    promoted_type,
    promotion_to,
    target_of,
)
from plywise.engine.board.pieces import BLACK, PAWN, PIECE_TYPES, WHITE, Color, piece_of
from plywise.engine.board.position import FIFTY_MOVES, Position
from plywise.engine.board.squares import NO_SQUARE, Bitboard, Square, contains
from plywise.engine.jit import (
    Array,
    array,
    entry,
    lowest_bit,
    new,
    struct,
    without_lowest_bit,
)
from plywise.engine.rules import check_playable, en_passant_square

TYPE_OFFSET = chess.PAWN - PAWN  # python-chess counts piece types from one


@struct
class Setup:
    """A position as python-chess stores it."""

    by_type: Array[Bitboard] = array(PIECE_TYPES)
    white: Bitboard
    turn: Color
    castling_rooks: Bitboard
    en_passant: Square
    halfmove_clock: int


@entry
def set_up(position: Position, setup: Setup) -> None:
    clear_position(position, setup.turn)
    for piece_type in range(PIECE_TYPES):
        squares = setup.by_type[piece_type]
        while squares:
            square = lowest_bit(squares)
            color = WHITE if contains(setup.white, square) else BLACK
            put_piece(position, piece_of(piece_type, color), square)
            squares = without_lowest_bit(squares)
    position.halfmove_clock = setup.halfmove_clock
    finish_setup(position, setup.castling_rooks, setup.en_passant)


def load_board(position: Position, board: chess.Board) -> None:
    """Set `position` from a board, or raise `PositionError` if it is unplayable."""
    check_playable(board)
    load_playable(position, board)


def load_playable(position: Position, board: chess.Board) -> None:
    """Set `position` from a board that is known to be playable."""
    setup = Setup()
    men = (board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings)
    for piece_type, squares in enumerate(men):
        setup.by_type[piece_type] = squares
    setup.white = board.occupied_co[chess.WHITE]
    setup.turn = WHITE if board.turn == chess.WHITE else BLACK
    # A board with a history trusts its rights, even if pieces were moved by hand since.
    setup.castling_rooks = board.castling_rights and board.copy(stack=False).clean_castling_rights()
    setup.en_passant = en_passant_square(board) or NO_SQUARE
    setup.halfmove_clock = min(max(board.halfmove_clock, 0), FIFTY_MOVES)
    set_up(position, setup)


def position_from(board: chess.Board) -> Position:
    position = new(Position)
    load_board(position, board)
    return position


def encode_move(board: chess.Board, move: chess.Move) -> Move:
    """The kernels' form of a move that is legal on `board`."""
    origin, target = move.from_square, move.to_square
    if move.promotion:
        return move_of(origin, target, promotion_to(move.promotion - TYPE_OFFSET))
    if board.is_castling(move):
        if board.color_at(target) != board.turn:
            corner = "h" if target > origin else "a"
            target = chess.parse_square(corner + chess.square_name(origin)[1])
        return move_of(origin, target, CASTLING)
    return move_of(origin, target, EN_PASSANT if board.is_en_passant(move) else ORDINARY)


def decode_move(move: Move, *, chess960: bool) -> chess.Move:
    """python-chess's form of a move. In Chess960 the king castles onto its rook."""
    return chess.Move(*_parts_of(move, chess960))


@functools.cache  # every depth reports a line, and kernels are slow when Python calls them
def _parts_of(move: Move, chess960: bool) -> tuple[Square, Square, chess.PieceType | None]:
    origin, target = origin_of(move), target_of(move)
    if kind_of(move) == CASTLING and not chess960:
        target = castled_king_square(origin, target)
    promotion = promoted_type(move) + TYPE_OFFSET if is_promotion(move) else None
    return origin, target, promotion
