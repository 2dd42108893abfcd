"""Fits a learned evaluation to the games that a shallow search plays with it against itself.

A state's target is its λ-return: the result, blended with the evaluation of the states that
followed. λ = 1 learns from results alone, and less than that from temporal differences.
"""

from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np

from plywise.engine.strategies.algorithms.alphabeta import AlphaBeta
from plywise.engine.strategies.algorithms.expectiminimax import Expectiminimax
from plywise.engine.strategies.compiled import CompiledGame
from plywise.engine.strategies.game import CHANCE, MAX_PLIES, AnyGame, Strategy, require
from plywise.engine.strategies.learners.model import (
    MOST_UNITS,
    LearnedEvaluation,
    Numbers,
    count_inputs,
    viewers_of,
)
from plywise.engine.strategies.learners.qlearning import Schedule
from plywise.engine.strategies.matches import (
    RandomPlayer,
    after_chance,
    mean_score,
    opening_length,
    outcome,
)

REPLAY_SIZE, BATCH, ROWS_PER_STEP = 40_000, 256, 12  # rows of inputs
WARM_UP = 2000  # rows. With fewer in memory, steps are smaller, or a resumed fit would forget.
BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8  # of Adam
INITIAL_DEVIATION = 0.1
RANDOM_PLIES, TEST_PLIES = 2, 4  # that open every game, and at most a test's


@dataclass(frozen=True)
class TdSettings:
    schedule: Schedule
    trace: float = 0.7  # λ
    depth: int | None = None

    def __post_init__(self) -> None:
        require(0 <= self.trace <= 1, "lambda must be from 0 to 1")


def untrained(game: AnyGame, units: int, rng: Random) -> LearnedEvaluation:
    """It calls every state a draw."""
    require(0 <= units <= MOST_UNITS, f"units must be from 0 to {MOST_UNITS}")
    shape = units + 1, count_inputs(game) + 1
    weights = np.random.default_rng(rng.getrandbits(64)).normal(0, INITIAL_DEVIATION, shape)
    weights[0] = 0
    return LearnedEvaluation(game, weights.astype(np.float32), np.zeros(units, np.float32))


class TdLearner:
    def __init__(self, evaluation: LearnedEvaluation, settings: TdSettings, rng: Random) -> None:
        self.evaluation, self.settings, self.rng = evaluation, settings, rng
        self.game = game = evaluation.game
        usual_depth = 1 if game.has_chance else 4 if isinstance(game, CompiledGame) else 2
        self.depth = usual_depth if settings.depth is None else settings.depth
        self._player = self._search(evaluation)
        self._rows = np.zeros((REPLAY_SIZE, evaluation.width + 1), np.float32)
        self._targets = np.zeros(REPLAY_SIZE, np.float32)
        self._seen = self._steps = 0
        self._sizes = np.ones(evaluation.width + 1, np.float32)  # of each input, roughly
        self._parameters = evaluation.weights, evaluation.outputs
        self._averages = [np.zeros((2, *each.shape), np.float32) for each in self._parameters]
        self._picks = np.random.default_rng(rng.getrandbits(64))

    @property
    def baseline(self) -> str:
        return "the written evaluation" if self.game.provides("evaluate") else "random play"

    def test(self, games: int) -> float:
        """Add a point to the learning curve: the score against `baseline`, at equal depth."""
        game = self.game
        baseline = self._search(None) if game.provides("evaluate") else RandomPlayer(game, self.rng)
        score = mean_score(game, self._player, baseline, games, opening_length(game, TEST_PLIES))
        self.evaluation.curve.append([self.evaluation.episodes, score])
        return score

    def play_episode(self) -> None:
        game, evaluation = self.game, self.evaluation
        exploration = self.settings.schedule.exploration_after(evaluation.episodes)
        state, steps = after_chance(game, game.initial_state(), self.rng), []
        for ply in range(MAX_PLIES):
            if game.is_terminal(state):
                break
            is_chance = game.to_move(state) == CHANCE
            explores = not is_chance and (ply < RANDOM_PLIES or self.rng.random() < exploration)
            steps.append((state, explores))
            if is_chance:
                action = game.roll(state, self.rng)
            else:
                action = (
                    self.rng.choice(game.actions(state)) if explores else self._player.choose(state)
                )
            state = game.result(state, action)
        added = self._add_to_replay(steps, np.array(outcome(game, state), np.float32))
        for _ in range(-(-added // ROWS_PER_STEP)):
            self._step()
        evaluation.episodes += 1

    def _search(self, evaluation: LearnedEvaluation | None) -> Strategy:
        kind = Expectiminimax if self.game.has_chance else AlphaBeta
        return kind(self.game, self.rng, evaluation, depth=self.depth)

    def _add_to_replay(self, steps: list[tuple[Any, bool]], target: Numbers) -> int:
        """From the end backwards. Only quiet states are evaluated, so only they are learned."""
        game, trace, before = self.game, self.settings.trace, self._seen
        is_off_policy = False  # a random move lies between this state and the next one learned
        for state, explores in reversed(steps):
            is_off_policy |= explores and trace < 1
            if not game.is_quiet(state):
                continue
            viewers = viewers_of(game, state)
            rows = self.evaluation.rows_of(state, viewers)
            if not is_off_policy:
                places = np.arange(self._seen, self._seen + len(rows)) % REPLAY_SIZE
                self._rows[places], self._targets[places] = rows, target[viewers]
                self._seen += len(rows)
            values = np.array(self.evaluation.spread(rows, viewers), np.float32)
            target = values if is_off_policy else trace * target + (1 - trace) * values
            is_off_policy = False
        return self._seen - before

    def _step(self) -> None:
        """One step of Adam on the squared error of a batch. The arrays change in place."""
        weights, outputs = self._parameters
        picks = self._picks.integers(min(self._seen, REPLAY_SIZE), size=BATCH)
        rows = self._rows[picks]
        sums = rows @ weights.T
        units = np.maximum(sums[:, 1:], 0)
        lead = sums[:, 0] + units @ outputs
        shrink = 1 / (1 + np.abs(lead))
        by_lead = (lead * shrink - self._targets[picks]) * shrink / BATCH
        by_sums = np.column_stack([by_lead, np.outer(by_lead, outputs) * (units > 0)])
        self._steps += 1
        self._sizes = np.maximum(self._sizes, np.sqrt((rows * rows).mean(axis=0)))
        rate = self.settings.schedule.learning_rate * min(self._seen / WARM_UP, 1)
        updates = (by_sums.T @ rows, rate / self._sizes), (by_lead @ units, rate)
        for array, (first, second), (gradient, step_size) in zip(
            self._parameters, self._averages, updates, strict=True
        ):
            first += (1 - BETA_1) * (gradient - first)
            second += (1 - BETA_2) * (gradient * gradient - second)
            spread = np.sqrt(second / (1 - BETA_2**self._steps)) + EPSILON
            array -= step_size * first / (1 - BETA_1**self._steps) / spread
