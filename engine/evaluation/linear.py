"""The linear model: each feature has a middlegame and an endgame weight, blended by phase."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.position import Position
from plywise.engine.evaluation.features import (
    FEATURE_COUNT,
    FEATURES,
    FULL_PHASE,
    Features,
    collect_features,
)
from plywise.engine.evaluation.scale import Calibration
from plywise.engine.jit import I16, Array, array, entry, new, struct, view

MIDDLEGAME, ENDGAME = 0, 1
STAGES = 2
TEXTBOOK_MATERIAL = (200, 600, 600, 1000, 1800)


@struct
class LinearWeights:
    by_feature: Array[Array[I16]] = array(FEATURE_COUNT, STAGES)


@entry
def evaluate_linear(weights: LinearWeights, position: Position, found: Features) -> int:
    collect_features(position, found)
    middlegame = endgame = 0
    for index in range(found.count):
        pair = weights.by_feature[found.indices[index]]
        middlegame += found.amounts[index] * pair[MIDDLEGAME]
        endgame += found.amounts[index] * pair[ENDGAME]
    return (middlegame * found.phase + endgame * (FULL_PHASE - found.phase)) // FULL_PHASE


@dataclass(frozen=True, eq=False)
class LinearModel:
    weights: NDArray[np.int16]  # by feature, then stage
    calibration: Calibration = field(default_factory=Calibration)
    provenance: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def material_only(cls) -> "LinearModel":
        weights = np.zeros((FEATURE_COUNT, STAGES), np.int16)
        weights[FEATURES["material"][1]] = np.array(TEXTBOOK_MATERIAL)[:, None]
        return cls(weights)

    def for_kernels(self) -> LinearWeights:
        weights = new(LinearWeights)
        view(weights.by_feature)[:] = self.weights
        return weights

    def terms(self, position: Position) -> dict[str, int]:
        """The score for the side to move, split by subject."""
        found = new(Features)
        evaluate_linear(self.for_kernels(), position, found)
        amounts = np.zeros(FEATURE_COUNT)
        np.add.at(amounts, view(found.indices)[: found.count], view(found.amounts)[: found.count])
        scores = amounts * (self.weights @ [found.phase, FULL_PHASE - found.phase]) / FULL_PHASE
        totals: dict[str, float] = {}
        for term, indices in FEATURES.values():
            totals[term] = totals.get(term, 0) + scores[indices].sum()
        return {term: round(total) for term, total in totals.items()}
