"""A move in 16 bits: origin, target and kind. Castling is the king moving onto its own rook."""

from plywise.engine.board.pieces import KNIGHT, QUEEN, PieceType
from plywise.engine.board.squares import SQUARES, Square
from plywise.engine.jit import U16, Array, array, inline, struct

Move = int

NO_MOVE = 0
ORDINARY, CASTLING, EN_PASSANT = range(3)
PROMOTION = 4  # to a knight; the next three kinds are bishop, rook and queen
TARGET_SHIFT, KIND_SHIFT = 6, 12
ROUTES = SQUARES * SQUARES

# Far above the 218 that a game can reach, for set-up positions full of queens.
MAX_MOVES = 512


@struct
class MoveList:
    count: int
    moves: Array[U16] = array(MAX_MOVES)


@inline
def move_of(origin: Square, target: Square, kind: int) -> Move:
    return origin | target << TARGET_SHIFT | kind << KIND_SHIFT


@inline
def origin_of(move: Move) -> Square:
    return move % SQUARES


@inline
def target_of(move: Move) -> Square:
    return (move >> TARGET_SHIFT) % SQUARES


@inline
def route_of(move: Move) -> int:
    """Origin and target together, as an index that keeps one piece's moves close in memory."""
    return origin_of(move) * SQUARES + target_of(move)


@inline
def kind_of(move: Move) -> int:
    return move >> KIND_SHIFT


@inline
def is_promotion(move: Move) -> bool:
    return kind_of(move) >= PROMOTION


@inline
def promotion_to(piece_type: PieceType) -> int:
    return PROMOTION + piece_type - KNIGHT


@inline
def promoted_type(move: Move) -> PieceType:
    return kind_of(move) - PROMOTION + KNIGHT


@inline
def is_underpromotion(move: Move) -> bool:
    return PROMOTION <= kind_of(move) < promotion_to(QUEEN)


@inline
def append_move(moves: MoveList, move: Move) -> None:
    moves.moves[moves.count] = move
    moves.count += 1
