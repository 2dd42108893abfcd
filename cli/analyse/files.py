"""What the analysis of PGN files and of EPD files share."""

import contextlib
import itertools
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import click

from plywise.cli.analyse.bookmark import Bookmark
from plywise.cli.support.ending import resumable
from plywise.cli.support.printing import warn
from plywise.cli.support.progress import BYTES, Progress, showing_progress
from plywise.engine.errors import FileError
from plywise.engine.files.epd import EpdPosition
from plywise.engine.files.pgn import PgnGame
from plywise.engine.files.records import Unreadable
from plywise.engine.files.saving import saving_regularly
from plywise.engine.files.text import OnProgress, TextFile
from plywise.engine.limits import Limits
from plywise.engine.results import Score

T = TypeVar("T", PgnGame, EpdPosition)


@dataclass
class Selection:
    """The part of a file to work through, and how far the work has come."""

    file: TextFile
    skip: int
    first: int | None
    bookmark: Bookmark | None = None
    totals: Callable[[], dict[str, Any]] = dict
    """What the bookmark keeps besides the place."""
    done: int = 0  # bad ones included
    unreadable: int = 0
    _save_if_due: Callable[[], None] = lambda: None

    @property
    def earlier_totals(self) -> dict[str, Any]:
        return dict(self.bookmark.place.get("totals", {})) if self.bookmark else {}

    def resume(self) -> None:
        """Go to where the bookmark lies."""
        if not self.bookmark:
            return
        self.bookmark.load()
        place = self.bookmark.place
        self.done, self.unreadable = place.get("done", 0), place.get("unreadable", 0)
        warn(
            f"Resuming after {self.done:,}." if place else "No such run stopped, so it starts now."
        )

    @contextlib.contextmanager
    def showing_progress(self, title: str) -> Iterator[Progress]:
        """Also keeps the bookmark, and says how to go on if the work is stopped."""
        total, unit = (self.first, "") if self.first else (self.file.size or None, BYTES)
        with (
            resumable("To go on, run the same command with --resume."),
            saving_regularly(self.bookmark.save if self.bookmark else dict) as self._save_if_due,
            showing_progress(title, total, unit) as progress,
        ):
            yield progress
            if self.bookmark:
                self.bookmark.place = {}

    def items(
        self,
        read: Callable[[TextFile, OnProgress | None], Iterator[T | Unreadable]],
        progress: Progress,
        document: "JsonDocument | None",
    ) -> Iterator[T]:
        """The readable games or positions. The others are named."""
        everything = read(self.file, None if self.first else progress.update)
        end = self.skip + self.first if self.first else None
        for item in itertools.islice(everything, self.skip + self.done, end):
            if isinstance(item, Unreadable):
                self.unreadable += 1
                progress.say(f"Skipped {item}")
                if document:
                    document.add({"line": item.line, "error": item.reason})
            else:
                for remark in item.remarks:
                    progress.say(remark)
                yield item
            self.done += 1
            if self.bookmark:
                counts = {"done": self.done, "unreadable": self.unreadable}
                self.bookmark.place = {**counts, "totals": self.totals()}
                self._save_if_due()
            if self.first:
                progress.update(self.done)
        if not self.done:
            raise FileError(f"nothing of {self.file.path} is left after skipping {self.skip}")
        if self.done == self.unreadable:
            raise FileError(f"nothing that was asked for in {self.file.path} could be read")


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
