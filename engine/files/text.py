"""Users' text: read from a file however it was saved, and made safe to show."""

import bz2
import codecs
import contextlib
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from plywise.engine.errors import FileError

LONGEST_LINE = 1_000_000  # characters
_SAMPLE = 256  # bytes that tell a file's kind and encoding

OnProgress = Callable[[int], object]
"""Is told how many bytes of the file, as it lies on disk, have been read so far."""

# Control characters, line separators, overrides of the writing direction, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")
_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_ARCHIVES = {b"PK\x03\x04": "zip", b"\x28\xb5\x2f\xfd": "Zstandard", b"7z\xbc\xaf": "7z"}
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# A byte-order mark starts each of several joined files; DOS ended a file with Ctrl-Z.
_MARKS = re.compile("[\ufeff\x1a]")
_WINDOWS_FALLBACK = "plywise-windows-1252"


def one_line(text: str, limit: int | None = None) -> str:
    r"""`text` with nothing that could end a line or command a terminal, cut to `limit`.

    >>> one_line("Tal,\r\nMihail\x1b[2J")
    'Tal, Mihail [2J'
    """
    safe = _UNSAFE.sub(" ", text).strip()
    return safe if limit is None or len(safe) <= limit else safe[: max(limit - 3, 0)] + "..."


def read_lines(path: Path, on_progress: OnProgress | None = None) -> Iterator[str]:
    """Stream a text file's lines, without their ends, or raise `FileError`.

    Compression and encoding are told from the content, never from the name.
    """
    try:
        with path.open("rb") as file, _decoded(file, path) as text:
            reported = number = 0
            while line := text.readline(LONGEST_LINE + 1):
                number += 1
                line = line.removesuffix("\n")
                if len(line) > LONGEST_LINE:
                    raise FileError(f"{path}, line {number}: over {LONGEST_LINE:,} characters")
                if on_progress and file.seekable() and file.tell() > reported:
                    reported = file.tell()
                    on_progress(reported)
                yield _MARKS.sub("", line)
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
        raise FileError(f"{path} is truncated or damaged: it cannot be unpacked") from error
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror or error}") from error


@contextlib.contextmanager
def _decoded(file: io.BufferedReader, path: Path) -> Iterator[io.TextIOWrapper]:
    start = file.peek(_SAMPLE)
    for magic, kind in _ARCHIVES.items():
        if start.startswith(magic):
            raise FileError(f"{path} is a {kind} archive: unpack it first")
    unpack = next((each for magic, each in _UNPACKERS.items() if start.startswith(magic)), None)
    with unpack(file) if unpack else file as content:
        encoding = _encoding_of(content.peek(_SAMPLE)[:_SAMPLE])
        if encoding is None:
            raise FileError(f"{path} is not a text file")
        errors = _WINDOWS_FALLBACK if encoding == "utf-8" else "replace"
        with io.TextIOWrapper(content, encoding, errors) as text:
            yield text


def _encoding_of(start: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if start.startswith(mark):
            return encoding
    if 0 not in start:
        return "utf-8"
    # In UTF-16, every other byte of mostly Latin text is zero.
    first, second = start[0::2], start[1::2]
    for encoding, low, high in (("utf-16-le", first, second), ("utf-16-be", second, first)):
        if 0 not in low and high.count(0) > len(high) / 2:
            return encoding
    return None


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Bytes that are not UTF-8 are Latin-1 as Windows extends it, so mixed files read too."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_WINDOWS_FALLBACK, _as_windows_1252)
