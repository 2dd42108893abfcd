"""Finds a strategy by its name, and refuses one that does not suit the game."""

from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from plywise.engine.strategies.alphabeta import AlphaBeta
from plywise.engine.strategies.classes import ClassEvaluation
from plywise.engine.strategies.expectiminimax import Expectiminimax
from plywise.engine.strategies.flat_monte_carlo import FlatMonteCarlo
from plywise.engine.strategies.game import AnyGame, GameError, Strategy, require
from plywise.engine.strategies.mcts import TreeSearch
from plywise.engine.strategies.minimax import Minimax
from plywise.engine.strategies.qlearning import QLearner
from plywise.engine.strategies.retrograde import PerfectPlayer, is_small
from plywise.engine.strategies.specs import read_settings, settings_of, split_spec


class RandomPlayer:
    def __init__(self, game: AnyGame, rng: Random) -> None:
        self.game, self.rng = game, rng

    def choose(self, state: Any) -> Any:
        return self.rng.choice(self.game.actions(state))


class Need(NamedTuple):
    is_met: Callable[[AnyGame], bool]
    complaint: str


TWO_PLAYERS = Need(lambda game: game.players == 2, "is for two players")
NO_CHANCE = Need(lambda game: not game.has_chance, "cannot handle chance")
SMALL = Need(is_small, "needs a game small enough for a table of its states")
EVALUATION = Need(
    lambda game: game.provides("evaluate") or game.provides("features") or is_small(game),
    "needs an evaluation in a game this large",
)


class Kind(NamedTuple):
    make: Callable[..., Strategy]
    summary: str
    needs: tuple[Need, ...] = ()

    @property
    def settings(self) -> list[str]:
        return [*settings_of(self.make), *(["classes"] if EVALUATION in self.needs else [])]


STRATEGIES = {
    "random": Kind(RandomPlayer, "Any legal move."),
    "minimax": Kind(Minimax, "Every line, to a depth.", (NO_CHANCE, TWO_PLAYERS, EVALUATION)),
    "alphabeta": Kind(AlphaBeta, "Minimax, pruned.", (NO_CHANCE, TWO_PLAYERS, EVALUATION)),
    "paranoid": Kind(AlphaBeta, "Alpha-beta against all the others.", (NO_CHANCE, EVALUATION)),
    "expectiminimax": Kind(Expectiminimax, "Minimax with chance.", (EVALUATION,)),
    "flat": Kind(FlatMonteCarlo, "Flat Monte Carlo."),
    "mcts": Kind(TreeSearch, "Monte Carlo tree search."),
    "qlearning": Kind(QLearner.load, "Plays from a learned table.", (SMALL,)),
    "perfect": Kind(PerfectPlayer, "Solves the game first.", (SMALL,)),
}


def suitable_strategies(game: AnyGame) -> list[str]:
    return [name for name, kind in STRATEGIES.items() if all(n.is_met(game) for n in kind.needs)]


def depth_search_for(game: AnyGame) -> str:
    return "expectiminimax" if game.has_chance else "alphabeta" if game.players == 2 else "paranoid"


def default_strategy(game: AnyGame) -> str:
    return depth_search_for(game) if game.provides("evaluate") else "mcts"


def check_pairing(game: AnyGame, name: str) -> None:
    require(
        name in STRATEGIES, f"there is no strategy {name[:40]!r}; choose {', '.join(STRATEGIES)}"
    )
    for need in STRATEGIES[name].needs:
        if not need.is_met(game):
            others = ", ".join(each for each in suitable_strategies(game) if each != "random")
            raise GameError(f"{name} {need.complaint}; for this game these would work: {others}")


def make_strategy(game: AnyGame, spec: str, rng: Random) -> Strategy:
    """The strategy that `NAME[,SETTING=VALUE...]` describes."""
    name, texts = split_spec(spec)
    check_pairing(game, name)
    kind = STRATEGIES[name]
    defaults = dict(game.tree_settings) if kind.make is TreeSearch else {}
    if "classes" in kind.settings and "classes" in texts:
        defaults["evaluation"] = ClassEvaluation.load(game, Path(texts.pop("classes")).expanduser())
    return kind.make(game, rng, **defaults | read_settings(name, kind.make, texts))
