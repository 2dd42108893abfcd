"""The rules on python-chess boards: reading a FEN, what is playable, and how a game ended.

Kernels check nothing, so every position that users give passes through here first.
"""

import enum
from dataclasses import dataclass

import chess

from plywise.engine.errors import PlywiseError, PositionError

# Installing a program that pins python-chess 1 replaces ours, with no more than a warning.
if int(chess.__version__.partition(".")[0]) < 2:
    raise PlywiseError(
        f"Plywise needs python-chess 2.0 or later, and {chess.__version__} is installed: "
        "run `pip install --upgrade chess`, or give Plywise an environment of its own"
    )

MAX_PIECES_PER_SIDE = 24
MAX_FEN_LENGTH = 200
PLIES_TO_THREEFOLD = 8  # no position can stand for the third time any sooner
DRAW = "1/2-1/2"


def read_fen(fen: str, *, chess960: bool | None = None) -> chess.Board:
    """A playable board from a FEN, or `PositionError` with the cause.

    Missing fields take their defaults, and stale castling and en passant fields are dropped.
    Unless `chess960` says, the game is Chess960 if the castling field names files, as in `HAha`.
    """
    fen = " ".join(fen.split())
    if len(fen) > MAX_FEN_LENGTH:
        raise PositionError(f"the FEN is longer than {MAX_FEN_LENGTH} characters")
    if chess960 is None:
        castling_field = "".join(fen.split()[2:3])
        chess960 = not set(castling_field.lower()).isdisjoint(chess.FILE_NAMES)
    try:
        board = chess.Board(fen, chess960=chess960)
    except ValueError as error:
        raise PositionError(f"cannot read the FEN: {error}") from error
    check_playable(board)
    board.promoted = chess.BB_EMPTY
    board.castling_rights = board.clean_castling_rights()
    board.ep_square = en_passant_square(board)
    return board


def check_playable(board: chess.Board) -> None:
    """Raise `PositionError` unless the engine can play from `board`. No game need reach it."""
    if board.uci_variant != "chess":
        raise PositionError(f"Plywise plays chess and Chess960, not {board.uci_variant}")
    for color in chess.COLORS:
        side, men = side_name(color), board.occupied_co[color]
        if (kings := (men & board.kings).bit_count()) != 1:
            raise PositionError(f"{side} has {kings or 'no'} kings, and needs exactly one")
        if men.bit_count() > MAX_PIECES_PER_SIDE:
            raise PositionError(
                f"{side} has {men.bit_count()} pieces, and the limit is {MAX_PIECES_PER_SIDE}"
            )
    if stranded := board.pawns & chess.BB_BACKRANKS:
        raise PositionError(
            f"a pawn is on a back rank, on {chess.square_name(chess.lsb(stranded))}"
        )
    waiting_king = chess.lsb(board.kings & board.occupied_co[not board.turn])
    if board.is_attacked_by(board.turn, waiting_king):
        raise PositionError(f"{side_name(board.turn)} is to move and could capture the king")


def en_passant_square(board: chess.Board) -> chess.Square | None:
    """The board's en passant square, if a pawn stands where a double step would have left it."""
    square = board.ep_square
    if square is None:
        return None
    rank, behind = (chess.BB_RANK_6, -8) if board.turn == chess.WHITE else (chess.BB_RANK_3, 8)
    if not chess.BB_SQUARES[square] & rank & ~board.occupied:
        return None
    victims = board.pieces_mask(chess.PAWN, not board.turn)
    return square if victims & chess.BB_SQUARES[square + behind] else None


def side_name(color: chess.Color) -> str:
    return chess.COLOR_NAMES[color].capitalize()


class Cause(enum.Enum):
    """Why a game ended."""

    CHECKMATE = enum.auto()
    STALEMATE = enum.auto()
    INSUFFICIENT_MATERIAL = enum.auto()
    FIFTY_MOVES = enum.auto()
    REPETITION = enum.auto()
    RESIGNATION = enum.auto()
    AGREEMENT = enum.auto()
    ADJUDICATION = enum.auto()
    TIME_LOSS = enum.auto()
    ILLEGAL_MOVE = enum.auto()
    CRASH = enum.auto()
    HANG = enum.auto()


_TERMINATIONS = {
    Cause.ADJUDICATION: "adjudication",
    Cause.TIME_LOSS: "time forfeit",
    Cause.ILLEGAL_MOVE: "illegal move",
    Cause.CRASH: "abandoned",
    Cause.HANG: "stalled connection",
}


@dataclass(frozen=True)
class Ending:
    """How a game ended. `reason` says it in words, and `culprit` is the side that forfeited."""

    winner: chess.Color | None
    cause: Cause
    reason: str
    culprit: chess.Color | None = None

    @property
    def result(self) -> str:
        return DRAW if self.winner is None else "1-0" if self.winner else "0-1"

    @property
    def termination(self) -> str:
        """As in PGN's tag."""
        return _TERMINATIONS.get(self.cause, "normal")

    @property
    def is_claimed(self) -> bool:
        """Whether the players could have played on."""
        return self.cause in (Cause.FIFTY_MOVES, Cause.REPETITION)


def ending_by_rules(board: chess.Board) -> Ending | None:
    """How the game has ended, if it has. A draw that can be claimed counts as claimed.

    >>> ending = ending_by_rules(read_fen("R6k/8/6K1/8/8/8/8/8 b"))
    >>> ending.result, ending.cause.name, ending.reason
    ('1-0', 'CHECKMATE', 'White mates')
    """
    if not any(board.legal_moves):
        if board.is_check():
            return Ending(not board.turn, Cause.CHECKMATE, f"{side_name(not board.turn)} mates")
        return Ending(None, Cause.STALEMATE, "Draw by stalemate")
    if board.is_insufficient_material():
        return Ending(None, Cause.INSUFFICIENT_MATERIAL, "Draw by insufficient material")
    return draw_to_claim(board)


def draw_to_claim(board: chess.Board) -> Ending | None:
    """By fifty moves or threefold repetition, in this position and not a move from it."""
    if board.is_fifty_moves():
        return Ending(None, Cause.FIFTY_MOVES, "Draw by the fifty-move rule")
    if board.halfmove_clock >= PLIES_TO_THREEFOLD and board.is_repetition(3):
        return Ending(None, Cause.REPETITION, "Draw by threefold repetition")
    return None


def recent_part(board: chess.Board) -> chess.Board:
    """A copy with only the history that can still be repeated."""
    return board.copy(stack=max(board.halfmove_clock, 0))


def until_drawn(root: chess.Board, moves: tuple[chess.Move, ...]) -> tuple[chess.Move, ...]:
    """`moves`, up to the one after which a host would call a draw by repetition or fifty moves."""
    if root.halfmove_clock + len(moves) <= PLIES_TO_THREEFOLD:
        return moves
    board = recent_part(root)
    for count, move in enumerate(moves[:-1], 1):
        board.push(move)
        if draw_to_claim(board):
            return moves[:count]
    return moves


def forfeit(board: chess.Board, culprit: chess.Color, cause: Cause, deed: str) -> Ending:
    """`culprit` loses by `deed`, as in "ran out of time", but not on time to one who can't mate."""
    reason = f"{side_name(culprit)} {deed}"
    if cause == Cause.TIME_LOSS and board.has_insufficient_material(not culprit):
        return Ending(None, cause, f"{reason}, but {side_name(not culprit)} cannot mate", culprit)
    return Ending(not culprit, cause, reason, culprit)


def resignation(loser: chess.Color, name: str = "") -> Ending:
    return Ending(not loser, Cause.RESIGNATION, f"{name or side_name(loser)} resigns")
