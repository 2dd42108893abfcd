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
    least_slope: float  # a network passes back only some of the samples with less
    loss: float  # the squared errors so far


@inline
def logistic(logit: float) -> float:
    return 1.0 / (1.0 + math.exp(-logit))


@inline
def add_loss(objective: Objective, sample: Sample, logit: float) -> float:
    """Add a prediction's error to the loss, and return the error's derivative by `logit`."""
    error = logistic(logit) - _target(objective, sample)
    objective.loss += error * error
    return loss_slope(objective, sample, logit)


@inline
def loss_slope(objective: Objective, sample: Sample, logit: float) -> float:
    predicted = logistic(logit)
    return 2.0 * (predicted - _target(objective, sample)) * predicted * (1.0 - predicted)


@inline
def _target(objective: Objective, sample: Sample) -> float:
    by_score = logistic(sample.score / CENTIPAWNS_PER_LOGIT)
    by_result = (sample.result - LOSS) / (WIN - LOSS)
    return by_score + objective.result_weight * (by_result - by_score)
