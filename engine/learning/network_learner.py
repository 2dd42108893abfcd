"""The network in floating point, as a fit sees it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.pieces import COLORS, PIECES
from plywise.engine.board.squares import SQUARES
from plywise.engine.evaluation.network import (
    HIDDEN_UNIT,
    MAX_WEIGHT,
    OUTPUT_UNIT,
    NetworkModel,
    check_shape,
)
from plywise.engine.jit import (
    aligned_copy,
    new,
    view,
    wrap,
)
from plywise.engine.learning.network_gradient import BIAS_ROW, HIDDEN_ROWS, STRIP, Pass, study
from plywise.engine.learning.objective import Objective
from plywise.engine.learning.samples import Sample

# A piece's rows start nearly alike: what tells its squares apart is then learned, not noise.
PIECE_SPREAD, SQUARE_SPREAD, OUTPUT_SPREAD, INITIAL_BIAS = 0.03, 0.01, 0.05, 0.2


class NetworkLearner:
    learning_rate = 0.003
    weight_decay = 0.05
    largest_parameter = MAX_WEIGHT

    def __init__(self, width: int, buckets: int, is_mirrored: bool, seed: int) -> None:
        check_shape(width, buckets)
        self.width, self.buckets, self.is_mirrored = width, buckets, is_mirrored
        shape = {"width": width, "buckets": buckets, "mirrored": is_mirrored}
        self.description: dict[str, Any] = {"model": "network", **shape}
        size = (HIDDEN_ROWS + buckets * COLORS) * width + buckets
        self.parameters = view(aligned_copy(np.zeros(size, np.float32)))
        hidden, biases, outputs, output_biases = self.parts()
        normal = np.random.default_rng(seed).normal
        by_piece = normal(0, PIECE_SPREAD, (PIECES, width)).repeat(SQUARES, axis=0)
        hidden[:], biases[:] = by_piece + normal(0, SQUARE_SPREAD, hidden.shape), INITIAL_BIAS
        outputs[:] = normal(0, OUTPUT_SPREAD, (COLORS, width))  # every bucket starts the same
        self.set_parts(hidden, biases, outputs, output_biases)

    @classmethod
    def starting_from(cls, model: NetworkModel) -> "NetworkLearner":
        buckets, _, width = model.output_weights.shape
        learner = cls(width, buckets, model.is_mirrored, seed=0)
        stored = (
            model.hidden_weights,
            model.hidden_biases,
            model.output_weights,
            model.output_biases,
        )
        pairs = zip(stored, UNITS, strict=True)
        learner.set_parts(*(np.asarray(values) / unit for values, unit in pairs))
        return learner

    def study(self, samples: NDArray[Any], objective: Objective, gradient: NDArray[Any]) -> None:
        state = new(Pass)
        state.width, state.bucket_count = self.width, self.buckets
        state.is_mirrored = self.is_mirrored
        study(objective, wrap(samples, Sample), wrap(self.parameters), wrap(gradient), state)

    def model(self) -> NetworkModel:
        hidden, biases, outputs, output_biases = (
            np.rint(part * unit) for part, unit in zip(self.parts(), UNITS, strict=True)
        )
        return NetworkModel(
            hidden.astype(np.int16),
            biases.astype(np.int16),
            outputs.astype(np.int16),
            output_biases.astype(np.int32),
            self.is_mirrored,
        )

    def parts(self) -> tuple[NDArray[Any], ...]:
        """Copies of the hidden weights and biases, and the output weights and biases."""
        rows = self._rows().copy().reshape(-1, self.width)
        outputs = rows[HIDDEN_ROWS:].reshape(self.buckets, COLORS, self.width)
        return rows[:BIAS_ROW], rows[BIAS_ROW], outputs, self.parameters[-self.buckets :].copy()

    def set_parts(self, *parts: NDArray[Any]) -> None:
        *weights, self.parameters[-self.buckets :] = parts
        self._rows().flat[:] = np.concatenate([part.ravel() for part in weights])

    def _rows(self) -> NDArray[Any]:
        """A view of the parameters by row, then strip."""
        strips = self.parameters[: -self.buckets].reshape(self.width // STRIP, -1, STRIP)
        return strips.swapaxes(0, 1)


UNITS = (HIDDEN_UNIT, HIDDEN_UNIT, OUTPUT_UNIT, HIDDEN_UNIT * OUTPUT_UNIT)
