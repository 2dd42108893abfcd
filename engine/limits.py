"""When a search ends."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import chess

from plywise.engine.errors import PlywiseError

if TYPE_CHECKING:
    from chess.engine import Limit

LONGEST_SLEEP = 0.1


@dataclass(frozen=True)
class Clock:
    """The mover's clock, in seconds. `moves_to_go` counts to the next time control, if any."""

    remaining: float
    increment: float = 0.0
    moves_to_go: int | None = None


@dataclass(frozen=True, kw_only=True)
class Limits:
    """A search ends at the first limit that it reaches. With none, it goes on until stopped."""

    seconds: float | None = None
    depth: int | None = None
    nodes: int | None = None
    mate: int | None = None
    """End on finding a mate in this many moves or fewer."""
    clock: Clock | None = None
    moves: Sequence[chess.Move] = ()
    """Choose among these. If none of them is legal, among all moves."""

    def __post_init__(self) -> None:
        for name in ("depth", "nodes", "mate"):
            if (value := getattr(self, name)) is not None and value < 0:
                raise PlywiseError(f"{name} must not be negative, as {value} is")

    @classmethod
    def from_python_chess(cls, limit: "Limit", mover: chess.Color) -> "Limits":
        if mover == chess.WHITE:
            remaining, increment = limit.white_clock, limit.white_inc
        else:
            remaining, increment = limit.black_clock, limit.black_inc
        clock = None
        if remaining is not None:
            clock = Clock(remaining, increment or 0.0, limit.remaining_moves)
        return cls(
            seconds=limit.time, depth=limit.depth, nodes=limit.nodes, mate=limit.mate, clock=clock
        )

    def moves_in(self, board: chess.Board) -> list[chess.Move]:
        """The legal moves that these limits allow."""
        legal = list(board.legal_moves)
        return [move for move in legal if move in self.moves] or legal


class SearchControl:
    """Steers one search from any thread, even before it begins.

    Its time counts from creation, or from the earlier reading of `time.perf_counter` in `since`.
    (On Windows before Python 3.13, `time.monotonic` ticks only every 15.6 ms.)
    A search that is `pondering` runs on the opponent's time, and ignores its own until `ponderhit`.
    Depths that end within `quiet_seconds` are not reported, which leaves a short search more time.
    """

    def __init__(
        self, *, pondering: bool = False, since: float | None = None, quiet_seconds: float = 0.0
    ) -> None:
        self.pondering, self._quiet_seconds = pondering, quiet_seconds
        self.stopped = False
        self._created = self._clock_started = time.perf_counter() if since is None else since
        self._news = threading.Event()

    def stop(self) -> None:
        self.stopped = True
        self.wake()

    def ponderhit(self) -> None:
        """The opponent played the expected move, so the mover's clock is now running."""
        if self.pondering:
            self._clock_started = time.perf_counter()
            self.pondering = False
            self.wake()

    def elapsed(self) -> float:
        return time.perf_counter() - self._created

    def is_quiet(self) -> bool:
        return self.elapsed() < self._quiet_seconds

    def time_left(self, allowed: float) -> float:
        """What remains of `allowed` seconds on the mover's clock."""
        if self.pondering:
            return float("inf")
        return allowed - (time.perf_counter() - self._clock_started)

    def wake(self) -> None:
        self._news.set()

    def sleep(self, seconds: float) -> None:
        """Wait for `stop`, `ponderhit` or `wake`, but briefly, so that Windows hears Ctrl-C."""
        self._news.wait(min(seconds, LONGEST_SLEEP))
        self._news.clear()
