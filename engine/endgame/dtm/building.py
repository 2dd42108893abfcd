"""Building tables: successors first, one ending to a core, keeping whatever is already there."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from plywise.engine.endgame.dtm.endings import ENDINGS, Endgame
from plywise.engine.endgame.dtm.probing import Tables, no_tables
from plywise.engine.endgame.dtm.retrograde import solve
from plywise.engine.endgame.dtm.storage import fill_slot, path_of, read_table, write_table
from plywise.engine.endgame.dtm.values import DRAW, ILLEGAL, moves_to_mate
from plywise.engine.errors import FileError
from plywise.engine.jobs import Jobs


@dataclass(frozen=True)
class BuiltTable:
    ending: Endgame
    was_there: bool
    longest_mate: int  # in moves, with the winner to move; 0 if there is none


def with_successors(endings: Iterable[Endgame]) -> list[Endgame]:
    needed = {each for ending in endings for each in (ending, *ending.successors)}
    return [ending for ending in ENDINGS if ending in needed]


def build(
    endings: Iterable[Endgame], folder: Path, threads: int | None, warn: Callable[[str], object]
) -> Iterator[BuiltTable]:
    """Make sure that `folder` holds sound tables of the endings and their successors."""
    order = TopologicalSorter({ending: ending.successors for ending in with_successors(endings)})
    order.prepare()
    tables, stop = no_tables(), threading.Event()
    pool = ThreadPoolExecutor(threads or os.cpu_count())

    def ready() -> Iterator[Endgame | None]:
        while order.is_active():
            yield from order.get_ready() or [None]

    def provide(ending: Endgame) -> BuiltTable | None:
        return _provide(ending, folder, tables, stop, warn)

    try:
        for ending, built in Jobs(pool, provide, len(ENDINGS)).results(ready()):
            order.done(ending)
            yield from [built] if built else []
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _provide(
    ending: Endgame,
    folder: Path,
    tables: Tables,
    stop: threading.Event,
    warn: Callable[[str], object],
) -> BuiltTable | None:
    if os.path.isfile(path_of(ending, folder)):  # noqa: PTH113 (Path.is_file may raise)
        try:
            kept = read_table(ending, folder)
        except FileError as error:
            warn(f"{error}; building it again")
        else:
            fill_slot(tables, ending, kept)
            return BuiltTable(ending, was_there=True, longest_mate=_longest_mate(kept))
    values = solve(ending, tables, stop)
    if values is None:
        return None
    write_table(ending, folder, values)
    return BuiltTable(ending, was_there=False, longest_mate=_longest_mate(values))


def _longest_mate(values: NDArray[np.int8]) -> int:
    slowest = int(np.where(values > DRAW, values, ILLEGAL).min())
    return moves_to_mate(slowest)
