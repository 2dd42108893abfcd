"""The lines that pass between the engine and its host."""

import contextlib
import os
import re
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

from plywise.engine.errors import FileError

LONGEST_COMMAND = 1_000_000  # bytes: ten times the longest game that the rules allow
LONGEST_MESSAGE = 400  # characters, since a message may quote a command
CHUNK = 65_536
LINE_END = re.compile(rb"[\r\n]")


class HostCommand(NamedTuple):
    text: str
    received: float
    """By `time.perf_counter`. The mover's clock has been running since then."""
    is_whole: bool = True
    """False if `text` is only the start of a line that was too long."""


class Channel:
    """Reads and writes two file descriptors, unbuffered. Any thread may send."""

    def __init__(self, source: int, sink: int) -> None:
        self._source, self._sink = source, sink
        self._writing = threading.Lock()
        self._log: TextIO | None = None

    @classmethod
    def over_standard_streams(cls, sink: int = 1) -> "Channel":
        # On Windows, loading NumPy hangs while another thread waits on standard input itself.
        source = os.dup(0)
        with Path(os.devnull).open("rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        return cls(source, sink)

    def commands(self) -> Iterator[HostCommand]:
        """Each line that is not blank, until the input ends."""
        for line, received in self._lines():
            if text := line[:LONGEST_COMMAND].decode("utf-8-sig", "replace").strip():
                with self._writing:
                    self._record(">>", text)
                yield HostCommand(text, received, len(line) <= LONGEST_COMMAND)

    def send(self, *lines: str) -> None:
        data = "".join(f"{line}\n" for line in lines).encode(errors="replace")
        with self._writing:
            self._record("<<", *lines)
            with contextlib.suppress(OSError):  # the host is gone, so the input is about to end
                while data:
                    data = data[os.write(self._sink, data) :]

    def log_to(self, name: str) -> None:
        """Append both sides of the conversation to a file; with no name, stop doing so."""
        try:
            log = Path(name).expanduser().open("a", encoding="utf-8") if name else None
        except (OSError, ValueError, RuntimeError) as error:
            cause = getattr(error, "strerror", error)
            raise FileError(f"cannot write the log {name}: {cause}") from error
        with self._writing, contextlib.suppress(OSError):
            previous, self._log = self._log, log
            if previous:
                previous.close()

    def _lines(self) -> Iterator[tuple[bytes, float]]:
        unfinished = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(self._source, CHUNK):
                received = time.perf_counter()
                lines = LINE_END.split(chunk)
                lines[0] = unfinished + lines[0]
                unfinished = lines.pop()[: LONGEST_COMMAND + 1]
                yield from ((line, received) for line in lines)
        yield unfinished, time.perf_counter()

    def _record(self, direction: str, *lines: str) -> None:
        if self._log:
            now = time.time()
            stamp = f"{time.strftime('%H:%M:%S', time.localtime(now))}.{int(now % 1 * 1000):03}"
            with contextlib.suppress(OSError, UnicodeError):  # a full disk must not lose the game
                self._log.writelines(f"{stamp} {direction} {line}\n" for line in lines)
                self._log.flush()
