"""Finds a strategy by its name, and refuses one that does not suit the game."""

from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from plywise.engine.files.kinds import kind_of
from plywise.engine.strategies.algorithms.alphabeta import AlphaBeta
from plywise.engine.strategies.algorithms.expectiminimax import Expectiminimax
from plywise.engine.strategies.algorithms.flat_monte_carlo import FlatMonteCarlo
from plywise.engine.strategies.algorithms.ismcts import InformationSetSearch
from plywise.engine.strategies.algorithms.mcts import TreeSearch
from plywise.engine.strategies.algorithms.minimax import Minimax
from plywise.engine.strategies.algorithms.puct import PuctSearch
from plywise.engine.strategies.algorithms.retrograde import PerfectPlayer, is_small
from plywise.engine.strategies.authors.agents import CheckedAgent
from plywise.engine.strategies.authors.loading import require_class_name
from plywise.engine.strategies.game import AnyGame, Evaluation, GameError, Strategy, require
from plywise.engine.strategies.learners.alphazero import network
from plywise.engine.strategies.learners.classes import ClassEvaluation
from plywise.engine.strategies.learners.model import LearnedEvaluation
from plywise.engine.strategies.learners.qlearning import QLearner
from plywise.engine.strategies.matches import RandomPlayer
from plywise.engine.strategies.specs import read_settings, settings_of, split_spec


class Determinised:
    """Shows a strategy an imagined state in place of the real one, so that it cannot peek."""

    def __init__(self, game: AnyGame, rng: Random, strategy: Strategy) -> None:
        self.game, self.rng, self.strategy = game, rng, strategy

    def choose(self, state: Any) -> Any:
        return self.strategy.choose(self.imagine(state))

    def imagine(self, state: Any) -> Any:
        return self.game.imagine(self.game.observe(state, self.game.to_move(state)), self.rng)


class Precondition(NamedTuple):
    is_met: Callable[[AnyGame], bool]
    complaint: str


TWO_PLAYERS = Precondition(lambda game: game.players == 2, "is for two players")
NO_CHANCE = Precondition(lambda game: not game.has_chance, "cannot handle chance")
SMALL = Precondition(is_small, "needs a game small enough for a table of its states")
EVALUATION = Precondition(
    lambda game: any(map(game.provides, ("evaluate", "features", "inputs"))) or is_small(game),
    "needs an evaluation in a game this large",
)
NO_SECRETS = Precondition(lambda game: not game.has_secrets, "cannot handle hidden information")
EVALUATIONS: dict[str, Callable[[AnyGame, Path], Evaluation[Any]]] = {
    "classes": ClassEvaluation.load,
    "learned": LearnedEvaluation.load,
}


class StrategyKind(NamedTuple):
    make: Callable[..., Strategy]
    summary: str
    needs: tuple[Precondition, ...] = ()

    @property
    def settings(self) -> list[str]:
        return [*settings_of(self.make), *(EVALUATIONS if self.evaluates else [])]

    @property
    def evaluates(self) -> bool:
        return EVALUATION in self.needs or self.make is TreeSearch


STRATEGIES = {
    "random": StrategyKind(RandomPlayer, "Any legal move."),
    "minimax": StrategyKind(
        Minimax, "Every line, to a depth.", (NO_CHANCE, TWO_PLAYERS, EVALUATION)
    ),
    "alphabeta": StrategyKind(AlphaBeta, "Minimax, pruned.", (NO_CHANCE, TWO_PLAYERS, EVALUATION)),
    "paranoid": StrategyKind(
        AlphaBeta, "Alpha-beta against all the others.", (NO_CHANCE, EVALUATION)
    ),
    "expectiminimax": StrategyKind(Expectiminimax, "Minimax with chance.", (EVALUATION,)),
    "flat": StrategyKind(FlatMonteCarlo, "Flat Monte Carlo."),
    "mcts": StrategyKind(TreeSearch, "Monte Carlo tree search."),
    "ismcts": StrategyKind(InformationSetSearch, "Tree search over what each player can know."),
    "qlearning": StrategyKind(QLearner.load, "Plays from a learned table.", (NO_SECRETS, SMALL)),
    "perfect": StrategyKind(PerfectPlayer, "Solves the game first.", (NO_SECRETS, SMALL)),
}


def suitable_strategies(game: AnyGame) -> list[str]:
    return [name for name, kind in STRATEGIES.items() if all(n.is_met(game) for n in kind.needs)]


def depth_search_for(game: AnyGame) -> str:
    return "expectiminimax" if game.has_chance else "alphabeta" if game.players == 2 else "paranoid"


def default_strategy(game: AnyGame) -> str:
    if game.has_secrets:
        return game.opponent or "ismcts"
    can_search = game.provides("evaluate") or game.is_diagram
    return game.opponent or (depth_search_for(game) if can_search else "mcts")


def check_pairing(game: AnyGame, name: str) -> None:
    require_class_name(name)
    require(
        name in STRATEGIES,
        f"there is no strategy {name[:40]!r}; choose {', '.join(STRATEGIES)}, "
        "or your own as file.py:Class",
    )
    for need in STRATEGIES[name].needs:
        if not need.is_met(game):
            others = ", ".join(each for each in suitable_strategies(game) if each != "random")
            raise GameError(f"{name} {need.complaint}; for this game these would work: {others}")


def make_strategy(game: AnyGame, spec: str, rng: Random) -> Strategy:
    """The strategy that `NAME[,SETTING=VALUE...]` describes. A user's is named `file.py:Class`."""
    name, texts = split_spec(spec)
    strategy = (
        CheckedAgent(game, rng, name, texts) if ":" in name else _built_in(game, rng, name, texts)
    )
    return Determinised(game, rng, strategy) if game.has_secrets else strategy


def _built_in(game: AnyGame, rng: Random, name: str, texts: dict[str, str]) -> Strategy:
    check_pairing(game, name)
    kind = STRATEGIES[name]
    defaults = {TreeSearch: game.tree_settings, AlphaBeta: game.search_settings}
    settings = dict(defaults.get(kind.make, {}))  # type: ignore[call-overload]
    require(
        "quiescence" not in texts.keys() & kind.settings
        or any(map(game.provides, ("is_quiet", "evaluate_statically"))),
        "quiescence would change nothing, as all of this game's states are quiet; leave it out",
    )
    require(
        "ordering" not in texts.keys() & kind.settings or game.provides("promising_actions"),
        "ordering would change nothing, as this game has no order of its own; leave it out",
    )
    files = [key for key in EVALUATIONS if kind.evaluates and key in texts]
    require(len(files) < 2, f"{name} can have only one of {' and '.join(files)}")
    for key in files:
        path = Path(texts.pop(key)).expanduser()
        if key == "learned" and path.is_file() and kind_of(path) == network.FORMAT.kind:
            require(kind.make is TreeSearch, f"{path} is AlphaZero's, which only mcts plays with")
            chosen = read_settings("mcts with AlphaZero's network", PuctSearch, texts)
            return PuctSearch(game, rng, network.PolicyValueNetwork.load(game, path), **chosen)
        settings["evaluation"] = EVALUATIONS[key](game, path)
    return kind.make(game, rng, **settings | read_settings(name, kind.make, texts))


def unwrapped(strategy: Strategy) -> Any:
    """The object that does the choosing, whose limits are attributes such as `seconds`."""
    while isinstance(strategy, Determinised | CheckedAgent):
        strategy = strategy.strategy
    return strategy


def lack_of_evaluation(game: AnyGame, spec: str) -> str | None:
    """What a user should know, if this strategy would search with nothing to go by."""
    name, texts = split_spec(spec)
    needs_one = name in STRATEGIES and EVALUATION in STRATEGIES[name].needs
    sees_the_end = game.is_diagram and "depth" not in texts
    if not needs_one or sees_the_end or game.provides("evaluate") or texts.keys() & EVALUATIONS:
        return None
    return (
        f"this game has no evaluate method, so {name} counts every unfinished game as a draw "
        "and plays blindly until it can see the end; mcts needs no evaluation"
    )
