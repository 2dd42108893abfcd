"""Traces the searches that go depth first, and those of them that are plain Python."""

from collections.abc import Callable, Iterator
from typing import Any

from plywise.engine.strategies.algorithms.deepening import DeepeningSearch
from plywise.engine.strategies.algorithms.flat_monte_carlo import FlatMonteCarlo
from plywise.engine.strategies.game import CHANCE, AnyGame
from plywise.engine.strategies.tracing.nodes import (
    DepthTrace,
    MoveStatistics,
    SearchTrace,
    TraceNode,
    TraceSize,
    replacing_method,
)

AnySearch = DeepeningSearch[Any, Any]


class PlyCutter:
    """Keeps as many whole plies of a tree as fit, and always the first, while the tree is made."""

    def __init__(self, size: TraceSize) -> None:
        self.most_nodes, self.plies = size.nodes, size.plies
        self.start()

    def start(self) -> None:
        self._parents: dict[int, list[TraceNode]] = {}  # by ply
        self._count = 1

    def attach(self, node: TraceNode, children: list[TraceNode], ply: int) -> None:
        if ply >= self.plies:
            node.is_cut |= bool(children)
        elif children:
            node.children = children
            self._parents.setdefault(ply, []).append(node)
            self._count += len(children)
        while self._count > self.most_nodes and (deepest := max(self._parents, default=0)):
            self.plies = deepest
            for parent in self._parents.pop(deepest):
                self._count -= len(parent.children)
                parent.children, parent.is_cut = [], True


def trace_depths(
    strategy: AnySearch, state: Any, root_of: Callable[[], TraceNode], must_search: bool
) -> SearchTrace:
    """`root_of` gives the tree of the `strategy.search` that has just finished."""
    game, search, nodes = strategy.game, strategy.search, strategy.nodes
    depths: dict[int, TraceNode] = {}  # flat Monte Carlo searches to one depth many times

    def traced(state: Any, depth: int) -> tuple[float, Any]:
        value, action = search(state, depth)
        depths[depth] = root_of()
        return value, action

    with replacing_method(strategy, "search", traced):
        action = strategy.choose(state)
        if must_search and not depths:
            list(strategy.deepen(state))
    rounds = [DepthTrace(*each) for each in depths.items()]
    root = rounds[-1].root if rounds else TraceNode(None, None, state)
    if not rounds:
        root.children = [TraceNode(state, action, game.result(state, action))]
    work = strategy.nodes - nodes
    trace = SearchTrace(game, "depth-first", root, action, work, "nodes", depths=rounds)
    if not rounds and len(game.actions(state)) > 1:
        trace.notes.append("Time ran out before one round was finished.")
    elif rounds and root.line[0] != action:
        trace.notes.append("Every move loses, so it takes the one that seemed to hold the longest.")
    return trace


def trace_recursion(strategy: Any, state: Any, size: TraceSize, must_search: bool) -> SearchTrace:
    """For minimax, expectiminimax and flat Monte Carlo, which call `value` for each child."""
    game, me, cutter = strategy.game, strategy.game.to_move(state), PlyCutter(size)
    value, shuffled_actions, visited = strategy.value, strategy.shuffled_actions, strategy.nodes
    is_flat = isinstance(strategy, FlatMonteCarlo)
    path: list[tuple[TraceNode, Iterator[Any], list[TraceNode]]] = []

    def traced_root(state: Any) -> list[Any]:
        nonlocal visited
        actions: list[Any] = shuffled_actions(state)
        path[:], visited = [(TraceNode(None, None, state), iter(actions), [])], strategy.nodes
        cutter.start()
        return actions

    def traced(state: Any, *rest: Any) -> Any:
        """What `value` returns."""
        parent, actions, siblings = path[-1]
        node, nodes = TraceNode(parent.state, next(actions), state), strategy.nodes
        siblings.append(node)
        path.append((node, _actions_in(game, state), children := list[TraceNode]()))
        found = value(state, *rest)
        path.pop()
        node.nodes = strategy.nodes - nodes
        if isinstance(found, int | float) or len(rest) > 1:
            node.value = float(found)
        else:
            node.value, node.values = found[me], found
        if children:
            _back_up(game, node, children, me)
            cutter.attach(node, children, len(path))
        elif game.is_terminal(state):
            node.source = "result"
        elif is_flat:
            node.source, node.statistics = "playouts", MoveStatistics(strategy.means[state][0])
        else:
            node.source = "evaluation"
        return found

    def root_of() -> TraceNode:
        root, _, children = path[0]
        best = _back_up(game, root, children, me)
        root.value, root.values, root.nodes = best.value, best.values, strategy.nodes - visited + 1
        cutter.attach(root, children, 0)
        return root

    with (
        replacing_method(strategy, "value", traced),
        replacing_method(strategy, "shuffled_actions", traced_root),
    ):
        return trace_depths(strategy, state, root_of, must_search and not is_flat)


def _actions_in(game: AnyGame, state: Any) -> Iterator[Any]:
    """The game is asked only if the search asks too."""
    yield from game.actions(state)


def _back_up(game: AnyGame, node: TraceNode, children: list[TraceNode], me: int) -> TraceNode:
    """Note the odds, or else the expected line. Returns the child that the mover takes."""
    player = game.to_move(node.state)
    if player == CHANCE:
        for child, probability in zip(children, game.probabilities(node.state), strict=True):
            child.probability = probability
        return children[0]
    sign = 1 if player == me else -1
    best = max(children, key=lambda c: c.values[player] if c.values else sign * (c.value or 0))
    node.line = [best.action, *best.line]
    return best
