"""Fitting a model to a dataset by gradient descent, resumably."""

import dataclasses
import hashlib
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.errors import FileError
from plywise.engine.evaluation.linear import LinearModel
from plywise.engine.evaluation.weights_file import Model, write_model
from plywise.engine.files.outputs import is_empty
from plywise.engine.files.resuming import DIGITS, OtherWorkError, differences, digest_of
from plywise.engine.jit import aligned_copy, new, view
from plywise.engine.learning.adam import Adam
from plywise.engine.learning.data.dataset import Dataset
from plywise.engine.learning.linear_learner import LinearLearner
from plywise.engine.learning.network.learner import NetworkLearner
from plywise.engine.learning.objective import Objective
from plywise.engine.storage.atomic import write_atomically
from plywise.engine.storage.container import WRONG_CONTENTS, Format
from plywise.engine.storage.saving import saving_regularly

CHECKPOINT = Format("training checkpoint", 1)
CURVE_POINTS, CURVE_HEADER = 20, "samples,training_loss,validation_loss\n"
WARM_UP_SHARE = 0.01
MOST_USEFUL_THREADS = 8  # beyond this, adding up their gradients costs more than they save
FIRST_SETTINGS = ("epochs", "batch_size", "learning_rate", "result_weight", "seed", "weight_decay")

Learner = LinearLearner | NetworkLearner


@dataclass(frozen=True)
class Plan:
    epochs: int = 10
    batch_size: int = 4096
    learning_rate: float | None = None
    result_weight: float = 0.0
    seed: int = 1
    weight_decay: float | None = None
    # Times the learning rate. Weights that most samples touch have less noise in their gradients.
    output_pace: float = 1.0
    factoriser_pace: float = 1.0


@dataclass(frozen=True)
class CurvePoint:
    samples: int
    training_loss: float
    validation_loss: float


def learner_for(start: Model, king_buckets: int | None = None) -> Learner:
    if isinstance(start, LinearModel):
        return LinearLearner(start)
    return NetworkLearner.starting_from(start, king_buckets)


class Fit:
    """Beside `output`, a checkpoint lasts until the fit is done, and the loss curve stays."""

    def __init__(self, learner: Learner, data: Dataset, plan: Plan, output: Path) -> None:
        self.learner, self.data, self.plan, self.output = learner, data, plan, output
        self.checkpoint = output.with_name(f"{output.name}.checkpoint")
        self.curve_path = output.with_name(f"{output.name}.loss.csv")
        self.steps = plan.epochs * data.steps_per_epoch(plan.batch_size)
        self.step = 0
        self.curve: list[CurvePoint] = []
        self._loss, self._seen = 0.0, 0  # since the curve's last point
        decay = learner.weight_decay if plan.weight_decay is None else plan.weight_decay
        self._adam = Adam(learner.parameters, decay, learner.largest_parameter)
        self._paces = learner.paces(plan.output_pace, plan.factoriser_pace)
        self._provenance = {
            **learner.description,
            **dataclasses.asdict(plan),
            "positions": data.size,
            "labelled_by": sorted(data.labellers),
        }
        # Only release 1.0's settings are always named, so a new one changes no earlier identity.
        identifying = {
            name: value
            for name, value in self._provenance.items()
            if name in FIRST_SETTINGS or value != getattr(Plan, name, None)
        }
        inputs = repr([identifying, [path.name for path in data.shards], data.sizes])
        self._order = learner.stored_order()
        start = learner.parameters[self._order].tobytes()
        self._identity = hashlib.sha256(inputs.encode() + start).hexdigest()
        self._terms = self._provenance | {
            "shards": digest_of([[path.name for path in data.shards], data.sizes]),
            "start": hashlib.sha256(start).hexdigest()[:DIGITS],
        }
        if not is_empty(self.curve_path) and not self.curve_path.read_bytes().startswith(
            CURVE_HEADER.encode()
        ):
            raise FileError(
                f"{self.curve_path} is no loss curve: move it, or choose another output"
            )
        if self.checkpoint.exists():
            self._resume()

    def run(self, threads: int, report: Callable[["Fit"], None] = lambda _: None) -> Model:
        """Write and return the fitted model. `report` is called after every step."""
        gradients = [view(aligned_copy(np.zeros_like(self._adam.means))) for _ in range(threads)]
        with (
            saving_regularly(self._save) as save_if_due,
            ThreadPoolExecutor(threads) as pool,
            ThreadPoolExecutor(1) as conductor,  # out of signals' reach, so no step is half taken
        ):
            batches = self.data.batches(self.plan.batch_size, self.plan.seed, self.step, pool.map)
            while self.step < self.steps:
                conductor.submit(self._take_step, pool, next(batches), gradients).result()
                save_if_due()
                report(self)
        provenance = self._provenance | {"validation_loss": self.curve[-1].validation_loss}
        model = dataclasses.replace(self.learner.model(), provenance=provenance)
        write_model(self.output, model)
        self._write_curve()
        self.checkpoint.unlink()
        return model

    def losses(self) -> str | None:
        """The latest, in words."""
        if not self.curve:
            return None
        _, training, validation = dataclasses.astuple(self.curve[-1])
        return f"loss {training:.5f}, on {self.data.validation_name} {validation:.5f}"

    def _take_step(
        self, pool: ThreadPoolExecutor, batch: NDArray[Any], gradients: list[NDArray[Any]]
    ) -> None:
        self._loss += self._study(pool, batch, gradients, wants_gradient=True)
        self._seen += len(batch)
        self._descend(pool, gradients)
        if self.step * CURVE_POINTS // self.steps > len(self.curve):
            held_out, samples = self.data.validation, self.step * self.plan.batch_size
            unseen = self._study(pool, held_out, gradients, wants_gradient=False)
            self.curve.append(CurvePoint(samples, self._loss / self._seen, unseen / len(held_out)))
            self._loss, self._seen = 0.0, 0

    def _study(
        self,
        pool: ThreadPoolExecutor,
        samples: NDArray[Any],
        gradients: list[NDArray[Any]],
        *,
        wants_gradient: bool,
    ) -> float:
        """The summed loss. Each thread takes a share of the samples and has its own gradient."""

        def study(share: NDArray[Any], gradient: NDArray[Any]) -> float:
            objective = new(Objective)
            objective.result_weight, objective.wants_gradient = (
                self.plan.result_weight,
                wants_gradient,
            )
            self.learner.study(share, objective, gradient)
            return objective.loss

        return sum(pool.map(study, np.array_split(samples, len(gradients)), gradients))

    def _descend(self, pool: ThreadPoolExecutor, gradients: list[NDArray[Any]]) -> None:
        self.step += 1
        done = self.step / (self.steps + 1)
        rate = self.plan.learning_rate or self.learner.learning_rate
        rate *= min(done / WARM_UP_SHARE, 1) * (1 + math.cos(math.pi * done)) / 2
        shares = len(gradients)

        def step(share: int) -> None:
            for group, pace in self._paces:
                first, end = (group.start + len(group) * n // shares for n in (share, share + 1))
                self._adam.step(slice(first, end), gradients, self.step, rate, pace)

        list(pool.map(step, range(shares)))
        list(pool.map(lambda share: self.learner.settle(share, shares), range(shares)))

    def _arrays(self) -> dict[str, NDArray[Any]]:
        adam = self._adam
        return {"parameters": self.learner.parameters, "means": adam.means, "squares": adam.squares}

    def _save(self) -> None:
        curve = [dataclasses.astuple(point) for point in self.curve]
        details = {"identity": self._identity, "step": self.step, "curve": curve}
        details["terms"] = self._terms
        arrays = {name: values[self._order] for name, values in self._arrays().items()}
        CHECKPOINT.write(self.checkpoint, details, arrays)
        self._write_curve()

    def _resume(self) -> None:
        saved = CHECKPOINT.read(self.checkpoint)
        if saved.details.get("identity") != self._identity:
            before = saved.details.get("terms")
            found = differences(before, self._terms) if isinstance(before, dict) else ""
            advice = "Repeat them to resume, or delete it to start again"
            raise OtherWorkError(self.checkpoint, found or "other data or settings", advice)
        try:
            self.step = range(self.steps + 1).index(saved.details["step"])
            self.curve = [
                CurvePoint(int(n), float(a), float(b)) for n, a, b in saved.details["curve"]
            ]
            for name, values in self._arrays().items():
                values[self._order] = np.asarray_chkfinite(saved.arrays[name]).reshape(values.shape)
            if self.step == self.steps and not self.curve:
                raise ValueError("it has no losses")
        except WRONG_CONTENTS as error:
            raise FileError(f"{self.checkpoint} is damaged: delete it to start again") from error
        self.learner.settle()

    def _write_curve(self) -> None:
        rows = [f"{p.samples},{p.training_loss:.6f},{p.validation_loss:.6f}\n" for p in self.curve]
        write_atomically(self.curve_path, CURVE_HEADER + "".join(rows))
