"""The one reader of EPD, and of files with one FEN on each line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import chess

from plywise.engine.errors import FileError, PositionError
from plywise.engine.files.records import Unreadable, board_from_fen, move_from_text, quoted
from plywise.engine.files.text import OnProgress, TextFile

_COMMENT_MARKS = ("#", ";", "%", "//")
_LOOKS_LIKE_A_BOARD = re.compile(r"(?:/[1-8pnbrqkPNBRQK]{1,9}){4}")
_POSITION = re.compile(r"((?:[^\s;]++\s++){3}[^\s;]++)(?:\s+(\d+)\s+(\d+)(?![^\s;]))?")
_OPERATION = re.compile(r'([^\s;]+)\s*(?:"((?:\\.|[^"\\])*+)"(?!\s*")|((?:"[^"]*"|[^;])*))')


@dataclass(frozen=True)
class EpdPosition:
    """A legal position, and what its line says about it."""

    line: int
    board: chess.Board
    operations: dict[str, str]  # every operation, as text, without its quotes
    best_moves: tuple[chess.Move, ...]  # bm
    avoid_moves: tuple[chess.Move, ...]  # am
    mate_in: int | None  # dm, in moves; negative if the side to move is mated
    points: dict[chess.Move, int]  # the Strategic Test Suite's: c8 with c9 or c7, or c0

    @property
    def name(self) -> str:
        return self.operations.get("id") or f"line {self.line}"


def read_positions(
    source: Path | TextFile, on_progress: OnProgress | None = None, *, chess960: bool = False
) -> Iterator[EpdPosition | Unreadable]:
    """Stream a file's positions: one item for each line but blanks, comments and a title.

    Raises `FileError` if the file itself cannot be read, or holds no position at all.
    """
    file = TextFile.of(source)
    path, started = file.path, False
    for number, line in enumerate(map(str.strip, file.lines(on_progress)), 1):
        if not line or line.startswith(_COMMENT_MARKS):
            continue
        started = started or _LOOKS_LIKE_A_BOARD.search(line) is not None
        if started:
            try:
                yield _parsed(number, line, chess960)
            except (ValueError, PositionError) as error:
                yield Unreadable(path, number, str(error))
    if not started:
        raise FileError(f"{path} holds no EPD or FEN positions")


def _parsed(number: int, line: str, chess960: bool) -> EpdPosition:
    position = _POSITION.match(line)
    if not position:
        raise ValueError(f"{quoted(line)} is not a position: it needs at least four fields")
    operations = {
        name: re.sub(r'\\(["\\])', r"\1", string) or bare.strip()
        for name, string, bare in _OPERATION.findall(line, position.end())
    }
    clock = position[2] or operations.get("hmvc", "0")
    move_number = position[3] or operations.get("fmvn", "1")
    board = board_from_fen(f"{position[1]} {clock} {move_number}", chess960)
    best, mate = operations.get("bm", ""), operations.get("dm")
    if best.startswith("#"):  # ChestUCI's way to write dm
        best, mate = "", best[1:]
    if mate is not None and not re.fullmatch(r"[-+]?\d{1,4}", mate):
        raise ValueError(f"the distance to mate {quoted(mate)} is not a whole number")
    return EpdPosition(
        number,
        board,
        operations,
        _moves(board, best),
        _moves(board, operations.get("am", "")),
        None if mate is None else int(mate),
        _points(board, operations),
    )


def _moves(board: chess.Board, text: str) -> tuple[chess.Move, ...]:
    words = text.replace(",", " ").split()
    moves = tuple(move_from_text(board, word.rstrip("!?")) for word in words)
    if not all(moves):
        raise ValueError(f"{quoted(text)} has a null move")
    return moves


def _points(board: chess.Board, operations: dict[str, str]) -> dict[chess.Move, int]:
    """c0 to c9 are free comments, so they count as points only when they have just that form."""
    names = (operations.get("c9") or operations.get("c7", "")).split()
    values = operations.get("c8", "").split()
    if not names or len(names) != len(values):
        pairs = [each.strip().rpartition("=") for each in operations.get("c0", "").split(",")]
        names, values = [pair[0] for pair in pairs], [pair[2] for pair in pairs]
    if not all(names) or not all(value.isdecimal() for value in values):
        return {}
    try:
        moves = [move_from_text(board, name) for name in names]
    except ValueError:
        if "c9" in operations:
            raise
        return {}
    # Reversed, so that a move listed twice keeps its first and higher figure.
    return dict(zip(reversed(moves), map(int, reversed(values)), strict=True))
