"""An engine's process: lines in, and lines out, each with the time at which it arrived."""

import collections
import contextlib
import logging
import os
import queue
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from plywise.engine.files.text import one_line
from plywise.protocols.arena.players import guardian
from plywise.protocols.arena.players.faults import EngineError, Fault, ForfeitError
from plywise.protocols.arena.players.transcript import Transcript

CHUNK = 8192  # bytes
LONGEST_LINE = 65_536  # bytes; the rest of a longer one is dropped
MOST_UNREAD = 2**22  # bytes; an engine that writes more while nobody listens is made to wait
# Before it answers, an engine may write this much, and a tenth as much again every second.
MOST_BYTES, MOST_LINES = 2**25, 100_000
PAUSE_SECONDS = 0.02
LONGEST_WAIT = 0.5  # seconds; Windows delivers Ctrl-C only between waits
SECONDS_TO_QUIT = 2
SECONDS_TO_DIE = 10  # from the end of its output, on a busy machine

LOG = logging.getLogger("plywise.arena")
LOG.addHandler(logging.NullHandler())


class Heard(NamedTuple):
    text: str
    arrival: float  # by time.perf_counter


class EngineProcess:
    def __init__(
        self,
        label: str,
        command: Sequence[str],
        folder: str | None,
        environment: Mapping[str, str],
        error_file: Path | None = None,
    ) -> None:
        self.label, self._error_file = label, error_file
        self.transcript = Transcript()
        pipe = subprocess.PIPE
        try:
            self._child = subprocess.Popen(
                command,
                0,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                cwd=folder,
                env={**os.environ, **environment},
                **guardian.OWN_GROUP,
            )
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise EngineError(f"cannot start {label}: {cause}") from error
        guardian.watch(self._child.pid)
        self._chunks = queue.SimpleQueue[tuple[bytes, float]]()  # an empty one ends them
        self._received = self._consumed = 0  # bytes
        self._unfinished = b""
        self._lines: collections.deque[bytes] = collections.deque()
        self._arrival = 0.0
        self._errors = b""  # the end of what it has written to stderr
        self._output_ended = self._killed = False
        self._killing = threading.Lock()
        self._error_reader = threading.Thread(target=self._read_errors, daemon=True)
        self._error_reader.start()
        threading.Thread(target=self._read_output, daemon=True).start()

    @property
    def is_running(self) -> bool:
        return self._child.poll() is None

    @property
    def errors(self) -> str:
        """The end of what it has written to stderr."""
        if self._killed:
            self._error_reader.join(SECONDS_TO_QUIT)
        return self._errors.decode(errors="replace")

    @property
    def unfinished_line(self) -> str:
        return self._unfinished.decode(errors="replace")

    def send(self, *lines: str, encoding: str = "utf-8") -> float:
        """Return the time of sending. A dead engine is noticed by the next read, not here."""
        assert self._child.stdin
        for line in lines:
            self._log(">", line)
            self.transcript.sent(time.perf_counter(), line)
        data = "".join(f"{line}\n" for line in lines).encode(encoding, errors="replace")
        sent = time.perf_counter()
        with contextlib.suppress(OSError, ValueError):
            while data:
                data = data[self._child.stdin.write(data) :]
        return sent

    def end_input(self, *last_lines: str) -> None:
        assert self._child.stdin
        self.send(*last_lines)
        self._child.stdin.close()

    def lines_until(self, deadline: float) -> Iterator[Heard]:
        """The lines that arrive by `deadline`. Raises `ForfeitError` on an exit or a flood."""
        began, consumed, lines = time.perf_counter(), self._consumed, 0
        while self._lines or self._await_chunk(deadline):
            lines += 1
            allowed = 1 + max(self._arrival - began, 0) / 10
            if lines > MOST_LINES * allowed or self._consumed - consumed > MOST_BYTES * allowed:
                raise ForfeitError(self.label, Fault.HANG, "floods its output")
            if self._arrival > deadline:
                return
            if self._lines:
                text = self._lines.popleft().decode(errors="replace").strip()
                self._log("<", text)
                self.transcript.heard(self._arrival, text)
                yield Heard(text, self._arrival)

    def lines_for(self, seconds: float) -> Iterator[Heard]:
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
        status = self.wait(SECONDS_TO_DIE)
        deed = "closes its output"
        if status is not None:
            self._error_reader.join(SECONDS_TO_DIE)
            deed = f"dies of signal {-status}" if status < 0 else f"exits with status {status}"
        last_words = self._errors.decode(errors="replace").strip().rpartition("\n")[2]
        words = f": {last_words}" if last_words else ""
        return ForfeitError(self.label, Fault.CRASH, deed + words)

    def _await_chunk(self, deadline: float) -> bool:
        if not self._output_ended:
            while True:  # on Windows a wait can end a whole tick of its coarse clock too soon
                with contextlib.suppress(queue.Empty):
                    seconds = min(max(deadline - time.perf_counter(), 0), LONGEST_WAIT)
                    data, self._arrival = self._chunks.get(timeout=seconds)
                    break
                if time.perf_counter() >= deadline:
                    return False
            self._consumed += len(data)
            self._output_ended = not data
            text = self._unfinished[:LONGEST_LINE] + (data or b"\n")
            *lines, self._unfinished = text.split(b"\n")
            self._lines.extend(lines)
            return True
        raise self.crash()

    def _read_output(self) -> None:
        """The time is taken here, so nothing that the host does later counts against an engine."""
        for data in _chunks_of(self._child.stdout):
            self._chunks.put((data, time.perf_counter()))
            self._received += len(data)
            while self._received - self._consumed > MOST_UNREAD and not self._killed:
                time.sleep(PAUSE_SECONDS)
            if self._killed:
                break
        self._chunks.put((b"", time.perf_counter()))

    def _read_errors(self) -> None:
        for data in _chunks_of(self._child.stderr):
            self._errors = (self._errors + data)[-CHUNK:]
            if self._error_file:
                # A full disk must not block the engine.
                with contextlib.suppress(OSError), self._error_file.open("ab") as file:
                    file.write(data)
            if LOG.isEnabledFor(logging.DEBUG):
                for line in filter(bytes.strip, data.splitlines()):
                    self._log("!", line.decode(errors="replace"))

    def _log(self, direction: str, text: str) -> None:
        if LOG.isEnabledFor(logging.DEBUG):
            LOG.debug("%s[%d] %s %s", self.label, self._child.pid, direction, one_line(text))


def _chunks_of(pipe: IO[bytes] | None) -> Iterator[bytes]:
    assert pipe
    with pipe:
        while data := pipe.read(CHUNK):
            yield data
