"""The one reader of EPD, and of files with one FEN on each line."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import chess

from plywise.engine.errors import FileError, PositionError
from plywise.engine.files.notation import move_from_text
from plywise.engine.files.records import Remark, Unreadable, board_from_fen, quoted
from plywise.engine.files.text import OnProgress, TextFile

_COMMENT_MARKS = ("#", ";", "%", "//")
_LOOKS_LIKE_A_BOARD = re.compile(r"(?:/[1-8pnbrqkPNBRQK]{1,9}){4}")
_DEMAND = re.compile(r"\s[ab]m \S+;")  # which no title has
# A list's number, a label, or the name may stand before the position.
_LEAD = r"[;\s]*+(?:\d+[.):]?\s+|(?i:(?:position\s)?fen):?\s*|(?P<before>id\s[^;]*);[;\s]*)?"
_STARTS_A_POSITION = re.compile(rf"{_LEAD}[1-8pnbrqkPNBRQK]+{_LOOKS_LIKE_A_BOARD.pattern}")
# A spreadsheet quotes whole cells, and doubles the quotes within them.
_SAVED_AS_CELLS = re.compile(r'^"(?:[^"]|"")*+"([;,\t]|$)|([;,\t])" *\w+ ""')
_POSITION = re.compile(
    rf"""{_LEAD}(?P<board>[^\s/]*+/\S*+)\s+(?P<turn>[wbWB])\b
    (?:\s+(?P<castling>[-–KQkqA-Ha-h]{{1,4}})(?![^\s;,]))?
    (?:\s+(?P<en_passant>[-–]|[a-h][36])(?![^\s;,]|\s+"))?
    (?:\s+[-–](?![^\s;,]))*
    (?:\s+(?P<clock>\d+)(?![^\s;,]))?(?:\s+(?P<number>\d+)(?![^\s;,]))?
    (?:\s+[-–](?![^\s;,]))*""",
    re.VERBOSE,
)
_STRING = r'"(?:\\.|[^"\\])*+"|"[^"]*+"'
# Quotes that do not stand around whole words are stray, and must not pair up across operations.
_QUOTED_WORDS = rf"(?<=\s)(?:{_STRING})(?![^\s;,])"
_SWALLOWED = re.compile(r";\s*(bm|am|dm)\s")
# An operation ends at a semicolon or, where that was forgotten, at one that is surely the next.
_NEXT = r'\s(?:(?:bm|am)\s+\S*[-1-8]|dm\s+-?\d|id\s|c\d\s+")'
_OPERATION = re.compile(rf"([^\s;,][^\s;]*)((?:{_QUOTED_WORDS}|(?!{_NEXT})[^;])*+)")
_OPCODE = re.compile(r"([A-Za-z]\w*):?")
_INTERPRETED = {"bm", "am", "dm", "id", "hmvc", "fmvn"}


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
    remarks: tuple[Remark, ...] = ()
    """What was dropped. Tell the user."""

    @property
    def name(self) -> str:
        return self.operations.get("id") or f"line {self.line}"


def begins_a_position(line: str) -> bool:
    return _STARTS_A_POSITION.match(_as_typed(line.strip())) is not None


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
        started = started or bool(_LOOKS_LIKE_A_BOARD.search(line) or _DEMAND.search(line))
        if started:
            try:
                yield _parsed(path, number, line, chess960)
            except (ValueError, PositionError) as error:
                yield Unreadable(path, number, str(error))
    if not started:
        raise FileError(f"{path} holds no EPD or FEN positions")


def _as_typed(line: str) -> str:
    if len(line) > csv.field_size_limit() or not (cells := _SAVED_AS_CELLS.search(line)):
        return line
    return ";".join(next(csv.reader([line], delimiter=cells[1] or cells[2] or ";"))).strip()


def _parsed(path: Path, number: int, line: str, chess960: bool) -> EpdPosition:
    position = _POSITION.match(line := _as_typed(line))
    if not position:
        raise ValueError(f"{quoted(line)} is not a position: it needs a board and a side to move")
    operations, dropped = _operations(f"{position['before'] or ''};{line[position.end() :]}")
    fields = [
        position["board"],
        position["turn"].lower(),
        position["castling"] or "-",
        position["en_passant"] or "-",
        position["clock"] or operations.get("hmvc", "0"),
        position["number"] or operations.get("fmvn", "1"),
    ]
    board = board_from_fen(" ".join(fields).replace("–", "-"), chess960)
    best, mate = operations.get("bm", ""), operations.get("dm")
    if best.startswith("#"):  # ChestUCI's way to write dm
        best, mate = "", best[1:]
    if mate is not None and not re.fullmatch(r"[-+]?\d{1,4}", mate):
        raise ValueError(f"the distance to mate {quoted(mate)} is not a whole number")
    remarks = [f"{quoted(each)} was dropped" for each in dropped]
    for name, operand in operations.items():
        if (hidden := _SWALLOWED.search(operand)) and hidden[1] not in operations:
            remarks.append(f"{hidden[1]} stands within the quotes of {name}, and is not read")
    return EpdPosition(
        number,
        board,
        operations,
        _moves(board, best),
        _moves(board, operations.get("am", "")),
        None if mate is None else int(mate),
        _points(board, operations),
        tuple(Remark(path, number, each) for each in remarks),
    )


def _operations(text: str) -> tuple[dict[str, str], list[str]]:
    """The operations, and what is none or contradicts one."""
    operations, dropped = dict[str, str](), []
    for word, rest in _OPERATION.findall(re.sub("[“”„]", '"', text) if '"' not in text else text):
        if not (opcode := _OPCODE.fullmatch(word)):
            dropped.append(word + rest)
            continue
        name = opcode[1].lower() if opcode[1].lower() in _INTERPRETED else opcode[1]
        operand = rest.strip().rstrip(", \t")
        if re.fullmatch(_STRING, operand):
            operand = re.sub(r'\\(["\\])', r"\1", operand[1:-1])
        if name in ("bm", "am") and name in operations:
            operations[name] += f" {operand}"
        elif operations.setdefault(name, operand) != operand:
            dropped.append(word + rest)
    return operations, dropped


def _moves(board: chess.Board, text: str) -> tuple[chess.Move, ...]:
    words = re.sub(r"[,/]|\bor\b|\b\d+\.+|\.{3}|(?<!\S)[!?]+", " ", text).split()
    moves = tuple(dict.fromkeys(move_from_text(board, word) for word in words))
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
