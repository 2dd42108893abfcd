"""How much alpha-beta saves over minimax, and how much of that is owed to move ordering."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from plywise.engine.strategies.alphabeta import AlphaBeta, Memo
from plywise.engine.strategies.game import Action, AnyGame, Game, State, require
from plywise.engine.strategies.minimax import Minimax

MAX_LEAVES = 1_000_000
PROBES = 64
# About how many leaves each order needs, as a power of the whole tree's.
THEORY = {"worst": ("b^m", 1), "random": ("b^(3m/4)", 3 / 4), "best": ("b^(m/2)", 1 / 2)}


class Count(NamedTuple):
    search: str
    value: float
    nodes: int
    leaves: int
    formula: str
    predicted: float


class Comparison(NamedTuple):
    counts: list[Count]
    branching: float  # of a uniform tree with as many leaves
    depth: int  # less than asked for, if the game ends sooner


def compare(game: Game[State, Action], state: State, depth: int, rng: Random) -> Comparison:
    """Search one state by minimax, then by bare alpha-beta in each order."""
    require(
        game.players == 2 and not game.has_chance,
        "minimax and alpha-beta need two players and no chance; connect4 or tree would work",
    )
    require(not game.is_terminal(state), "the game is over")
    widths = _estimated_widths(game, state, depth, rng)
    feasible = next((level for level, width in enumerate(widths) if width > MAX_LEAVES), depth)
    require(feasible == depth, f"minimax would take too long; --depth {feasible} would work")
    minimax = _NotingMinimax(game, depth)
    value, _ = minimax.search(state, depth)
    counts = [Count("minimax", value, minimax.nodes, minimax.leaves, "b^m", minimax.leaves)]
    for ordering, (formula, power) in THEORY.items():
        search = _BareAlphaBeta(game, minimax.values, ordering, rng)
        value, _ = search.search(state, depth)
        name, predicted = f"alpha-beta, {ordering} order", minimax.leaves**power
        counts.append(Count(name, value, search.nodes, search.leaves, formula, predicted))
    reached = depth - min(left for _, left in minimax.values)
    return Comparison(counts, minimax.leaves ** (1 / reached), reached)


def _estimated_widths(game: AnyGame, start: object, depth: int, rng: Random) -> list[float]:
    """The nodes at each level, by Knuth's method: multiply the choices along random paths."""
    widths = [0.0] * depth
    for _ in range(PROBES):
        state, paths = start, 1.0
        for level in range(depth):
            if game.is_terminal(state):
                break
            actions = game.actions(state)
            paths *= len(actions)
            widths[level] += paths / PROBES
            state = game.result(state, rng.choice(actions))
    return widths


class _NotingMinimax(Minimax[State, Action]):
    """Keeps every value, from which the best and the worst order are known."""

    def __init__(self, game: Game[State, Action], depth: int) -> None:
        super().__init__(game, depth=depth)
        self.values: dict[tuple[State, int], float] = {}
        self.leaves = 0

    def value(self, state: State, depth: int, me: int) -> float:
        nodes = self.nodes
        value = self.values[state, depth] = super().value(state, depth, me)
        self.leaves += self.nodes == nodes + 1
        return value


class _BareAlphaBeta(AlphaBeta[State, Action]):
    """No hash table and no extension, and a given order."""

    def __init__(
        self,
        game: Game[State, Action],
        values: dict[tuple[State, int], float],
        ordering: str,
        rng: Random,
    ) -> None:
        super().__init__(game, rng, quiescence=False)
        self.values, self.ordering = values, ordering
        self.leaves = 0

    def value(self, state: State, depth: int, alpha: float, beta: float) -> float:
        nodes = self.nodes
        value = super().value(state, depth, alpha, beta)
        self.leaves += self.nodes == nodes + 1
        return value

    def ordered_actions(self, state: State, depth: int) -> Sequence[Action]:
        actions = self.shuffled_actions(state)
        if self.ordering != "random":
            highest_first = (self.game.to_move(state) == self.me) == (self.ordering == "best")
            actions.sort(
                key=lambda action: self.values[self.game.result(state, action), depth - 1],
                reverse=highest_first,
            )
        return actions

    def remember(self, state: State, entry: Memo[Action]) -> None:
        pass
