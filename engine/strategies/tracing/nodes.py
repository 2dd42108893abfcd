"""A traced search, as plain data."""

import contextlib
import heapq
import itertools
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from plywise.engine.strategies.game import AnyGame, Utilities

MOST_PLIES = 100  # of a traced tree, which is read recursively

Bound = Literal["exact", "lower", "upper"]
Source = Literal["result", "evaluation", "hash table", "playouts", "proof", "Q-table", "left out"]
Method = Literal["depth-first", "sampling", "lookup"]


class TraceSize(NamedTuple):
    nodes: int
    plies: int = MOST_PLIES
    iterations: int = 0  # of a tree search, that are recorded one by one


class MoveStatistics(NamedTuple):
    """What a tree search knows of a move, for the player who makes it."""

    visits: int
    mean: float | None = None
    exploration: float | None = None  # the term that selection adds to the mean
    policy: float | None = None
    amaf_visits: float | None = None  # RAVE's, whose results the mean then includes
    is_proven: bool = False
    proven_value: float | None = None  # which the mean of the earlier playouts may be far from

    @property
    def score(self) -> float | None:
        """Selection takes the move whose score is highest."""
        is_known = self.mean is not None and self.exploration is not None
        return (self.mean or 0) + (self.exploration or 0) if is_known else None


@dataclass(eq=False, slots=True)
class TraceNode:
    """A state, and the action that led to it from `before`. Values are the trace's viewer's."""

    before: Any
    action: Any
    state: Any = None
    value: float | None = None
    values: Utilities | None = None  # every player's
    bound: Bound = "exact"
    source: Source | None = None  # of a value that does not come from the node's children
    window: tuple[float, float] | None = None  # alpha and beta, as the search came in
    ordered_by: Literal["hash move", "killer"] | None = None
    is_quiescent: bool = False  # searched on past the horizon
    pruned: bool = False
    probability: float | None = None
    statistics: MoveStatistics | None = None
    view: int | None = None  # which of several information sets the action was taken in
    plies: int | None = None  # from `before` to a certain win or loss, at the most
    nodes: int = 0  # that a depth-first search visited here and below
    line: list[Any] = field(default_factory=list)  # the actions that are expected to follow
    key: Hashable = ()  # by which a `SampledPath` knows the node
    children: list["TraceNode"] = field(default_factory=list)
    is_cut: bool = False  # some of the children that were searched are left out

    def walk(self) -> Iterator["TraceNode"]:
        yield self
        for child in self.children:
            yield from child.walk()


class DepthTrace(NamedTuple):
    """One round of iterative deepening."""

    depth: int
    root: TraceNode


class SampledPath(NamedTuple):
    """One iteration of a tree search."""

    keys: list[Hashable]
    utilities: Utilities
    source: Source
    statistics: dict[Hashable, MoveStatistics]  # afterwards, of all moves along the path


@dataclass
class SearchTrace:
    game: AnyGame
    method: Method
    root: TraceNode
    action: Any  # the one that was chosen
    work: int  # what it took, in `unit`
    unit: str
    viewer: int = 0
    ranking: list[TraceNode] = field(default_factory=list)  # the root's moves, best first
    depths: list[DepthTrace] = field(default_factory=list)
    paths: list[SampledPath] = field(default_factory=list)  # the first holds only the priors
    formula: str = ""  # by which a tree search selects
    notes: list[str] = field(default_factory=list)

    @property
    def roots(self) -> list[TraceNode]:
        return [each.root for each in self.depths] or [self.root]


def grow(
    game: AnyGame,
    root: TraceNode,
    chosen: Any,
    children_of: Callable[[TraceNode], list[TraceNode]],
    size: TraceSize,
) -> None:
    """Copy as much of a tree as fits: the root's moves, then the most visited or the shallowest."""
    waiting: list[tuple[int, int, int, TraceNode]] = []
    order, offered, taken = itertools.count(), {}, {root}
    plies = {root: 0}

    def offer(node: TraceNode) -> None:
        offered[node] = children_of(node)
        for child in offered[node] if plies[node] < size.plies else ():
            plies[child] = plies[node] + 1
            visits = child.statistics.visits if child.statistics else 0
            rank = 2 if node is not root else 0 if child.action == chosen else 1
            heapq.heappush(waiting, (rank, -visits, next(order), child))

    offer(root)
    while waiting and len(taken) < size.nodes:
        node = heapq.heappop(waiting)[-1]
        node.state = game.result(node.before, node.action)
        taken.add(node)
        offer(node)
    for node, children in offered.items():
        node.children = [child for child in children if child in taken]
        node.is_cut = len(node.children) < len(children)


@contextlib.contextmanager
def replacing_method(owner: object, name: str, method: object) -> Iterator[None]:
    """For this one object, and for the length of the block."""
    own = vars(owner).get(name)
    setattr(owner, name, method)
    try:
        yield
    finally:
        if own is None:
            delattr(owner, name)
        else:
            setattr(owner, name, own)
