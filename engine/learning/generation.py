"""Filling a folder with shards, on any `Executor`."""

import dataclasses
import hashlib
import itertools
import json
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.evaluation.weights_file import Model
from plywise.engine.learning.own_games import play_own_games
from plywise.engine.learning.recording import Recorder, new_recorder
from plywise.engine.learning.shards import SHARD, shard_path, write_shard
from plywise.engine.learning.taught_games import play_taught_games
from plywise.engine.learning.teacher import running_teacher


@dataclass(frozen=True)
class Recipe:
    """All that decides a shard's contents, besides its index and who labels it."""

    seed: int
    shard_size: int
    random_plies: int = 10
    exploration: float = 0.1
    depth: int | None = None
    nodes: int | None = None


@dataclass(frozen=True)
class Taught:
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

    def fill(self, recorder: Recorder, recipe: Recipe) -> None:
        limits = {"depth": recipe.depth, "nodes": recipe.nodes}
        with running_teacher(self.command, self.folder, dict(self.environment)) as teacher:
            teacher.configure(self._all_options())
            limit = " ".join(f"{name} {value}" for name, value in limits.items() if value)
            play_taught_games(recorder, teacher, limit, self.stride, self.own_plies)

    def _all_options(self) -> dict[str, str]:
        return dict(self.options) | ({"MultiPV": str(self.lines)} if self.lines > 1 else {})


@dataclass(frozen=True)
class SelfPlay:
    """Labels from the engine's own search."""

    model: Model

    def describe(self) -> dict[str, Any]:
        arrays = [value for value in vars(self.model).values() if isinstance(value, np.ndarray)]
        return {"weights": hashlib.sha256(b"".join(map(bytes, arrays))).hexdigest()}

    def fill(self, recorder: Recorder, recipe: Recipe) -> None:
        play_own_games(recorder, self.model, recipe.depth, recipe.nodes)


Labeller = Taught | SelfPlay


def make_shard(recipe: Recipe, labeller: Labeller, index: int) -> NDArray[Any]:
    recorder, samples = new_recorder(
        f"{recipe.seed}/{index}", recipe.shard_size, recipe.random_plies, recipe.exploration
    )
    labeller.fill(recorder, recipe)
    return samples


def generate(
    folder: Path,
    recipe: Recipe,
    labeller: Labeller,
    shards: int,
    executor: Executor,
    slots: int,
    report: Callable[[int], None],
) -> None:
    """Make whichever of the first `shards` shards are missing or damaged.

    `report` is told how many positions are on disk, at the start and after each shard.
    """
    origin = json.loads(json.dumps(dataclasses.asdict(recipe) | labeller.describe()))
    paths = [shard_path(folder, recipe.seed, index) for index in range(shards)]
    missing = [index for index, path in enumerate(paths) if not _is_done(path, origin)]
    done, waiting = shards - len(missing), iter(missing)
    running: dict[Future[NDArray[Any]], Path] = {}
    while True:
        report(done * recipe.shard_size)
        for index in itertools.islice(waiting, slots - len(running)):
            running[executor.submit(make_shard, recipe, labeller, index)] = paths[index]
        if not running:
            return
        for finished in wait(running, return_when=FIRST_COMPLETED).done:
            write_shard(running.pop(finished), origin, finished.result())
            done += 1


def _is_done(path: Path, origin: dict[str, Any]) -> bool:
    try:
        stored = SHARD.read(path).details
    except FileError:
        return False
    if changed := sorted(name for name in origin | stored if origin.get(name) != stored.get(name)):
        raise PlywiseError(
            f"{path} was made with other settings ({', '.join(changed)}): "
            "repeat them to resume, or choose another folder or --seed"
        )
    return True
