"""Which level to play next, by the results of the saved games."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence

import chess

from plywise.engine.errors import PlywiseError
from plywise.engine.files.text import TextFile
from plywise.engine.rules import DRAW
from plywise.engine.settings import FULL_STRENGTH, LEVEL_RATINGS
from plywise.protocols.terminal.loading import game_in
from plywise.protocols.terminal.play.saved_games import read_setup, saved_paths

RATINGS = (*LEVEL_RATINGS, 3300)  # by level, with full strength
RECENT_GAMES, MOST_FILES = 8, 30
STAKE = 220  # a win against an equal brings half of it, which is about one level
ODDS_OF_TEN = 400  # points of rating
WHITES_POINTS = {"1-0": 1.0, DRAW: 0.5, "0-1": 0.0}


def advice(level: int | None) -> str | None:
    """For a player who faces `level`, or else a rating. None if there is nothing to go by."""
    results = list(itertools.islice(_results(), RECENT_GAMES))[::-1]
    if not results:
        return None
    suited, points = level_after(results), sum(points for _, points in results)
    games = "your last game" if len(results) == 1 else f"your last {len(results)} games"
    advised = f"stay at level {suited}" if suited == level else f"try level {suited}"
    how = "" if suited == level else f": type level {suited}"
    return f"With {points:g} of {len(results)} from {games}, {advised}{how}."


def level_after(results: Sequence[tuple[int, float]]) -> int:
    """Each result is the opponent's rating and the player's points, and the latest is last.

    >>> level_after([(875, 1)]), level_after([(875, 1), (1000, 0)]), level_after([(875, 0)])
    (4, 3, 2)
    """
    rating = float(results[0][0])
    for opponent, points in results:
        rating += STAKE * (points - 1 / (1 + 10 ** ((opponent - rating) / ODDS_OF_TEN)))
    opponent, points = results[-1]
    # A win never sends the player down, nor a loss up.
    rating = {1.0: max(rating, opponent), 0.0: min(rating, opponent)}.get(points, rating)
    return min(range(FULL_STRENGTH + 1), key=lambda level: abs(RATINGS[level] - rating))


def _results() -> Iterator[tuple[int, float]]:
    """Of whole games against Plywise, the latest first."""
    for path in saved_paths()[:MOST_FILES]:
        with contextlib.suppress(PlywiseError):  # `--resume` tells of damaged files
            setup = read_setup(path.with_suffix(".json"))
            tags = game_in(TextFile(path), 1, lambda _: None).headers
            is_fair = "FEN" not in tags or tags.is_chess960()
            is_ours = setup.human is not None and not setup.engine
            points = WHITES_POINTS.get(tags["Result"])
            if is_fair and is_ours and points is not None and setup.level in range(len(RATINGS)):
                own = points if setup.human == chess.WHITE else 1 - points
                yield setup.elo or RATINGS[setup.level], own
