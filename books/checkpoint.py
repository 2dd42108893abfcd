"""What a stopped `book build` leaves beside the book: its counts, and how far they go."""

import dataclasses
import operator
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from plywise.books import sorted_runs
from plywise.engine.errors import FileError
from plywise.engine.files.kinds import kind_of
from plywise.engine.files.outputs import is_empty
from plywise.engine.files.resuming import Terms, require_same
from plywise.engine.storage.atomic import BLOCK
from plywise.engine.storage.container import WRONG_CONTENTS, Format
from plywise.engine.storage.unpacking import reading

STATE = Format("book build", 2)


@dataclass(frozen=True)
class ReadingProgress:
    """How far the reading has come."""

    file: int = 0
    games: int = 0  # of that file
    used: int = 0
    skipped: int = 0
    annotated: int = 0  # games whose variations are left out


class UnsoundCountsError(FileError):
    """The counts can't be trusted, so the games must be read again."""


class BuildCheckpoint:
    """Unless `can_repeat`, as with a pipe, no later build can use what this one leaves."""

    def __init__(self, book: Path, terms: Terms, can_repeat: bool) -> None:
        self.counts = book.with_name(f"{book.name}.counts")
        self.runs: list[int] = []
        self._state, self._terms = book.with_name(f"{book.name}.checkpoint"), terms
        self._can_repeat, self._size, self._checksum = can_repeat, 0, 0

    def resume(self, force: bool) -> ReadingProgress:
        """Take up the stored counts. Those of other work give way only to `force`."""
        try:
            return self._stored()
        except UnsoundCountsError:
            raise
        except FileError:
            if force:
                return ReadingProgress()
            raise

    def add(self, rows: NDArray[Any], reached: ReadingProgress) -> None:
        if not self.runs:  # first, so that the counts never lie there without their owner's name
            self._write_state([], 0, 0, ReadingProgress())
        runs = sorted_runs.write_run(self.counts, self.runs, rows)
        size = sum(runs) * rows.itemsize
        checksum = self._checksum_of(self._size, size, self._checksum)
        self._write_state(runs, size, checksum, reached)
        self.runs, self._size, self._checksum = runs, size, checksum

    def discard(self) -> None:
        self.counts.unlink(missing_ok=True)
        self._state.unlink(missing_ok=True)

    def _stored(self) -> ReadingProgress:
        if is_empty(self._state):
            if self._state.exists() or is_empty(self.counts):
                return ReadingProgress()
            raise FileError(f"{self.counts} is not replaced without --force: it holds other work")
        if is_empty(self.counts) and kind_of(self._state) != STATE.kind:
            raise FileError(f"{self._state} is not replaced without --force: it holds other work")
        try:
            saved = STATE.read(self._state)
        except FileError as error:
            raise UnsoundCountsError(error) from error
        if saved.version < STATE.version:
            raise UnsoundCountsError(f"an earlier release left {self.counts} without a checksum")
        try:
            return self._checked(**saved.details)
        except WRONG_CONTENTS as error:
            raise UnsoundCountsError(f"{self.counts} is damaged") from error

    def _checked(
        self, terms: Terms | None, runs: list[int], size: int, checksum: int, reached: Terms
    ) -> ReadingProgress:
        if terms is None or not runs:
            return ReadingProgress()
        advice = "Repeat that build to finish it, or add --force to give it up"
        require_same(self._state, terms, self._terms, advice)
        if min(map(operator.index, [*runs, size, *reached.values()])) < 0:
            raise ValueError
        if not self.counts.is_file() or self._checksum_of(0, size) != checksum:
            raise ValueError
        found = ReadingProgress(**reached)
        self.runs, self._size, self._checksum = runs, size, checksum
        return found

    def _write_state(
        self, runs: list[int], size: int, checksum: int, reached: ReadingProgress
    ) -> None:
        terms = self._terms if self._can_repeat else None
        details = {"terms": terms, "runs": runs, "size": size, "checksum": checksum}
        STATE.write(self._state, {**details, "reached": dataclasses.asdict(reached)}, {})

    def _checksum_of(self, start: int, end: int, checksum: int = 0) -> int:
        with reading(self.counts), self.counts.open("rb") as file:
            file.seek(start)
            for at in range(start, end, BLOCK):
                checksum = zlib.crc32(file.read(min(BLOCK, end - at)), checksum)
        return checksum
