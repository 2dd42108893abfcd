"""The one journal: a file of JSON objects, one to a line, that only ever grows at its end.

A kill or a crash can tear the last line, or leave zero bytes in its place. Such a tail is never
read, and is cut off by the next entry. Whoever adds entries holds the file's lock.
"""

import json
import mmap
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plywise.engine.errors import FileError
from plywise.engine.storage.atomic import append_whole, replacing, writing
from plywise.engine.storage.unpacking import reading

LONGEST_LINE = 2**26  # bytes

Entry = dict[str, Any]


class NewerFormatError(FileError):
    """A later release wrote the file."""


@dataclass(frozen=True)
class JournalFormat:
    """A kind of journal whose first line is a header, at the newest version that is read."""

    kind: str
    version: int

    def header(self, path: Path) -> Entry | None:
        """Without its kind and version. None if nothing whole has been written yet."""
        with reading(path):
            if not path.is_file():
                return None
            with path.open("rb") as file:
                line = file.readline(LONGEST_LINE)
        match header := _parsed(line) or {}:
            case {"kind": self.kind, "version": int(version)}:
                if version > self.version:
                    raise NewerFormatError(
                        f"{path} has format {version}; this release reads up to {self.version}"
                    )
                return {name: header[name] for name in header if name not in ("kind", "version")}
        start, written = _line({"kind": self.kind})[:-2], line.rstrip(b"\0")
        if not line.endswith(b"\n") and (start.startswith(written) or written.startswith(start)):
            return None
        raise FileError(f"{path} is not a {self.kind} file")

    def write_header(self, path: Path, fields: Mapping[str, Any], *, keep: bool = False) -> None:
        """Begin the journal anew, or `keep` its entries under another header."""
        with replacing(path) as file:
            file.write(_line({"kind": self.kind, "version": self.version, **fields}))
            if keep:
                with path.open("rb") as old:
                    header = old.readline()
                    file.writelines(line for line in old if line != header)

    def entries(self, path: Path) -> Iterator[tuple[int, Entry | None]]:
        """As `read_entries`, less the header, which joining two copies of a file repeats."""
        for number, entry in read_entries(path):
            if not entry or entry.get("kind") != self.kind:
                yield number, entry


def read_entries(path: Path) -> Iterator[tuple[int, Entry | None]]:
    """Each line's number and its entry, which is None if the line is damaged."""
    with reading(path):
        if not path.is_file():
            return
        left = _sound_size(path)
        with path.open("rb") as file:
            lines = iter(lambda: file.readline(min(left, LONGEST_LINE)), b"")
            for number, line in enumerate(lines, 1):
                left -= len(line)
                if line.strip(b"\0 \t\r\n"):
                    yield number, _parsed(line)


def append_entry(path: Path, entry: Mapping[str, Any]) -> None:
    gap = b""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file():
            size = _sound_size(path)
            with path.open("r+b") as file:
                if size < file.seek(0, os.SEEK_END):
                    file.truncate(size)
                file.seek(max(size - 1, 0))
                gap = b"" if file.read() in (b"", b"\n") else b"\n"
    append_whole(path, gap + _line(entry))


def _sound_size(path: Path) -> int:
    """How many bytes come before the torn tail, if there is one."""
    if not (end := path.stat().st_size):
        return 0
    with path.open("rb") as file, mmap.mmap(file.fileno(), end, access=mmap.ACCESS_READ) as content:
        while end:
            start = content.rfind(b"\n", 0, end - 1) + 1
            line = content[start:end]
            if (line.endswith(b"\n") and b"\0" not in line) or _parsed(line) is not None:
                return start + len(line.rstrip(b"\0"))
            end = start
    return 0


def _line(entry: Mapping[str, Any]) -> bytes:
    return json.dumps(entry).encode() + b"\n"


def _parsed(line: bytes) -> Entry | None:
    try:
        entry = json.loads(line.strip(b"\0\r\n").decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return None
    return entry if isinstance(entry, dict) else None
