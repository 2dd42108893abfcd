"""Reading and writing the Polyglot format: entries of 16 bytes, sorted by position."""

import contextlib
import os
import struct
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import chess
import chess.polyglot

from plywise.engine.errors import FileError
from plywise.engine.files.polyglot_keys import key_of, packed
from plywise.engine.storage.atomic import write_atomically

DEFAULT_BOOK = Path(__file__).parent / "data" / "default.bin"
ENTRY = struct.Struct(">QHHI")  # key, move, weight, and a field for other programs' learning
ENTRY_FIELDS = [("key", ">u8"), ("move", ">u2"), ("weight", ">u2"), ("learn", ">u4")]
HEADER_KEY = 0  # of the records that hold a book's description
PACKED_MOVES = 2**16
HEAVIEST = 65_535
KEYS = 2**64
ENTRIES_CHECKED_AT_ONCE = 65_536
TOO_UNLIKELY = 1e-9

Weights = dict[int, dict[int, float]]
"""For each position's key, the weight of each packed move."""
Record = tuple[int, int, int, int]
"""The fields of an `ENTRY`."""


@dataclass(frozen=True)
class BookMove:
    move: chess.Move
    weight: int
    share: float
    """Of the weights of all the position's moves, from 0 to 1."""


class Book:
    """A Polyglot file, or the default book. Raises `FileError` if it is missing or damaged.

    The file is open only during a look-up, so it may be replaced at any time.
    """

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = Path(os.path.expanduser(path)) if path else DEFAULT_BOOK  # noqa: PTH111
        with self._naming_errors():
            self.positions, self.entries = self._check()

    def moves(self, board: chess.Board) -> list[BookMove]:
        """The legal moves that the book has for `board`, heaviest first."""
        weights: dict[chess.Move, int] = {}
        with self._naming_errors(), chess.polyglot.open_reader(self.path) as reader:
            for entry in reader.find_all(board):
                weights[entry.move] = weights.get(entry.move, 0) + entry.weight
        total = sum(weights.values())
        ranked = sorted(weights, key=weights.__getitem__, reverse=True)
        return [BookMove(move, weights[move], weights[move] / total) for move in ranked]

    def records(self) -> list[Record]:
        with self._naming_errors():
            return list(ENTRY.iter_unpack(self.path.read_bytes()))

    def weights(self) -> Weights:
        weights: Weights = {}
        for key, move, weight, _ in self.records():
            if key != HEADER_KEY:
                moves = weights.setdefault(key, {})
                moves[move] = moves.get(move, 0) + weight
        return weights

    def _check(self) -> tuple[int, int]:
        """Count positions and entries. The format has no checksum, so the keys must tell."""
        import numpy as np

        if self.path.exists() and not self.path.is_file():
            raise FileError(f"the book {self.path} is not a file")
        entries, spare_bytes = divmod(self.path.stat().st_size, ENTRY.size)
        if not entries and not spare_bytes:
            raise FileError(f"the book {self.path} is empty")
        damaged = FileError(f"{self.path} is truncated, damaged or not a Polyglot book")
        if spare_bytes:
            raise damaged
        positions, last = 0, np.zeros(1, np.uint64)
        with self.path.open("rb") as file:
            while block := file.read(ENTRY.size * ENTRIES_CHECKED_AT_ONCE):
                keys = np.concatenate([last, np.frombuffer(block, ">u8")[::2]])
                if (keys[1:] < keys[:-1]).any():
                    raise damaged
                positions += int(np.count_nonzero(keys[1:] != keys[:-1]))
                entries -= int(np.count_nonzero(keys[1:] == HEADER_KEY))
                last = keys[-1:]
        # Keys are spread evenly, so a book whose last key is far too low has lost its end.
        if not positions or (int(last[0]) / KEYS) ** positions < TOO_UNLIKELY:
            raise damaged
        return positions, entries

    @contextlib.contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, IndexError, struct.error) as error:
            cause = getattr(error, "strerror", None) or "it is damaged"
            raise FileError(f"cannot read the book {self.path}: {cause}") from error


def moves_in(weights: Weights, board: chess.Board) -> dict[chess.Move, float]:
    """The weights of the legal moves that `weights` has for `board`, heaviest first."""
    known = weights.get(key_of(board), {})
    legal = {packed(board, move): move for move in board.legal_moves} if known else {}
    return {legal[move]: known[move] for move in _heaviest_first(known) if move in legal}


def _heaviest_first(moves: Mapping[int, float]) -> list[int]:
    return sorted((move for move in moves if moves[move] > 0), key=lambda m: (-moves[m], m))


def write_book(path: Path, weights: Weights, original: Iterable[Record] = ()) -> None:
    """Replace `path`. The header, and each move that stays, keep their `original` records."""
    records = [
        (key, move, *rest)
        for key, move, *rest in original
        if key == HEADER_KEY or move in weights.get(key, ())
    ]
    known = {record[0] for record in records}
    for key in weights.keys() - known:
        moves = weights[key]
        records += [(key, move, round(moves[move]), 0) for move in _heaviest_first(moves)]
    records.sort(key=lambda record: record[0])
    write_atomically(path, b"".join(ENTRY.pack(*record) for record in records))
