"""Runs a learner's episodes, saving what it has learned as it goes and however it ends."""

import functools
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any, Protocol, TypeVar

from plywise.engine.strategies.algorithms.retrograde import is_small
from plywise.engine.strategies.game import AnyGame, require
from plywise.engine.strategies.learners.alphazero.network import USUAL_UNITS, PolicyValueNetwork
from plywise.engine.strategies.learners.classes import ClassEvaluation
from plywise.engine.strategies.learners.fitting import TdLearner, TdSettings, untrained
from plywise.engine.strategies.learners.model import LearnedEvaluation
from plywise.engine.strategies.learners.qlearning import QLearner
from plywise.engine.training.loop import train


class EpisodeLearner(Protocol):
    episodes: int

    def save(self, path: Path) -> None: ...


P = TypeVar("P", bound=EpisodeLearner)


def play_episodes(
    learner: EpisodeLearner,
    play_episode: Callable[[], None],
    path: Path,
    episodes: int,
    report: Callable[[int], None] = lambda done: None,
) -> None:
    """An episode is learned from only at its end, and a search can make it long."""
    save = functools.partial(learner.save, path)
    train(range(episodes), lambda _: play_episode(), save, report, interruptible=True)


# Each of these goes on from the file at `path`, if there is one.


def q_learner(game: AnyGame, path: Path | None, rng: Random) -> QLearner[Any, Any]:
    instead = "mcts can play it"
    if game.provides("features"):
        instead = "--method td or --method classes would work"
    elif game.provides("inputs"):
        instead = "--method td would work"
    require(is_small(game), f"this game has too many states for a Q-table; {instead}")
    return _reseeded(QLearner.load(game, rng, table=path), rng) if path else QLearner(game, rng)


def class_learner(game: AnyGame, path: Path | None, rng: Random) -> ClassEvaluation[Any, Any]:
    return _reseeded(ClassEvaluation.load(game, path), rng) if path else ClassEvaluation(game)


def td_learner(
    game: AnyGame, path: Path | None, rng: Random, settings: TdSettings, units: int | None
) -> TdLearner:
    require(
        game.provides("inputs") or game.provides("features"),
        "this game has no inputs or features for an evaluation to weigh; mcts can play it",
    )
    if path is None:
        return TdLearner(untrained(game, units or 0, rng), settings, rng)
    evaluation = _reseeded(LearnedEvaluation.load(game, path), rng)
    stored = len(evaluation.outputs)
    require(units in (None, stored), f"{path} has {stored} units, not {units}")
    return TdLearner(evaluation, settings, rng)


def alphazero_network(
    game: AnyGame, path: Path | None, rng: Random, units: int | None
) -> PolicyValueNetwork:
    require(game.players == 2, "alphazero is for two players; --method td would work")
    require(
        any(map(game.provides, ("planes", "inputs", "features"))),
        "this game has no planes, inputs or features for a network to see; mcts can play it",
    )
    if path is None:
        return PolicyValueNetwork.untrained(game, USUAL_UNITS if units is None else units, rng)
    network = _reseeded(PolicyValueNetwork.load(game, path), rng)
    require(units in (None, network.units), f"{path} has {network.units} units, not {units}")
    return network


def _reseeded(learner: P, rng: Random) -> P:
    """With the seed of its first run, a learner would play the same episodes again."""
    rng.seed(rng.getrandbits(64) + learner.episodes)
    return learner
