"""Q-learning by self-play: learn what each action is worth from nothing but games' results.

Q(state, action) holds a utility for every player, so one table serves all sides of any game.
"""

import copy
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Generic, Self

import numpy as np

from plywise.engine.storage.container import Format
from plywise.engine.strategies.algorithms.expectiminimax import expectation
from plywise.engine.strategies.algorithms.retrograde import MAX_STATES
from plywise.engine.strategies.game import (
    CHANCE,
    LOSS,
    MAX_PLIES,
    WIN,
    Action,
    Game,
    State,
    Utilities,
    require,
)
from plywise.engine.strategies.learners.learned import LearnerFile, identity, stable_key
from plywise.engine.strategies.learners.model import curve_in
from plywise.engine.strategies.matches import RandomPlayer, mean_score, outcome

FORMAT = Format("Q-table", 1, compressed=True)
LARGEST_VALUE = 1e9


@dataclass(frozen=True)
class Schedule:
    learning_rate: float = 0.9
    discount: float = 0.95
    initial_value: float = 1.0  # optimism makes the learner try everything
    exploration: float = 0.2  # the chance of a random action, at first
    half_life: int = 10_000  # the episodes in which that chance halves

    def __post_init__(self) -> None:
        require(0 < self.learning_rate <= 1, "the learning rate must be above 0 and at most 1")
        require(0 < self.discount <= 1, "the discount must be above 0 and at most 1")
        require(LOSS <= self.initial_value <= WIN, "the initial value must be from -1 to 1")
        require(0 <= self.exploration <= 1, "exploration must be from 0 to 1")
        require(self.half_life >= 1, "the half-life must be at least 1")

    def exploration_after(self, episodes: int) -> float:
        return float(self.exploration * 0.5 ** (episodes / self.half_life))


class QLearner(Generic[State, Action]):
    def __init__(self, game: Game[State, Action], rng: Random) -> None:
        self.game, self.rng = game, rng
        self.episodes = 0
        self.table: dict[int, list[Utilities]] = {}  # in the order of the state's actions
        self.curve: list[list[float]] = []  # episodes, and the score against random play then

    def choose(self, state: State) -> Action:
        """The best action by the table; in a state never seen, any."""
        actions, row = self.game.actions(state), self.table.get(stable_key(state))
        if row is None or len(row) != len(actions):
            return self.rng.choice(actions)
        return actions[self._greedy(row, self.game.to_move(state))]

    def test(self, games: int) -> float:
        """Add a point to the learning curve, with dice of its own so that learning is the same."""
        player = copy.copy(self)
        player.rng = Random(0)
        score = mean_score(self.game, player, RandomPlayer(self.game, player.rng), games, 0)
        self.curve.append([self.episodes, score])
        return score

    def play_episode(self, schedule: Schedule) -> None:
        """Play one game against itself, then learn from its moves, the last one first."""
        game, state = self.game, self.game.initial_state()
        exploration = schedule.exploration_after(self.episodes)
        steps: list[tuple[list[Utilities], int, int]] = []
        for _ in range(MAX_PLIES):
            if game.is_terminal(state):
                break
            player = game.to_move(state)
            if player == CHANCE:
                state = game.result(state, game.roll(state, self.rng))
                continue
            actions = game.actions(state)
            row = self._row(state, len(actions), schedule.initial_value)
            explores = self.rng.random() < exploration
            index = self.rng.randrange(len(row)) if explores else self._greedy(row, player)
            steps.append((row, index, player))
            state = game.result(state, actions[index])
        target = outcome(game, state)
        rate = schedule.learning_rate
        for row, index, player in reversed(steps):
            row[index] = expectation([1 - rate, rate], [row[index], target])
            # The move before is judged by the best that could follow, not by what did.
            target = [schedule.discount * value for value in row[self._greedy(row, player)]]
        self.episodes += 1

    def save(self, path: Path) -> None:
        rows = self.table.values()
        arrays = {
            "states": np.array(list(self.table), "<u8"),
            "actions": np.array([len(row) for row in rows], "<u4"),
            "values": np.array([utilities for row in rows for utilities in row], "<f8"),
        }
        details = {"game": identity(self.game), "episodes": self.episodes, "curve": self.curve}
        FORMAT.write(path, details, arrays)

    @classmethod
    def load(cls, game: Game[State, Action], rng: Random, *, table: Path) -> Self:
        stored, learner = LearnerFile(FORMAT, table, game), cls(game, rng)
        keys, counts = stored.array("states", "<u8", 1), stored.array("actions", "<u4", 1)
        rows = stored.rows("values", game.players, LARGEST_VALUE)
        stored.insist(len(keys) == len(counts) and counts.sum() == len(rows))
        learner.episodes, values = stored.episodes, iter(rows)
        if "curve" in stored.details:  # up to release 1.1.0, none was stored
            learner.curve = curve_in(stored)
        for key, count in zip(keys.tolist(), counts.tolist(), strict=True):
            learner.table[key] = [next(values) for _ in range(count)]
        return learner

    def _row(self, state: State, length: int, initial_value: float) -> list[Utilities]:
        key = stable_key(state)
        if len(self.table.get(key, ())) != length:
            require(
                len(self.table) < MAX_STATES,
                f"the table is full at {MAX_STATES:,} states; mcts can play a game this large",
            )
            self.table[key] = [(initial_value,) * self.game.players] * length
        return self.table[key]

    def _greedy(self, row: list[Utilities], player: int) -> int:
        values = [utilities[player] for utilities in row]
        return values.index(max(values))
