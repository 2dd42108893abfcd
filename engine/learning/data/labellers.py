"""The sources of labelled positions. Each is sent whole to the workers that make shards."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from plywise.engine.evaluation.network import NetworkModel
from plywise.engine.evaluation.weights_file import Model
from plywise.engine.learning.data.own_games import play_own_games
from plywise.engine.learning.data.recording import Recorder, make_room
from plywise.engine.learning.data.walks import Walk
from plywise.engine.learning.teaching.nnue_file import DIGITS_IN_A_NAME, digest_of, read_nnue
from plywise.engine.learning.teaching.pipe import running_teacher
from plywise.engine.learning.teaching.taught_games import play_taught_games
from plywise.engine.learning.teaching.walk_games import labelled_walk, new_walker


@dataclass(frozen=True)
class Recipe:
    """All that decides a shard's contents, besides its index and who labels it."""

    seed: int
    shard_size: int
    random_plies: int = 10
    exploration: float = 0.1
    depth: int | None = None
    nodes: int | None = None
    openings: tuple[str, ...] = (chess.STARTING_FEN,)


@dataclass(frozen=True)
class EngineLabeller:
    """Labels from a UCI engine."""

    command: tuple[str, ...]
    options: tuple[tuple[str, str], ...]
    lines: int = 1
    stride: int = 1
    own_plies: int = 0
    folder: str | None = None
    environment: tuple[tuple[str, str], ...] = ()

    def describe(self) -> dict[str, Any]:
        with running_teacher(self.command, self.folder, dict(self.environment)) as teacher:
            teacher.configure(self._all_options())
            pace = {"stride": self.stride, "own_plies": self.own_plies}
            return {"teacher": teacher.name, "options": self._all_options(), **pace}

    def label(self, recorder: Recorder, recipe: Recipe) -> NDArray[Any]:
        samples = make_room(recorder, recipe.shard_size)
        limits = {"depth": recipe.depth, "nodes": recipe.nodes}
        with running_teacher(self.command, self.folder, dict(self.environment)) as teacher:
            teacher.configure(self._all_options())
            limit = " ".join(f"{name} {value}" for name, value in limits.items() if value)
            play_taught_games(recorder, teacher, limit, self.stride, self.own_plies)
        return samples

    def _all_options(self) -> dict[str, str]:
        return dict(self.options) | ({"MultiPV": str(self.lines)} if self.lines > 1 else {})


@dataclass(frozen=True)
class SelfPlay:
    """Labels from the engine's own search."""

    model: Model

    def describe(self) -> dict[str, Any]:
        return {"weights": digest_of_model(self.model)}

    def label(self, recorder: Recorder, recipe: Recipe) -> NDArray[Any]:
        samples = make_room(recorder, recipe.shard_size)
        play_own_games(recorder, self.model, recipe.depth, recipe.nodes)
        return samples


@dataclass(frozen=True)
class NetworkLabeller:
    """Labels from the static output of Stockfish's network, on games that `model` plays.

    They are of one in `sample_rate` of the searches' evaluations, or else of side lines.
    """

    path: Path
    digest: str
    model: Model
    sample_rate: int = 0
    side_plies: int = 0

    @classmethod
    def by(
        cls, path: Path, model: Model, sample_rate: int = 0, side_plies: int = 0
    ) -> "NetworkLabeller":
        return cls(path.resolve(), digest_of(path), model, sample_rate, side_plies)

    def describe(self) -> dict[str, Any]:
        read_nnue(self.path, self.digest)  # a bad file is refused before any work
        name = f"Stockfish 17.1 network nn-{self.digest[:DIGITS_IN_A_NAME]}"
        return {
            "teacher": name,
            "weights": digest_of_model(self.model),
            "sample_rate": self.sample_rate,
            "side_plies": self.side_plies,
        }

    def label(self, recorder: Recorder, recipe: Recipe) -> Walk:
        teacher, share = (
            read_nnue(self.path, self.digest),
            self.sample_rate and 1 / self.sample_rate,
        )
        walker = new_walker(recorder, self.model, recipe.nodes or 0, share, self.side_plies)
        return labelled_walk(walker, recipe.openings, teacher, recipe.shard_size)


Labeller = EngineLabeller | SelfPlay | NetworkLabeller


def digest_of_model(model: Model) -> str:
    parts = model, *(model.dense_layers if isinstance(model, NetworkModel) else ())
    values = [value for part in parts for value in vars(part).values()]
    arrays = [value for value in values if isinstance(value, np.ndarray)]
    return hashlib.sha256(b"".join(map(bytes, arrays))).hexdigest()
