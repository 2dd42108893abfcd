"""What `level`, `st`, `sd`, `nps` and `time` together allow a move."""

import math
from dataclasses import dataclass

from plywise.engine.limits import Clock, Limits

CENTISECOND = 0.01
LARGEST = 1e12
# For dividing a clock that counts nodes, when no time control is in sight.
MOVES_AHEAD = 30


@dataclass(frozen=True)
class Period:
    """`base` seconds for every `moves` moves, or for the whole game if `moves` is 0."""

    moves: int
    base: float
    increment: float


XBOARD_DEFAULT = Period(moves=40, base=300, increment=0)


class Timekeeper:
    """The `set_` methods take a command's text, and raise `ValueError` if it is malformed."""

    def __init__(self) -> None:
        self._period: Period | None = None
        self._per_move: float | None = None
        self._depth: int | None = None
        self.nodes_per_second = 0.0
        """If set, the clock counts nodes at this rate instead of time."""
        self._remaining: float | None = None
        self._first_ply = 0

    def new_game(self) -> None:
        self._depth, self.nodes_per_second, self._remaining = None, 0, None
        self.count_moves_from(0)

    def count_moves_from(self, ply: int) -> None:
        self._first_ply = ply

    def set_level(self, text: str) -> None:
        """Of a base such as `25+5`, the later periods are left to `time`."""
        moves, base, increment, *_ = text.split()
        minutes, _colon, seconds = base.partition("+")[0].partition(":")
        base_seconds = 60 * _number(minutes) + _number(seconds or "0")
        self._period = Period(int(_number(moves)), base_seconds, _number(increment))
        self._per_move = self._remaining = None

    def set_seconds_per_move(self, text: str) -> None:
        self._per_move, self._remaining = _number(text), None

    def set_depth(self, text: str) -> None:
        self._depth = int(_number(text)) or None

    def set_node_rate(self, text: str) -> None:
        self.nodes_per_second = _number(text)

    def set_remaining(self, text: str) -> None:
        self._remaining = _number(text) * CENTISECOND

    def limits(self, ply: int) -> Limits:
        """For the move that follows `ply` plies of the game."""
        if self._per_move is not None:
            if self.nodes_per_second:
                return self._in_nodes(self._per_move)
            # Cute Chess rounds less than a second down to `st 0`, but `time` tells the truth.
            allowances = [each for each in (self._per_move, self._remaining) if each]
            return Limits(seconds=min(allowances, default=0), depth=self._depth)
        if self._depth and self._period is None and self._remaining is None:
            return Limits(depth=self._depth)
        clock = self._clock(ply)
        if self.nodes_per_second:
            share = clock.remaining / ((clock.moves_to_go or MOVES_AHEAD) + 1) + clock.increment
            return self._in_nodes(min(share, clock.remaining / 2))
        return Limits(clock=clock, depth=self._depth)

    def charge(self, ply: int, seconds: float) -> None:
        """Keep the clock after a move, for pondering and for hosts that never send `time`."""
        if self._per_move is None and (clock := self.limits(ply).clock):
            bonus = (self._period or XBOARD_DEFAULT).base if clock.moves_to_go == 1 else 0
            self._remaining = clock.remaining - seconds + clock.increment + bonus

    def _clock(self, ply: int) -> Clock:
        period = self._period or XBOARD_DEFAULT
        moves_made = (ply - self._first_ply) // 2
        return Clock(
            remaining=period.base if self._remaining is None else self._remaining,
            increment=period.increment,
            moves_to_go=period.moves - moves_made % period.moves if period.moves else None,
        )

    def _in_nodes(self, seconds: float) -> Limits:
        return Limits(nodes=round(seconds * self.nodes_per_second), depth=self._depth)


def _number(text: str) -> float:
    """A clock that has run out may be negative; that counts as 0."""
    if math.isnan(number := float(text)):
        raise ValueError(text)
    return min(max(number, 0), LARGEST)
