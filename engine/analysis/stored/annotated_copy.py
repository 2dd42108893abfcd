"""The annotated copy that `--output` writes, one finished game at a time."""

import collections
import contextlib
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import chess.pgn

from plywise.engine.analysis.annotation import REVIEW_TAG, SAVED_TERM, read_review_tag
from plywise.engine.errors import FileError
from plywise.engine.files.kinds import PGN
from plywise.engine.files.outputs import is_among, is_empty, locked, mismatch, prepare_appending
from plywise.engine.files.pgn import pgn_text
from plywise.engine.files.pgn.scanner import scan_games
from plywise.engine.files.resuming import OtherWorkError, Terms, differences
from plywise.engine.storage.atomic import (
    append_whole,
    cut_zeros,
    replacing,
    write_atomically,
    writing,
)

OUR_START = b'[Event "'
LONGEST_TAIL = 2**23  # bytes that are searched for the start of the last game
WAYS_OUT = "Choose another name, or add --append to add to it, or --force to replace it"

_GAME_START = re.compile(rb"\n\r?\n(?=\[)")
_COMMENT_OR_TAG = re.compile(rb"(?m)\{[^}]*\}?|^\[.*")
_RESULT = re.compile(rb"\s(1-0|0-1|1/2-1/2|\*)(\s|\Z)")


class AnnotatedCopy:
    """A file that is written anew."""

    def __init__(self, path: Path, write: Callable[[bytes], object]) -> None:
        self.path, self._write = path, write

    def has(self, digest: str) -> bool:
        """Whether an earlier run wrote the game. Ask once for each, in the input's order."""
        return False

    def add(self, game: chess.pgn.Game) -> None:
        self._write(pgn_text(game).encode())


class ContinuedCopy(AnnotatedCopy):
    """A file that is only added to. Each game's tag says on what terms it was reviewed.

    Unless `append`, it must hold nothing but the beginning of this very work.
    """

    def __init__(
        self, path: Path, source: Path, terms: Terms, append: bool, takes_saved: bool
    ) -> None:
        super().__init__(path, self._append)
        self._allows_others, self._takes_saved = append, takes_saved
        self._reviewed = collections.Counter[str]()
        self._size, self._torn = 0, b""
        if not (is_source := is_among(path, [source])):
            cut_zeros(path)
        if is_empty(path):
            return
        self._size, self._torn = _whole_and_torn(path)
        if self._size or is_source:
            if not append and (fault := mismatch(path, PGN, [source])):
                raise FileError(f"{path} is not replaced without --force: {fault}")
            prepare_appending(path, PGN, [source])
            self._count_reviews(terms)

    def has(self, digest: str) -> bool:
        if self._reviewed[digest]:
            self._reviewed[digest] -= 1
            return True
        if not self._allows_others and self._reviewed.total():
            self._refuse("it has reviews of other games, or of these with other notes")
        return False

    def _count_reviews(self, terms: Terms) -> None:
        for number, game in enumerate(scan_games(_lines(self.path, self._size)), 1):
            digest, before = read_review_tag(dict(game.tags).get(REVIEW_TAG, ""))
            if self._takes_saved:
                before = {name: value for name, value in before.items() if name != SAVED_TERM}
            if not digest:
                fault = f"game {number} has no {REVIEW_TAG} tag, so this command did not write it"
            elif not (fault := differences(before, terms)):
                self._reviewed[digest] += 1
            if fault and not self._allows_others:
                self._refuse(fault)

    def _append(self, text: bytes) -> None:
        """A torn beginning of this very game gives way to the whole of it."""
        tags, torn = text.partition(b"\n\n")[0], self._torn
        if torn and (torn.startswith(tags) or tags.startswith(torn)):
            with writing(self.path):
                os.truncate(self.path, self._size)
        elif torn and not self._allows_others:
            self._refuse("its last game is not one of these")
        elif torn:
            prepare_appending(self.path, PGN)
        self._torn = b""
        append_whole(self.path, _gap_after(self.path) + text)

    def _refuse(self, fault: str) -> None:
        raise OtherWorkError(self.path, fault, WAYS_OUT)


@contextlib.contextmanager
def annotated_copy(
    path: Path,
    source: Path,
    terms: Terms,
    *,
    force: bool,
    append: bool,
    resume: bool,
    takes_saved: bool = False,
) -> Iterator[AnnotatedCopy]:
    """A copy that is to replace its own `source` does so only when all games are done.

    With `takes_saved`, a game that was reviewed from its own saved scores counts as done.
    """
    with locked(path):
        if force and not append and is_among(path, [source]):
            with replacing(path) as file:
                yield AnnotatedCopy(path, file.write)
        elif force and not append and not resume:
            writers = iter([write_atomically])
            yield AnnotatedCopy(path, lambda text: next(writers, append_whole)(path, text))
        else:
            yield ContinuedCopy(path, source, terms, append, takes_saved)


def _whole_and_torn(path: Path) -> tuple[int, bytes]:
    """A last game that begins as ours do and lacks its end, and how many bytes come before it."""
    with writing(path), path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - LONGEST_TAIL, 0))
        tail = b"\n\n" + file.read()
    last = _GAME_START.split(tail)[-1]
    is_whole = _RESULT.search(_COMMENT_OR_TAG.sub(b" ", last))
    if is_whole or not OUR_START.startswith(last[: len(OUR_START)]):
        return size, b""
    return size - len(last), last


def _lines(path: Path, size: int) -> Iterator[str]:
    """Of the first `size` bytes."""
    with writing(path), path.open("rb") as file:
        while file.tell() < size and (line := file.readline()):
            yield line.decode("utf-8-sig", "replace").rstrip("\r\n")


def _gap_after(path: Path) -> bytes:
    if is_empty(path):
        return b""
    with writing(path), path.open("rb") as file:
        file.seek(max(path.stat().st_size - 2, 0))
        end = file.read()
    return b"" if end == b"\n\n" else b"\n" if end.endswith(b"\n") else b"\n\n"
