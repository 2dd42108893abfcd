"""What the clock says of each move, and whether it was made in haste or in time trouble."""

import enum
import itertools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import chess
import chess.pgn

from plywise.engine.analysis.comments import SECONDS_A_MINUTE, clock_of, elapsed_of

TROUBLE_SHARE, MOST_TROUBLE_SECONDS = 0.1, 300  # of the time at the start
HASTE_SHARE, MOST_HASTE_SECONDS = 0.25, 15  # of an even share of the game's time
USUAL_MOVES = 40
CLOCK_ROUNDING = 1  # second

_PERIOD = re.compile(r"(?:(\d{1,4})/)?(\d{1,9}(?:\.\d+)?)(?:\+(\d{1,6}(?:\.\d+)?))?(?::.*)?")


class Hurry(enum.StrEnum):
    HASTE = "haste"
    TIME_TROUBLE = "time_trouble"


@dataclass(frozen=True)
class MoveTime:
    """In seconds. The game's record may tell only one of the two.

    >>> str(MoveTime(245, 2, Hurry.HASTE)), MoveTime(245, 2, Hurry.HASTE).sentence
    ('4:05 left, took 2 s', 'Played in haste: in 2 s, with 4:05 left.')
    """

    left: float | None
    """After the move."""
    spent: float | None
    hurry: Hurry | None = None

    def __str__(self) -> str:
        left = "" if self.left is None else f"{clock_text(self.left)} left"
        spent = "" if self.spent is None else f"took {_duration(self.spent)}"
        return ", ".join(filter(None, (left, spent)))

    @property
    def sentence(self) -> str:
        """For a mistake. Empty if the mover was in no hurry."""
        left = "" if self.left is None else f", with {clock_text(self.left)} left"
        if self.hurry is Hurry.HASTE:
            return f"Played in haste: in {_duration(self.spent or 0)}{left}."
        return f"Played in time trouble{left}." if self.hurry else ""


def clock_text(seconds: float) -> str:
    """
    >>> clock_text(3725), clock_text(59.2), clock_text(9.26)
    ('1:02:05', '1:00', '0:09.2')
    """
    if seconds < 10:
        return f"0:{math.floor(seconds * 10) / 10:04.1f}"
    hours, rest = divmod(math.ceil(seconds), 3600)
    return f"{hours}:{rest // 60:02}:{rest % 60:02}" if hours else f"{rest // 60}:{rest % 60:02}"


def move_times(game: chess.pgn.Game) -> list[MoveTime | None]:
    """For each move of the main line, from its [%clk] and [%emt] and the TimeControl tag."""
    nodes, sides = list(game.mainline()), len(chess.COLORS)
    times: list[MoveTime | None] = [None] * len(nodes)
    for first in range(sides):
        times[first::sides] = _times_of_side(nodes[first::sides], game.headers)
    return times


def game_seconds(tags: Mapping[str, str]) -> float | None:
    """What the time control gives a side for a game of usual length, if the tag tells.

    >>> game_seconds({"TimeControl": "900+10"}), game_seconds({"TimeControl": "-"})
    (1300.0, None)
    """
    period = _first_period(tags)
    return float(period[2]) + USUAL_MOVES * float(period[3] or 0) if period else None


def _first_period(tags: Mapping[str, str]) -> re.Match[str] | None:
    return _PERIOD.fullmatch(tags.get("TimeControl", "").replace(" ", ""))


def _times_of_side(
    nodes: Sequence[chess.pgn.ChildNode], tags: chess.pgn.Headers
) -> list[MoveTime | None]:
    clocks = [clock_of(node) for node in nodes]
    period = _first_period(tags)
    is_by_days = bool(period and period[1] == "1")  # each move has its own time
    start, increment = _control(period, clocks, is_whole="FEN" not in tags)
    even_share = start / USUAL_MOVES + (increment or 0)
    times: list[MoveTime | None] = []
    for node, before, left in zip(nodes, [None, *clocks], clocks, strict=False):
        spent, hurry = elapsed_of(node), None
        if spent is None and not is_by_days:
            spent = _spent(before, left, increment)
        if left is not None and left < min(TROUBLE_SHARE * start, MOST_TROUBLE_SECONDS):
            hurry = Hurry.TIME_TROUBLE
        elif spent is not None and spent < min(HASTE_SHARE * even_share, MOST_HASTE_SECONDS):
            hurry = Hurry.HASTE
        is_timed = left is not None or spent is not None
        times.append(MoveTime(left, spent, None if is_by_days else hurry) if is_timed else None)
    return times


def _control(
    period: re.Match[str] | None, clocks: Sequence[float | None], is_whole: bool
) -> tuple[float, float | None]:
    """The time at the start, and the increment if it is known. The clocks overrule the tag."""
    known = [each for each in clocks if each is not None]
    first = known[0] if known else 0
    if not period:
        has_risen = any(later > earlier for earlier, later in itertools.pairwise(known))
        return first, None if has_risen else 0
    start, increment = float(period[2]), float(period[3] or 0)
    if is_whole and clocks[:1] == [start / 2]:  # Lichess's berserk gives up the increment too
        return first, 0
    return max(start, first - increment), increment  # people write 90+30 for 90 minutes


def _spent(before: float | None, left: float | None, increment: float | None) -> float | None:
    """None also where time was added, as it is for a new period."""
    if before is None or left is None or increment is None:
        return None
    spent = before + increment - left
    return round(max(spent, 0), 1) if spent >= -CLOCK_ROUNDING else None


def _duration(seconds: float) -> str:
    if seconds < 1:
        return "under 1 s"
    return f"{seconds:.0f} s" if seconds < SECONDS_A_MINUTE else clock_text(seconds)
