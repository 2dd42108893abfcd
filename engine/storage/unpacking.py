"""The bytes inside a file, however it was packed. The content tells how, never the name."""

import bz2
import contextlib
import gzip
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from plywise.engine.errors import FileError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZIP = b"PK\x03\x04"
CHESS_SUFFIXES = (".pgn", ".epd", ".fen")

_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
    b"\x50\x2a\x4d\x18": zstd.open,  # the frame that pzstd writes first, as in lichess's files
}
_OTHER_ARCHIVES = {b"7z\xbc\xaf": "7z", b"Rar!\x1a": "RAR"}
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, zstd.ZstdError)


class TruncatedError(FileError):
    """A packed file breaks off. What came before the break is sound."""


def is_packed(start: bytes) -> bool:
    return start.startswith((ZIP, *_UNPACKERS, *_OTHER_ARCHIVES))


def members_of(file: Any, path: Path) -> Iterator[Any]:
    """Binary streams that can `peek`: the file's content, or the chess files of a zip archive."""
    start = file.peek(1)
    for magic, kind in _OTHER_ARCHIVES.items():
        if start.startswith(magic):
            raise FileError(f"{path} is a {kind} archive: unpack it first")
    if start.startswith(ZIP):
        yield from _zipped(file, path)
        return
    unpack = next((each for magic, each in _UNPACKERS.items() if start.startswith(magic)), None)
    yield unpack(file) if unpack else file


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong in reading `path` into a `FileError`."""
    try:
        yield
    except (*_DAMAGE, zipfile.BadZipFile) as error:
        kind = TruncatedError if isinstance(error, EOFError) else FileError
        raise kind(f"{path} is truncated or damaged: it cannot be unpacked") from error
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror or error}") from error


def _zipped(file: Any, path: Path) -> Iterator[Any]:
    if not file.seekable():
        raise FileError("a zip archive cannot be read from a pipe: give its name")
    try:
        with zipfile.ZipFile(file) as archive:
            # macOS adds a shadow of each file, in a folder of its own.
            names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
            chess_files = [name for name in names if name.lower().endswith(CHESS_SUFFIXES)]
            for name in chess_files or names:
                with archive.open(name) as member:
                    yield member
    except (RuntimeError, ValueError) as error:  # a password, or a method that Python lacks
        raise FileError(f"cannot read {path}: {error}") from error
