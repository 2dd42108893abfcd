"""How well a policy foresees the moves of held-out games."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from plywise.engine.jit import new
from plywise.engine.learning.imitation.examples import Examples
from plywise.engine.playing.human.network import ForwardPass
from plywise.engine.playing.human.policy import Policy

OPENING_PLIES = 10  # left out, as they are when Maia is measured
BAND = 200


@dataclass
class Agreement:
    moves: int = 0
    matched: int = 0
    """How many of them were the policy's likeliest."""

    def __add__(self, other: "Agreement") -> "Agreement":
        return Agreement(self.moves + other.moves, self.matched + other.matched)

    @property
    def share(self) -> float:
        return self.matched / self.moves


def agreement_by_band(policy: Policy, example_files: Iterable[Examples]) -> dict[int, Agreement]:
    """By the lowest rating of each band, in order."""
    forward, bands = new(ForwardPass), defaultdict[int, Agreement](Agreement)
    for examples in example_files:
        rows = examples.choices(held_out=True)
        for row in rows[rows["ply"] >= OPENING_PLIES]:
            rating, chosen = int(row["rating"]), row["chosen"]
            (chances,) = policy.chances(forward, examples.decisions, row, [rating])
            bands[rating // BAND * BAND] += Agreement(1, int(chances.argmax() == chosen))
    return dict(sorted(bands.items()))
