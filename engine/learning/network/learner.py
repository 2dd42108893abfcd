"""The network in floating point, as a fit sees it."""

import dataclasses
import math
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.pieces import COLORS, KING, PIECES
from plywise.engine.board.squares import SQUARES
from plywise.engine.evaluation.counts import COUNTS
from plywise.engine.evaluation.dense_layers import FIRST_WIDTH, dense_shapes, fill_stacks
from plywise.engine.evaluation.king_buckets import king_buckets_of
from plywise.engine.evaluation.network import (
    HIDDEN_UNIT,
    INPUTS,
    MAX_WEIGHT,
    MAX_WIDTH,
    OUTPUT_UNIT,
    NetworkModel,
    ShapeError,
    check_shape,
)
from plywise.engine.jit import F32, I16, entry, new, new_array, skip, view, wrap
from plywise.engine.jit.vectors import LANES, round_sums
from plywise.engine.learning.data.samples import Sample
from plywise.engine.learning.network.chunk import SIDES, STRIP, Chunk, Weights, strip_at
from plywise.engine.learning.network.dense_gradient import StackFloats
from plywise.engine.learning.network.dense_learner import DenseParameters, new_dense_layers
from plywise.engine.learning.network.gradient import add_gradient
from plywise.engine.learning.objective import Floats, Objective

# A piece's rows start nearly alike: what tells its squares apart is then learned, not noise.
PIECE_SPREAD, SQUARE_SPREAD, OUTPUT_SPREAD, INITIAL_BIAS = 0.03, 0.01, 0.05, 0.2
UNITS = (HIDDEN_UNIT, HIDDEN_UNIT, OUTPUT_UNIT, HIDDEN_UNIT * OUTPUT_UNIT)
OWN_KING = slice(KING * COLORS * SQUARES, (KING * COLORS + 1) * SQUARES)
LATER_LAYERS_PACE = 3  # times the first dense layer's, as they have far fewer inputs
NO_FACTORS = np.zeros(MAX_WIDTH, np.float32)


class NetworkLearner:
    """`Weights` says how its parameters are laid out."""

    learning_rate = 0.003
    weight_decay = 0.05
    largest_parameter = MAX_WEIGHT

    def __init__(
        self,
        width: int,
        buckets: int,
        is_mirrored: bool,
        seed: int,
        king_buckets: int = 1,
        *,
        has_dense_layers: bool = False,
    ) -> None:
        check_shape(width, buckets, king_buckets)
        shape = {"width": width, "buckets": buckets, "mirrored": is_mirrored}
        self.description: dict[str, Any] = {"model": "network", **shape}
        self._king_buckets, self._weights = king_buckets, new(Weights)
        weights = self._weights
        weights.width, weights.buckets, weights.is_mirrored = width, buckets, is_mirrored
        view(weights.king_buckets)[:] = king_buckets_of(king_buckets)
        weights.bias_row = king_buckets * INPUTS
        rows = weights.factor_row = weights.bias_row + 1 + buckets * COLORS
        if king_buckets > 1:
            self.description["king_buckets"] = king_buckets
            rows += INPUTS
        self._padded_width = math.ceil(width / STRIP) * STRIP
        weights.rounded = new_array(I16, weights.factor_row * self._padded_width)
        weights.first_output_bias = rows * width
        self._output_biases = slice(rows * width, rows * width + buckets)
        weights.readers = 1 + FIRST_WIDTH * has_dense_layers
        weights.readout = new_array(F32, self._padded_width * buckets * COLORS * weights.readers)
        weights.stack_floats = new_array(StackFloats, buckets)
        dense_size = DenseParameters.size(width, buckets) * has_dense_layers
        weights.parameters = new_array(F32, self._output_biases.stop + dense_size)
        self.parameters = view(weights.parameters)
        if dense := self._dense(self.parameters):
            self.description["dense_layers"] = True
            dense.start_from(new_dense_layers(width, buckets, seed))
        self._own = threading.local()

        normal = np.random.default_rng(seed).normal
        by_piece = normal(0, PIECE_SPREAD, (PIECES, width)).repeat(SQUARES, axis=0)
        hidden = np.tile(by_piece + normal(0, SQUARE_SPREAD, by_piece.shape), (king_buckets, 1))
        outputs = np.tile(normal(0, OUTPUT_SPREAD, (COLORS, width)), (buckets, 1, 1))
        self.set_parts(hidden, np.full(width, INITIAL_BIAS), outputs, np.zeros(buckets))

    @classmethod
    def starting_from(cls, model: NetworkModel, king_buckets: int | None) -> "NetworkLearner":
        """In the model's shape, but for the king buckets, which may be split further."""
        buckets, _, width = model.output_weights.shape
        king_buckets = king_buckets or model.king_buckets
        has_dense = bool(model.dense_layers)
        learner = cls(
            width, buckets, model.is_mirrored, 0, king_buckets, has_dense_layers=has_dense
        )
        if dense := learner._dense(learner.parameters):
            dense.start_from(model.dense_layers)
        if king_buckets < model.king_buckets:
            raise ShapeError(f"{model.king_buckets} king buckets cannot become {king_buckets}")
        parents = np.zeros(king_buckets, int)
        parents[king_buckets_of(king_buckets)] = king_buckets_of(model.king_buckets)
        hidden = model.hidden_weights.reshape(-1, INPUTS, width)[parents]
        stored = hidden, model.hidden_biases, model.output_weights, model.output_biases
        pairs = zip(stored, UNITS, strict=True)
        learner.set_parts(*(np.asarray(part) / unit for part, unit in pairs))
        return learner

    def quantise(self, share: int = 0, shares: int = 1) -> None:
        """Call after the parameters change, once for each share of the work."""
        rows = self._weights.factor_row
        first, end = rows * share // shares, rows * (share + 1) // shares
        _round_rows(self._weights, wrap(NO_FACTORS), first, end)
        if share == 0:
            self._prepare_readers()

    def add_gradient(
        self, samples: NDArray[Any], objective: Objective, gradient: NDArray[Any]
    ) -> None:
        if not hasattr(self._own, "state"):
            self._own.state = new(Chunk)
            self._own.state.weights = self._weights
            self._own.state.sums = new_array(I16, SIDES * self._padded_width)
            self._own.state.readout = new_array(F32, len(self._weights.readout))
            self._own.state.stack_floats = new_array(StackFloats, self._weights.buckets)
        add_gradient(objective, wrap(samples, Sample), wrap(gradient), self._own.state)
        if objective.wants_gradient:
            self._collect_readers(self._own.state, gradient)
            hidden, biases, _, factors = self._split(gradient)
            hidden[:, OWN_KING].sum(axis=(0, 1), out=biases)  # every side has its king somewhere
            if self._king_buckets > 1:
                hidden.sum(axis=0, out=factors)

    def model(self) -> NetworkModel:
        hidden, biases, outputs, output_biases = (
            np.rint(part * unit) for part, unit in zip(self.parts(), UNITS, strict=True)
        )
        return NetworkModel(
            hidden.astype(np.int16),
            biases.astype(np.int16),
            outputs.astype(np.int16),
            output_biases.astype(np.int32),
            self._weights.is_mirrored,
            dense_layers=dense.models() if (dense := self._dense(self.parameters)) else (),
        )

    def parts(self) -> tuple[NDArray[Any], ...]:
        """Copies of the hidden weights and biases, and the output weights and biases."""
        hidden, biases, outputs, factors = self._split(self.parameters.copy())
        if self._king_buckets > 1:
            hidden = (hidden + factors).clip(-MAX_WEIGHT, MAX_WEIGHT)
        output_biases = self.parameters[self._output_biases].copy()
        return hidden.reshape(-1, self._weights.width), biases, outputs, output_biases

    def set_parts(self, *parts: NDArray[Any]) -> None:
        hidden, biases, outputs, factors = self._split(self.parameters)
        given, biases[:], outputs[:], self.parameters[self._output_biases] = parts
        hidden[:] = given.reshape(hidden.shape)
        if self._king_buckets > 1:
            factors[:] = hidden.mean(axis=0)
            hidden -= factors
        self.quantise()

    def paces(self, output: float, factoriser: float, dense: float) -> list[tuple[range, float]]:
        """Each run of the parameters, with its multiple of the learning rate."""
        weights, size = self._weights, len(self.parameters)
        hidden_end = (weights.bias_row + 1) * weights.width
        outputs_end, factors_end = weights.factor_row * weights.width, weights.first_output_bias
        biases_end = self._output_biases.stop
        first_size = (weights.buckets + 1) * math.prod(dense_shapes(weights.width)["first"])
        first_end = min(biases_end + first_size, size)
        return [
            (range(hidden_end), 1.0),
            (range(hidden_end, outputs_end), output),
            (range(outputs_end, factors_end), factoriser),
            (range(factors_end, biases_end), 1.0),
            (range(biases_end, first_end), dense),
            (range(first_end, size), dense * LATER_LAYERS_PACE),
        ]

    def stored_order(self) -> NDArray[Any]:
        """The parameters' indices as a checkpoint has them: by strip of 32 neurons, then row."""
        indices, rows_end = np.arange(len(self.parameters)), self._weights.first_output_bias
        by_row = indices[:rows_end].reshape(-1, self._weights.width // LANES, LANES)
        return np.append(by_row.swapaxes(0, 1), indices[rows_end:])

    def _prepare_readers(self) -> None:
        weights = self._weights
        readers = np.zeros(
            (weights.buckets, COLORS, weights.readers, self._padded_width), np.float32
        )
        readers[:, :, 0, : weights.width] = self._split(self.parameters)[2]
        if dense := self._dense(self.parameters):
            first = dense.layers()[0][0][..., :-COUNTS].reshape(
                -1, FIRST_WIDTH, COLORS, weights.width
            )
            readers[:, :, 1:, : weights.width] = first.swapaxes(1, 2)
            dense.copy_to(weights.stack_floats)
            fill_stacks(weights.stacks, dense.models())
        by_strip = readers.reshape(-1, self._padded_width // STRIP, STRIP).swapaxes(0, 1)
        view(weights.readout)[:] = by_strip.ravel()

    def _collect_readers(self, state: Chunk, gradient: NDArray[Any]) -> None:
        weights = self._weights
        by_strip = view(state.readout).reshape(self._padded_width // STRIP, -1, STRIP)
        readers = by_strip.swapaxes(0, 1).reshape(weights.buckets, COLORS, weights.readers, -1)
        readers = readers[..., : weights.width] / (HIDDEN_UNIT * HIDDEN_UNIT)
        by_strip[:] = 0
        self._split(gradient)[2][:] += readers[:, :, 0]
        if dense := self._dense(gradient):
            first = readers[:, :, 1:].swapaxes(1, 2).reshape(weights.buckets, FIRST_WIDTH, -1)
            dense.add_slopes(state.stack_floats, first)

    def _dense(self, values: NDArray[Any]) -> DenseParameters | None:
        weights, rest = self._weights, values[self._output_biases.stop :]
        return DenseParameters(rest, weights.width, weights.buckets) if len(rest) else None

    def _split(self, values: NDArray[Any]) -> tuple[NDArray[Any], ...]:
        """Views of the king buckets' rows, the hidden biases, the outputs and the factoriser."""
        weights = self._weights
        rows = values[: weights.first_output_bias].reshape(-1, weights.width)
        return (
            rows[: weights.bias_row].reshape(-1, INPUTS, weights.width),
            rows[weights.bias_row],
            rows[weights.bias_row + 1 : weights.factor_row].reshape(-1, COLORS, weights.width),
            rows[weights.factor_row :],
        )


def widened(model: NetworkModel, width: int, seed: int) -> NetworkModel:
    """With more neurons. The new ones have no output weights yet, so no score changes."""
    buckets, _, old_width = model.output_weights.shape
    if width <= old_width:
        raise ShapeError(f"a width of {old_width} cannot be widened to {width}")
    wide = NetworkLearner(width, buckets, model.is_mirrored, seed, model.king_buckets).model()
    wide.output_weights[:], wide.output_biases[:] = 0, model.output_biases
    for name in ("hidden_weights", "hidden_biases", "output_weights"):
        getattr(wide, name)[..., :old_width] = getattr(model, name)
    if not model.dense_layers:
        return wide
    first, *later = model.dense_layers
    new_inputs = np.repeat([old_width, COLORS * old_width], width - old_width)
    first = dataclasses.replace(first, weights=np.insert(first.weights, new_inputs, 0, axis=-1))
    return dataclasses.replace(wide, dense_layers=(first, *later))


def with_dense_layers(model: NetworkModel, seed: int) -> NetworkModel:
    """They are added if it has none, and change no score yet."""
    buckets, _, width = model.output_weights.shape
    layers = model.dense_layers or new_dense_layers(width, buckets, seed)
    return dataclasses.replace(model, dense_layers=layers)


@entry
def _round_rows(weights: Weights, no_factors: Floats, first: int, end: int) -> None:
    width = weights.width
    for row in range(first, end):
        own, factors = skip(weights.parameters, row * width), no_factors
        if row < weights.bias_row and weights.bias_row > INPUTS:
            factors = skip(weights.parameters, (weights.factor_row + row % INPUTS) * width)
        unit = HIDDEN_UNIT if row <= weights.bias_row else OUTPUT_UNIT
        for column in range(0, width, STRIP):
            out, count = skip(strip_at(weights, column), row * STRIP), min(width - column, STRIP)
            round_sums(out, skip(own, column), skip(factors, column), MAX_WEIGHT, unit, count)
