"""Adding up rows by position and move in bounded memory: sorted runs in a file, then a merge."""

import bisect
import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from plywise.books.polyglot import KEYS, PACKED_MOVES
from plywise.engine.storage.atomic import writing

ROWS_IN_MEMORY = 2**20
KEY_BYTES = 8


def summed(rows: NDArray[Any]) -> NDArray[Any]:
    """One row for each `key` and `move`, in their order, with the other fields added up."""
    if not len(rows):
        return rows
    # Two sorts of plain integers are several times faster than one of pairs.
    rows = rows.take(np.argsort(rows["key"]))
    pairs = np.cumsum(changes(rows["key"])) * PACKED_MOVES + rows["move"]
    order = np.argsort(pairs, kind="stable")  # which is quick on what is nearly sorted
    starts = np.flatnonzero(changes(pairs[order]))
    sums = rows.take(order[starts])
    for name in set(rows.dtype.names or ()) - {"key", "move"}:
        sums[name] = np.add.reduceat(rows[name][order], starts)
    return sums


def changes(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Where a value differs from the one before it."""
    return np.concatenate([[True], values[1:] != values[:-1]])


def write_run(path: Path, lengths: Sequence[int], rows: NDArray[Any]) -> list[int]:
    """Put `rows`, summed, after the runs that have `lengths`. Returns the lengths of all."""
    run = summed(rows)
    with writing(path), path.open("ab") as file:
        file.truncate(sum(lengths) * rows.itemsize)  # drops a run that a kill cut short
        file.write(run.tobytes())
        file.flush()
        os.fsync(file.fileno())
    return [*lengths, len(run)]


def merged(path: Path, lengths: Sequence[int], row: np.dtype[Any]) -> Iterator[NDArray[Any]]:
    """The sums over all runs, a range of keys at a time. A row begins with its key."""
    ends = list(itertools.accumulate(lengths))
    cursors = [0, *ends[:-1]]
    ranges = sum(lengths) // ROWS_IN_MEMORY + 1  # keys are spread evenly
    with path.open("rb") as file:
        for limit in (KEYS * count // ranges for count in range(1, ranges + 1)):
            parts = []
            for run, end in enumerate(ends):
                start = cursors[run]
                cursors[run] = _first_at_least(limit, file, row.itemsize, start, end)
                file.seek(start * row.itemsize)
                parts.append(file.read((cursors[run] - start) * row.itemsize))
            rows = np.frombuffer(b"".join(parts), row)
            yield summed(rows) if len(ends) > 1 else rows


def _first_at_least(key: int, file: BinaryIO, row_size: int, start: int, end: int) -> int:
    def key_at(index: int) -> int:
        file.seek(index * row_size)
        return int.from_bytes(file.read(KEY_BYTES), "little")

    return bisect.bisect_left(range(end), key, start, key=key_at)
