"""The answers of an analysis so far, from which a repeated command gives all its results again."""

import contextlib
import dataclasses
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any, TypeVar

import chess

from plywise.engine.analysis.analyst import Analyst
from plywise.engine.errors import FileError
from plywise.engine.files.outputs import locked
from plywise.engine.files.resuming import Terms, differences, digest_of
from plywise.engine.limits import Limits
from plywise.engine.results import Line, Result, Score
from plywise.engine.storage.container import WRONG_CONTENTS
from plywise.engine.storage.folders import data_folder
from plywise.engine.storage.journal import Entry, JournalFormat, append_entry

JOURNAL = JournalFormat("plywise analysis", 1)

T = TypeVar("T")


class Answers:
    """A journal with an entry for each game or position: the results of its searches, in order.

    An entry answers only for an item with its digest, so no input can get another's results. The
    results are on the screen too, so a data folder that can't be written stops nothing.
    """

    def __init__(
        self, analyst: Analyst, terms: Terms, source: Path, part: Terms, afresh: bool
    ) -> None:
        """`terms` are the analyst's, and `part` says which items of the `source` are asked for."""
        self.analyst, self.terms, self._source = analyst, terms, source
        self._terms, self._afresh = {**terms, **part}, afresh
        self._path: Path | None = None
        self._stored: Iterator[Entry] = iter(())
        self._held, self._has_entries = contextlib.ExitStack(), False

    def open(self, first_digest: str) -> str | None:
        """Find the journal by the input's first item, since a pipe has no name. Returns news."""
        stem = digest_of([str(self._source.resolve()), first_digest])
        path = data_folder() / "analyses" / f"{stem}-{digest_of(self._terms)}.jsonl"
        with contextlib.suppress(FileError):
            self._held.enter_context(locked(path))
            self._path = path
            if self._afresh or not (count := sum(1 for _ in _sound_entries(path))):
                JOURNAL.write_header(path, {"terms": self._terms})
                return _other_work(path, stem, self._terms)
            self._stored = self._held.enter_context(contextlib.closing(_sound_entries(path)))
            self._has_entries = True
            return f"Resuming after {count:,}."
        self._path = None
        return None

    def to(self, digest: str, work: Callable[[Analyst], T]) -> T:
        """What `work` makes of the stored answers for this item, or else of new ones."""
        entry = next((each for each in self._stored if each["digest"] == digest), None)
        if entry:
            with contextlib.suppress(StopIteration, AssertionError, *WRONG_CONTENTS):
                return work(_Replay(entry["results"]))
        recorder = _Recorder(self.analyst)
        result = work(recorder)
        if self._path:
            with contextlib.suppress(FileError):
                append_entry(self._path, {"digest": digest, "results": recorder.results})
                self._has_entries = True
        return result

    def close(self, is_complete: bool) -> None:
        self._held.close()
        if self._path and (is_complete or not self._has_entries):
            with contextlib.suppress(OSError):
                self._path.unlink()


class _Recorder:
    def __init__(self, analyst: Analyst) -> None:
        self.new_game, self._analyst = analyst.new_game, analyst
        self.results: list[Any] = []

    def analyse(self, board: chess.Board, limits: Limits, **_: object) -> Result:
        result = self._analyst.analyse(board, limits)
        line = result.lines[0]
        moves = " ".join(move.uci() for move in line.moves)
        score = dataclasses.astuple(line.score)
        self.results.append([moves, score, line.depth, result.nodes, result.seconds])
        return result


class _Replay:
    def __init__(self, results: list[Any]) -> None:
        self._results = iter(results)

    def new_game(self) -> None:
        pass

    def analyse(self, board: chess.Board, limits: Limits, **_: object) -> Result:
        moves, (centipawns, mate, wdl), depth, nodes, seconds = next(self._results)
        after, (win, draw, loss) = board.copy(stack=False), wdl
        score = Score(centipawns=int(centipawns), mate=mate and int(mate), wdl=(win, draw, loss))
        line = Line(moves=tuple(map(after.push_uci, moves.split())), score=score, depth=int(depth))
        return Result(lines=(line,), nodes=int(nodes), seconds=float(seconds))


def _sound_entries(path: Path) -> Generator[Entry, None, None]:
    """A damaged one costs only its searches."""
    return (entry for _, entry in JOURNAL.entries(path) if entry and "digest" in entry)


def _other_work(path: Path, stem: str, terms: Terms) -> str | None:
    for other in path.parent.glob(f"{stem}-*.jsonl"):
        with contextlib.suppress(FileError):
            before = (JOURNAL.header(other) or {}).get("terms")
            if isinstance(before, dict) and (found := differences(before, terms)):
                return f"Starting anew, since the analysis that was stopped differs: {found}."
    return None
