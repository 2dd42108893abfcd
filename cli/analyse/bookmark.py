"""How far the analysis of a file has come, for `--resume` when there is no output to tell."""

import contextlib
import hashlib
from typing import Any

from plywise.engine.errors import FileError
from plywise.engine.files.container import Format
from plywise.engine.files.folders import data_folder
from plywise.engine.files.text import TextFile

BOOKMARK = Format("analysis bookmark", 1)
MOST_ITEMS = 10**12


class Bookmark:
    """It belongs to one state of one file, and to the `settings` that shape the results."""

    def __init__(self, file: TextFile, settings: object) -> None:
        identity = [file.path.resolve(), file.size, file.size and file.path.stat().st_mtime_ns]
        digest = hashlib.sha256(ascii([*map(str, identity), settings]).encode()).hexdigest()
        self._path = data_folder() / "analyses" / f"{digest[:16]}.bookmark"
        self.place: dict[str, Any] = {}

    def load(self) -> None:
        if self._path.exists():
            place = BOOKMARK.read(self._path).details
            counts = [place.get("done"), place.get("unreadable")]
            if not all(isinstance(each, int) and 0 <= each < MOST_ITEMS for each in counts):
                raise FileError(f"{self._path} is damaged: leave out --resume")
            self.place = place

    def save(self) -> None:
        """The results are on the screen, so a data folder that can't be written stops nothing."""
        with contextlib.suppress(FileError, OSError):
            if self.place:
                BOOKMARK.write(self._path, self.place, {})
            else:
                self._path.unlink(missing_ok=True)
