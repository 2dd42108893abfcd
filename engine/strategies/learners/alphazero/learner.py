"""AlphaZero's loop: workers play with the latest network, while this process fits it to them."""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from plywise.engine.jobs import Jobs
from plywise.engine.strategies import matches
from plywise.engine.strategies.algorithms.mcts import TreeSearch
from plywise.engine.strategies.algorithms.puct import PuctSearch
from plywise.engine.strategies.compiled import CompiledGame
from plywise.engine.strategies.game import AnyGame, Strategy, require
from plywise.engine.strategies.learners.alphazero.network import (
    PolicyValueNetwork,
    SelfPlayExamples,
)
from plywise.engine.strategies.learners.alphazero.replay import ReplayBuffer
from plywise.engine.strategies.learners.alphazero.self_play import SelfPlayJob, play_games
from plywise.engine.training.adam import Adam
from plywise.engine.training.loop import train

BATCH = 256
USES = 16  # how often an example is drawn, on average
WARM_UP = 5000  # examples. With fewer in memory steps are smaller, or a resumed fit would forget
WEIGHT_DECAY, WEIGHT_LIMIT = 0.05, 10.0
LAST_RATE = 0.05  # of the first. It falls evenly over a run
JOB_ITERATIONS, INTERPRETED_JOB_ITERATIONS = 100_000, 5000  # a fraction of a second
MOST_ITERATIONS = 100_000
TEST_PLIES, BASELINE_ITERATIONS = 4, 1000
FEWEST_TEST_GAMES, OVERRUN = 10, 3  # to play so many, a test may take so many times as long


@dataclass(frozen=True)
class LearningRun:
    """It lasts for so many episodes, or else so many milliseconds."""

    is_timed: bool
    length: int
    iterations: int
    learning_rate: float

    def __post_init__(self) -> None:
        is_sound = 1 <= self.iterations <= MOST_ITERATIONS
        require(is_sound, f"iterations must be from 1 to {MOST_ITERATIONS:,}")
        require(0 < self.learning_rate <= 1, "the learning rate must be above 0 and at most 1")

    def size_of(self, network: PolicyValueNetwork) -> int:
        return network.milliseconds if self.is_timed else network.episodes


class AlphaZero:
    """Each worker makes its own game, as `load_game(spec)`."""

    def __init__(
        self,
        network: PolicyValueNetwork,
        run: LearningRun,
        rng: Random,
        load_game: Callable[[str], AnyGame],
        spec: str,
    ) -> None:
        self.network, self.run, self.rng, self._source = network, run, rng, (load_game, spec)
        self.game = game = network.game
        self.is_compiled = isinstance(game, CompiledGame) and not game.is_altered
        self._buffer = ReplayBuffer(game, len(network.scales), rng.getrandbits(64))
        self._optimiser = Adam(network.parameters, WEIGHT_DECAY, WEIGHT_LIMIT)
        self._optimiser.means, self._optimiser.squares = network.means, network.squares
        self._gradient = np.zeros_like(network.parameters)
        self._test_rng = Random(rng.getrandbits(64))
        self._test_plies = matches.opening_length(game, TEST_PLIES)
        self._player = PuctSearch(game, self._test_rng, network, iterations=run.iterations)
        self._baseline: Strategy = matches.RandomPlayer(game, self._test_rng)
        self.baseline = "random play"
        if self.is_compiled:
            limits: dict[str, Any] = {"iterations": BASELINE_ITERATIONS, "playouts": "light"}
            self._baseline = TreeSearch(game, self._test_rng, **limits)
            self.baseline = f"tree search with {BASELINE_ITERATIONS:,} random playouts"
        self._episodes = 0  # of this run, which the buffer's examples come from

    def learn(
        self, executor: Executor, path: Path, left: int, report: Callable[[int], object]
    ) -> None:
        """Do what is `left` of the run. `report` is told how much of all of it is done."""
        network, run = self.network, self.run
        first = run.size_of(network) + left - run.length
        began = time.time() - network.milliseconds / 1000
        deadline = time.time() + left / 1000 if run.is_timed else math.inf

        def done() -> int:
            network.milliseconds = max(int((time.time() - began) * 1000), network.milliseconds)
            return min(run.size_of(network) - first, run.length)

        def save() -> None:
            done()  # which brings the time up to date
            network.save(path)

        jobs = self._jobs(math.inf if run.is_timed else left, deadline)
        batches = (games for _, games in Jobs(executor, play_games).results(jobs))
        train(
            batches,
            lambda games: self._fit(games, done() / run.length),
            save,
            lambda _: report(done()),
        )

    def test(self, games: int, seconds: float) -> float | None:
        """Add a point to the learning curve, if enough pairs of games end in time: their score."""
        start, fewest, scores = time.monotonic(), min(games, FEWEST_TEST_GAMES), list[float]()
        for number in range(games):
            allowed = seconds * (OVERRUN if number < fewest else 1)
            if (score := self._test_game(*divmod(number, 2), start + allowed)) is None:
                break
            scores.append(score)
        if len(paired := scores[: len(scores) // 2 * 2]) < fewest:
            return None
        self.network.curve.append([self.network.episodes, mean := sum(paired) / len(paired)])
        return mean

    def _test_game(self, pair: int, seat: int, deadline: float) -> float | None:
        game, seats = self.game, [self._baseline] * 2
        seats[seat] = self._player
        self._player.forget()
        state = matches.reached(game, matches.opening(game, self._test_plies, Random(pair)))
        for step in matches.play(game, state, seats, self._test_rng):
            if time.monotonic() > deadline:
                return None
            state = step.after
        return matches.share_of(matches.outcome(game, state), seat)

    def _jobs(self, episodes: float, deadline: float) -> Iterator[SelfPlayJob]:
        network, iterations = self.network, self.run.iterations
        effort = JOB_ITERATIONS if self.is_compiled else INTERPRETED_JOB_ITERATIONS
        while episodes > 0 and time.time() < deadline:
            plies = self._buffer.added / self._episodes if self._buffer.added else math.inf
            count = int(min(max(effort / iterations / plies, 1), episodes))
            episodes -= count
            yield SelfPlayJob(
                *self._source,
                units=network.units,
                scales=network.scales,
                parameters=network.parameters.copy(),
                iterations=iterations,
                seed=self.rng.getrandbits(64),
                episodes=count,
                deadline=deadline,
            )

    def _fit(self, games: list[SelfPlayExamples], progress: float) -> None:
        network, buffer, before = self.network, self._buffer, self._buffer.added
        for examples in games:
            buffer.add(examples)
        rate = self.run.learning_rate * max(1 - progress, LAST_RATE)
        rate *= min(buffer.added / WARM_UP, 1)
        for _ in range(buffer.added * USES // BATCH - before * USES // BATCH):
            network.loss(buffer.sample(BATCH), self._gradient)
            network.steps += 1
            self._optimiser.step(slice(None), [self._gradient], network.steps, rate)
        self._episodes += len(games)
        network.episodes += len(games)
