"""Elo, its error, the likelihood of superiority, and the sequential probability ratio test.

Results are given as `counts`: how often each score occurred, from the worst to the best. That is
(losses, draws, wins) for single games, or five counts for pairs of games on one opening, which
score 0, ½, 1, 1½ or 2. The formulas are Michel Van den Bergh's, as used by Fishtest.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

from plywise.engine.errors import PlywiseError

NORMALIZED_SCALE = 800 / math.log(10)
Z_95 = NormalDist().inv_cdf(0.975)
UNSEEN = 0.001  # stands for a count of zero in the likelihood ratio
LARGEST_BOUND = 200  # Elo


@dataclass(frozen=True)
class Estimate:
    """One player's strength against its opponents. A figure that the results leave open is None."""

    score: float | None  # from 0 to 1
    elo: float | None  # open after a whitewash
    error: float | None  # half the 95% interval; open if that reaches a whitewash, or has no width
    normalized_elo: float | None
    normalized_error: float | None
    los: float | None  # the likelihood of superiority, from 0 to 1; open if `error` is
    score_error: float | None = None  # half the score's 95% interval

    @property
    def elo_text(self) -> str:
        """
        >>> estimate([10, 20, 30]).elo_text, estimate([0, 0, 8]).elo_text
        ('+120.4 ± 75.3', 'won all')
        """
        if self.elo is None:
            return "-" if self.score is None else "won all" if self.score else "lost all"
        error = "?" if self.error is None else f"{self.error:.1f}"
        return f"{self.elo:+z.1f} ± {error}"

    @property
    def los_text(self) -> str:
        return "-" if self.los is None else f"{self.los:.1%}"


def elo_of(score: float) -> float | None:
    return 400 * math.log10(score / (1 - score)) if 0 < score < 1 else None


def estimate(counts: Sequence[int]) -> Estimate:
    total = sum(counts)
    if not total:
        return Estimate(None, None, None, None, None, None)
    mean, variance = _moments(counts)
    if max(counts) == total:
        return Estimate(mean, elo_of(mean), None, None, None, None)
    deviation = math.sqrt(variance / total)
    low, high = elo_of(mean - Z_95 * deviation), elo_of(mean + Z_95 * deviation)
    error = None if low is None or high is None else (high - low) / 2
    per_score = NORMALIZED_SCALE / math.sqrt(_games_per_count(counts) * variance)
    return Estimate(
        score=mean,
        elo=elo_of(mean),
        error=error,
        normalized_elo=(mean - 0.5) * per_score,
        normalized_error=Z_95 * deviation * per_score,
        los=None if error is None else NormalDist().cdf((mean - 0.5) / deviation),
        score_error=Z_95 * deviation,
    )


@dataclass(frozen=True)
class Sprt:
    """Tests H1, that a player is `elo1` stronger, against H0, that it is `elo0` stronger."""

    elo0: float
    elo1: float
    alpha: float = 0.05
    beta: float = 0.05
    model: Literal["normalized", "logistic"] = "normalized"

    def __post_init__(self) -> None:
        if not -LARGEST_BOUND <= self.elo0 < self.elo1 <= LARGEST_BOUND:
            raise PlywiseError(f"SPRT needs ELO0 below ELO1, both within {LARGEST_BOUND} of zero")
        if not (0 < self.alpha < 0.5 and 0 < self.beta < 0.5):
            raise PlywiseError("SPRT needs alpha and beta between 0 and 0.5")

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, counts: Sequence[int]) -> float:
        """The logarithm of the likelihood ratio."""
        return _llr(self, tuple(counts)) if any(counts) else 0.0

    def verdict(self, counts: Sequence[int]) -> Literal["H0", "H1"] | None:
        """The hypothesis to accept, or None to play on."""
        llr, (lower, upper) = self.llr(counts), self.bounds
        return "H0" if llr <= lower else "H1" if llr >= upper else None


@functools.lru_cache(maxsize=1)  # a match asks several times between two results
def _llr(test: Sprt, counts: tuple[int, ...]) -> float:
    seen = [count or UNSEEN for count in counts]
    fit = _normalized_fit if test.model == "normalized" else _logistic_fit
    chances = zip(seen, fit(seen, test.elo0), fit(seen, test.elo1), strict=True)
    return sum(count * math.log(p1 / p0) for count, p0, p1 in chances)


def _games_per_count(counts: Sequence[float]) -> int:
    return (len(counts) - 1) // 2


def _scores(counts: Sequence[float]) -> list[float]:
    return [index / (len(counts) - 1) for index in range(len(counts))]


def _moments(counts: Sequence[float]) -> tuple[float, float]:
    weighted, total = list(zip(counts, _scores(counts), strict=True)), sum(counts)
    mean = sum(count * score for count, score in weighted) / total
    return mean, sum(count * (score - mean) ** 2 for count, score in weighted) / total


def _logistic_fit(counts: Sequence[float], elo: float) -> list[float]:
    expected = 1 / (1 + 10 ** (-elo / 400))
    return _likeliest(counts, [score - expected for score in _scores(counts)])


def _normalized_fit(counts: Sequence[float], elo: float) -> list[float]:
    t_value = math.sqrt(_games_per_count(counts)) * elo / NORMALIZED_SCALE
    chances = [1 / len(counts)] * len(counts)
    for _ in range(10):
        mean, variance = _moments(chances)
        half_shift = t_value * math.sqrt(variance) / 2
        excesses = [
            score - 0.5 - half_shift * (1 + (score - mean) ** 2 / variance)
            for score in _scores(counts)
        ]
        if not min(excesses) < 0 < max(excesses):
            break  # the step has no solution; the last fit stands
        chances = _likeliest(counts, excesses)
    return chances


def _likeliest(counts: Sequence[float], excesses: Sequence[float]) -> list[float]:
    """The distribution most likely to give `counts` among those whose mean excess is zero."""
    total = sum(counts)
    terms = [(count / total, excess) for count, excess in zip(counts, excesses, strict=True)]
    low, high = -1 / max(excesses), -1 / min(excesses)
    for _ in range(50):  # bisection, to the precision of a float
        theta = (low + high) / 2
        if sum(share * excess / (1 + theta * excess) for share, excess in terms) > 0:
            low = theta
        else:
            high = theta
    return [share / (1 + theta * excess) for share, excess in terms]
