"""What the PGN and EPD readers share: positions from text, and reports on a record."""

import re
from dataclasses import dataclass
from pathlib import Path

import chess

from plywise.engine.errors import PositionError
from plywise.engine.files.text import one_line
from plywise.engine.rules import read_fen

LONGEST_QUOTE = 100  # characters of the user's text in a message

_FEN = re.compile(r"[\"']?[1-9pnbrqkPNBRQK]+(/[1-9pnbrqkPNBRQK]*){2,}([\s\"']|$)")


@dataclass(frozen=True)
class Remark:
    """Something to tell the user about a game or line. Its `str()` is safe to print."""

    path: Path
    line: int
    reason: str
    game: int | None = None

    def __str__(self) -> str:
        place = f"game {self.game} (line {self.line})" if self.game else f"line {self.line}"
        return one_line(f"{self.path}, {place}: {self.reason}")


class Unreadable(Remark):
    """A game or line that was passed over."""


def quoted(text: str) -> str:
    return f"'{one_line(text, LONGEST_QUOTE)}'"


def is_a_fen(text: str) -> bool:
    """Whether it is meant as one, right or wrong."""
    return bool(_FEN.match(text))


def board_from_fen(fen: str, chess960: bool = False) -> chess.Board:
    """A file's position. Files need not say Chess960: its castling rights can show it."""
    try:
        board = read_fen(fen, chess960=True)
    except PositionError as error:
        cause = one_line(str(error).removesuffix(f": {fen!r}"), LONGEST_QUOTE)
        raise PositionError(f"bad position {quoted(fen)}: {cause}") from error
    board.chess960 = chess960 or board.has_chess960_castling_rights()
    return board
