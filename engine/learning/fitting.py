"""Fitting a model to a dataset by gradient descent, resumably."""

import dataclasses
import hashlib
import itertools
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
from plywise.engine.files.resuming import DIGITS, digest_of
from plywise.engine.jit import aligned_copy, new, view
from plywise.engine.learning.data.dataset import Dataset
from plywise.engine.learning.linear_learner import LinearLearner
from plywise.engine.learning.network.learner import NetworkLearner
from plywise.engine.learning.objective import Objective
from plywise.engine.storage.atomic import write_atomically
from plywise.engine.training.adam import Adam
from plywise.engine.training.checkpoint import Checkpoint, checkpoint_beside
from plywise.engine.training.loop import train

CURVE_POINTS, CURVE_HEADER = 20, "samples,training_loss,validation_loss\n"
WARM_UP_SHARE = 0.01
LEAST_SLOPE = 0.02  # that of an error of 4% in a level position
MOST_USEFUL_THREADS = 8  # beyond this, adding up their gradients costs more than they save
FIRST_SETTINGS = ("epochs", "batch_size", "learning_rate", "result_weight", "seed", "weight_decay")

Learner = LinearLearner | NetworkLearner


@dataclass(frozen=True)
class FitSettings:
    epochs: int = 10
    batch_size: int = 4096
    learning_rate: float | None = None
    result_weight: float = 0.0
    seed: int = 1
    weight_decay: float | None = None
    # Times the learning rate. Weights that most samples touch have less noise in their gradients.
    output_pace: float = 1.0
    factoriser_pace: float = 1.0
    dense_pace: float = 1.0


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

    def __init__(
        self, learner: Learner, data: Dataset, settings: FitSettings, output: Path
    ) -> None:
        self.learner, self.data, self.settings, self.output = learner, data, settings, output
        self.curve_path = output.with_name(f"{output.name}.loss.csv")
        self.steps = settings.epochs * data.steps_per_epoch(settings.batch_size)
        self.curve: list[CurvePoint] = []
        self._loss, self._seen = 0.0, 0  # since the curve's last point
        decay = learner.weight_decay if settings.weight_decay is None else settings.weight_decay
        self._adam = Adam(learner.parameters, decay, learner.largest_parameter)
        self._paces = learner.paces(
            settings.output_pace, settings.factoriser_pace, settings.dense_pace
        )
        self._provenance = {
            **learner.description,
            **dataclasses.asdict(settings),
            "positions": data.size,
            "labelled_by": sorted(data.labellers),
        }
        # Only release 1.0's settings are always named, so a new one changes no earlier identity.
        identifying = {
            name: value
            for name, value in self._provenance.items()
            if name in FIRST_SETTINGS or value != getattr(FitSettings, name, None)
        }
        inputs = repr([identifying, [path.name for path in data.shards], data.sizes])
        order = learner.stored_order()
        start = learner.parameters[order].tobytes()
        identity = hashlib.sha256(inputs.encode() + start).hexdigest()
        terms = self._provenance | {
            "shards": digest_of([[path.name for path in data.shards], data.sizes]),
            "start": hashlib.sha256(start).hexdigest()[:DIGITS],
        }
        if not is_empty(self.curve_path) and not self.curve_path.read_bytes().startswith(
            CURVE_HEADER.encode()
        ):
            raise FileError(
                f"{self.curve_path} is no loss curve: move it, or choose another output"
            )
        self.checkpoint = Checkpoint(checkpoint_beside(output), self._adam, identity, terms, order)
        self.step = self.checkpoint.resume(self.steps, self._restore)

    def run(self, threads: int, report: Callable[["Fit"], None] = lambda _: None) -> Model:
        """Write and return the fitted model. `report` is called after every step."""
        gradients = [view(aligned_copy(np.zeros_like(self._adam.means))) for _ in range(threads)]
        with ThreadPoolExecutor(threads) as pool:
            size, seed = self.settings.batch_size, self.settings.seed
            batches = self.data.batches(size, seed, self.step, pool.map)
            train(
                itertools.islice(batches, self.steps - self.step),
                lambda batch: self._take_step(pool, batch, gradients),
                self._save,
                lambda _: report(self),
            )
        provenance = self._provenance | {"validation_loss": self.curve[-1].validation_loss}
        model = dataclasses.replace(self.learner.model(), provenance=provenance)
        write_model(self.output, model)
        self._write_curve()
        self.checkpoint.path.unlink()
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
        self._loss += self._summed_loss(pool, batch, gradients, wants_gradient=True)
        self._seen += len(batch)
        self._descend(pool, gradients)
        if self.step * CURVE_POINTS // self.steps > len(self.curve):
            held_out, samples = self.data.validation, self.step * self.settings.batch_size
            unseen = self._summed_loss(pool, held_out, gradients, wants_gradient=False)
            self.curve.append(CurvePoint(samples, self._loss / self._seen, unseen / len(held_out)))
            self._loss, self._seen = 0.0, 0

    def _summed_loss(
        self,
        pool: ThreadPoolExecutor,
        samples: NDArray[Any],
        gradients: list[NDArray[Any]],
        *,
        wants_gradient: bool,
    ) -> float:
        """Each thread takes a share of the samples and has its own gradient."""

        def loss_of(share: NDArray[Any], gradient: NDArray[Any]) -> float:
            objective = new(Objective)
            objective.result_weight = self.settings.result_weight
            objective.wants_gradient, objective.least_slope = wants_gradient, LEAST_SLOPE
            self.learner.add_gradient(share, objective, gradient)
            return objective.loss

        return sum(pool.map(loss_of, np.array_split(samples, len(gradients)), gradients))

    def _descend(self, pool: ThreadPoolExecutor, gradients: list[NDArray[Any]]) -> None:
        self.step += 1
        done = self.step / (self.steps + 1)
        rate = self.settings.learning_rate or self.learner.learning_rate
        rate *= min(done / WARM_UP_SHARE, 1) * (1 + math.cos(math.pi * done)) / 2
        shares = len(gradients)

        def step(share: int) -> None:
            for group, pace in self._paces:
                first, end = (group.start + len(group) * n // shares for n in (share, share + 1))
                self._adam.step(slice(first, end), gradients, self.step, rate, pace)

        list(pool.map(step, range(shares)))
        list(pool.map(lambda share: self.learner.quantise(share, shares), range(shares)))

    def _save(self) -> None:
        self.checkpoint.save(self.step, curve=[dataclasses.astuple(point) for point in self.curve])
        self._write_curve()

    def _restore(self, details: dict[str, Any]) -> None:
        self.curve = [CurvePoint(int(n), float(a), float(b)) for n, a, b in details["curve"]]
        if details["step"] == self.steps and not self.curve:
            raise ValueError("it has no losses")
        self.learner.quantise()

    def _write_curve(self) -> None:
        rows = [f"{p.samples},{p.training_loss:.6f},{p.validation_loss:.6f}\n" for p in self.curve]
        write_atomically(self.curve_path, CURVE_HEADER + "".join(rows))
