"""What each refinement is worth: to alpha-beta in nodes and time, and RAVE in games won."""

import math
import time
from collections.abc import Iterator, Sequence
from random import Random
from statistics import NormalDist
from typing import Any, NamedTuple

from plywise.engine.strategies.algorithms.alphabeta import AlphaBeta
from plywise.engine.strategies.algorithms.mcts import TreeSearch
from plywise.engine.strategies.game import AnyGame, GameError
from plywise.engine.strategies.matches import outcome, play, share_of

# These only save work. Quiescence does more work, for a better value.
SAVINGS = ("ordering", "killers", "history", "table")


class DepthCost(NamedTuple):
    """Of deepening this far, from the first ply on."""

    depth: int
    value: float
    action: Any
    nodes: int
    seconds: float  # of the processor


class RaveCost(NamedTuple):
    uses_rave: bool
    score: float  # its share of the points
    nodes: float  # in its tree, for each move
    seconds: float  # for each move


def wilson_interval(score: float, games: int) -> tuple[float, float]:
    """Where the true share of the points lies, with 95% confidence.

    >>> [round(end, 2) for end in wilson_interval(0.9, 10)]
    [0.6, 0.98]
    """
    z = NormalDist().inv_cdf(0.975)
    middle = score * games + z * z / 2
    spread = z * math.sqrt(score * (1 - score) * games + z * z / 4)
    return (middle - spread) / (games + z * z), (middle + spread) / (games + z * z)


def refinements_of(game: AnyGame) -> list[str]:
    """Those that make a difference in this game."""
    can_prune = game.players == 2 and not (game.has_chance or game.has_secrets)
    applies = dict.fromkeys(SAVINGS, can_prune)
    applies["ordering"] &= game.provides("promising_actions") and not game.is_selective
    applies["quiescence"] = can_prune and any(
        map(game.provides, ("is_quiet", "evaluate_statically"))
    )
    applies["rave"] = bool(game.tree_settings.get("rave"))
    return [name for name in applies if applies[name]]


def check_refinements(game: AnyGame, wanted: Sequence[str]) -> None:
    suitable = refinements_of(game)
    for name in wanted:
        if name not in suitable:
            example = {"rave": "go", "quiescence": "checkers"}.get(name, "connect4")
            raise GameError(f"{name} makes no difference in this game; {example} would work")


def variants_of(wanted: Sequence[str]) -> dict[str, set[str]]:
    """Bare alpha-beta, each saving alone, all together, and then quiescence as well."""
    savings = [name for name in SAVINGS if name in wanted]
    variants = {"none": set[str](), **{name: {name} for name in savings}}
    if len(savings) > 1:
        variants["all of these"] = set(savings)
    if "quiescence" in wanted:
        variants["and quiescence" if savings else "quiescence"] = {*savings, "quiescence"}
    return variants if len(variants) > 1 else {}


def deepening_costs(
    game: AnyGame, state: Any, refinements: set[str], depth: int, seconds: float
) -> list[DepthCost]:
    """For each depth that alpha-beta finishes in time, with only these refinements."""
    switches = {name: name in refinements for name in (*SAVINGS, "quiescence")}
    switches["ordering"] |= "ordering" not in refinements_of(game)
    search = AlphaBeta(game, None, None, depth=depth, seconds=seconds, **switches)
    game.actions(state)  # compiles the rules, which is no part of the time
    start = time.process_time()
    return [
        DepthCost(found.depth, found.value, found.action, search.nodes, time.process_time() - start)
        for found in search.deepen(state)
    ]


class _TimedSearch(TreeSearch[Any, Any]):
    moves = nodes = 0
    spent = 0.0

    def choose(self, state: Any) -> Any:
        self.forget()
        start = time.process_time()
        action = super().choose(state)
        self.spent += time.process_time() - start
        self.moves, self.nodes = self.moves + 1, self.nodes + self.tree.node_count
        return action


def rave_match(
    game: AnyGame, state: Any, iterations: int, games: int, rng: Random
) -> Iterator[list[RaveCost]]:
    """The standing after each game, without RAVE and with it. They take the seats in turn."""
    players = [
        _TimedSearch(game, rng, iterations=iterations, **settings)
        for settings in ({**game.tree_settings, "rave": 0}, game.tree_settings)
    ]
    points = 0.0
    for number in range(games):
        seat = number % 2
        *_, last = play(game, state, players[::-1] if seat else players, rng)
        points += share_of(outcome(game, last.after), seat)
        scores = points / (number + 1), 1 - points / (number + 1)
        yield [
            RaveCost(each is players[1], score, each.nodes / moves, each.spent / moves)
            for each, score in zip(players, scores, strict=True)
            for moves in [max(each.moves, 1)]
        ]
