"""Replace a file so that a reader, or a crash, sees all of the old one or all of the new."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from plywise.engine.errors import FileError


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` if the block ends without an exception."""
    try:
        if path.exists() and not path.is_file():
            # A device or a pipe is written to, never replaced; a folder fails to open.
            with path.open("wb") as file:
                yield file
        else:
            with _renamed_into_place(path.resolve()) as file:
                yield file
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror or error}") from error


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace `path` with `content`. Text is written as UTF-8."""
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextlib.contextmanager
def _renamed_into_place(path: Path) -> Iterator[BinaryIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
