"""Asking a UCI engine for its best lines, thousands of times a second.

A shallow search takes less time than python-chess spends on driving it, so this speaks the few
commands that it needs over a bare pipe.
"""

import contextlib
import os
import re
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, cast

from plywise.engine.errors import PlywiseError
from plywise.engine.files.text import loose, one_line
from plywise.engine.learning.data.samples import MAX_LABEL

HANDSHAKE_SECONDS = 15
ANSWER_SECONDS = 120
READ_SIZE = 65536
MAX_ANSWER_SIZE = 2**24
# A shallow search gains nothing from a large table, and a small one stays in the cache.
PREFERRED_OPTIONS = {"Threads": "1", "Hash": "1", "OwnBook": "false", "Ponder": "false"}

OPTION = re.compile(rb"^option name (.+?) type(?:.* min (\d+))?", re.MULTILINE)
NAME = re.compile(rb"^id name (.*)", re.MULTILINE)
SCORE = re.compile(rb" score (cp|mate) (-?\d+)")

Line = tuple[int, list[bytes]]  # centipawns for the side to move, and the moves


class Teacher:
    def __init__(self, process: subprocess.Popen[bytes], label: str) -> None:
        self._process, self._label = process, label
        self._input, self._output = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        self._deadline = time.monotonic() + HANDSHAKE_SECONDS
        threading.Thread(target=self._kill_if_silent, daemon=True).start()
        greeting = self._ask(b"uci\n", b"uciok")
        name = NAME.search(greeting)
        self.name = one_line(name[1].decode(errors="replace"), 200) if name else label
        declared = {n.decode(errors="replace"): low for n, low in OPTION.findall(greeting)}
        self._names = {loose(name): name for name in declared}
        self._least_hash = max(int(declared.get("Hash") or 1), 1)

    def configure(self, options: Mapping[str, str]) -> None:
        for name in options:
            if loose(name) not in self._names:
                raise PlywiseError(f"the teacher {self.name} has no option {name}")
        wanted = {**PREFERRED_OPTIONS, "Hash": str(self._least_hash), **options}
        values = {self._names.get(loose(name)): value for name, value in wanted.items()}
        settings = [f"setoption name {name} value {v}\n" for name, v in values.items() if name]
        self._deadline = time.monotonic() + ANSWER_SECONDS
        self._ask(f"{''.join(settings)}ucinewgame\nisready\n".encode(), b"readyok")

    def best_lines(self, fen: bytes, limit: bytes) -> list[Line]:
        """The lines of the last report, best first."""
        self._deadline = time.monotonic() + ANSWER_SECONDS
        answer = self._ask(b"position fen %b\ngo %b\n" % (fen, limit), b"bestmove")
        lines = []
        for report in reversed(answer.split(b"\n")):
            facts, _, moves = report.partition(b" pv ")
            if moves and (score := SCORE.search(facts)):
                value = int(score[2])
                if score[1] == b"mate":
                    value = MAX_LABEL if value > 0 else -MAX_LABEL
                lines.append((value, moves.split()))
                if b"multipv 1 " in facts or b"multipv" not in facts:
                    break
        return lines[::-1]

    def _ask(self, command: bytes, last_word: bytes) -> bytes:
        answer = b""
        with contextlib.suppress(OSError):
            self._input.write(command)
            while len(answer) < MAX_ANSWER_SIZE and (more := self._output.read(READ_SIZE)):
                answer += more
                if last_word in answer and answer.endswith(b"\n"):
                    return answer
        raise PlywiseError(f"the teacher {self._label} never answered '{last_word.decode()}'")

    def _kill_if_silent(self) -> None:
        while self._process.poll() is None:
            time.sleep(1)
            if time.monotonic() > self._deadline:
                self._process.kill()


@contextlib.contextmanager
def running_teacher(
    command: Sequence[str], folder: str | None, environment: Mapping[str, str]
) -> Iterator[Teacher]:
    pipe, variables = subprocess.PIPE, {**os.environ, **environment}
    try:
        # In a session of its own, Ctrl-C on a worker is not taken for the teacher's failure.
        process = subprocess.Popen(
            command,
            0,
            stdin=pipe,
            stdout=pipe,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            env=variables,
            start_new_session=True,
        )
    except OSError as error:
        raise PlywiseError(f"cannot start the teacher {command[0]}: {error.strerror}") from error
    with process:
        try:
            yield Teacher(process, command[0])
        finally:
            process.kill()
