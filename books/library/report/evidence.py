"""Whether the games support a finding: each test gives a difference in standard errors."""

import math
import statistics
from collections.abc import Sequence

STANDARD_ERRORS = 2  # that a difference must reach
LEAST_COUNT = 5  # of games, or of mistakes, behind any finding or bar
ODDS_OF_TEN = 400  # points of rating


def expected_points(own: int | None, other: int | None) -> float:
    """
    >>> round(expected_points(1700, 1500), 2), expected_points(1700, None)
    (0.76, 0.5)
    """
    lead = max(own - other, -4 * ODDS_OF_TEN) if own and other else 0
    return 1 / (1 + 10 ** (-lead / ODDS_OF_TEN))


def shortfall(points: float, expected: Sequence[float]) -> float:
    """Draws would make the error smaller, so this errs towards silence.

    >>> round(shortfall(0, [0.5] * 4), 1)
    2.0
    """
    variance = sum(each * (1 - each) for each in expected)
    return (sum(expected) - points) / math.sqrt(variance) if variance else 0


def excess_rate(count: int, moves: int, other_count: int, other_moves: int) -> float:
    """
    >>> round(excess_rate(20, 100, 10, 100), 2)
    1.98
    """
    if not (moves and other_moves):
        return 0
    pooled = (count + other_count) / (moves + other_moves)
    variance = pooled * (1 - pooled) * (1 / moves + 1 / other_moves)
    return (count / moves - other_count / other_moves) / math.sqrt(variance) if variance else 0


def rise(earlier: Sequence[float], later: Sequence[float]) -> float:
    """Welch's statistic.

    >>> round(rise([1, 2, 3], [3, 4, 5]), 2)
    2.45
    """
    change = statistics.fmean(later) - statistics.fmean(earlier)
    variance = sum(statistics.variance(each) / len(each) for each in (earlier, later))
    if not variance:
        return math.copysign(math.inf, change) if change else 0
    return change / math.sqrt(variance)
