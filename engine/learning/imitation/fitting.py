"""Fitting the policy to people's moves by gradient descent, resumably."""

import dataclasses
import hashlib
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.errors import PlywiseError
from plywise.engine.files.resuming import DIGITS, digest_of
from plywise.engine.jit import aligned_copy, new, view, wrap
from plywise.engine.learning.imitation.examples import Examples
from plywise.engine.learning.imitation.gradient import BackwardPass, add_gradient
from plywise.engine.learning.imitation.identities import NAME_DIGITS, identity_of_fit
from plywise.engine.playing.human.decisions import Decision
from plywise.engine.playing.human.policy import MAX_WEIGHT, Policy, point_at, shapes_of
from plywise.engine.training.adam import Adam
from plywise.engine.training.checkpoint import CHECKPOINT, Checkpoint, checkpoint_beside
from plywise.engine.training.loop import train

WIDTH, SECOND_WIDTH = 64, 16
INITIAL_DEVIATIONS = {
    "of_move": 0.03,
    "of_position": 0.005,
    "of_rating": 0.05,
    "second": 0.12,
    "output": 0.25,
}
RATE_AFRESH, RATE_TO_ADAPT = 0.004, 0.0005
WEIGHT_DECAY = 0.1
CHUNK_SIZE, CHUNKS_IN_A_BATCH = 128, 8  # each chunk is from one file of examples
WARM_UP_SHARE = 0.02
RARE_SHARE = 0.003  # of the moves; ratings beyond these, at each end, count as unknown
LOSS_SMOOTHING = 0.98

Chunk = tuple[Examples, NDArray[Any]]


@dataclass(frozen=True)
class PolicyFitSettings:
    epochs: int = 3
    learning_rate: float | None = None
    seed: int = 1


class PolicyFit:
    """It adapts `start`, or else begins afresh. Its checkpoint is kept beside `output`."""

    def __init__(
        self,
        example_files: Sequence[Examples],
        start: Policy | None,
        settings: PolicyFitSettings,
        output: Path,
    ) -> None:
        self.settings, self.loss = settings, math.nan
        choices = [(examples, examples.choices(held_out=False)) for examples in example_files]
        self._choices = [(examples, rows[rows["choices"] > 1]) for examples, rows in choices]
        chunks = sum(math.ceil(len(rows) / CHUNK_SIZE) for _, rows in self._choices)
        if not chunks:
            raise PlywiseError("there are too few games to learn from")
        self.steps = math.ceil(settings.epochs * chunks / CHUNKS_IN_A_BATCH)
        self._rate = settings.learning_rate or (RATE_TO_ADAPT if start else RATE_AFRESH)
        self.policy = self._first_policy(start)
        self._adam = Adam(self.policy.parameters, WEIGHT_DECAY, MAX_WEIGHT)
        terms, names = dataclasses.asdict(settings), [each.path.name for each in example_files]
        first = self.policy.parameters.tobytes()
        identity = identity_of_fit(terms, names, first)
        terms |= {"games": digest_of(names), "start": hashlib.sha256(first).hexdigest()[:DIGITS]}
        self.checkpoint = Checkpoint(checkpoint_beside(output), self._adam, identity, terms)
        _adopt_from(example_files[0].path.parent, self.checkpoint)
        self.step = self.checkpoint.resume(self.steps)

    def run(self, report: Callable[["PolicyFit"], None] = lambda _: None) -> Policy:
        """`report` is called after every step."""
        policy, backward = self.policy, new(BackwardPass)
        gradient = view(aligned_copy(np.zeros_like(policy.parameters)))
        point_at(backward.gradient, gradient, policy.width, policy.second_width)
        chunks = itertools.islice(self._chunks(), self.step * CHUNKS_IN_A_BATCH, None)
        train(
            iter(lambda: list(itertools.islice(chunks, CHUNKS_IN_A_BATCH)), []),
            lambda batch: self._take_step(batch, backward, gradient),
            lambda: self.checkpoint.save(self.step),
            lambda _: report(self),
        )
        return policy

    def _first_policy(self, start: Policy | None) -> Policy:
        seen = np.concatenate([rows["rating"] for _, rows in self._choices])
        lowest, highest = map(int, np.quantile(seen, [RARE_SHARE, 1 - RARE_SHARE]))
        games = sum(int((~examples.is_held_out).sum()) for examples, _ in self._choices)
        provenance = {**dataclasses.asdict(self.settings), "games": games, "moves": len(seen)}
        if start:
            ratings = min(lowest, start.ratings[0]), max(highest, start.ratings[1])
            parameters, provenance["adapted_from"] = start.parameters, start.provenance
            return Policy(
                view(aligned_copy(parameters)), start.width, start.second_width, ratings, provenance
            )
        rng = np.random.default_rng(self.settings.seed)
        shapes = shapes_of(WIDTH, SECOND_WIDTH).items()
        parts = [
            rng.normal(0, INITIAL_DEVIATIONS[name], math.prod(shape)) for name, shape in shapes
        ]
        parameters = np.concatenate(parts, dtype=np.float32)
        return Policy(
            view(aligned_copy(parameters)), WIDTH, SECOND_WIDTH, (lowest, highest), provenance
        )

    def _chunks(self) -> Iterator[Chunk]:
        rng = np.random.default_rng(self.settings.seed)
        for _ in range(self.settings.epochs):
            chunks = []
            for examples, rows in self._choices:
                order = rng.permutation(len(rows))
                starts = range(0, len(rows), CHUNK_SIZE)
                chunks += [(examples, rows, order[at : at + CHUNK_SIZE]) for at in starts]
            for number in rng.permutation(len(chunks)):
                examples, rows, some = chunks[number]
                yield examples, rows[some]

    def _take_step(
        self, batch: list[Chunk], backward: BackwardPass, gradient: NDArray[Any]
    ) -> None:
        weights, loss = self.policy.weights, 0.0
        for examples, rows in batch:
            loss += add_gradient(
                weights, backward, examples.decisions.records, wrap(rows, Decision)
            )
        loss /= sum(len(rows) for _, rows in batch)
        self.loss = loss if math.isnan(self.loss) else loss + LOSS_SMOOTHING * (self.loss - loss)
        self.step += 1
        done = self.step / (self.steps + 1)
        rate = self._rate * min(done / WARM_UP_SHARE, 1) * (1 - done)
        self._adam.step(slice(None), [gradient], self.step, rate)


def _adopt_from(folder: Path, checkpoint: Checkpoint) -> None:
    """Release 1.1.0 kept it with the examples, and its identity in its name."""
    earlier = folder / f"{checkpoint.identity[:NAME_DIGITS]}.checkpoint"
    if earlier.exists() and not checkpoint.path.exists():
        saved = CHECKPOINT.read(earlier)
        details = saved.details | {"identity": checkpoint.identity, "terms": checkpoint.terms}
        CHECKPOINT.write(checkpoint.path, details, saved.arrays)
        earlier.unlink()
