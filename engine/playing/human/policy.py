"""The human policy: its weights, their file, and the chances that they give."""

import functools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from plywise.engine.errors import FileError
from plywise.engine.jit import aligned_copy, new, view, wrap
from plywise.engine.playing.human.decisions import Decision, Decisions
from plywise.engine.playing.human.features import OF_MOVE, OF_POSITION
from plywise.engine.playing.human.network import (
    MAX_SECOND_WIDTH,
    MAX_WIDTH,
    RATING_POWERS,
    ForwardPass,
    PolicyWeights,
    find_chances,
)
from plywise.engine.rules import side_name
from plywise.engine.storage.container import WRONG_CONTENTS, Format

POLICY = Format("human policy", 1)
MAX_WEIGHT = 8.0
RATINGS = range(100, 4000)


def rating_in(tags: Mapping[str, str], color: chess.Color) -> int | None:
    """A player's, by the tags of a game."""
    found = re.match(r"[0-9]{1,5}", tags.get(f"{side_name(color)}Elo", ""))
    return int(found[0]) if found and int(found[0]) in RATINGS else None


def shapes_of(width: int, second_width: int) -> dict[str, tuple[int, int]]:
    context = 2 * width + second_width
    return {
        "of_move": (OF_MOVE.rows, width),
        "of_position": (OF_POSITION.rows, context),
        "of_rating": (RATING_POWERS, context),
        "second": (second_width, width),
        "output": (1, second_width),
    }


def matrices_in(parameters: NDArray[Any], width: int, second_width: int) -> dict[str, NDArray[Any]]:
    """Views of a flat array that holds them one after another."""
    shapes = shapes_of(width, second_width)
    parts = np.split(parameters, np.cumsum([math.prod(shape) for shape in shapes.values()]))
    return {name: part.reshape(shapes[name]) for name, part in zip(shapes, parts, strict=False)}


def point_at(
    weights: PolicyWeights, parameters: NDArray[Any], width: int, second_width: int
) -> PolicyWeights:
    weights.width, weights.second_width, weights.context_width = (
        width,
        second_width,
        2 * width + second_width,
    )
    for name, matrix in matrices_in(parameters, width, second_width).items():
        setattr(weights, name, wrap(matrix))
    return weights


@dataclass(frozen=True, eq=False)
class Policy:
    parameters: NDArray[np.float32]
    width: int
    second_width: int
    ratings: tuple[int, int]
    """The lowest and the highest that it has seen enough of. Others are taken as the nearest."""
    provenance: dict[str, Any] = field(default_factory=dict)

    @functools.cached_property
    def weights(self) -> PolicyWeights:
        return point_at(new(PolicyWeights), self.parameters, self.width, self.second_width)

    def chances(
        self, forward: ForwardPass, decisions: Decisions, row: np.void, ratings: Sequence[float]
    ) -> NDArray[np.float64]:
        """Of each legal move in one of the `decisions`: a line for each of `ratings`."""
        decision = Decision(*row.tolist())
        known = np.clip(np.array(ratings, float), *self.ratings)
        found = np.empty((len(ratings), decision.choices))
        find_chances(self.weights, forward, decisions.records, decision, wrap(known), wrap(found))
        return found


@functools.cache
def shipped_policy() -> Policy:
    return read_policy(Path(__file__).parent / "data" / "lichess.policy")


def write_policy(path: Path, policy: Policy) -> None:
    matrices = matrices_in(policy.parameters.astype(np.float16), policy.width, policy.second_width)
    POLICY.write(path, {"ratings": policy.ratings, "provenance": policy.provenance}, matrices)


def read_policy(path: Path) -> Policy:
    """Read a policy's file, or raise `FileError` with the cause."""
    contents = POLICY.read(path)
    try:
        second_width, width = contents.arrays["second"].shape
        shapes = shapes_of(width, second_width)
        if {name: each.shape for name, each in contents.arrays.items()} != shapes:
            raise ValueError("its arrays do not fit the features")
        if not (0 < width <= MAX_WIDTH and 0 < second_width <= MAX_SECOND_WIDTH):
            raise ValueError(
                f"its layers may have at most {MAX_WIDTH} and {MAX_SECOND_WIDTH} neurons"
            )
        parameters = np.concatenate([contents.arrays[name].ravel() for name in shapes], dtype="f4")
        if not np.abs(parameters).max() <= MAX_WEIGHT:
            raise ValueError(f"its weights go beyond ±{MAX_WEIGHT}")
        lowest, highest = map(int, contents.details["ratings"])
        if lowest > highest or lowest not in RATINGS or highest not in RATINGS:
            raise ValueError("its ratings are out of range")
        provenance = dict(contents.details["provenance"])
    except KeyError as error:
        raise FileError(f"{path} cannot be used: it lacks {error}") from error
    except WRONG_CONTENTS as error:
        raise FileError(f"{path} cannot be used: {error}") from error
    return Policy(
        view(aligned_copy(parameters)), width, second_width, (lowest, highest), provenance
    )
