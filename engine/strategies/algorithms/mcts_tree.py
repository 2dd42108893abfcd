"""Reading the tree that `kernels.mcts` grows, and cutting it down."""

from collections.abc import Callable
from typing import Any, Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywise.engine.strategies.game import DRAW, LOSS, WIN, Action, Utilities
from plywise.engine.strategies.kernels.tree import NONE, Edge, Tree, TreeNode


class Proof(NamedTuple):
    """The outcome under best play."""

    utilities: Utilities
    plies: int


class NodeView(Generic[Action]):
    """A view of one node, good until the tree is cut. Actions are known by their index."""

    def __init__(
        self, tree: Tree, players: int, action_of: Callable[[int], Action], at: int = 0
    ) -> None:
        self._tree, self._players, self._action_of = tree, players, action_of
        self._node = tree.nodes[at]
        self.player = self._node.player
        self.actions = [action_of(self.edge(index).move) for index in range(self._node.count)]

    @property
    def visits(self) -> int:
        return self._node.visits

    @property
    def counts(self) -> list[int]:
        return [self.edge(index).visits for index in range(len(self.actions))]

    @property
    def proof(self) -> Proof | None:
        node = self._node
        return None if node.proof == NONE else self.proof_of(node.proof - node.first)

    def proof_of(self, index: int) -> Proof | None:
        edge = self.edge(index)
        if edge.outcome == NONE:
            return None
        outcomes = self._tree.outcomes
        return Proof(tuple(outcomes[edge.outcome + p] for p in range(self._players)), edge.plies)

    def child(self, index: int) -> "NodeView[Action] | None":
        at = self.edge(index).child
        return None if at == NONE else NodeView(self._tree, self._players, self._action_of, at)

    def mean(self, index: int) -> float:
        """What an action seems to be worth to the player to move."""
        if proof := self.proof_of(index):
            return proof.utilities[self.player]
        edge = self.edge(index)
        count = edge.visits + self._tree.prior
        return edge.total / count if count else DRAW

    def average(self) -> float:
        """The mean result of the visits, whichever action they took."""
        return self._node.total / max(self.visits, 1)

    def ranking(self) -> list[int]:
        """The actions, best first: proven wins, then the most visited, then proven losses."""
        return sorted(range(len(self.actions)), key=self._rank, reverse=True)

    def line(self, index: int) -> list[Action]:
        """The play that is expected to follow from an action, itself included."""
        node, line = self.child(index), [self.actions[index]]
        while node:
            proof = node._node.proof
            index = node.ranking()[0] if proof == NONE else proof - node._node.first
            line.append(node.actions[index])
            node = node.child(index)
        return line

    def edge(self, index: int) -> Edge:
        return self._tree.edges[self._node.first + index]

    def _rank(self, index: int) -> tuple[float, float, float]:
        value = self.mean(index)
        if proof := self.proof_of(index):
            if value in (WIN, LOSS):  # win soon, lose late
                return value, -value * proof.plies, value
            if not self._node.unproven:
                return value, 0, value
        return DRAW, self.edge(index).visits, value


def find_node(tree: Tree, key: int) -> int | None:
    """The most visited of the nodes below the root that have this key."""
    nodes = _nodes(tree)[1:]
    found = np.flatnonzero(nodes["key"] == key)
    return 1 + int(found[nodes["visits"][found].argmax()]) if len(found) else None


def move_root(tree: Tree, root: int) -> None:
    """Drop everything but a node and those below it."""
    _keep(tree, _below(_nodes(tree), np.arange(tree.node_count) == root, True))


def drop_half(tree: Tree) -> None:
    """Drop the less visited half of the nodes, but for the lines that prove the root's moves."""
    nodes, edges = _nodes(tree), _edges(tree)
    is_proven = nodes["proof"] != NONE
    continues_proof = np.zeros(len(nodes), bool)
    children = edges["child"][nodes["proof"][is_proven]]
    continues_proof[children[children != NONE]] = True
    proving = _below(nodes, is_proven & (nodes["parent"] == 0), continues_proof)
    kept = proving | (nodes["visits"] > np.median(nodes["visits"]))
    kept[0] = True
    _keep(tree, kept)


def _below(
    nodes: NDArray[Any], found: NDArray[np.bool_], allowed: NDArray[np.bool_] | bool
) -> NDArray[np.bool_]:
    """The nodes found, and those that allowed ones lead down to from them."""
    parents, count = np.maximum(nodes["parent"], 0), 0
    while count < (count := int(found.sum())):
        found = found | found[parents] & allowed
    return found


def _keep(tree: Tree, is_kept: NDArray[np.bool_]) -> None:
    """Close up the arrays. A node comes after its parent, so the first one kept is the root."""
    nodes, edges = _nodes(tree), _edges(tree)
    places = np.append(np.where(is_kept, np.cumsum(is_kept) - 1, NONE), NONE)  # NONE stays NONE
    kept_edges, kept = _where(edges, np.repeat(is_kept, nodes["count"])), _where(nodes, is_kept)
    shifts = np.cumsum(kept["count"]) - kept["count"] - kept["first"]
    kept["first"] += shifts
    kept["proof"] += shifts * (kept["proof"] != NONE)
    kept["parent"], kept_edges["child"] = places[kept["parent"]], places[kept_edges["child"]]
    _bytes(nodes)[: len(kept)], _bytes(edges)[: len(kept_edges)] = _bytes(kept), _bytes(kept_edges)
    tree.node_count, tree.edge_count, tree.is_full = len(kept), len(kept_edges), False


def _where(records: NDArray[Any], is_kept: NDArray[np.bool_]) -> NDArray[Any]:
    return _bytes(records)[is_kept].view(records.dtype)


def _bytes(records: NDArray[Any]) -> NDArray[Any]:
    """NumPy copies whole records far faster than it copies them field by field."""
    return records.view((np.void, records.itemsize))


def _nodes(tree: Any) -> NDArray[Any]:
    return np.frombuffer(tree.nodes, np.dtype(TreeNode), tree.node_count)


def _edges(tree: Any) -> NDArray[Any]:
    return np.frombuffer(tree.edges, np.dtype(Edge), tree.edge_count)
