"""Runs a learner's episodes, saving what it has learned as it goes and however it ends."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, Protocol, TypeVar

from plywise.engine.storage.saving import saving_regularly
from plywise.engine.strategies.algorithms.retrograde import is_small
from plywise.engine.strategies.game import AnyGame, require
from plywise.engine.strategies.learners.classes import ClassEvaluation
from plywise.engine.strategies.learners.fitting import Fitter, Recipe, untrained
from plywise.engine.strategies.learners.model import LearnedEvaluation
from plywise.engine.strategies.learners.qlearning import QLearner


class Pupil(Protocol):
    episodes: int

    def save(self, path: Path) -> None: ...


P = TypeVar("P", bound=Pupil)


@dataclass
class Course:
    learner: Pupil
    play_episode: Callable[[], None]
    path: Path

    def run(self, episodes: int, report: Callable[[int], None] = lambda done: None) -> None:
        with saving_regularly(lambda: self.learner.save(self.path)) as save_if_due:
            for done in range(1, episodes + 1):
                self.play_episode()
                report(done)
                save_if_due()


# Each of these goes on from the file at `path`, if there is one.


def q_learner(game: AnyGame, path: Path | None, rng: Random) -> QLearner[Any, Any]:
    instead = "mcts can play it"
    if game.provides("features"):
        instead = "--method td or --method classes would work"
    elif game.provides("inputs"):
        instead = "--method td would work"
    require(is_small(game), f"this game has too many states for a Q-table; {instead}")
    return _gone_on(QLearner.load(game, rng, table=path), rng) if path else QLearner(game, rng)


def class_learner(game: AnyGame, path: Path | None, rng: Random) -> ClassEvaluation[Any, Any]:
    return _gone_on(ClassEvaluation.load(game, path), rng) if path else ClassEvaluation(game)


def fitter(
    game: AnyGame, path: Path | None, rng: Random, recipe: Recipe, units: int | None
) -> Fitter:
    require(
        game.provides("inputs") or game.provides("features"),
        "this game has no inputs or features for an evaluation to weigh; mcts can play it",
    )
    if path is None:
        return Fitter(untrained(game, units or 0, rng), recipe, rng)
    evaluation = _gone_on(LearnedEvaluation.load(game, path), rng)
    stored = len(evaluation.outputs)
    require(units in (None, stored), f"{path} has {stored} units, not {units}")
    return Fitter(evaluation, recipe, rng)


def _gone_on(learner: P, rng: Random) -> P:
    """With the seed of its first run, a learner would play the same episodes again."""
    rng.seed(rng.getrandbits(64) + learner.episodes)
    return learner
