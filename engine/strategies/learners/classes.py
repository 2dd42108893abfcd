"""Evaluation by equivalence classes: a state is worth the mean outcome of those like it."""

from collections.abc import Iterable
from pathlib import Path
from random import Random
from typing import Generic, Self

import numpy as np

from plywise.engine.storage.container import Format
from plywise.engine.strategies.game import (
    CHANCE,
    MAX_PLIES,
    Action,
    Game,
    State,
    Utilities,
    require,
)
from plywise.engine.strategies.learners.learned import LearnerFile, identity, stable_key
from plywise.engine.strategies.matches import outcome

FORMAT = Format("class evaluation", 1, compressed=True)
LARGEST_SUM = 1e15


class ClassEvaluation(Generic[State, Action]):
    """States are in one class if the game gives them the same `features`."""

    def __init__(self, game: Game[State, Action]) -> None:
        require(
            game.provides("features"),
            "this game has no features to class its states by; mcts can play it",
        )
        self.game = game
        self.episodes = 0
        self.table: dict[int, list[float]] = {}  # a class's size, then each player's total

    def __call__(self, state: State) -> Utilities:
        """The mean with one draw added, so that a guess never passes for a certain result."""
        size, *totals = self.table.get(stable_key(self.game.features(state))) or self._empty()
        return [total / (size + 1) for total in totals]

    def learn(self, samples: Iterable[tuple[State, Utilities]]) -> None:
        for state, utilities in samples:
            key = stable_key(self.game.features(state))
            sums = zip(self.table.get(key) or self._empty(), (1, *utilities), strict=True)
            self.table[key] = [old + new for old, new in sums]

    def play_episode(self, rng: Random) -> None:
        """Play one game by the playout policy, and count its result for every state in it."""
        game, state = self.game, self.game.initial_state()
        states: list[State] = []
        for _ in range(MAX_PLIES):
            if game.is_terminal(state):
                break
            by_chance = game.to_move(state) == CHANCE
            if states or not by_chance:  # a game that is still being set up has no features
                states.append(state)
            action = game.roll(state, rng) if by_chance else game.playout_action(state, rng)
            state = game.result(state, action)
        utilities = outcome(game, state)
        self.learn((each, utilities) for each in states)
        self.episodes += 1

    def save(self, path: Path) -> None:
        arrays = {
            "classes": np.array(list(self.table), "<u8"),
            "sums": np.array(list(self.table.values()), "<f8"),
        }
        FORMAT.write(path, {"game": identity(self.game), "episodes": self.episodes}, arrays)

    @classmethod
    def load(cls, game: Game[State, Action], path: Path) -> Self:
        stored, evaluation = LearnerFile(FORMAT, path, game), cls(game)
        keys = stored.array("classes", "<u8", 1).tolist()
        sums = stored.rows("sums", 1 + game.players, LARGEST_SUM)
        stored.insist(len(keys) == len(sums))
        are_means = all(max(map(abs, totals)) < size + 1 for size, *totals in sums)
        stored.insist(are_means, "its sums are out of range")
        evaluation.episodes, evaluation.table = stored.episodes, dict(zip(keys, sums, strict=True))
        return evaluation

    def _empty(self) -> list[float]:
        return [0.0] * (1 + self.game.players)
