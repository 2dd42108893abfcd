"""Where release 1.1.0 stopped in a file. It kept the count and a suite's totals, but no results."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plywise.engine.errors import FileError
from plywise.engine.files.text import TextFile
from plywise.engine.storage.container import Format
from plywise.engine.storage.folders import data_folder

BOOKMARK = Format("analysis bookmark", 1)
MOST_ITEMS = 10**12


@dataclass(frozen=True)
class Bookmark:
    path: Path
    done: int
    unreadable: int
    totals: dict[str, Any]


def bookmark_in(file: TextFile, settings: object) -> Bookmark | None:
    """It belongs to one state of one file, and to its `settings`. A pipe's could be any input's."""
    if not file.size:
        return None
    identity = [file.path.resolve(), file.size, file.path.stat().st_mtime_ns]
    digest = hashlib.sha256(ascii([*map(str, identity), settings]).encode()).hexdigest()
    if not (path := data_folder() / "analyses" / f"{digest[:16]}.bookmark").exists():
        return None
    match BOOKMARK.read(path).details:
        case {"done": int(done), "unreadable": int(unreadable), "totals": dict(totals)}:
            if 0 <= unreadable <= done < MOST_ITEMS:
                return Bookmark(path, done, unreadable, totals)
    raise FileError(f"{path} is damaged: leave out --resume")
