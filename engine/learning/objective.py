"""What both models learn: the expected result, by the label's score and by the game's outcome."""

import math

from plywise.engine.evaluation.scale import CENTIPAWNS_PER_LOGIT
from plywise.engine.jit import F32, Array, inline, struct
from plywise.engine.learning.data.samples import LOSS, WIN, Sample

Floats = Array[F32]


@struct
class Objective:
    result_weight: float
    wants_gradient: bool
    loss: float  # the squared errors so far


@inline
def logistic(logit: float) -> float:
    return 1.0 / (1.0 + math.exp(-logit))


@inline
def judge(objective: Objective, sample: Sample, logit: float) -> float:
    """Add a prediction's error to the loss, and return the error's derivative by `logit`."""
    by_score, by_result = (
        logistic(sample.score / CENTIPAWNS_PER_LOGIT),
        (sample.result - LOSS) / (WIN - LOSS),
    )
    predicted = logistic(logit)
    error = predicted - by_score - objective.result_weight * (by_result - by_score)
    objective.loss += error * error
    return 2.0 * error * predicted * (1.0 - predicted)
