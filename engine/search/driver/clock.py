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


@dataclass
class Stability:
    """How settled the best move and its score have been over the last depths."""

    move_depths: int = 0
    score_depths: int = 0
    changes: float = 0  # of the best move; those of each earlier depth count half
    average_score: float = math.inf

    def note_depth(self, is_same_move: bool, changes: int, score: int) -> None:
        average = score if math.isinf(self.average_score) else (self.average_score + score) / 2
        is_same_score = abs(score - average) < tunables.STABLE_SCORE_MARGIN
        self.move_depths = self.move_depths + 1 if is_same_move else 0
        self.score_depths = self.score_depths + 1 if is_same_score else 0
        self.changes, self.average_score = self.changes / 2 + changes, average

    def factor(self) -> float:
        by_move = tunables.NEW_MOVE_FACTOR - tunables.STABLE_MOVE_SAVING * self.move_depths
        by_score = tunables.NEW_SCORE_FACTOR - tunables.STABLE_SCORE_SAVING * self.score_depths
        by_move = max(by_move, tunables.LEAST_MOVE_FACTOR)
        by_score = max(by_score, tunables.LEAST_SCORE_STABILITY_FACTOR)
        by_changes = 1 + math.log1p(tunables.CHANGE_WEIGHT / PERCENT * self.changes)
        return by_move / PER_MILLE * by_score / PER_MILLE * by_changes


def time_factor(stability: Stability, best_move_node_share: float, score_drop: int) -> float:
    """The factor on the soft limit: more when the choice wavers, has rivals, or is going badly."""
    rivalry = tunables.NODE_SHARE_BASE - tunables.NODE_SHARE_SLOPE * best_move_node_share
    worry = PERCENT * (1 + score_drop / tunables.SCORE_DROP_TO_DOUBLE)
    worry = min(max(worry, tunables.LEAST_SCORE_FACTOR), tunables.MOST_SCORE_FACTOR)
    return stability.factor() * rivalry / PERCENT * worry / PERCENT
