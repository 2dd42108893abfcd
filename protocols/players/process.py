"""An engine's process: lines in, and lines out, each with the time at which it arrived."""

import collections
import contextlib
import logging
import queue
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

from plywise.engine.files.text import one_line
from plywise.protocols.players import guardian
from plywise.protocols.players.faults import EngineError, Fault, ForfeitError

CHUNK = 8192  # bytes
LONGEST_LINE = 65_536  # bytes; the rest of a longer one is dropped
MOST_UNREAD_CHUNKS = 10_000  # an engine that floods its output is made to wait
SECONDS_TO_QUIT = 2

LOG = logging.getLogger("plywise.arena")


class Line(NamedTuple):
    text: str
    arrival: float  # by time.perf_counter


class EngineProcess:
    def __init__(self, label: str, command: Sequence[str], folder: str | None) -> None:
        self.label = label
        pipe = subprocess.PIPE
        try:
            self._child = subprocess.Popen(
                command, 0, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, **guardian.OWN_GROUP
            )
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise EngineError(f"cannot start {label}: {cause}") from error
        guardian.watch(self._child.pid)
        self._chunks: queue.Queue[tuple[list[bytes], float] | None] = queue.Queue(
            MOST_UNREAD_CHUNKS
        )
        self._lines: collections.deque[bytes] = collections.deque()
        self._arrival = 0.0
        self._last_words = ""
        self._output_ended = self._killed = False
        self._killing = threading.Lock()
        self._error_reader = threading.Thread(target=self._read_errors, daemon=True)
        self._error_reader.start()
        threading.Thread(target=self._read_output, daemon=True).start()

    @property
    def is_running(self) -> bool:
        return self._child.poll() is None

    def send(self, *lines: str) -> float:
        """Return the time of sending. A dead engine is noticed by the next read, not here."""
        assert self._child.stdin
        for line in lines:
            self._log(">", line)
        data = "".join(f"{line}\n" for line in lines).encode(errors="replace")
        sent = time.perf_counter()
        with contextlib.suppress(OSError, ValueError):
            while data:
                data = data[self._child.stdin.write(data) :]
        return sent

    def lines_until(self, deadline: float) -> Iterator[Line]:
        """The lines that arrive by `deadline`. Raises `ForfeitError` if the engine exits."""
        while self._lines or self._await_chunk(deadline):
            if self._arrival > deadline:
                return
            if self._lines:
                text = self._lines.popleft().decode(errors="replace").strip()
                self._log("<", text)
                yield Line(text, self._arrival)

    def lines_for(self, seconds: float) -> Iterator[Line]:
        return self.lines_until(time.perf_counter() + seconds)

    def wait(self, seconds: float) -> int | None:
        """The exit status, or None if the process is still running after `seconds`."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self._child.wait(seconds)
        return None

    def quit(self) -> None:
        try:
            self.send("quit")
            self.wait(SECONDS_TO_QUIT)
        finally:
            self.kill()

    def kill(self) -> None:
        """Safe from any thread, and more than once."""
        with self._killing:
            if not self._killed:
                guardian.kill_group(self._child.pid)
                self._child.kill()
                self._child.wait()
                guardian.release(self._child.pid)
                self._killed = True
                assert self._child.stdin
                self._child.stdin.close()

    def crash(self) -> ForfeitError:
        """How the process ended."""
        status = self.wait(SECONDS_TO_QUIT)
        deed = "closes its output"
        if status is not None:
            self._error_reader.join(SECONDS_TO_QUIT)
            deed = f"dies of signal {-status}" if status < 0 else f"exits with status {status}"
        words = f": {self._last_words}" if self._last_words else ""
        return ForfeitError(self.label, Fault.CRASH, deed + words)

    def _await_chunk(self, deadline: float) -> bool:
        if not self._output_ended:
            try:
                chunk = self._chunks.get(timeout=max(deadline - time.perf_counter(), 0))
            except queue.Empty:
                return False
            if chunk:
                lines, self._arrival = chunk
                self._lines.extend(lines)
                return True
        self._output_ended = True
        raise self.crash()

    def _read_output(self) -> None:
        for chunk in _whole_lines(self._child.stdout):
            self._deliver(chunk)
        self._deliver(None)

    def _deliver(self, chunk: tuple[list[bytes], float] | None) -> None:
        while True:
            try:
                return self._chunks.put(chunk, timeout=1)
            except queue.Full:
                if self._killed:
                    self._output_ended = True
                    return None

    def _read_errors(self) -> None:
        for lines, _ in _whole_lines(self._child.stderr):
            for line in filter(bytes.strip, lines):
                self._last_words = line.decode(errors="replace")
                self._log("!", self._last_words)

    def _log(self, direction: str, text: str) -> None:
        if LOG.isEnabledFor(logging.DEBUG):
            LOG.debug("%s[%d] %s %s", self.label, self._child.pid, direction, one_line(text))


def _whole_lines(pipe: IO[bytes] | None) -> Iterator[tuple[list[bytes], float]]:
    """The time is taken here, so nothing that the host does later counts against an engine."""
    assert pipe
    rest = b""
    with pipe:
        while data := pipe.read(CHUNK):
            arrival = time.perf_counter()
            *lines, rest = (rest[:LONGEST_LINE] + data).split(b"\n")
            yield lines, arrival
    yield [rest], time.perf_counter()
