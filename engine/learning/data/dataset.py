"""Streaming shuffled batches from more shards than fit in memory."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.learning.data.samples import GAMES_PER_HELD_OUT, SAMPLE
from plywise.engine.learning.data.shards import read_shard

MAX_HELD_OUT = 300_000
# The pool being read, the one being replaced, and the order to shuffle it into.
SAMPLES_PER_MEGABYTE = 2**20 // (2 * SAMPLE.itemsize + 8)

# Like `map`, perhaps in several threads.
Mapper = Callable[..., Iterable[Any]]


class Dataset:
    """Shards are read a pool at a time, in a new order each epoch, and each pool is shuffled.

    If any hold search trees, only their held-out games, which are searched deeply, validate.
    """

    def __init__(
        self,
        shards: Sequence[Path],
        megabytes: int = 512,
        report: Callable[[int], None] = lambda _: None,
        mapper: Mapper = map,
    ) -> None:
        self.shards, self.labellers = list(shards), set[str]()
        self.sizes: list[int] = []

        def survey(path: Path) -> tuple[dict[str, Any], int, NDArray[Any]]:
            origin, samples = read_shard(path)
            is_held_out = _is_held_out(samples)
            kept = samples[is_held_out][: math.ceil(MAX_HELD_OUT / len(shards))].copy()
            return origin, int((~is_held_out).sum()), kept

        of_trees, others = list[NDArray[Any]](), list[NDArray[Any]]()
        for origin, size, kept in mapper(survey, shards):
            self.labellers.add(str(origin.get("teacher", "self-play")))
            self.sizes.append(size)
            (of_trees if origin.get("sample_rate") else others).append(kept)
            report(len(self.sizes))
        self.validation: NDArray[Any] = np.concatenate(of_trees or others)
        self.validation_name = "the trees of deep searches" if of_trees else "held-out games"
        self.size = sum(self.sizes)
        if not self.size or not len(self.validation):
            raise PlywiseError("the training data must hold at least two games")
        self._pools = min(math.ceil(self.size / (megabytes * SAMPLES_PER_MEGABYTE)), len(shards))

    def steps_per_epoch(self, batch_size: int) -> int:
        return math.ceil(self.size / batch_size)

    def batches(
        self, batch_size: int, seed: int, first_step: int, mapper: Mapper = map
    ) -> Iterator[NDArray[Any]]:
        """Endless batches. Starting at a later step gives the same ones as running up to it."""
        to_skip = first_step
        for epoch in itertools.count():
            order = np.random.default_rng([seed, epoch]).permutation(len(self.shards))
            for number, members in enumerate(np.array_split(order, self._pools)):
                starts = range(0, sum(self.sizes[member] for member in members), batch_size)
                if to_skip < len(starts):
                    chance = np.random.default_rng([seed, epoch, number + 1])
                    pool = self._shuffled(members, chance, mapper)
                    yield from (pool[start : start + batch_size] for start in starts[to_skip:])
                to_skip = max(to_skip - len(starts), 0)

    def _shuffled(
        self, members: NDArray[Any], chance: np.random.Generator, mapper: Mapper
    ) -> NDArray[Any]:
        ends = np.cumsum([self.sizes[member] for member in members])
        # As opaque records, which NumPy copies whole instead of field by field.
        pool = np.empty(ends[-1], f"V{SAMPLE.itemsize}")

        def scatter(member: int, places: NDArray[Any]) -> None:
            samples = read_shard(self.shards[member])[1]
            kept = samples.view(pool.dtype)[~_is_held_out(samples)]
            if len(kept) != len(places):
                raise FileError(f"{self.shards[member]} has changed during the fit")
            pool[places] = kept

        list(mapper(scatter, members, np.split(chance.permutation(len(pool)), ends[:-1])))
        return pool.view(SAMPLE)


def _is_held_out(samples: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(samples["game"] % GAMES_PER_HELD_OUT == 0)
