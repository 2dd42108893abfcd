"""Tree search that a learned network guides, as `mcts,learned=FILE` plays with AlphaZero's files.

The algorithm itself is in `kernels.puct`.
"""

import functools
from random import Random

from plywise.engine.strategies.algorithms.mcts import MOST_NODES, TreeSearch
from plywise.engine.strategies.game import Action, Game, State
from plywise.engine.strategies.kernels import puct
from plywise.engine.strategies.learners.alphazero.network import PolicyValueNetwork


class PuctSearch(TreeSearch[State, Action]):
    """The settings are those of `TreeSearch`, with `exploration` as PUCT's constant."""

    def __init__(
        self,
        game: Game[State, Action],
        rng: Random,
        network: PolicyValueNetwork,
        *,
        iterations: int | None = None,
        seconds: float | None = None,
        exploration: float = 2.0,
        decided: float = 1.0,
        max_nodes: int = MOST_NODES,
    ) -> None:
        self.network = network
        super().__init__(
            game,
            rng,
            iterations=iterations,
            seconds=seconds,
            exploration=exploration,
            playouts="light",  # which every game has, though none is played
            decided=decided,
            max_nodes=max_nodes,
        )
        self.tree.has_playouts = False

    def _entry(self) -> functools.partial[int]:
        return functools.partial(self._binding.entry(puct, "run_iterations"), self.network.layers())

    def add_noise(self, noise: list[float], share: float) -> None:
        """Mix a distribution over the root's moves into their policy, before any is visited."""
        for index, part in enumerate(noise):
            edge = self.tree.edges[index]
            edge.policy = edge.uncertainty = (1 - share) * edge.policy + share * part
