"""A learned evaluation: a linear model of a game's inputs, and optionally a small network too."""

from pathlib import Path
from random import Random
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray

from plywise.engine.storage.container import Format
from plywise.engine.strategies.game import AnyGame, GameError, Utilities, require
from plywise.engine.strategies.learners.learned import LearnerFile, identity
from plywise.engine.strategies.matches import after_chance

FORMAT = Format("game evaluation", 1)
MOST_UNITS = 256
LARGEST_WEIGHT = 1e6

Numbers = NDArray[np.float32]


class LearnedEvaluation:
    """The arrays are those of the kernels' `ValueNetwork`, which sums alike for compiled games."""

    def __init__(self, game: AnyGame, weights: Numbers, outputs: Numbers) -> None:
        self.game, self.weights, self.outputs = game, weights, outputs
        self.width = weights.shape[1] - 1
        self.episodes = 0
        self.curve: list[list[float]] = []  # episodes, and the score of a test match then

    def __call__(self, state: Any) -> Utilities:
        viewers = viewers_of(self.game, state)
        return self.spread(self.rows_of(state, viewers), viewers)

    def spread(self, rows: Numbers, viewers: list[int]) -> Utilities:
        """Every player's value, from the rows of these viewers."""
        values = self.predict(rows).tolist()
        if len(viewers) == self.game.players:
            return list(values)
        return (values[0], -values[0]) if viewers == [0] else (-values[0], values[0])

    def rows_of(self, state: Any, viewers: list[int]) -> Numbers:
        """Each viewer's inputs, and a 1 for the bias."""
        rows = [[*self.game.inputs(state, viewer), 1.0] for viewer in viewers]
        require(
            all(len(row) == self.width + 1 for row in rows),
            f"the evaluation needs {self.width} inputs for every state, not {len(rows[0]) - 1}",
        )
        numbers = np.array(rows, np.float32)
        if not np.isfinite(numbers).all():  # one would spoil every weight
            raise GameError(f"inputs must be finite numbers, but are not for {state!r:.200}")
        return numbers

    def predict(self, rows: Numbers) -> Numbers:
        sums = rows @ self.weights.T
        lead: Numbers = sums[:, 0] + np.maximum(sums[:, 1:], 0) @ self.outputs
        return cast(Numbers, lead / (1 + np.abs(lead)))

    def save(self, path: Path) -> None:
        details = {"game": identity(self.game), "episodes": self.episodes, "curve": self.curve}
        FORMAT.write(path, details, {"weights": self.weights, "outputs": self.outputs})

    @classmethod
    def load(cls, game: AnyGame, path: Path) -> Self:
        stored = LearnerFile(FORMAT, path, game)
        weights = stored.array("weights", "<f4", 2, LARGEST_WEIGHT)
        outputs = stored.array("outputs", "<f4", 1, LARGEST_WEIGHT)
        stored.insist(len(weights) == len(outputs) + 1 <= MOST_UNITS + 1)
        stored.insist(weights.shape[1] == count_inputs(game) + 1, "the game's inputs have changed")
        evaluation = cls(game, weights.copy(), outputs.copy())
        evaluation.episodes, evaluation.curve = stored.episodes, curve_in(stored)
        return evaluation


def viewers_of(game: AnyGame, state: Any) -> list[int]:
    """Whose views of a state are valued. With two players, the mover's says it all."""
    return [max(game.to_move(state), 0)] if game.players == 2 else list(range(game.players))


def count_inputs(game: AnyGame) -> int:
    return len(game.inputs(after_chance(game, game.initial_state(), Random(0)), 0))


def curve_in(stored: LearnerFile) -> list[list[float]]:
    curve = stored.details.get("curve")
    stored.insist(isinstance(curve, list) and all(map(_is_point, curve)))
    return cast(list[list[float]], curve)


def _is_point(point: object) -> bool:
    match point:
        case [int(episodes), float(score)]:
            return episodes >= 0 and 0 <= score <= 1
    return False
