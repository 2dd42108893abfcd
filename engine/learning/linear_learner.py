"""The linear model in floating point, with its gradient."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.position import Position
from plywise.engine.evaluation.features import FULL_PHASE, Features, collect_features
from plywise.engine.evaluation.linear import ENDGAME, MIDDLEGAME, STAGES, LinearModel
from plywise.engine.evaluation.scale import SCORE_PER_LOGIT
from plywise.engine.jit import Array, entry, new, wrap
from plywise.engine.learning.data.samples import Sample, unpack_position
from plywise.engine.learning.objective import Floats, Objective, add_loss


class LinearLearner:
    """Its parameters are the weights in logits."""

    learning_rate = 0.004
    weight_decay = 0.0
    largest_parameter = 40.0

    def __init__(self, start: LinearModel) -> None:
        self.description: dict[str, Any] = {"model": "linear"}
        self.parameters = (start.weights / SCORE_PER_LOGIT).astype(np.float32).ravel()

    def quantise(self, share: int = 0, shares: int = 1) -> None:
        """Nothing is derived from these parameters."""

    def paces(self, output: float, factoriser: float, dense: float) -> list[tuple[range, float]]:
        """This model has none of those kinds of weight."""
        return [(range(len(self.parameters)), 1.0)]

    def stored_order(self) -> NDArray[Any]:
        return np.arange(len(self.parameters))

    def add_gradient(
        self, samples: NDArray[Any], objective: Objective, gradient: NDArray[Any]
    ) -> None:
        arrays = wrap(samples, Sample), wrap(self.parameters), wrap(gradient)
        _add_gradient(objective, *arrays, new(Position), new(Features))

    def model(self) -> LinearModel:
        weights = np.rint(self.parameters * SCORE_PER_LOGIT).astype(np.int16)
        return LinearModel(weights.reshape(-1, STAGES))


@entry
def _add_gradient(
    objective: Objective,
    samples: Array[Sample],
    weights: Floats,
    gradient: Floats,
    position: Position,
    found: Features,
) -> None:
    for number in range(len(samples)):
        unpack_position(samples[number], position)
        collect_features(position, found)
        early, logit = found.phase / FULL_PHASE, 0.0
        for index in range(found.count):
            first = found.indices[index] * STAGES
            blend = early * weights[first + MIDDLEGAME] + (1.0 - early) * weights[first + ENDGAME]
            logit += found.amounts[index] * blend
        slope = add_loss(objective, samples[number], logit)
        for index in range(found.count if objective.wants_gradient else 0):
            first, push = found.indices[index] * STAGES, slope * found.amounts[index]
            gradient[first + MIDDLEGAME] += push * early
            gradient[first + ENDGAME] += push * (1.0 - early)
