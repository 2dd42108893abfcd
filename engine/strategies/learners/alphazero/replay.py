"""The replay buffer: the latest examples of self-play, drawn in any of the game's symmetries."""

import numpy as np

from plywise.engine.strategies.game import AnyGame, require
from plywise.engine.strategies.learners.alphazero.network import SelfPlayExamples

MOST_EXAMPLES, MOST_BYTES = 200_000, 2**28
FEWEST_KEPT = 5000
KEPT_SHARE = 0.5  # of all examples so far: the first games' are soon not worth learning


class ReplayBuffer:
    def __init__(self, game: AnyGame, inputs: int, seed: int) -> None:
        widths = inputs, game.policy_size
        self.capacity = min(MOST_EXAMPLES, MOST_BYTES // (4 * sum(widths)))
        self.added = 0
        shapes = *((self.capacity, width) for width in widths), self.capacity
        self._rows = SelfPlayExamples(*(np.zeros(shape, np.float32) for shape in shapes))
        self._rng = np.random.default_rng(seed)
        self._symmetries = [tuple(map(np.asarray, each)) for each in game.symmetries()]
        for orders in self._symmetries:
            require(
                [sorted(order.tolist()) for order in orders] == [[*range(n)] for n in widths],
                f"a symmetry must reorder the {inputs} planes and the {widths[1]} policy indices",
            )

    def add(self, examples: SelfPlayExamples) -> None:
        places = np.arange(self.added, self.added + len(examples.values)) % self.capacity
        for rows, new in zip(self._rows, examples, strict=True):
            rows[places] = new
        self.added += len(places)

    def sample(self, size: int) -> SelfPlayExamples:
        kept = min(max(int(self.added * KEPT_SHARE), FEWEST_KEPT), self.added, self.capacity)
        picks = self._rng.integers(self.added - kept, self.added, size) % self.capacity
        planes, policies, values = (rows[picks] for rows in self._rows)
        ways = 1 + len(self._symmetries)
        for way, (plane_order, policy_order) in enumerate(self._symmetries, 1):
            planes[way::ways] = planes[way::ways, plane_order]
            policies[way::ways] = policies[way::ways, policy_order]
        return SelfPlayExamples(planes, policies, values)
