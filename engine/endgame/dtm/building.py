"""Building tables: sequels first, one ending to a core, keeping whatever is already there."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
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

PATIENCE = 0.2  # seconds; on Windows a longer wait would not hear Ctrl-C


@dataclass(frozen=True)
class Finished:
    ending: Endgame
    was_there: bool
    longest_mate: int  # in moves, with the winner to move; 0 if there is none


def with_sequels(endings: Iterable[Endgame]) -> list[Endgame]:
    needed = {each for ending in endings for each in (ending, *ending.sequels)}
    return [ending for ending in ENDINGS if ending in needed]


def build(
    endings: Iterable[Endgame], folder: Path, threads: int | None, warn: Callable[[str], object]
) -> Iterator[Finished]:
    """Make sure that `folder` holds sound tables of the endings and their sequels."""
    order = TopologicalSorter({ending: ending.sequels for ending in with_sequels(endings)})
    order.prepare()
    tables, stop = no_tables(), threading.Event()
    running: set[Future[Finished | None]] = set()
    pool = ThreadPoolExecutor(threads or os.cpu_count())
    try:
        while order.is_active():
            for ending in order.get_ready():
                running.add(pool.submit(_provide, ending, folder, tables, stop, warn))
            done, running = wait(running, PATIENCE, FIRST_COMPLETED)
            for finished in filter(None, (future.result() for future in done)):
                order.done(finished.ending)
                yield finished
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _provide(
    ending: Endgame,
    folder: Path,
    tables: Tables,
    stop: threading.Event,
    warn: Callable[[str], object],
) -> Finished | None:
    if os.path.isfile(path_of(ending, folder)):  # noqa: PTH113 (Path.is_file may raise)
        try:
            kept = read_table(ending, folder)
        except FileError as error:
            warn(f"{error}; building it again")
        else:
            fill_slot(tables, ending, kept)
            return Finished(ending, was_there=True, longest_mate=_longest_mate(kept))
    values = solve(ending, tables, stop)
    if values is None:
        return None
    write_table(ending, folder, values)
    return Finished(ending, was_there=False, longest_mate=_longest_mate(values))


def _longest_mate(values: NDArray[np.int8]) -> int:
    slowest = int(np.where(values > DRAW, values, ILLEGAL).min())
    return moves_to_mate(slowest)
