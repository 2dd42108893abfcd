"""Users' text: read from a file however it was saved, and made safe to show."""

import contextlib
import io
import itertools
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from plywise.engine.errors import FileError

STANDARD_INPUT = Path("-")
LONGEST_LINE = 10_000_000  # characters
BLOCK = 2**18  # characters that are read at a time
SAMPLE = 2048  # bytes that tell an encoding

OnProgress = Callable[[int], object]
"""Is told how many bytes of the file, as it lies on disk, have been read so far."""

# Control characters, line separators, overrides of the writing direction, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")
# What joining files, DOS, a crash, and pasting from a page or a chat leave in a text.
_MARKS = dict.fromkeys("\ufeff\x1a\0\u200b\u200e", "") | dict.fromkeys("\xa0\u202f", " ")
_CODE_FENCE = re.compile(r"(?m)^```\w*$")
_WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_WINDOWS_ENCODINGS = ["cp1252", "cp1251"]
# Bytes that are not UTF-8 arrive as lone surrogates. Only whole words of them tell an alphabet.
_NOT_UTF_8 = re.compile("[\udc80-\udcff]")
_WORD_NOT_UTF_8 = re.compile("(?<![A-Za-z\udcc0-\udcff])[\udcc0-\udcff]{2,}+(?![A-Za-z])")


def safe(text: str) -> str:
    r"""`text` with nothing that could end a line or command a terminal.

    >>> safe("  Tal\x1b[2J")
    '  Tal [2J'
    """
    return _UNSAFE.sub(" ", text)


def loose(name: str) -> str:
    """What tells an engine's options apart, so that `Skill Level` can be typed `skilllevel`."""
    return re.sub(r"[\s_]", "", name).lower()


def one_line(text: str, limit: int | None = None) -> str:
    r"""`text` made `safe`, stripped, and cut to `limit`.

    >>> one_line("Tal,\r\nMihail\x1b[2J")
    'Tal, Mihail [2J'
    """
    line = safe(text).strip()
    return line if limit is None or len(line) <= limit else line[: max(limit - 3, 0)] + "..."


class Block(NamedTuple):
    text: str  # whole lines, each ending in "\n"
    first_line: int
    bytes_read: int  # of the file on disk; 0 for a pipe


class TextFile:
    """A user's file, or standard input if it is `-`. Reading it may raise `FileError`.

    Compression, and the encoding unless one is given, are told from the content.
    """

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path, self.encoding = path, encoding
        self._begun: Iterator[Block] | None = None

    @classmethod
    def of(cls, source: "Path | TextFile") -> "TextFile":
        return source if isinstance(source, TextFile) else cls(source)

    @property
    def size(self) -> int | None:
        """Bytes on disk; None for a pipe."""
        is_on_disk = self.path != STANDARD_INPUT and self.path.is_file()
        return self.path.stat().st_size if is_on_disk else None

    def opening(self) -> str:
        """The first block, which the next reading still gets, even from a pipe."""
        rest = self.blocks()
        first = list(itertools.islice(rest, 1))
        self._begun = itertools.chain(first, rest)
        return first[0].text if first else ""

    def blocks(self) -> Iterator[Block]:
        blocks, self._begun = self._begun or self._read(), None
        return blocks

    def lines(self, on_progress: OnProgress | None = None) -> Iterator[str]:
        """Each line, without its end."""
        before = 0
        for block in self.blocks():
            lines = block.text.split("\n")[:-1]
            for count, line in enumerate(lines, 1):
                if on_progress and (count % 16 == 0 or count == len(lines)):
                    on_progress(before + (block.bytes_read - before) * count // len(lines))
                yield line
            before = block.bytes_read

    def _read(self) -> Iterator[Block]:
        from plywise.engine.files.unpacking import members_of, reading  # slow before a handshake

        line = 1
        with reading(self.path), self._opened() as file:
            for member in members_of(file, self.path):
                for text in self._texts(member):
                    if len(text) > LONGEST_LINE:
                        line += text.count("\n") - 1
                        raise FileError(
                            f"{self.path}, line {line}: over {LONGEST_LINE:,} characters"
                        )
                    yield Block(
                        _without_packaging(text), line, file.tell() if file.seekable() else 0
                    )
                    line += text.count("\n")

    def _opened(self) -> contextlib.AbstractContextManager[Any]:
        if self.path == STANDARD_INPUT:
            return contextlib.nullcontext(sys.stdin.buffer)
        return self.path.open("rb")

    def _texts(self, member: Any) -> Iterator[str]:
        start, encoding = member.peek(SAMPLE)[:SAMPLE], self.encoding
        is_wide = not encoding and 0 in (start.rstrip(b"\0") or start)  # zeros may pad its end
        if is_wide and not (encoding := _encoding_of(start, _WIDE_ENCODINGS)):
            raise FileError(f"{self.path} is not a text file")
        errors = "replace" if encoding else "surrogateescape"
        try:
            for text in _whole_lines(io.TextIOWrapper(member, encoding or "utf-8", errors)):
                yield text if text.isascii() else _with_windows_lines_decoded(text)
        except UnicodeError as error:
            raise FileError(f"{self.path} is not {encoding} text: {error}") from error


def read_lines(source: Path | TextFile, on_progress: OnProgress | None = None) -> Iterator[str]:
    return TextFile.of(source).lines(on_progress)


def _whole_lines(stream: io.TextIOWrapper) -> Iterator[str]:
    pieces: list[str] = []
    try:
        # In small reads, since the one that meets the break in a packed file returns nothing.
        while piece := stream.read(SAMPLE * 2):
            pieces.append(piece)
            if len(pieces) * SAMPLE * 2 >= BLOCK:
                yield "".join([*pieces, stream.readline(LONGEST_LINE)]).removesuffix("\n") + "\n"
                pieces = []
    except EOFError:
        yield "".join(pieces).rpartition("\n")[0] + "\n"
        raise
    finally:
        with contextlib.suppress(ValueError):
            stream.detach()  # whoever opened the file closes it
    if pieces:
        yield "".join(pieces).removesuffix("\n") + "\n"


def _without_packaging(text: str) -> str:
    for mark, meaning in _MARKS.items():
        text = text.replace(mark, meaning)
    return _CODE_FENCE.sub("", text) if "`" in text else text


def _with_windows_lines_decoded(text: str) -> str:
    """Line by line, because collections are joined from files of all ages."""
    if not _NOT_UTF_8.search(text):
        return text
    lines = text.split("\n")
    sample = "\n".join(filter(_WORD_NOT_UTF_8.search, lines))[:SAMPLE]
    encoding = (sample and _encoding_of(_bytes_of(sample), _WINDOWS_ENCODINGS)) or "cp1252"
    return "\n".join(
        _bytes_of(line).decode(encoding, "replace") if _NOT_UTF_8.search(line) else line
        for line in lines
    )


def _bytes_of(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _encoding_of(sample: bytes, candidates: list[str]) -> str | None:
    import charset_normalizer

    match = charset_normalizer.from_bytes(sample, cp_isolation=candidates, threshold=0.9).best()
    return match.encoding if match else None
