"""What the analysis of PGN files and of EPD files share."""

import contextlib
import itertools
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import click

from plywise.cli.support.ending import resumable
from plywise.cli.support.progress import BYTES, Progress, showing_progress
from plywise.engine.analysis.stored.answers import Answers
from plywise.engine.analysis.stored.bookmark import Bookmark
from plywise.engine.errors import FileError
from plywise.engine.files.epd import EpdPosition
from plywise.engine.files.pgn import PgnGame
from plywise.engine.files.records import Unreadable
from plywise.engine.files.text import OnProgress, TextFile
from plywise.engine.limits import Limits
from plywise.engine.results import Score

T = TypeVar("T", PgnGame, EpdPosition)
Reader = Callable[[TextFile, OnProgress | None], Iterator[T | Unreadable]]


@dataclass
class FileRange:
    """The part of a file to work through, and how far the work has come."""

    file: TextFile
    skip: int
    first: int | None
    bookmark: Bookmark | None = None
    done: int = 0  # bad ones included
    unreadable: int = 0
    _ahead: list[Any] | None = None

    def go_to(self, bookmark: Bookmark) -> None:
        self.bookmark, self.done, self.unreadable = bookmark, bookmark.done, bookmark.unreadable

    def read_ahead(self, read: Reader[T], most: int) -> list[T | Unreadable]:
        """The first items, which `items` then gives instead of reading the file."""
        self._ahead = list(itertools.islice(self._selected(read, None), most))
        return self._ahead

    @contextlib.contextmanager
    def showing_progress(self, title: str, answers: Answers) -> Iterator[Progress]:
        """Also closes the journal, and says how to go on if the work is stopped."""
        count, is_complete = len(self._ahead) if self._ahead else self.first, False
        total, unit = (count, "") if count else (self.file.size or None, BYTES)
        try:
            with resumable(), showing_progress(title, total, unit) as progress:
                yield progress
            is_complete = True
            if self.bookmark:
                self.bookmark.path.unlink(missing_ok=True)
        finally:
            answers.close(is_complete)

    def items(
        self,
        read: Reader[T],
        digest_of: Callable[[T], str],
        answers: Answers,
        progress: Progress,
        document: "JsonDocument | None",
    ) -> Iterator[tuple[T, str]]:
        """The readable games or positions, each with its digest. The others are named."""
        is_counted, is_first = bool(self.first or self._ahead), True
        on_progress = None if is_counted else progress.update
        for item in self._selected(read, on_progress) if self._ahead is None else self._ahead:
            if isinstance(item, Unreadable):
                self.unreadable += 1
                progress.say(f"Skipped {item}")
                if document:
                    document.add({"line": item.line, "error": item.reason})
            else:
                digest = digest_of(item)
                if is_first and (news := answers.open(digest)):
                    progress.say(news)
                is_first = False
                for remark in item.remarks:
                    progress.say(remark)
                yield item, digest
            self.done += 1
            if is_counted:
                progress.update(self.done)
        if not self.done:
            raise FileError(f"nothing of {self.file.path} is left after skipping {self.skip}")
        if self.done == self.unreadable:
            raise FileError(f"nothing that was asked for in {self.file.path} could be read")

    def _selected(
        self, read: Reader[T], on_progress: OnProgress | None
    ) -> Iterator[T | Unreadable]:
        end = self.skip + self.first if self.first else None
        return itertools.islice(read(self.file, on_progress), self.skip + self.done, end)


class JsonDocument:
    """One JSON object, printed as it is made so that its list is never held in memory."""

    def __init__(self, opening: dict[str, Any], list_name: str) -> None:
        click.echo(json.dumps({**opening, list_name: []}).removesuffix("]}"))
        self._separator = " "

    def add(self, item: dict[str, Any]) -> None:
        click.echo(self._separator + json.dumps(item))
        self._separator = ","

    def close(self, summary: dict[str, Any]) -> None:
        click.echo(f'], "summary": {json.dumps(summary)}}}')


def json_opening(engine_name: str, limits: Limits) -> dict[str, Any]:
    chosen = {"seconds": limits.seconds, "depth": limits.depth, "nodes": limits.nodes}
    return {"version": 1, "engine": engine_name, "limits": chosen}


def json_score(score: Score) -> dict[str, int | None]:
    return {"centipawns": score.centipawns, "mate": score.mate}


def describe_limits(limits: Limits) -> str:
    parts = [
        limits.seconds and f"{limits.seconds:g} s",
        limits.depth and f"depth {limits.depth}",
        limits.nodes and f"{limits.nodes:,} nodes",
    ]
    return " or ".join(part for part in parts if part)
