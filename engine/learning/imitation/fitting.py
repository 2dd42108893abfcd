"""Fitting the policy to studied games by gradient descent, resumably."""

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

from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.jit import aligned_copy, new, view, wrap
from plywise.engine.learning.adam import Adam
from plywise.engine.learning.fitting import CHECKPOINT
from plywise.engine.learning.imitation.examples import Study
from plywise.engine.learning.imitation.gradient import Lesson, learn
from plywise.engine.playing.human.decisions import Decision
from plywise.engine.playing.human.policy import MAX_WEIGHT, Policy, point_at, shapes_of
from plywise.engine.storage.container import WRONG_CONTENTS
from plywise.engine.storage.saving import saving_regularly

WIDTH, NARROW = 64, 16
FIRST_SPREADS = {
    "of_move": 0.03,
    "of_position": 0.005,
    "of_rating": 0.05,
    "second": 0.12,
    "output": 0.25,
}
RATE_AFRESH, RATE_TO_ADAPT = 0.004, 0.0005
WEIGHT_DECAY = 0.1
HANDFUL, HANDFULS_IN_A_BATCH = 128, 8  # each handful is from one study
WARM_UP_SHARE = 0.02
RARE_SHARE = 0.003  # of the moves; ratings beyond these, at each end, count as unknown
LOSS_MEMORY = 0.98

Handful = tuple[Study, NDArray[Any]]


@dataclass(frozen=True)
class Plan:
    epochs: int = 3
    learning_rate: float | None = None
    seed: int = 1


class Imitation:
    """It adapts `start`, or else begins afresh. Its checkpoint is kept in `folder`."""

    def __init__(
        self, studies: Sequence[Study], start: Policy | None, plan: Plan, folder: Path
    ) -> None:
        self.plan, self.step, self.loss = plan, 0, math.nan
        choices = [(study, study.choices(held_out=False)) for study in studies]
        self._choices = [(study, rows[rows["choices"] > 1]) for study, rows in choices]
        handfuls = sum(math.ceil(len(rows) / HANDFUL) for _, rows in self._choices)
        if not handfuls:
            raise PlywiseError("there are too few games to learn from")
        self.steps = math.ceil(plan.epochs * handfuls / HANDFULS_IN_A_BATCH)
        self._rate = plan.learning_rate or (RATE_TO_ADAPT if start else RATE_AFRESH)
        self.policy = self._first_policy(start)
        self._adam = Adam(self.policy.numbers, WEIGHT_DECAY, MAX_WEIGHT)
        inputs = repr([plan, [study.path.name for study in studies]]).encode()
        identity = hashlib.sha256(inputs + self.policy.numbers.tobytes()).hexdigest()[:16]
        self.checkpoint = folder / f"{identity}.checkpoint"
        if self.checkpoint.exists():
            self._resume()

    def run(self, report: Callable[["Imitation"], None] = lambda _: None) -> Policy:
        """`report` is called after every step."""
        policy, lesson = self.policy, new(Lesson)
        slopes = view(aligned_copy(np.zeros_like(policy.numbers)))
        point_at(lesson.slopes, slopes, policy.width, policy.narrow)
        handfuls = itertools.islice(self._handfuls(), self.step * HANDFULS_IN_A_BATCH, None)
        with saving_regularly(self._save) as save_if_due:
            while batch := list(itertools.islice(handfuls, HANDFULS_IN_A_BATCH)):
                loss = sum(
                    learn(policy.weights, lesson, study.decisions.archive, wrap(rows, Decision))
                    for study, rows in batch
                ) / sum(len(rows) for _, rows in batch)
                self._descend(slopes)
                is_first = math.isnan(self.loss)
                self.loss = loss if is_first else loss + LOSS_MEMORY * (self.loss - loss)
                save_if_due()
                report(self)
        return policy

    def _first_policy(self, start: Policy | None) -> Policy:
        seen = np.concatenate([rows["rating"] for _, rows in self._choices])
        lowest, highest = map(int, np.quantile(seen, [RARE_SHARE, 1 - RARE_SHARE]))
        games = sum(int((~study.is_held_out).sum()) for study, _ in self._choices)
        provenance = {**dataclasses.asdict(self.plan), "games": games, "moves": len(seen)}
        if start:
            ratings = min(lowest, start.ratings[0]), max(highest, start.ratings[1])
            numbers, provenance["adapted_from"] = start.numbers, start.provenance
            return Policy(
                view(aligned_copy(numbers)), start.width, start.narrow, ratings, provenance
            )
        chance = np.random.default_rng(self.plan.seed)
        shapes = shapes_of(WIDTH, NARROW).items()
        parts = [chance.normal(0, FIRST_SPREADS[name], math.prod(shape)) for name, shape in shapes]
        numbers = np.concatenate(parts, dtype=np.float32)
        return Policy(view(aligned_copy(numbers)), WIDTH, NARROW, (lowest, highest), provenance)

    def _handfuls(self) -> Iterator[Handful]:
        chance = np.random.default_rng(self.plan.seed)
        for _ in range(self.plan.epochs):
            handfuls = []
            for study, rows in self._choices:
                order = chance.permutation(len(rows))
                starts = range(0, len(rows), HANDFUL)
                handfuls += [(study, rows, order[at : at + HANDFUL]) for at in starts]
            for number in chance.permutation(len(handfuls)):
                study, rows, some = handfuls[number]
                yield study, rows[some]

    def _descend(self, slopes: NDArray[Any]) -> None:
        self.step += 1
        done = self.step / (self.steps + 1)
        rate = self._rate * min(done / WARM_UP_SHARE, 1) * (1 - done)
        self._adam.step(slice(None), [slopes], self.step, rate)

    def _arrays(self) -> dict[str, NDArray[Any]]:
        adam = self._adam
        return {"parameters": adam.parameters, "means": adam.means, "squares": adam.squares}

    def _save(self) -> None:
        CHECKPOINT.write(self.checkpoint, {"step": self.step}, self._arrays())

    def _resume(self) -> None:
        saved = CHECKPOINT.read(self.checkpoint)
        try:
            self.step = range(self.steps + 1).index(saved.details["step"])
            for name, values in self._arrays().items():
                values[:] = np.asarray_chkfinite(saved.arrays[name])
        except WRONG_CONTENTS as error:
            raise FileError(f"{self.checkpoint} is damaged: delete it to start again") from error
