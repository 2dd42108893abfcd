"""The maximum-likelihood fit under a rating list.

A game's expected score is the logistic function of the first mover's strength, less the second's,
plus the advantage of moving first. A draw counts as half a win and half a loss. Strengths are in
logits here, and the advantage is the last of them.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MOST_STEPS = 100
MOST_SWEEPS = 1000  # of conjugate gradients in one step
LONGEST_STEP, SHORTEST_STEP = 3.0, 1e-6
# Keeps an advantage finite that the games leave open. Its variance then gives it away.
RIDGE = 1e-8
MOST_FOR_EXACT_ERRORS = 2000  # players; the time grows with the cube of their number

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Evidence:
    """One row for each ordered pair of players that met. `is_free` marks the unknown strengths."""

    first: NDArray[np.intp]
    second: NDArray[np.intp]
    outcomes: Vector  # the first mover's losses, draws and wins
    is_free: NDArray[np.bool_]

    def likeliest(self, start: Vector) -> Vector:
        """By Newton's method, with each step shortened until it does not overshoot."""
        strengths, games = start, self.outcomes.sum(axis=1)
        points = self.outcomes @ (0, 0.5, 1)
        for _ in range(MOST_STEPS):
            surprise = self._gathered(points - games * self._expected(strengths))
            surprise[-1] -= RIDGE * strengths[-1]
            step = self._solved(self._weights(strengths), surprise * self.is_free)
            step /= max(np.abs(step).max() / LONGEST_STEP, 1)
            loss = self._loss(strengths)
            while np.abs(step).max() >= SHORTEST_STEP and self._loss(strengths + step) > loss:
                step /= 2
            if np.abs(step).max() < SHORTEST_STEP:
                break
            strengths = strengths + step
        return strengths

    def advantage_variance(self, strengths: Vector) -> float:
        unit = np.zeros(len(strengths))
        unit[-1] = 1
        return float(self._solved(self._weights(strengths), unit)[-1])

    def variances(self, strengths: Vector, members: NDArray[np.intp], about_mean: bool) -> Vector:
        """Of a group's strengths, or of their distances from its mean, if no game were drawn."""
        if (covariance := self.covariance(strengths, members)) is None:
            # As if the opponents' strengths were known.
            return 1 / self._diagonal(self._weights(strengths))[members]
        shift = covariance.mean() - 2 * covariance.mean(axis=1) if about_mean else 0
        return np.asarray(covariance.diagonal() + shift)

    def covariance(self, strengths: Vector, members: NDArray[np.intp]) -> Vector | None:
        """Of a group's strengths, if no game were drawn. None if the group is too large."""
        if len(members) > MOST_FOR_EXACT_ERRORS:
            return None
        weights = self._weights(strengths)
        size, rows = len(members), np.isin(self.first, members)
        first, second = (members.searchsorted(side[rows]) for side in (self.first, self.second))
        signed = ((first, 1), (second, -1), (np.full(len(first), size), 1))
        information = np.zeros((size + 1, size + 1))
        for one, sign in signed:
            for other, other_sign in signed:
                np.add.at(information, (one, other), sign * other_sign * weights[rows])
        information[-1, -1] = weights.sum() + RIDGE  # other groups' games tell of the advantage too
        free = np.ix_(*[np.append(self.is_free[members], self.is_free[-1])] * 2)
        whole = np.zeros_like(information)
        whole[free] = np.linalg.inv(information[free])
        return whole[:size, :size]

    def dispersion(self, strengths: Vector) -> float | None:
        """The share of a decisive game's variance that these games have. Draws lower it."""
        games = self.outcomes.sum()
        if (spare := games - self.is_free.sum()) < 1:
            return None
        misses = np.subtract.outer(self._expected(strengths), (0, 0.5, 1))
        share = (self.outcomes * misses**2).sum() / self._weights(strengths).sum() * games / spare
        return min(float(share), 1.0) if share > SHORTEST_STEP else None

    def _leads(self, strengths: Vector) -> Vector:
        return np.asarray(strengths[self.first] - strengths[self.second] + strengths[-1])

    def _gathered(self, by_row: Vector) -> Vector:
        """The transpose of `_leads`."""
        size = len(self.is_free)
        total = np.bincount(self.first, by_row, size) - np.bincount(self.second, by_row, size)
        total[-1] = by_row.sum()
        return np.asarray(total, float)

    def _expected(self, strengths: Vector) -> Vector:
        return np.asarray((1 + np.tanh(self._leads(strengths) / 2)) / 2)

    def _weights(self, strengths: Vector) -> Vector:
        expected = self._expected(strengths)
        return np.asarray(self.outcomes.sum(axis=1) * (expected * (1 - expected) + RIDGE**2))

    def _diagonal(self, weights: Vector) -> Vector:
        size = len(self.is_free)
        total = np.bincount(self.first, weights, size) + np.bincount(self.second, weights, size)
        total[-1] = weights.sum()
        return np.asarray(total + RIDGE)

    def _loss(self, strengths: Vector) -> float:
        leads = self._leads(strengths)
        won, lost = self.outcomes @ (0, 0.5, 1), self.outcomes @ (1, 0.5, 0)
        unlikelihood = won @ np.logaddexp(0, -leads) + lost @ np.logaddexp(0, leads)
        return float(unlikelihood + RIDGE * strengths[-1] ** 2 / 2)

    def _solved(self, weights: Vector, target: Vector) -> Vector:
        """Divide by the information matrix, by conjugate gradients, which never form it."""
        scale = self.is_free / self._diagonal(weights)
        solution, residual, direction = np.zeros(len(target)), target.copy(), scale * target
        size = at_first = residual @ direction
        for _ in range(MOST_SWEEPS):
            if size <= at_first * SHORTEST_STEP**2:
                break
            image = self._gathered(weights * self._leads(direction))
            image[-1] += RIDGE * direction[-1]
            length = size / (direction @ image)
            solution += length * direction
            residual -= length * image
            size, before = residual @ (scale * residual), size
            direction = scale * residual + size / before * direction
        return solution
