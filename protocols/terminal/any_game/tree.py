"""A traced search as an outline, a node to a line."""

from collections.abc import Iterator

from plywise.engine.strategies.tracing.nodes import TraceNode
from plywise.protocols.report.laboratory.wording import TraceWording


def tree_as_text(wording: TraceWording) -> list[str]:
    root = wording.trace.root
    return [*wording.summary(root), "", *_outline(wording, root, "", "")]


def _outline(wording: TraceWording, node: TraceNode, branch: str, indent: str) -> Iterator[str]:
    """The lines of a node and of those below it."""
    is_leaf = not (node.children or node.is_cut)
    mover = "" if is_leaf or wording.trace.method == "sampling" else wording.mover(node)
    parts = [wording.move(node), wording.odds(node), mover, *wording.facts(node)]
    yield branch + ("  ".join(filter(None, [*parts, wording.omitted(node)])) or "root")
    for child in node.children:
        fork, below = ("└─ ", "   ") if child is node.children[-1] else ("├─ ", "│  ")
        yield from _outline(wording, child, indent + fork, indent + below)
