"""Time controls, the limits on one player's moves, and a player's clock."""

import re
from dataclasses import dataclass

from plywise.engine.errors import PlywiseError

LONGEST_TIME = 1_000_000  # seconds; more would overflow engines' 32-bit milliseconds

_NUMBER = r"(?:\d{1,9}(?:\.\d*)?|\.\d+)"
_TIME_CONTROL = re.compile(rf"(?:(\d{{1,4}})/)?(?:(\d{{1,5}}):)?({_NUMBER})(?:\+({_NUMBER}))?")


@dataclass(frozen=True)
class TimeControl:
    """`seconds` for every `moves` moves (or for the game), and `increment` more after each."""

    seconds: float
    increment: float = 0.0
    moves: int | None = None

    @classmethod
    def parse(cls, text: str) -> "TimeControl":
        """
        >>> TimeControl.parse("40/1:30+0.6")
        TimeControl(seconds=90.0, increment=0.6, moves=40)
        """
        if match := _TIME_CONTROL.fullmatch(text.strip()):
            seconds, increment = int(match[2] or 0) * 60 + float(match[3]), float(match[4] or 0)
            moves = int(match[1]) if match[1] else None
            if seconds > 0 and seconds + increment <= LONGEST_TIME and moves != 0:
                return cls(seconds, increment, moves)
        raise PlywiseError(
            f"bad time control {text!r}: write [MOVES/]SECONDS[+INCREMENT], "
            "such as 10+0.1, 40/60+0.6 or 2:30+1"
        )

    def __str__(self) -> str:
        period = f"{self.moves}/" if self.moves else ""
        return f"{period}{self.seconds:g}" + (f"+{self.increment:g}" if self.increment else "")


@dataclass(frozen=True)
class MoveLimits:
    """What ends a player's search: whichever of these is reached first."""

    time_control: TimeControl | None = None
    move_time: float | None = None  # seconds
    nodes: int | None = None
    depth: int | None = None

    def __post_init__(self) -> None:
        if self.time_control and self.move_time:
            raise PlywiseError("give a time control (tc) or a time per move (st), not both")
        if self.move_time is not None and not 0.001 <= self.move_time <= LONGEST_TIME:
            raise PlywiseError(f"the time per move must be from 0.001 to {LONGEST_TIME:,} seconds")
        if any(limit is not None and limit < 1 for limit in (self.nodes, self.depth)):
            raise PlywiseError("nodes and depth must be at least 1")

    def over(self, shared: "MoveLimits") -> "MoveLimits":
        """These limits, with the gaps filled from `shared`."""
        timing = self if self.time_control or self.move_time else shared
        nodes, depth = self.nodes or shared.nodes, self.depth or shared.depth
        return MoveLimits(timing.time_control, timing.move_time, nodes, depth)

    def __str__(self) -> str:
        named = {
            "tc": self.time_control,
            "st": self.move_time,
            "nodes": self.nodes,
            "depth": self.depth,
        }
        return " ".join(f"{name}={value}" for name, value in named.items() if value)


class ChessClock:
    """One player's time. `moves_made` counts an opening's moves, as XBoard engines do."""

    def __init__(self, control: TimeControl, moves_made: int = 0) -> None:
        self.control = control
        self.remaining = control.seconds
        self._moves_made = moves_made

    @property
    def moves_to_go(self) -> int | None:
        period = self.control.moves
        return period - self._moves_made % period if period else None

    def charge(self, seconds: float) -> None:
        """Account for a move that took `seconds`."""
        self.remaining = max(self.remaining - seconds, 0) + self.control.increment
        if self.moves_to_go == 1:
            self.remaining += self.control.seconds
        self._moves_made += 1
