"""Reading and writing weights, of either model."""

import dataclasses
import functools
import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.errors import FileError
from plywise.engine.evaluation.dense_layers import DenseModel, dense_shapes
from plywise.engine.evaluation.features import FEATURES
from plywise.engine.evaluation.linear import STAGES, LinearModel
from plywise.engine.evaluation.network import (
    HIDDEN_UNIT,
    INPUTS,
    MAX_WEIGHT,
    OUTPUT_UNIT,
    NetworkModel,
    ShapeError,
    check_shape,
)
from plywise.engine.evaluation.scale import Calibration
from plywise.engine.jit.byte_vectors import BYTE_CEILING
from plywise.engine.storage.container import WRONG_CONTENTS, Contents, Format, read_any

# Version 2 adds king buckets, and version 3 dense layers.
NETWORK = Format("network", 3)
LINEAR = Format("linear weights", 1)
LARGEST_DENSE_BIAS = 2**24

Model = LinearModel | NetworkModel


@functools.cache
def shipped_model(evaluation: str) -> Model:
    """The built-in weights for "network" or "linear"."""
    return read_model(Path(__file__).parent / "data" / f"{evaluation}.weights")


def kind_of_model(model: Model) -> str:
    return "linear" if isinstance(model, LinearModel) else "network"


def write_model(path: Path, model: Model) -> None:
    details = {"calibration": dataclasses.asdict(model.calibration), "provenance": model.provenance}
    if isinstance(model, LinearModel):
        features = {name: model.weights[indices] for name, (_, indices) in FEATURES.items()}
        LINEAR.write(path, details, features)
        return
    buckets, _, width = model.output_weights.shape
    shape = {"width": width, "buckets": buckets, "mirrored": model.is_mirrored}
    arrays = {name: getattr(model, name) for name in _network_layout(width, buckets, 1)}
    for name, layer in zip(dense_shapes(width), model.dense_layers, strict=False):
        arrays |= {f"{name}_weights": layer.weights, f"{name}_biases": layer.biases}
    shape |= {"king_buckets": model.king_buckets, "dense_layers": bool(model.dense_layers)}
    NETWORK.write(path, details | shape, arrays)


def read_model(path: Path) -> Model:
    """Read a weights file, or raise `FileError` with the cause."""
    contents = read_any(path, NETWORK, LINEAR)
    try:
        # Release 1.1.0 stored one field of the calibration apart.
        calibration = Calibration(
            **contents.details["calibration"], **contents.details.get("reviews", {})
        )
        if not all(1 <= value < math.inf for value in dataclasses.astuple(calibration)):
            raise ValueError("its calibration is out of range")
        model = _network(contents) if contents.kind == NETWORK.kind else _linear(contents)
        provenance = dict(contents.details["provenance"])
        return dataclasses.replace(model, calibration=calibration, provenance=provenance)
    except KeyError as error:
        raise FileError(f"{path} cannot be used: it lacks {error}") from error
    except (*WRONG_CONTENTS, ShapeError) as error:
        raise FileError(f"{path} cannot be used: {error}") from error


def _linear(contents: Contents) -> LinearModel:
    parts = [
        _checked(contents, name, (len(indices), STAGES), np.int16, math.inf)
        for name, (_, indices) in FEATURES.items()
    ]
    return LinearModel(np.concatenate(parts))


def _network(contents: Contents) -> NetworkModel:
    width, buckets = contents.details["width"], contents.details["buckets"]
    king_buckets = contents.details.get("king_buckets", 1)
    check_shape(width, buckets, king_buckets)
    layout = _network_layout(width, buckets, king_buckets)
    arrays = [_checked(contents, name, *expected) for name, expected in layout.items()]
    dense_layers = tuple(
        DenseModel(
            _checked(contents, f"{name}_weights", (buckets, *shape), np.int8, BYTE_CEILING),
            _checked(contents, f"{name}_biases", (buckets, shape[0]), np.int32, LARGEST_DENSE_BIAS),
        )
        for name, shape in dense_shapes(width).items()
        if contents.details.get("dense_layers")
    )
    is_mirrored = bool(contents.details["mirrored"])
    return NetworkModel(
        arrays[0], arrays[1], arrays[2], arrays[3], is_mirrored, dense_layers=dense_layers
    )


def _network_layout(
    width: int, buckets: int, king_buckets: int
) -> dict[str, tuple[tuple[int, ...], Any, float]]:
    """Each array's shape, item type and largest magnitude."""
    return {
        "hidden_weights": (
            (king_buckets * INPUTS, width),
            np.int16,
            round(MAX_WEIGHT * HIDDEN_UNIT),
        ),
        "hidden_biases": ((width,), np.int16, round(MAX_WEIGHT * HIDDEN_UNIT)),
        "output_weights": ((buckets, 2, width), np.int16, round(MAX_WEIGHT * OUTPUT_UNIT)),
        "output_biases": ((buckets,), np.int32, math.inf),
    }


def _checked(
    contents: Contents, name: str, shape: tuple[int, ...], item: Any, largest: float
) -> NDArray[Any]:
    values = contents.arrays[name]
    if values.shape != shape or values.dtype != item:
        raise ValueError(f"{name} is {values.dtype} {values.shape}, not {np.dtype(item)} {shape}")
    if values.max() > largest or values.min() < -largest:
        raise ValueError(f"{name} goes beyond ±{largest} and could overflow")
    return values
