"""What the learners share: keys that are the same in every run, and their files' checks."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.errors import FileError
from plywise.engine.storage.container import Format
from plywise.engine.strategies.game import AnyGame
from plywise.engine.strategies.specs import settings_of

LARGEST_COUNT = 10**15


def stable_key(value: object) -> int:
    """A 64-bit digest of `repr(value)`. Python's own hash of text differs from run to run."""
    return int.from_bytes(hashlib.blake2b(repr(value).encode(), digest_size=8).digest())


def identity(game: AnyGame) -> str:
    """The game's class, with those of its settings that it keeps under their own names."""
    kept = [key for key in settings_of(type(game)) if hasattr(game, key)]
    return ",".join([type(game).__name__, *(f"{key}={getattr(game, key)}" for key in kept)])


class LearnerFile:
    """A learner's file, if it is for this game. Nothing in it is used unchecked."""

    def __init__(self, file_format: Format, path: Path, game: AnyGame) -> None:
        contents = file_format.read(path)
        self.path, self.details, self._arrays = path, contents.details, contents.arrays
        learned_for = self.details.get("game")
        if learned_for != identity(game):
            raise FileError(
                f"{path} was learned for {learned_for!r:.200}, not for {identity(game)!r}"
            )
        self.episodes = self.count("episodes")

    def count(self, name: str) -> int:
        count: int = self.details.get(name, -1)
        self.insist(
            type(count) is int and 0 <= count <= LARGEST_COUNT, f"it has no count of {name}"
        )
        return count

    def array(
        self, name: str, kind: str, dimensions: int, largest: float | None = None
    ) -> NDArray[Any]:
        """An array of this type, with no number further from 0 than `largest`."""
        self.insist(name in self._arrays)
        found = self._arrays[name]
        self.insist(found.dtype == kind and found.ndim == dimensions)
        is_bounded = largest is None or bool(np.all(np.abs(found) <= largest))
        self.insist(is_bounded, f"its {name} are out of range")
        return found

    def rows(self, name: str, width: int, largest: float) -> list[list[float]]:
        """An array of floats with this many columns. An empty one was saved without any."""
        if name in self._arrays and self._arrays[name].shape == (0,):
            return []
        found = self.array(name, "<f8", 2, largest)
        self.insist(found.shape[1] == width)
        return list(found.tolist())

    def insist(self, condition: bool, fault: str = "its arrays do not match") -> None:
        if not condition:
            raise FileError(f"{self.path} cannot be used: {fault}")
