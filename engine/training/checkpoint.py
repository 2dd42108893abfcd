"""An unfinished fit in a file: its step, its parameters and the optimiser's averages."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.errors import FileError
from plywise.engine.files.resuming import OtherWorkError, Terms, differences
from plywise.engine.storage.container import WRONG_CONTENTS, Format
from plywise.engine.training.adam import Adam

CHECKPOINT = Format("training checkpoint", 1)


def checkpoint_beside(output: Path) -> Path:
    return output.with_name(f"{output.name}.checkpoint")


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    optimiser: Adam
    identity: str
    """A hash of all that shapes the fit. Only the same fit is resumed."""
    terms: Terms
    """The same in users' words, to tell them what differs."""
    order: NDArray[Any] | slice = field(default_factory=lambda: slice(None))
    """In which the parameters are stored."""

    def save(self, step: int, **details: object) -> None:
        details = {"identity": self.identity, "step": step, **details, "terms": self.terms}
        arrays = {name: values[self.order] for name, values in self._arrays().items()}
        CHECKPOINT.write(self.path, details, arrays)

    def resume(self, steps: int, restore: Callable[[Any], object] = lambda _: None) -> int:
        """Returns how many of the `steps` were taken. `restore` is given the saved details."""
        if not self.path.exists():
            return 0
        saved = CHECKPOINT.read(self.path)
        if saved.details.get("identity") != self.identity:
            before = saved.details.get("terms")
            found = differences(before, self.terms) if isinstance(before, dict) else ""
            advice = "Repeat them to resume, or delete it to start again"
            raise OtherWorkError(self.path, found or "other data or settings", advice)
        try:
            for name, values in self._arrays().items():
                values[self.order] = np.asarray_chkfinite(saved.arrays[name]).reshape(values.shape)
            restore(saved.details)
            return range(steps + 1).index(saved.details["step"])
        except WRONG_CONTENTS as error:
            raise FileError(f"{self.path} is damaged: delete it to start again") from error

    def _arrays(self) -> dict[str, NDArray[Any]]:
        adam = self.optimiser
        return {"parameters": adam.parameters, "means": adam.means, "squares": adam.squares}
