"""Users' text: read from a file however it was saved, and made safe to show."""

import contextlib
import io
import itertools
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from plywise.engine.errors import FileError

STANDARD_INPUT = Path("-")
LONGEST_LINE = 10_000_000  # characters
BLOCK = 2**18  # characters that are read at a time
SAMPLE = 2048  # bytes in which UTF-16 shows

OnProgress = Callable[[int], object]
"""Is told how many bytes of the file, as it lies on disk, have been read so far."""

# Control characters, line separators, overrides of the writing direction, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")
# What joining files, DOS, a crash, and pasting from a page or a chat leave in a text.
_MARKS = dict.fromkeys("\ufeff\x1a\0\u200b\u200e", "") | dict.fromkeys("\xa0\u202f", " ")
_CODE_FENCE = re.compile(r"(?m)^```\w*$")
_NOT_UTF_8 = re.compile("[\udc80-\udcff]")  # such bytes arrive as lone surrogates
_UNICODE = ["utf_8", "utf_16", "utf_16_le"]
_CODE_PAGES = {"cp1252": "Western European", "cp1251": "Cyrillic"}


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


def _to_stderr(message: str) -> None:
    print(one_line(message), file=sys.stderr, flush=True)


class TextFile:
    """A user's file, or standard input if it is `-`. Reading it may raise `FileError`.

    Compression, and the encoding unless one is given, are told from the content. A month from
    chess.com reads as its PGN. `tell` hears, once, what was assumed or left out.
    """

    def __init__(
        self, path: Path, encoding: str | None = None, tell: Callable[[str], object] = _to_stderr
    ) -> None:
        self.path, self.encoding = path, encoding
        self.is_json = False  # known once reading has begun
        self._tell, self._told = tell, set[str]()
        self._begun: Iterator[Block] | None = None
        self._copy: IO[bytes] | None = None

    @classmethod
    def of(cls, source: "Path | TextFile") -> "TextFile":
        return source if isinstance(source, TextFile) else cls(source)

    @property
    def size(self) -> int | None:
        """Bytes on disk; None for a pipe."""
        is_on_disk = self.path != STANDARD_INPUT and self.path.is_file()
        return self.path.stat().st_size if is_on_disk else None

    def make_rereadable(self) -> None:
        """Copy a pipe, of which nothing may have been read yet, to a temporary file."""
        import shutil
        import tempfile

        if self.size is None and not self._copy:
            with self._opened() as pipe:
                self._copy = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as self)
                shutil.copyfileobj(pipe, self._copy)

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
        from plywise.engine.storage.unpacking import members_of, reading  # slow before a handshake

        line = 1
        with reading(self.path), self._opened() as file:
            for member in members_of(file, self.path):
                for text in self._texts(member):
                    if len(text) > LONGEST_LINE:
                        line += text.count("\n")
                        raise FileError(
                            f"{self.path}, line {line}: over {LONGEST_LINE:,} characters"
                        )
                    text = _without_packaging(text.removesuffix("\n") + "\n")
                    yield Block(text, line, file.tell() if file.seekable() else 0)
                    line += text.count("\n")

    def _opened(self) -> contextlib.AbstractContextManager[Any]:
        if self._copy:
            self._copy.seek(0)
            return contextlib.nullcontext(self._copy)
        if self.path == STANDARD_INPUT:
            return contextlib.nullcontext(sys.stdin.buffer)
        return self.path.open("rb")

    def _texts(self, member: Any) -> Iterator[str]:
        from plywise.engine.files.chesscom import begins_a_month, pgn_of_months

        texts = self._decoded(member)
        first = list(itertools.islice(texts, 1))
        if not (first and begins_a_month(_without_packaging(first[0]))):
            return itertools.chain(first, texts)
        self.is_json = True
        pieces = map(_without_packaging, itertools.chain(first, texts))
        return _whole_lines(io.StringIO(pgn_of_months(pieces, self.path, self._tell_once)))

    def _decoded(self, member: Any) -> Iterator[str]:
        start, encoding, code_page = member.peek(SAMPLE)[:SAMPLE], self.encoding, ""
        if not encoding and 0 in (start.rstrip(b"\0") or start):  # zeros may pad its end
            encoding = self._detected(start, _UNICODE)
        stream = io.TextIOWrapper(
            member, encoding or "utf-8", "replace" if encoding else "surrogateescape"
        )
        try:
            for text in _whole_lines(stream):
                if not text.isascii() and _NOT_UTF_8.search(text):
                    text, code_page = self._in_code_page(text, code_page)
                elif encoding and "\N{REPLACEMENT CHARACTER}" in text:
                    self._tell_once(f"{self.path} has bytes that cannot be read as {encoding}.")
                yield text
        except UnicodeError as error:
            raise FileError(f"{self.path} is not {encoding} text: {error}") from error
        finally:
            with contextlib.suppress(ValueError):
                stream.detach()  # whoever opened the file closes it

    def _in_code_page(self, text: str, code_page: str) -> tuple[str, str]:
        """Lines of UTF-8 stay as they are, since the detector misreads short samples of it."""
        lines = text.split("\n")
        others = {
            at: line.encode("utf-8", "surrogateescape")
            for at, line in enumerate(lines)
            if _NOT_UTF_8.search(line)
        }
        code_page = code_page or self._detected(b"\n".join(others.values()), list(_CODE_PAGES))
        self._tell_once(
            f"{self.path} is not Unicode, and was read as {code_page} ({_CODE_PAGES[code_page]}). "
            "If names look wrong, save it as UTF-8 or give its --encoding, such as cp1250."
        )
        for at, line in others.items():
            lines[at] = line.decode(code_page, "replace")
        return "\n".join(lines), code_page

    def _detected(self, sample: bytes, candidates: list[str]) -> str:
        import charset_normalizer

        match = charset_normalizer.from_bytes(sample, cp_isolation=candidates, threshold=0.9).best()
        if not match:
            raise FileError(f"{self.path} is not a text file, or needs its --encoding to be given")
        return match.encoding

    def _tell_once(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            self._tell(message)


def read_lines(source: Path | TextFile, on_progress: OnProgress | None = None) -> Iterator[str]:
    return TextFile.of(source).lines(on_progress)


def _whole_lines(stream: IO[str]) -> Iterator[str]:
    pieces: list[str] = []
    try:
        # In small reads, since the one that meets the break in a packed file returns nothing.
        while piece := stream.read(SAMPLE * 2):
            pieces.append(piece)
            if len(pieces) * SAMPLE * 2 >= BLOCK:
                yield "".join([*pieces, stream.readline(LONGEST_LINE)])
                pieces = []
    except EOFError:
        yield "".join(pieces).rpartition("\n")[0] + "\n"
        raise
    if pieces:
        yield "".join(pieces)


def _without_packaging(text: str) -> str:
    for mark, meaning in _MARKS.items():
        text = text.replace(mark, meaning)
    return _CODE_FENCE.sub("", text) if "`" in text else text
