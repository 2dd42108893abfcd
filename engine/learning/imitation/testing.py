"""How well a policy foresees the moves of held-out games."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from plywise.engine.jit import new
from plywise.engine.learning.imitation.examples import Study
from plywise.engine.playing.human.network import Mind
from plywise.engine.playing.human.policy import Policy

OPENING_PLIES = 10  # left out, as they are when Maia is measured
BAND = 200


@dataclass
class Agreement:
    moves: int = 0
    matched: int = 0
    """How many of them were the policy's likeliest."""
    surprise: float = 0.0
    """The sum of the negative logarithms of their chances."""

    def __add__(self, other: "Agreement") -> "Agreement":
        return Agreement(
            self.moves + other.moves, self.matched + other.matched, self.surprise + other.surprise
        )

    @property
    def share(self) -> float:
        return self.matched / self.moves


def agreement_by_band(policy: Policy, studies: Iterable[Study]) -> dict[int, Agreement]:
    """By the lowest rating of each band, in order."""
    mind, bands = new(Mind), defaultdict[int, Agreement](Agreement)
    for study in studies:
        rows = study.choices(held_out=True)
        for row in rows[rows["ply"] >= OPENING_PLIES]:
            rating, chosen = int(row["rating"]), row["chosen"]
            (chances,) = policy.chances(mind, study.decisions, row, [rating])
            one = Agreement(1, int(chances.argmax() == chosen), -np.log(chances[chosen]))
            bands[rating // BAND * BAND] += one
    return dict(sorted(bands.items()))
