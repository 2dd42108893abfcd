"""Opens any learner's file with a strategy whose trace shows just what was learned."""

from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from plywise.engine.errors import FileError
from plywise.engine.files.kinds import kind_of
from plywise.engine.strategies.algorithms.expectiminimax import Expectiminimax
from plywise.engine.strategies.algorithms.puct import PuctSearch
from plywise.engine.strategies.game import AnyGame, Strategy
from plywise.engine.strategies.learners import classes, model, qlearning
from plywise.engine.strategies.learners.alphazero import network


class LearnedView(NamedTuple):
    model: Any  # it has `episodes`, and may have a `curve`
    strategy: Strategy
    meaning: str  # of the numbers that the trace gives the moves


def open_learned(game: AnyGame, path: Path, rng: Random) -> LearnedView:
    kind = kind_of(path)
    if kind == qlearning.FORMAT.kind:
        table = qlearning.QLearner.load(game, rng, table=path)
        return LearnedView(table, table, "Q-values")
    if kind == network.FORMAT.kind:
        learned = network.PolicyValueNetwork.load(game, path)
        return LearnedView(learned, PuctSearch(game, rng, learned, iterations=1), "The policy")
    loaders: dict[str, Any] = {
        classes.FORMAT.kind: classes.ClassEvaluation.load,
        model.FORMAT.kind: model.LearnedEvaluation.load,
    }
    if kind not in loaders:
        raise FileError(f"{path} is not a file that games learn has written")
    evaluation = loaders[kind](game, path)
    search = Expectiminimax(game, None, evaluation, depth=1)
    return LearnedView(evaluation, search, "The evaluation after each move")
