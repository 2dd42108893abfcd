"""Dividing the clock among the moves of a game."""

import math
from dataclasses import dataclass

from plywise.engine.limits import Clock, Limits
from plywise.engine.search import tunables

PERCENT, PER_MILLE = 100, 1000


@dataclass(frozen=True)
class TimeBudget:
    """No new depth is begun after `soft` seconds, and the search is cut off at `hard`."""

    soft: float = math.inf
    hard: float = math.inf


def budget_for(limits: Limits, move_number: int, overhead: float) -> TimeBudget:
    """`overhead` is the time that each move loses between the engine and the clock."""
    soft = hard = math.inf
    if clock := limits.clock:
        available = max(clock.remaining - overhead, 0)
        available -= min(tunables.RESERVE_SECONDS, tunables.MOST_IN_RESERVE / PERCENT * available)
        income = tunables.INCREMENT_SHARE / PERCENT * max(clock.increment - overhead, 0)
        soft = _share_of(clock, move_number) * available + income
        # The increment arrives only after the move, so it is never spent in advance.
        hard = min(tunables.HARD_MULTIPLE * soft, tunables.MOST_OF_CLOCK / PERCENT * available)
        soft = min(soft, hard)
    if limits.seconds is not None:
        hard = min(hard, max(limits.seconds - overhead, limits.seconds / 2))
    return TimeBudget(soft, hard)


def _share_of(clock: Clock, move_number: int) -> float:
    """It grows as the game goes on, since fewer moves are likely to be left."""
    growth = 1 - math.exp(-max(move_number - 1, 0) / tunables.SHARE_GROWTH_MOVES)
    first, late = tunables.FIRST_MOVE_SHARE, tunables.LATE_MOVE_SHARE
    share = (first + growth * (late - first)) / PER_MILLE
    if not clock.increment:
        share = min(share, tunables.SUDDEN_DEATH_SHARE / PER_MILLE)
    if clock.moves_to_go and clock.moves_to_go > 0:
        return max(share, tunables.SESSION_SHARE / PERCENT / clock.moves_to_go)
    return share


def time_factor(stable_depths: int, best_move_node_share: float, score_drop: int) -> float:
    """The factor on the soft limit: more when the choice wavers, has rivals, or is going badly."""
    stability = tunables.STABILITY_FACTORS[min(stable_depths, len(tunables.STABILITY_FACTORS) - 1)]
    rivalry = tunables.NODE_SHARE_BASE - tunables.NODE_SHARE_SLOPE * best_move_node_share
    worry = PERCENT * (1 + score_drop / tunables.SCORE_DROP_TO_DOUBLE)
    worry = min(max(worry, tunables.LEAST_SCORE_FACTOR), tunables.MOST_SCORE_FACTOR)
    return stability / PERCENT * rivalry / PERCENT * worry / PERCENT
