"""A forfeit as a text file, and sending that file's commands to an engine again."""

import contextlib
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import chess

from plywise.engine.errors import FileError, PositionError
from plywise.engine.files.records import quoted
from plywise.engine.files.text import one_line, read_lines
from plywise.engine.rules import read_fen
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.players.faults import ForfeitError
from plywise.protocols.arena.players.launch import started
from plywise.protocols.arena.players.mistakes import held_back, illegal_move
from plywise.protocols.arena.players.process import EngineProcess
from plywise.protocols.arena.players.transcript import ANSWER, ERROR, HEARD, SENT, Exchange
from plywise.protocols.arena.players.xboard_player import MOVE

TITLE, VERSION = "plywise transcript", 1
INTERRUPTIONS = ("stop", "ponderhit", "?")  # for which it matters when they come
ANSWERS = {"uci": "uciok", "isready": "readyok", "ping": "pong", "protover": "feature"}
UNANSWERED_BY_A_MOVE = ("position", "isready", "ucinewgame")
A_MOVE = "a move"

_EXCHANGE = re.compile(r"(?:(\d{1,9}\.\d+)\s+)?([<>!]) ?(.*)")
_FIELD = re.compile(r"(fault|position|chess960|seconds): *(.*)")


@dataclass(frozen=True)
class Incident:
    fault: str = ""
    position: str | None = None  # in which the engine was to move
    chess960: bool = False
    seconds: float | None = None  # that it had for the move


def transcript_text(incident: Incident, process: EngineProcess) -> str:
    """This ends the process, so that all it wrote to stderr is there."""
    process.kill()
    exchanges = [*process.transcript.handshake, *process.transcript.game]
    start = exchanges[0].time
    lines = [
        f"{TITLE} {VERSION}",
        *(f"{name}: {value}" for name, value in vars(incident).items() if value),
        "",
        *(f"{max(at - start, 0):.3f} {way} {one_line(text)}" for at, way, text in exchanges),
        *(f"{ERROR} {one_line(line)}" for line in process.errors.splitlines()),
    ]
    return "".join(f"{line}\n" for line in lines)


def read_transcript(path: Path) -> tuple[Incident, list[Exchange]]:
    """An author may cut it down or add commands, which need no times."""
    lines = ((number, line.strip()) for number, line in enumerate(read_lines(path), 1))
    lines = ((number, line) for number, line in lines if line and not line.startswith("#"))
    if (title := next(lines, (0, ""))[1].lower()) != f"{TITLE} {VERSION}":
        is_newer = re.fullmatch(rf"{TITLE} \d+", title)
        raise FileError(f"{path} is {'from a later release' if is_newer else 'not a transcript'}")
    fields, exchanges, at = dict[str, str](), list[Exchange](), 0.0
    for number, line in lines:
        if found := _EXCHANGE.fullmatch(line):
            at = float(found[1] or at)
            exchanges.append(Exchange(at, found[2], found[3]))
        elif found := _FIELD.fullmatch(line):
            fields[found[1]] = found[2]
        else:
            raise FileError(f"{path}, line {number}: {quoted(line)} begins with no >, < or !")
    if not any(each.direction == SENT for each in exchanges):
        raise FileError(f"{path} holds no command")
    try:
        seconds = float(fields["seconds"]) if "seconds" in fields else None
        read_fen(fields.get("position", chess.STARTING_FEN))
    except (ValueError, PositionError) as error:
        raise FileError(f"{path}: {error}") from error
    incident = Incident(
        fields.get("fault", ""), fields.get("position"), "chess960" in fields, seconds
    )
    return incident, exchanges


def replay(
    spec: EngineSpec,
    incident: Incident,
    exchanges: list[Exchange],
    timeout: float,
    show: Callable[[str], object],
) -> str | None:
    """What the engine does wrong this time, if anything. `show` gets every line."""
    process = started(replace(spec, init=""))  # the transcript has those lines
    try:
        return Replayer(process, incident, timeout, show).run(exchanges)
    except ForfeitError as error:
        return error.deed
    finally:
        process.kill()
        for line in process.errors.splitlines():
            show(f"{ERROR} {line}")


class Replayer:
    """Waits for each answer that came in the game, so that the engine meets the same order."""

    def __init__(
        self,
        process: EngineProcess,
        incident: Incident,
        timeout: float,
        show: Callable[[str], object],
    ) -> None:
        self._process, self._incident, self._show = process, incident, show
        self._patience = timeout + (incident.seconds or 0)
        self._unclaimed: list[str] = []  # the kinds of answer that came early
        self._asked = 0.0
        self._move: tuple[str, float] | None = None  # since the last command, and its seconds

    def run(self, exchanges: list[Exchange]) -> str | None:
        command, commanded, is_answered = "", 0.0, True
        for at, direction, text in exchanges:
            if direction == SENT and text in INTERRUPTIONS:
                left = self._asked + min(at - commanded, self._patience) - time.perf_counter()
                self._hear(A_MOVE, left, claim=False)
                self._send(text)
            elif direction == SENT and text != "quit":
                command, commanded, is_answered = text, at, False
                self._asked, self._move = self._send(text), None
            elif direction == SENT:  # the host had given up
                break
            elif direction == HEARD and (kind := _kind(text)):
                if kind == A_MOVE and command.startswith(UNANSWERED_BY_A_MOVE):
                    continue  # a second move, which a mended engine will not make
                if not self._hear(kind, self._patience + at - commanded):
                    return self._silence(command, kind)
                is_answered = True
        kind = ANSWERS.get(command.partition(" ")[0], A_MOVE)
        if not is_answered and not self._hear(kind, self._patience):
            return self._silence(command, kind)
        return self._judge_move()

    def _send(self, text: str) -> float:
        self._show(f"{SENT} {text}")
        return self._process.send(text)

    def _hear(self, kind: str, seconds: float, claim: bool = True) -> bool:
        answers = self._answers(seconds)
        while kind not in self._unclaimed and (heard := next(answers, None)):
            self._unclaimed.append(heard)
        if (came := kind in self._unclaimed) and claim:
            self._unclaimed.remove(kind)
        return came

    def _answers(self, seconds: float) -> Iterator[str]:
        for text, arrival in self._process.lines_for(seconds):
            if text:
                self._show(f"{HEARD} {text}")
            if kind := _kind(text):
                if kind == A_MOVE:
                    self._move = text, arrival - self._asked
                yield kind

    def _silence(self, command: str, kind: str) -> str:
        mistake = held_back(self._process, "bestmove" if kind == A_MOVE else kind)
        return mistake or f"does not answer '{one_line(command, 60)}'"

    def _judge_move(self) -> str | None:
        incident = self._incident
        if not self._move or not incident.position:
            return None
        (text, seconds), board = self._move, read_fen(incident.position, chess960=incident.chess960)
        if incident.seconds is not None and seconds > incident.seconds:
            return f"loses on time, taking {seconds:.3f} s of {incident.seconds:.3f} s"
        of_xboard = MOVE.match(text)
        word = of_xboard[1] if of_xboard else "".join(text.split()[1:2])
        with contextlib.suppress(ValueError):
            if board.parse_xboard(word) if of_xboard else board.parse_uci(word.lower()):
                return None
        return illegal_move(board, word)


def _kind(text: str) -> str | None:
    if not ANSWER.match(text):
        return None
    return next((answer for answer in ANSWERS.values() if text.startswith(answer)), A_MOVE)
