"""Fitting a model to a dataset by gradient descent, resumably."""

import dataclasses
import hashlib
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.errors import PlywiseError
from plywise.engine.evaluation.linear import LinearModel
from plywise.engine.evaluation.weights_file import Model, write_model
from plywise.engine.files.atomic import write_atomically
from plywise.engine.files.container import Format
from plywise.engine.jit import aligned_copy, new, view
from plywise.engine.learning.adam import Adam
from plywise.engine.learning.dataset import Dataset
from plywise.engine.learning.linear_learner import LinearLearner
from plywise.engine.learning.network_learner import NetworkLearner
from plywise.engine.learning.objective import Objective

CHECKPOINT = Format("training checkpoint", 1)
CHECKPOINT_SECONDS = 30
CURVE_POINTS = 20
WARM_UP_SHARE = 0.01
MOST_USEFUL_THREADS = 8  # beyond this, adding up their gradients costs more than they save

Learner = LinearLearner | NetworkLearner


@dataclass(frozen=True)
class Plan:
    epochs: int = 10
    batch_size: int = 4096
    learning_rate: float | None = None
    result_weight: float = 0.0
    seed: int = 1
    weight_decay: float | None = None


@dataclass(frozen=True)
class CurvePoint:
    samples: int
    training_loss: float
    validation_loss: float

    def __str__(self) -> str:
        return f"loss {self.training_loss:.5f}, on held-out games {self.validation_loss:.5f}"


def learner_for(start: Model) -> Learner:
    if isinstance(start, LinearModel):
        return LinearLearner(start)
    return NetworkLearner.starting_from(start)


class Fit:
    """Beside `output`, a checkpoint lasts until the fit is done, and the loss curve stays."""

    def __init__(self, learner: Learner, data: Dataset, plan: Plan, output: Path) -> None:
        self.learner, self.data, self.plan, self.output = learner, data, plan, output
        self.checkpoint = output.with_name(f"{output.name}.checkpoint")
        self.curve_path = output.with_name(f"{output.name}.loss.csv")
        self.steps = plan.epochs * data.steps_per_epoch(plan.batch_size)
        self.step = 0
        self.curve: list[CurvePoint] = []
        decay = learner.weight_decay if plan.weight_decay is None else plan.weight_decay
        self._adam = Adam(learner.parameters, decay, learner.largest_parameter)
        self._provenance = {
            **learner.description,
            **dataclasses.asdict(plan),
            "positions": data.size,
            "labelled_by": sorted(data.labellers),
        }
        inputs = repr([self._provenance, [path.name for path in data.shards], data.sizes])
        self._identity = hashlib.sha256(inputs.encode() + learner.parameters.tobytes()).hexdigest()
        if self.checkpoint.exists():
            self._resume()

    def run(self, threads: int, report: Callable[["Fit"], None] = lambda _: None) -> Model:
        """Write and return the fitted model. `report` is called after every step."""
        self._save()  # finds an unwritable folder before the work, not after
        try:
            self._take_steps(threads, report)
        except KeyboardInterrupt:
            self._save()
            raise
        provenance = self._provenance | {"validation_loss": self.curve[-1].validation_loss}
        model = dataclasses.replace(self.learner.model(), provenance=provenance)
        write_model(self.output, model)
        self._write_curve()
        self.checkpoint.unlink()
        return model

    def _take_steps(self, threads: int, report: Callable[["Fit"], None]) -> None:
        gradients = [view(aligned_copy(np.zeros_like(self._adam.means))) for _ in range(threads)]
        batches = self.data.batches(self.plan.batch_size, self.plan.seed, self.step)
        loss, seen, last_saved = 0.0, 0, time.monotonic()
        with ThreadPoolExecutor(threads) as pool:
            while self.step < self.steps:
                batch = next(batches)
                loss += self._study(pool, batch, gradients, wants_gradient=True)
                seen += len(batch)
                self._descend(gradients)
                if self.step * CURVE_POINTS // self.steps > len(self.curve):
                    held_out = self.data.validation
                    unseen = self._study(pool, held_out, gradients, wants_gradient=False)
                    samples = self.step * self.plan.batch_size
                    self.curve.append(CurvePoint(samples, loss / seen, unseen / len(held_out)))
                    loss, seen = 0.0, 0
                if time.monotonic() - last_saved > CHECKPOINT_SECONDS:
                    self._save()
                    last_saved = time.monotonic()
                report(self)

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

        if len(gradients) == 1:
            return study(samples, gradients[0])
        return sum(pool.map(study, np.array_split(samples, len(gradients)), gradients))

    def _descend(self, gradients: list[NDArray[Any]]) -> None:
        total, *others = gradients
        for other in others:
            total += other
            other[:] = 0
        self.step += 1
        done = self.step / (self.steps + 1)
        rate = self.plan.learning_rate or self.learner.learning_rate
        rate *= min(done / WARM_UP_SHARE, 1) * (1 + math.cos(math.pi * done)) / 2
        self._adam.step(total, self.step, rate)

    def _arrays(self) -> dict[str, NDArray[Any]]:
        adam = self._adam
        return {"parameters": self.learner.parameters, "means": adam.means, "squares": adam.squares}

    def _save(self) -> None:
        curve = [dataclasses.astuple(point) for point in self.curve]
        details = {"identity": self._identity, "step": self.step, "curve": curve}
        CHECKPOINT.write(self.checkpoint, details, self._arrays())
        self._write_curve()

    def _resume(self) -> None:
        saved = CHECKPOINT.read(self.checkpoint)
        if saved.details["identity"] != self._identity:
            raise PlywiseError(
                f"{self.checkpoint} is from a fit with other data or settings: "
                "repeat them to resume, or delete it to start again"
            )
        self.step = saved.details["step"]
        self.curve = [CurvePoint(*point) for point in saved.details["curve"]]
        for name, values in self._arrays().items():
            values[:] = saved.arrays[name]

    def _write_curve(self) -> None:
        rows = [f"{p.samples},{p.training_loss:.6f},{p.validation_loss:.6f}\n" for p in self.curve]
        write_atomically(self.curve_path, "samples,training_loss,validation_loss\n" + "".join(rows))
