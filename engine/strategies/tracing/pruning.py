"""Traces alpha-beta.

The kernel's own source runs in the interpreter for the nodes that are shown, with its recursive
call wrapped. Below them the kernel itself takes over, on the same memory and at its full speed.
"""

import math
from dataclasses import dataclass, field
from types import FunctionType, SimpleNamespace
from typing import Any

from plywise.engine.strategies.algorithms.alphabeta import AlphaBeta
from plywise.engine.strategies.game import LOSS, WIN
from plywise.engine.strategies.kernels import alpha_beta
from plywise.engine.strategies.kernels.alpha_beta import WIN_NOW
from plywise.engine.strategies.kernels.search_state import SearchInfo
from plywise.engine.strategies.tracing.depth_first import PlyCutter, trace_depths
from plywise.engine.strategies.tracing.nodes import (
    SearchTrace,
    TraceNode,
    TraceSize,
    replacing_method,
)

LONGEST_LINE = 7  # plies that are read from the hash table


@dataclass
class OpenNode:
    node: TraceNode
    children: list[TraceNode] = field(default_factory=list)
    move_count: int = 0
    hash_slot: int = 0


class AlphaBetaTracer:
    """With `is_exact`, each of the root's moves gets the whole window, and so its true value."""

    def __init__(self, strategy: AlphaBeta[Any, Any], size: TraceSize, is_exact: bool) -> None:
        self.strategy, self.game, self.binding = strategy, strategy.game, strategy.binding
        self.cutter, self.is_exact, self._kernel = PlyCutter(size), is_exact, strategy.kernel
        self._source = source = self.binding.source(alpha_beta)
        wrapped = {
            "rules": SimpleNamespace(**vars(source.rules) | {"promising_moves": self._list_moves}),
            "search": self._search,
            "pick_next": self._pick_next,
        }
        self._interpreted = FunctionType(source.search.__code__, vars(source) | wrapped)
        self._path: list[OpenNode] = []

    def trace(self, state: Any, must_search: bool) -> SearchTrace:
        self._root = TraceNode(None, None, state)
        with replacing_method(self.strategy, "kernel", self._search):
            return trace_depths(self.strategy, state, lambda: self._root, must_search)

    def _search(
        self, info: SearchInfo, boards: Any, scratch: Any, ply: int, depth: int, *window: float
    ) -> float:
        """What `alpha_beta.search` returns."""
        if self.is_exact and ply < 2:
            window = (LOSS, WIN) if ply else (-math.inf, math.inf)
        node, nodes = self._enter(info, ply), info.nodes
        alpha, beta = node.window = _utility(window[0]), _utility(window[1])
        if self.game.is_terminal(node.state):
            node.source = "result"
        elif depth <= info.last_depth or (depth <= 0 and self.game.is_quiet(node.state)):
            node.source = "evaluation"
        node.is_quiescent = depth <= 0 and not node.source
        is_shown = ply < self.cutter.plies and not node.source
        self._path.append(opened := OpenNode(node))
        search = self._interpreted if is_shown else self._kernel
        score: float = search(info, boards, scratch, ply, depth, *window)
        self._path.pop()
        if info.stop:
            return score
        node.value, node.nodes = _utility(score), info.nodes - nodes
        if abs(score) > WIN:
            node.plies = round(WIN_NOW - abs(score)) - max(ply - 1, 0)
        if node.nodes == 1:
            node.source = node.source or "hash table"
        else:
            node.line, node.is_cut = [self.binding.action_of(info.best_move)], not is_shown
        children = opened.children
        children += self._pruned(info, opened, ply)
        is_known = children and all(c.bound == "exact" and not c.pruned for c in children)
        if not (is_known or node.source in ("result", "evaluation") or node.plies):
            node.bound = "upper" if score <= alpha else "lower" if score >= beta else "exact"
        if ply == 0:
            node.line += next(child.line for child in children if child.action == node.line[0])
        elif ply == 1 and node.bound == "exact":
            self._extend_line(info, node, depth)
        self.cutter.attach(node, children, ply)
        return score

    def _enter(self, info: SearchInfo, ply: int) -> TraceNode:
        if ply == 0:
            self.cutter.start()
            self._root = TraceNode(None, None, self._root.state)
            return self._root
        parent = self._path[-1]
        move = info.frames[ply - 1].moves[len(parent.children)]
        node = self._child(parent.node, self.binding.action_of(move))
        slot = self._source.slot_of(move)
        if slot == parent.hash_slot:
            node.ordered_by = "hash move"
        elif slot in (info.killers[ply - 1], info.older_killers[ply - 1]):
            node.ordered_by = "killer"
        parent.children.append(node)
        return node

    def _child(self, parent: TraceNode, action: Any) -> TraceNode:
        return TraceNode(parent.state, action, self.game.result(parent.state, action))

    def _pruned(self, info: SearchInfo, parent: OpenNode, ply: int) -> list[TraceNode]:
        moves = info.frames[ply].moves
        left = [moves[index] for index in range(len(parent.children), parent.move_count)]
        nodes = [self._child(parent.node, self.binding.action_of(move)) for move in left]
        for node in nodes:
            self._prune(node, info.me, ply + 1)
        return nodes

    def _prune(self, node: TraceNode, me: int, ply: int) -> None:
        """A diagram also shows what lies below, which the search never saw."""
        game, node.pruned = self.game, True
        if game.is_diagram and game.is_terminal(node.state):
            node.value, node.source = game.utilities(node.state)[me], "result"
        elif game.is_diagram and ply < self.strategy.max_depth:
            children = [self._child(node, action) for action in game.actions(node.state)]
            for child in children if ply < self.cutter.plies else ():
                self._prune(child, me, ply + 1)
            self.cutter.attach(node, children, ply)

    def _extend_line(self, info: SearchInfo, node: TraceNode, depth: int) -> None:
        """By the best moves in the hash table."""
        game, state = self.game, node.state
        while 0 < len(node.line) < min(depth, LONGEST_LINE) and info.uses_table:
            state = game.result(state, node.line[-1])
            key = None if game.is_terminal(state) else self.binding.known_key(state)
            stored = self._source.entry_for(info, (key or 0) ^ info.salt)
            if key is None or stored.key != key ^ info.salt:
                return
            actions = game.promising_actions(state)
            slots = list(map(self._source.slot_of, self.binding.moves_of(state, actions)))
            if stored.best not in slots:
                return
            node.line.append(actions[slots.index(stored.best)])

    def _list_moves(self, board: Any, moves: Any) -> int:
        count: int = self._source.rules.promising_moves(board, moves)
        self._path[-1].move_count = count
        return count

    def _pick_next(self, info: SearchInfo, ply: int, side: int, hash_slot: int, *rest: int) -> None:
        self._path[-1].hash_slot = hash_slot
        self._source.pick_next(info, ply, side, hash_slot, *rest)


def _utility(score: float) -> float:
    return min(max(score, LOSS), WIN)
