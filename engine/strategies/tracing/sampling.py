"""Traces the tree searches: the tree that each leaves, and its first iterations one by one."""

import collections
import math
from collections.abc import Hashable, Iterator
from typing import Any

from plywise.engine.strategies.algorithms.ismcts import InformationSetNode, InformationSetSearch
from plywise.engine.strategies.algorithms.mcts import TreeSearch
from plywise.engine.strategies.algorithms.mcts_tree import NodeView
from plywise.engine.strategies.algorithms.puct import PuctSearch
from plywise.engine.strategies.game import CHANCE, LOSS, WIN, AnyGame
from plywise.engine.strategies.tracing.nodes import (
    MoveStatistics,
    SampledPath,
    SearchTrace,
    Source,
    TraceNode,
    TraceSize,
    grow,
    replacing_method,
)

UCB = "UCB = mean + {:g} × √(ln {} / visits)"
PUCT = "PUCT = mean + {:g} × policy × √(N + 1) / (1 + visits)"
MOST_LINKS = 200_000  # between information sets

Key = tuple[Any, ...]  # of a node: what led to it from the root


def trace_tree_search(strategy: TreeSearch[Any, Any], state: Any, size: TraceSize) -> SearchTrace:
    game, tree, iterate = strategy.game, strategy.tree, strategy.iterate
    paths: list[SampledPath] = []
    iterations = 0

    def traced(count: int = 1, first: int | None = None) -> int:
        nonlocal iterations
        done, may_go_on = 0, True
        if size.iterations and not paths:
            priors = dict(_statistics_below(strategy, strategy.root, ()))
            paths.append(SampledPath([], (), "evaluation", priors))
        while may_go_on and done < count:
            is_recorded = 0 < len(paths) <= size.iterations
            done += iterate(1 if is_recorded else count - done, first)
            if is_recorded:
                paths.append(_latest_path(strategy))
            may_go_on = not tree.is_full and strategy.root.proof is None
        iterations += done
        return done

    def children_of(node: TraceNode) -> list[TraceNode]:
        if node is not root:
            parent, index = places[node]
            _value_move(game, node, parent, index, strategy.root.player)
            node.line = parent.line(index)[1:] if parent is top else []
        view = top if node is root else parent.child(index)
        if view is None:
            return []
        statistics = dict(_statistics_below(strategy, view, key := _key_of(node)))
        odds = {}
        if view.player == CHANCE:
            odds = dict(zip(game.actions(node.state), game.probabilities(node.state), strict=True))
        children = []
        for index in map(view.actions.index, odds) if odds else view.ranking():
            action = view.actions[index]
            child = TraceNode(node.state, action, probability=odds.get(action), key=(*key, action))
            child.statistics, places[child] = statistics[child.key], (view, index)
            children.append(child)
        return children

    with replacing_method(strategy, "iterate", traced):
        action = strategy.choose(state)
    top, places = strategy.root, dict[TraceNode, tuple[NodeView[Any], int]]()
    root = TraceNode(None, None, state, statistics=MoveStatistics(top.visits))
    grow(game, root, action, children_of, size)
    root.value = top.mean(top.actions.index(action)) if top.visits else None
    trace = SearchTrace(game, "sampling", root, action, iterations, "iterations", paths=paths)
    is_puct = isinstance(strategy, PuctSearch)
    trace.formula = (PUCT if is_puct else UCB).format(tree.exploration, "(N + 1)")
    if tree.prior:
        trace.notes.append(f"Each move starts with its evaluation, as {tree.prior:g} more visits.")
    if tree.rave:
        trace.notes.append("By RAVE, a mean includes the playouts in which the move came later.")
    if top.proof:
        trace.notes.append("It stopped once the result was proven.")
    elif 0 < iterations < strategy.iterations < math.inf and strategy.seconds == math.inf:
        trace.notes.append("It stopped early, as more iterations would not change its choice.")
    if top.visits > iterations:
        trace.notes.append(f"{top.visits - iterations:,} visits were kept from its earlier moves.")
    return trace


def _key_of(node: TraceNode) -> Key:
    assert isinstance(node.key, tuple)
    return node.key


def _value_move(game: AnyGame, node: TraceNode, parent: NodeView[Any], index: int, me: int) -> None:
    if proof := parent.proof_of(index):
        node.values, node.value = proof.utilities, proof.utilities[me]
        node.source = "result" if game.is_terminal(node.state) else "proof"
        node.plies = proof.plies if node.value in (WIN, LOSS) else None
    elif parent.edge(index).visits and parent.player == me:
        node.value = parent.mean(index)
    elif parent.edge(index).visits and parent.player != CHANCE and game.players == 2:
        node.value = -parent.mean(index)


def _statistics_below(
    strategy: TreeSearch[Any, Any], view: NodeView[Any], key: Key
) -> Iterator[tuple[Hashable, MoveStatistics]]:
    """The terms that the next selection at this node would add up."""
    tree, scale, is_puct = strategy.tree, strategy.game.scale, isinstance(strategy, PuctSearch)
    factor = tree.exploration * math.sqrt(view.visits + 1 if is_puct else math.log(view.visits + 1))
    for index in reversed(range(len(view.actions))):  # of chance's repeated moves, the first counts
        edge, is_proven = view.edge(index), view.proof_of(index) is not None
        statistics = MoveStatistics(edge.visits, is_proven=is_proven)
        if view.player != CHANCE and is_proven:
            statistics = statistics._replace(proven_value=view.mean(index) * scale)
        if view.player != CHANCE and math.isfinite(edge.mean):
            statistics = statistics._replace(
                mean=edge.mean * scale,
                exploration=factor * edge.uncertainty * scale,
                policy=edge.policy if is_puct else None,
                amaf_visits=edge.amaf_visits if tree.rave else None,
            )
        else:  # untried, or else lost and never selected again
            statistics = statistics._replace(mean=statistics.proven_value)
        yield (*key, view.actions[index]), statistics


def _latest_path(strategy: TreeSearch[Any, Any]) -> SampledPath:
    indices, utilities = strategy.latest_iteration()
    view: NodeView[Any] | None = strategy.root
    keys: list[Key] = [()]
    statistics: dict[Hashable, MoveStatistics] = {(): MoveStatistics(strategy.root.visits)}
    for index in indices:
        assert view
        statistics.update(_statistics_below(strategy, view, keys[-1]))
        keys.append((*keys[-1], view.actions[index]))
        view = view.child(index)
    if view:
        statistics.update(_statistics_below(strategy, view, keys[-1]))
    source: Source = "playouts" if strategy.tree.has_playouts else "evaluation"
    source = "proof" if statistics[keys[-1]].is_proven else source
    values = [each * strategy.game.scale for each in utilities]
    return SampledPath([*keys[1:]], values, source, statistics)


def trace_information_sets(
    strategy: InformationSetSearch[Any, Any], state: Any, size: TraceSize
) -> SearchTrace:
    """A move's children are the moves of every information set that has come after it."""
    game, iterate, me = strategy.game, strategy.iterate, strategy.game.to_move(state)
    following: dict[Key, dict[InformationSetNode[Any], Any]] = collections.defaultdict(dict)
    paths: list[SampledPath] = []

    def statistics_of(node: InformationSetNode[Any], index: int) -> MoveStatistics:
        if not (count := node.counts[index]):
            return MoveStatistics(0)
        term = node.exploration_factor(strategy.exploration) / math.sqrt(count)
        return MoveStatistics(count, node.totals[index] / count * game.scale, term * game.scale)

    def traced(tree: Any, start: Any) -> Any:
        path, utilities = iterate(tree, start)
        is_recorded = len(paths) < size.iterations
        keys: list[Key] = [()]
        statistics: dict[Hashable, MoveStatistics] = {(): MoveStatistics(path[0][0].visits)}
        for node, index, sample in path[: size.plies + 1]:
            if len(following) < MOST_LINKS:
                following[keys[-1]].setdefault(node, sample)
            for each in range(len(node.actions)) if is_recorded else ():
                statistics[*keys[-1], (node, each)] = statistics_of(node, each)
            keys.append((*keys[-1], (node, index)))
        if is_recorded:
            values = [each * game.scale for each in utilities]
            paths.append(SampledPath([*keys[1:]], values, "playouts", statistics))
        return path, utilities

    def children_of(parent: TraceNode) -> list[TraceNode]:
        children, sets = [], following.get(key := _key_of(parent), {})
        for number, (node, sample) in enumerate(sets.items(), 1):
            sign = 1 if game.to_move(sample) == me else -1 if game.players == 2 else 0
            for index in sorted(range(len(node.actions)), key=lambda i: -node.counts[i]):
                child = TraceNode(sample, node.actions[index], key=(*key, (node, index)))
                child.statistics = statistics_of(node, index)
                child.view = number if len(sets) > 1 else None
                if sign and node.counts[index]:
                    child.value = sign * node.totals[index] / node.counts[index]
                children.append(child)
        return children

    with replacing_method(strategy, "iterate", traced):
        action = strategy.choose(state)
    visits = next(iter(following[()])).visits
    root = TraceNode(None, None, state, statistics=MoveStatistics(visits))
    grow(game, root, action, children_of, size)
    root.value = root.children[0].value
    paths = [SampledPath([], (), "playouts", {}), *paths] if paths else []
    trace = SearchTrace(game, "sampling", root, action, visits, "iterations", paths=paths)
    trace.formula = UCB.format(strategy.exploration, "N")
    trace.notes.append("States that look alike to the mover, or views, share their statistics.")
    return trace
