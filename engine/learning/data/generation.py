"""Filling a folder with shards, on any `Executor`."""

import dataclasses
import functools
import hashlib
import json
import random
from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from plywise.engine.errors import FileError
from plywise.engine.evaluation.weights_file import shipped_model
from plywise.engine.files.outputs import is_empty
from plywise.engine.files.resuming import require_same
from plywise.engine.jobs import Jobs
from plywise.engine.learning.data.labellers import Labeller, Recipe, digest_of_model
from plywise.engine.learning.data.recording import new_recorder
from plywise.engine.learning.data.shards import origin_of, shard_path, write_shard
from plywise.engine.learning.data.walks import Walk
from plywise.engine.storage.container import DamagedError

# The built-in networks of earlier releases. What they began, the present one may go on with.
EARLIER_NETWORKS = (
    "1dc9bac930688d9a12605ccd3419c61cbd2d3494d2e1ce75e4f1a4d67f2cd638",
    "d89eb6cdc3f4bf6447f9b821d3b518f6f23b50dc1ec6d5d6c21a1cceb79fd3e5",
)
OPENINGS_PER_SHARD = 1000  # more than most shards have games


def make_shard(recipe: Recipe, labeller: Labeller, index: int) -> NDArray[Any] | Walk:
    seed, count = f"{recipe.seed}/{index}", min(len(recipe.openings), OPENINGS_PER_SHARD)
    openings = tuple(random.Random(seed).sample(recipe.openings, count))
    recorder = new_recorder(seed, openings, recipe.random_plies, recipe.exploration)
    return labeller.label(recorder, dataclasses.replace(recipe, openings=openings))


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
    # A shard from before a setting existed was made as its default would make it.
    fields = (*dataclasses.fields(recipe), *dataclasses.fields(labeller))
    unsaid: dict[str, Any] = {field.name: field.default for field in fields if field.name in origin}
    for settings in (origin, unsaid):
        settings["openings"] = hashlib.sha256("\n".join(settings["openings"]).encode()).hexdigest()
    paths = [shard_path(folder, recipe.seed, index) for index in range(shards)]
    missing = [index for index, path in enumerate(paths) if not _is_done(path, origin, unsaid)]
    report((done := shards - len(missing)) * recipe.shard_size)
    jobs = Jobs(executor, functools.partial(make_shard, recipe, labeller), slots)
    for index, shard in jobs.results(missing):
        write_shard(paths[index], origin, shard)
        report((done := done + 1) * recipe.shard_size)


@functools.cache
def _built_in_networks() -> tuple[str, ...]:
    return *EARLIER_NETWORKS, digest_of_model(shipped_model("network"))


def _is_done(path: Path, origin: dict[str, Any], unsaid: dict[str, Any]) -> bool:
    try:
        stored = unsaid | origin_of(path)
    except FileError as error:
        if is_empty(path) or isinstance(error, DamagedError):
            return False
        raise FileError(f"{error}: choose another folder or --seed") from error
    if all(each.get("weights") in _built_in_networks() for each in (stored, origin)):
        stored["weights"] = origin["weights"]
    # A shard begins alike whatever its size, so a small one can be made again, larger.
    size, stored["shard_size"] = stored.get("shard_size"), origin["shard_size"]
    require_same(path, stored, origin, "Repeat its settings, or choose another folder or --seed")
    return isinstance(size, int) and size >= origin["shard_size"]
