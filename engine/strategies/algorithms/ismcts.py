"""Information-set tree search: Monte Carlo tree search for games with secrets.

Each iteration plays from one determinisation: a state that the mover might be in. Statistics belong
to what a player observes, not to a state, so no player in the tree acts on what it cannot know.
"""

import math
import time
from collections.abc import Hashable
from random import Random
from typing import Generic

from plywise.engine.strategies.algorithms.deepening import time_allowed
from plywise.engine.strategies.algorithms.playouts import Playouts, resolve_playouts
from plywise.engine.strategies.game import (
    CHANCE,
    MAX_PLIES,
    Action,
    Game,
    State,
    Utilities,
    require,
)

MOST_NODES = 500_000  # beyond these, the tree grows no further


class InformationSetNode(Generic[Action]):
    """How each action has turned out for a player who observed one thing."""

    def __init__(self, actions: list[Action]) -> None:
        self.actions, self.visits = actions, 0
        self.counts, self.totals = [0] * len(actions), [0.0] * len(actions)

    def select(self, exploration: float) -> int:
        if 0 in self.counts:
            return self.counts.index(0)
        factor = self.exploration_factor(exploration)
        pairs = zip(self.totals, self.counts, strict=True)
        bounds = [total / count + factor / math.sqrt(count) for total, count in pairs]
        return bounds.index(max(bounds))

    def exploration_factor(self, exploration: float) -> float:
        return exploration * math.sqrt(math.log(self.visits))


# A node, the index of the action that was taken there, and the determinisation it was taken in.
Selection = tuple[InformationSetNode[Action], int, State]


class InformationSetSearch(Generic[State, Action]):
    def __init__(
        self,
        game: Game[State, Action],
        rng: Random,
        *,
        iterations: int | None = None,
        seconds: float | None = None,
        exploration: float = 1.4,
        playouts: Playouts | None = None,
    ) -> None:
        require(iterations is None or iterations >= 1, "iterations must be at least 1")
        require(exploration >= 0, "exploration cannot be negative")
        require(playouts != "none", "ismcts needs light or heavy playouts")
        self.game, self.rng, self.exploration = game, rng, exploration
        self.iterations = iterations or math.inf
        self.seconds = time_allowed(seconds, iterations)
        self.heavy = resolve_playouts(game, playouts) == "heavy"

    def choose(self, state: State) -> Action:
        start, player = time.perf_counter(), self.game.to_move(state)
        view = self.game.observe(state, player)  # from here on, the state itself is not used
        tree: dict[Hashable, InformationSetNode[Action]] = {}
        done = 0
        while not done or (done < self.iterations and time.perf_counter() < start + self.seconds):
            self.iterate(tree, self.game.imagine(view, self.rng))
            done += 1
        root = tree[player, view]
        return root.actions[root.counts.index(max(root.counts))]

    def iterate(
        self, tree: dict[Hashable, InformationSetNode[Action]], state: State
    ) -> tuple[list[Selection[Action, State]], Utilities]:
        """One iteration from this determinisation: its path through the tree, and its result."""
        game, is_new = self.game, False
        path: list[Selection[Action, State]] = []
        players: list[int] = []
        while not (is_new or game.is_terminal(state) or len(path) >= MAX_PLIES):
            player = game.to_move(state)
            if player == CHANCE:
                state = game.result(state, game.roll(state, self.rng))
                continue
            key = player, game.observe(state, player)
            node = tree.get(key)
            if is_new := node is None:
                actions = list(game.actions(state))
                self.rng.shuffle(actions)
                node = InformationSetNode(actions)
                if len(tree) < MOST_NODES:
                    tree[key] = node
            assert node
            index = node.select(self.exploration)
            path.append((node, index, state))
            players.append(player)
            state = game.result(state, node.actions[index])
        utilities = game.simulate(state, self.rng, self.heavy)
        for (node, index, _), player in zip(path, players, strict=True):
            node.visits += 1
            node.counts[index] += 1
            node.totals[index] += utilities[player]
        return path, utilities
