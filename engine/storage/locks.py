"""Lock files, and temporary files that outlive a kill only until the next run."""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from plywise.engine.errors import FileError

_TEMPORARY = re.compile(r"\..+\.[0-9a-f]{8}\.(part|busy)", re.DOTALL)


class LockedError(FileError):
    """Another command is writing the file."""


@contextlib.contextmanager
def holding(lock_file: Path, patience: float = 0) -> Iterator[None]:
    """Raises `TimeoutError` if another process holds the lock for longer than `patience` seconds.

    The system drops a lock when its process dies, so one left by a kill stops nobody. Only its
    holder removes the file, and filelock makes whoever waited for that file try the next one.
    """
    import filelock  # slow before a handshake

    with filelock.FileLock(lock_file, timeout=patience):
        try:
            yield
        finally:
            with contextlib.suppress(OSError):  # Windows can't yet, and does it on release
                lock_file.unlink()


@contextlib.contextmanager
def temporary(beside: Path) -> Iterator[Path]:
    """A hidden name for a file or a folder, which is removed when the block ends."""
    path = beside.with_name(f".{beside.name}.{os.urandom(4).hex()}.part")
    with holding(path.with_suffix(".busy"), patience=10):
        try:
            yield path
        finally:
            _remove(path)


@contextlib.contextmanager
def temporary_folder() -> Iterator[Path]:
    system = Path(tempfile.gettempdir())
    remove_abandoned(system)
    with temporary(system / "plywise") as path:
        path.mkdir(mode=0o700)
        yield path


def remove_abandoned(folder: Path) -> None:
    """Remove each `temporary` in `folder` whose process has died."""
    for path in folder.glob(".*"):
        if _TEMPORARY.fullmatch(path.name):
            with contextlib.suppress(OSError), holding(path.with_suffix(".busy")):
                _remove(path.with_suffix(".part"))


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
