"""Runs a learner's episodes, saving its table as it goes and however it ends."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from plywise.engine.strategies.classes import ClassEvaluation
from plywise.engine.strategies.game import AnyGame, require
from plywise.engine.strategies.qlearning import QLearner, Schedule
from plywise.engine.strategies.retrograde import is_small

SECONDS_BETWEEN_SAVES = 60


@dataclass
class Course:
    learner: QLearner[Any, Any] | ClassEvaluation[Any, Any]
    play_episode: Callable[[], None]
    path: Path

    def run(self, episodes: int, report: Callable[[int], None] = lambda done: None) -> None:
        self.learner.save(self.path)  # a place that cannot be written fails before the work
        saved = time.monotonic()
        try:
            for done in range(1, episodes + 1):
                self.play_episode()
                report(done)
                if time.monotonic() - saved > SECONDS_BETWEEN_SAVES:
                    self.learner.save(self.path)
                    saved = time.monotonic()
        finally:
            self.learner.save(self.path)


def q_learning(game: AnyGame, path: Path, rng: Random, schedule: Schedule) -> Course:
    """A course that goes on from the table at `path`, if there is one."""
    instead = "--method classes would work" if game.provides("features") else "mcts can play it"
    require(is_small(game), f"this game has too many states for a Q-table; {instead}")
    learner = QLearner.load(game, rng, table=path) if path.exists() else QLearner(game, rng)
    return Course(learner, lambda: learner.play_episode(schedule), path)


def class_learning(game: AnyGame, path: Path, rng: Random) -> Course:
    """A course that goes on from the classes at `path`, if there are any."""
    learner = ClassEvaluation.load(game, path) if path.exists() else ClassEvaluation(game)
    return Course(learner, lambda: learner.play_episode(rng), path)
