"""A running engine as a game sees it, whichever protocol it speaks.

python-chess has clients for both protocols, but they refuse XBoard engines without `setboard`, and
cannot tell when a move arrived, which a clock must know to leave out the host's own work.
"""

import abc
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import chess
import chess.engine

from plywise.engine.files.text import one_line
from plywise.protocols.arena.clock import Clock, MoveLimits
from plywise.protocols.players.engine_spec import SWITCHES, EngineSpec
from plywise.protocols.players.faults import EngineError, Fault, ForfeitError
from plywise.protocols.players.process import EngineProcess

DEFAULT_TIMEOUT = 30.0  # seconds for an engine to start, or to answer anything but a search
UNTIMED_MOVE_TIMEOUTS = 10  # a move with no time limit may take this many time-outs
SECONDS_TO_STOP = 3  # an overdue engine that moves within this is late, not hung
LONGEST_NAME = 60


@dataclass(frozen=True)
class Thought:
    """What an engine says of its search. The score is for the side to move."""

    depth: int | None = None
    score: chess.engine.Score | None = None
    line: tuple[str, ...] = ()  # as the engine wrote it, unchecked


@dataclass(frozen=True)
class Reply:
    move: chess.Move | None  # legal; None if the engine resigns
    seconds: float
    thought: Thought


@dataclass(frozen=True)
class Turn:
    """A request for a move. `allowance` is the seconds after which it is lost on time."""

    board: chess.Board
    limits: MoveLimits
    clock: Clock | None = None
    opponents_clock: Clock | None = None
    allowance: float | None = None
    on_thought: Callable[[Thought], object] | None = None


@dataclass(frozen=True)
class Option:
    """An option as an engine declares it."""

    name: str
    kind: str
    span: tuple[int, int] | None = None
    choices: tuple[str, ...] = ()

    def checked(self, value: str, engine: str) -> str:
        wanted = None
        if self.kind == "check":
            if value.lower() in SWITCHES:
                return str(SWITCHES[value.lower()]).lower()
            wanted = "true or false"
        elif self.span:
            low, high = self.span
            if (number := whole_number(value)) is None or not low <= number <= high:
                wanted = f"a whole number from {low} to {high}"
        elif self.choices:
            for choice in self.choices:
                if choice.lower() == value.lower():
                    return choice
            wanted = f"one of {', '.join(self.choices)}"
        if wanted:
            raise EngineError(one_line(f"{engine}'s {self.name} must be {wanted}, not {value!r}"))
        return value


class Player(abc.ABC):
    """Any method may raise `ForfeitError`, after which only `close` is of use."""

    protocol: str

    def __init__(
        self, process: EngineProcess, spec: EngineSpec, timeout: float, chess960: bool
    ) -> None:
        self.process, self.spec, self.timeout, self.chess960 = process, spec, timeout, chess960
        self.name = spec.label
        self._options: dict[str, Option] = {}
        self._start()

    @abc.abstractmethod
    def _start(self) -> None:
        """Shake hands and set the options."""

    @abc.abstractmethod
    def new_game(self) -> None:
        """Forget the last game."""

    @abc.abstractmethod
    def play(self, turn: Turn) -> Reply:
        """Search any position; it need not follow from the last one."""

    @abc.abstractmethod
    def ponder(self, turn: Turn) -> None:
        """Think on the opponent's time, if so set. The board has this player's move on it."""

    @abc.abstractmethod
    def move_now(self) -> None:
        """Cut `play` short. Call it from another thread or a signal handler."""

    @abc.abstractmethod
    def end_game(self, result: str) -> None:
        """Stop pondering."""

    def close(self) -> None:
        self.process.quit()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _introduce(self, name: str) -> None:
        self.name = self.spec.name or one_line(name, LONGEST_NAME) or self.name

    def _declare(self, option: Option) -> None:
        self._options[_loose(option.name)] = option

    def _has_option(self, name: str) -> bool:
        return _loose(name) in self._options

    def _checked_options(self, values: Mapping[str, str]) -> Iterable[tuple[Option, str]]:
        for name, value in values.items():
            if not (option := self._options.get(_loose(name))):
                known = ", ".join(each.name for each in self._options.values()) or "none"
                message = f"{self.spec.label} has no option {name!r}; it has {known}"
                raise EngineError(one_line(message, 1000))
            yield option, option.checked(value, self.spec.label)

    def _forfeit(self, fault: Fault, deed: str) -> ForfeitError:
        return ForfeitError(self.spec.label, fault, deed)

    def _silence(self, command: str) -> ForfeitError:
        return self._forfeit(Fault.HANG, f"does not answer '{command}' in {self.timeout:g} s")

    def _deadline(self, turn: Turn, start: float) -> float:
        untimed = self.timeout * UNTIMED_MOVE_TIMEOUTS
        if turn.allowance is not None:
            return start + turn.allowance
        planned = turn.clock.remaining if turn.clock else turn.limits.move_time
        return start + (planned or 0) + untimed

    def _overdue(self, turn: Turn, start: float, is_move: Callable[[str], object]) -> ForfeitError:
        """Tell an engine that is late from one that has hung."""
        self.move_now()
        if turn.allowance is not None:
            for line in self.process.lines_for(min(SECONDS_TO_STOP, self.timeout)):
                if is_move(line.text):
                    taken = f"{line.arrival - start:.3f} s of {turn.allowance:.3f} s"
                    return self._forfeit(Fault.TIME_LOSS, f"loses on time, taking {taken}")
        return self._forfeit(Fault.HANG, "hangs, making no move")

    def _legal(self, text: str, parse: Callable[[str], chess.Move]) -> chess.Move:
        try:
            if move := parse(text):
                return move
        except ValueError:
            pass
        raise self._forfeit(Fault.ILLEGAL_MOVE, f"makes an illegal move: {text or 'none'}")


def whole_number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[-+]?[0-9]{1,20}", text) else None


def _loose(name: str) -> str:
    """`Skill Level` can be typed `SkillLevel`, which needs no quotes."""
    return re.sub(r"[\s_]", "", name).lower()
