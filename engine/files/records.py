"""What the PGN and EPD readers share: positions and moves from text, and a bad record's report."""

from dataclasses import dataclass
from pathlib import Path

import chess

from plywise.engine.errors import PositionError
from plywise.engine.files.text import one_line

LONGEST_QUOTE = 100  # characters of the user's text in a message


@dataclass(frozen=True)
class Unreadable:
    """A game or line that was passed over. `str()` gives a line that is safe to print."""

    path: Path
    line: int
    reason: str
    game: int | None = None

    def __str__(self) -> str:
        place = f"game {self.game} (line {self.line})" if self.game else f"line {self.line}"
        return one_line(f"{self.path}, {place}: {self.reason}")


def quoted(text: str) -> str:
    return f"'{one_line(text, LONGEST_QUOTE)}'"


def board_from_fen(fen: str, chess960: bool = False) -> chess.Board:
    """A legal position, without the castling and en passant rights that its pieces rule out."""
    try:
        board = chess.Board(fen, chess960=chess960)
    except ValueError as error:
        cause = one_line(str(error).partition(":")[0], LONGEST_QUOTE)
        raise PositionError(f"cannot read the position {quoted(fen)}: {cause}") from error
    board.chess960 = chess960 or board.has_chess960_castling_rights()
    board.castling_rights = board.clean_castling_rights()
    if board.status() & chess.Status.INVALID_EP_SQUARE:
        board.ep_square = None
    if faults := board.status():
        names = ", ".join(str(fault.name).lower().replace("_", " ") for fault in faults)
        raise PositionError(f"illegal position {quoted(fen)}: {names}")
    return board


def move_from_text(board: chess.Board, text: str) -> chess.Move:
    """A legal or null move from SAN or coordinates. Raises `ValueError` with the cause."""
    try:
        return board.parse_san(text)
    except chess.AmbiguousMoveError:
        fault = "ambiguous"
    except chess.IllegalMoveError:
        fault = "illegal"
    except ValueError:
        fault = "unreadable"
    number = f"{board.fullmove_number}{'.' if board.turn else '...'}"
    raise ValueError(f"{fault} move {quoted(f'{number} {text}')}")
