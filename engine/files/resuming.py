"""The one rule for going on with stored work: its terms must be the same, or the user is told.

Terms are all that shapes a result, by the names that users know: settings, inputs and programs.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from plywise.engine.errors import FileError
from plywise.engine.files.text import STANDARD_INPUT, one_line
from plywise.engine.storage.container import Format
from plywise.engine.storage.folders import data_folder
from plywise.engine.storage.unpacking import reading

NOTE = Format("note of work", 1)
LARGEST_HASHED = 2**27  # bytes
DIGITS = 12  # of a digest
MOST_NAMED, LONGEST_VALUE = 4, 80

Terms = Mapping[str, Any]
"""Any values that JSON can hold."""


class OtherWorkError(FileError):
    """What is stored was begun on other terms. `found` says how they differ."""

    def __init__(self, subject: object, found: str, advice: str) -> None:
        super().__init__(f"{subject} holds other work: {found}. {advice}")
        self.found = found


def differences(before: Terms, now: Terms) -> str:
    """In words, or nothing if the work is the same. A term of None is one that is not set.

    >>> differences({"nodes": 100, "engines": [{"name": "A"}]}, {"engines": [{"name": "B"}]})
    'nodes was 100, and is not set; engines 1 name was A, and is B'
    """
    old, new = (dict(_leaves("", json.loads(json.dumps(each)))) for each in (before, now))
    found = [
        f"{name} was {_shown(old.get(name))}, and is {_shown(new.get(name))}"
        for name in old | new
        if old.get(name) != new.get(name)
    ]
    more = [f"and {len(found) - MOST_NAMED} more differ"] if found[MOST_NAMED:] else []
    return "; ".join([*found[:MOST_NAMED], *more])


def require_same(subject: object, before: Terms, now: Terms, advice: str) -> None:
    if found := differences(before, now):
        raise OtherWorkError(subject, found, advice)


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:DIGITS]


def identity_of(path: Path) -> str:
    """A term that changes with a file's content. For a pipe it is never the same twice."""
    with reading(path):
        if path == STANDARD_INPUT or not path.is_file():
            return f"[stream {os.urandom(DIGITS // 2).hex()}]"
        if (status := path.stat()).st_size > LARGEST_HASHED:
            return f"[{status.st_size:,} bytes, changed at {status.st_mtime_ns}]"
        with path.open("rb") as file:
            return f"[content {hashlib.file_digest(file, 'sha256').hexdigest()[:DIGITS]}]"


def changed_since(paths: Iterable[Path], nanoseconds: int) -> list[Path]:
    """For work that an earlier release stored without the identity of its files."""
    files = ((path, path.stat()) for path in paths if os.path.isfile(path))  # noqa: PTH113
    return [path for path, it in files if max(it.st_mtime_ns, it.st_ctime_ns) > nanoseconds]


class WorkNote:
    """The terms on which a file was written, for formats that have no room for them.

    It lies in the data folder. Without it the file's origin is unknown, which is never unsafe.
    """

    def __init__(self, subject: Path) -> None:
        self._path = data_folder() / "notes" / f"{digest_of(str(subject.resolve()))}.note"

    def read(self, **expected: type) -> dict[str, Any] | None:
        """Its `terms`, and the details that are `expected`, each of its type."""
        with contextlib.suppress(FileError):
            details = NOTE.read(self._path).details
            kinds = {"terms": dict, **expected}
            if all(isinstance(details.get(name), kind) for name, kind in kinds.items()):
                return details
        return None

    def write(self, terms: Terms, **details: object) -> None:
        with contextlib.suppress(FileError):
            NOTE.write(self._path, {"terms": terms, **details}, {})

    def discard(self) -> None:
        with contextlib.suppress(OSError):
            self._path.unlink()


@contextlib.contextmanager
def extending(path: Path, terms: Terms, size: int, more: int, force: bool) -> Iterator[int]:
    """For a run that adds `more` to a file of `size`, in any unit. Yields how much is left to add.

    Such a file may be extended on any terms, but a run that was stopped is finished on its own,
    unless `force` gives it up.
    """
    note, first, last = WorkNote(path), size, size + more
    if (stopped := note.read(first=int, last=int)) and stopped["first"] < size < stopped["last"]:
        if not force:
            advice = "Repeat its settings to finish that run, or add --force to go on with these"
            require_same(path, stopped["terms"], terms, advice)
        if not differences(stopped["terms"], terms):
            first, last = stopped["first"], stopped["last"]
    note.write(terms, first=first, last=last)
    yield last - size
    note.discard()


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The plain values inside `value`, each named by the way to it."""
    if isinstance(value, list):
        value = dict(enumerate(value, 1))
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(f"{name} {key}".strip(), inner)
    else:
        yield name, value


def _shown(value: object) -> str:
    return "not set" if value is None else one_line(str(value), LONGEST_VALUE)
