"""How much alpha-beta saves over minimax, and how much of that is owed to move ordering."""

from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

from plywise.engine.strategies.algorithms.alphabeta import AlphaBeta
from plywise.engine.strategies.algorithms.minimax import Minimax
from plywise.engine.strategies.game import Action, AnyGame, Game, State, Utilities, require

MAX_LEAVES = 1_000_000
PROBES = 64
# About how many leaves each order needs, as a power of the whole tree's.
THEORY = {"worst": ("b^m", 1), "random": ("b^(3m/4)", 3 / 4), "best": ("b^(m/2)", 1 / 2)}


class NodeCount(NamedTuple):
    search: str
    value: float
    nodes: int
    leaves: int
    formula: str
    predicted: float


class NodeCounts(NamedTuple):
    counts: list[NodeCount]
    branching: float  # of a uniform tree with as many leaves
    depth: int  # less than asked for, if the game ends sooner


def compare(game: Game[State, Action], state: State, depth: int, rng: Random) -> NodeCounts:
    """Search one state by minimax, then by bare alpha-beta in each order."""
    require(not game.has_secrets, "minimax would see this game's secrets; tree would work")
    require(
        game.players == 2 and not game.has_chance,
        "minimax and alpha-beta need two players and no chance; connect4 or tree would work",
    )
    widths = _estimated_widths(game, state, depth, rng)
    feasible = next((level for level, width in enumerate(widths) if width > MAX_LEAVES), depth)
    require(
        feasible == depth,
        f"minimax would take too long; --depth {feasible} would work, or --refinement",
    )
    minimax = _RecordingMinimax(game, depth)
    value, _ = minimax.search(state, depth)
    counts = [NodeCount("minimax", value, minimax.nodes, minimax.leaves, "b^m", minimax.leaves)]
    for ordering, (formula, power) in THEORY.items():
        ordered = _Ordered(game, state, minimax.values, ordering, rng)
        search = AlphaBeta(ordered, quiescence=False, table=False, killers=False, history=False)
        value, _ = search.search((state, depth), depth)
        name, predicted = f"alpha-beta, {ordering} order", minimax.leaves**power
        counts.append(NodeCount(name, value, search.nodes, search.info.leaves, formula, predicted))
    reached = depth - min(left for _, left in minimax.values)
    return NodeCounts(counts, minimax.leaves ** (1 / reached), reached)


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


class _RecordingMinimax(Minimax[State, Action]):
    """Keeps every value, from which the best and the worst order are known."""

    def __init__(self, game: Game[State, Action], depth: int) -> None:
        super().__init__(game, depth=depth)
        self.values: dict[tuple[State, int], float] = {}
        self.leaves = 0

    def value(self, state: State, depth: int, me: int) -> float:
        """As `Minimax.value`."""
        nodes = self.nodes
        value = self.values[state, depth] = super().value(state, depth, me)
        self.leaves += self.nodes == nodes + 1
        return value


class _Ordered(Game[tuple[Any, int], Any]):
    """A game whose actions come in a given order. A state goes with the depth left to search."""

    def __init__(
        self,
        game: AnyGame,
        root: object,
        values: dict[tuple[Any, int], float],
        ordering: str,
        rng: Random,
    ) -> None:
        self.game, self.me = game, game.to_move(root)
        self.values, self.ordering, self.rng = values, ordering, rng

    def initial_state(self) -> tuple[Any, int]:
        return self.game.initial_state(), 0

    def to_move(self, state: tuple[Any, int]) -> int:
        return self.game.to_move(state[0])

    def actions(self, state: tuple[Any, int]) -> Sequence[Any]:
        actions = list(self.game.actions(state[0]))
        self.rng.shuffle(actions)
        if self.ordering != "random":
            highest_first = (self.to_move(state) == self.me) == (self.ordering == "best")
            actions.sort(key=lambda a: self.values[self.result(state, a)], reverse=highest_first)
        return actions

    def result(self, state: tuple[Any, int], action: Any) -> tuple[Any, int]:
        return self.game.result(state[0], action), state[1] - 1

    def is_terminal(self, state: tuple[Any, int]) -> bool:
        return self.game.is_terminal(state[0])

    def utilities(self, state: tuple[Any, int]) -> Utilities:
        return self.game.utilities(state[0])

    def evaluate(self, state: tuple[Any, int]) -> Utilities:
        return self.game.evaluate(state[0])
