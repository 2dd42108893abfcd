"""Write a file so that a reader, or a crash, sees all of the old one or all of the new."""

import contextlib
import functools
import itertools
import os
import re
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from plywise.engine.errors import FileError
from plywise.engine.storage.locks import remove_abandoned, temporary

# Seconds between tries to replace a file, which Windows refuses while a program has it open.
PAUSES = (0.02, 0.1, 0.4, 1.5)
BLOCK = 2**20  # bytes

_NOT_TEXT = re.compile(rb"[\x01-\x08]")
_remove_abandoned_once = functools.cache(remove_abandoned)


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong in writing `path` into a `FileError`."""
    try:
        yield
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror or error}") from error


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` if the block ends without an exception."""
    with writing(path):
        if path.exists() and not path.is_file():
            # A device or a pipe is written to, never replaced; a folder fails to open.
            with path.open("wb") as file:
                yield file
        else:
            with _renamed_into_place(path.resolve()) as file:
                yield file


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace `path` with `content`. Text is written as UTF-8."""
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def append_whole(path: Path, content: bytes | str) -> None:
    """Add all of `content` to the file, durably, or none of it if the disk fills up."""
    rest = memoryview(content.encode() if isinstance(content, str) else content)
    with writing(path), path.open("ab", buffering=0) as file:
        size = file.tell() if path.is_file() else None
        try:
            while rest:
                rest = rest[file.write(rest) :]
        except BaseException:
            if size is not None:
                file.truncate(size)
            raise
        if size is not None:
            os.fsync(file.fileno())


def cut_zeros(path: Path) -> None:
    """Remove the zero bytes with which a crash can end a text file. Any other file is left."""
    with writing(path):
        if not path.is_file():
            return
        size, has_zeros = 0, False
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - 1, 0))
            if file.read() != b"\0":
                return
            file.seek(0)
            while block := file.read(BLOCK):
                text = block.rstrip(b"\0")
                if (text and has_zeros) or b"\0" in text or _NOT_TEXT.search(text):
                    return
                size, has_zeros = size + len(text), text != block
        os.truncate(path, size)


@contextlib.contextmanager
def _renamed_into_place(path: Path) -> Iterator[BinaryIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned_once(path.parent)
    with temporary(path) as draft:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        if not _replace(draft, path):
            names = (path.with_stem(f"{path.stem}.unsaved{n or ''}") for n in itertools.count())
            spare = draft.replace(next(name for name in names if not name.exists()))
            raise FileError(
                f"cannot replace {path}, which may be open in another program: "
                f"what was to be written is in {spare}"
            )


def _replace(draft: Path, path: Path) -> bool:
    for pause in (0, *PAUSES):
        time.sleep(pause)
        with contextlib.suppress(PermissionError):
            draft.replace(path)
            return True
    return False
