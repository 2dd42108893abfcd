"""A traced search for other programs: as JSON, and as DOT for Graphviz."""

import math
from collections.abc import Iterator
from typing import Any

from plywise.engine.files.text import safe
from plywise.engine.strategies.tracing.nodes import TraceNode
from plywise.protocols.report.laboratory.wording import TraceWording

VERSION = 1
SHAPES = {"max": "house", "min": "invhouse", "chance": "ellipse", "player": "hexagon", "end": "box"}


def tree_as_json(wording: TraceWording) -> dict[str, Any]:
    """The root node, which also tells of the whole search."""
    return {**_about(wording), **_node(wording, wording.trace.root)}


def analysis_as_json(wording: TraceWording, most: int | None) -> dict[str, Any]:
    ranking = wording.trace.ranking[:most]
    moves = [_fields(wording, node) | {"line": wording.line(node)} for node in ranking]
    return {**_about(wording), "value": _plain(wording.trace.root.value), "moves": moves}


def _about(wording: TraceWording) -> dict[str, Any]:
    trace = wording.trace
    depths = [
        {
            "depth": depth,
            "value": _plain(root.value),
            "best": wording.line(root)[0],
            "nodes": root.nodes,
        }
        for depth, root in trace.depths
    ]
    return {
        "version": VERSION,
        "strategy": wording.strategy,
        "chosen": str(trace.game.action_name(trace.root.state, trace.action)),
        "values_for": str(trace.game.player_name(trace.viewer)),
        "work": {trace.unit: trace.work},
        "depths": depths,
        "notes": trace.notes,
    }


def _node(wording: TraceWording, node: TraceNode) -> dict[str, Any]:
    """With all that lies below it."""
    children = [_node(wording, child) for child in node.children]
    return {**_fields(wording, node), "cut": node.is_cut, "children": children}


def _fields(wording: TraceWording, node: TraceNode) -> dict[str, Any]:
    optional: dict[str, Any] = {
        "player": wording.mover(node) or None,
        "bound": node.bound if node.window else None,
        "values": node.values and list(map(_plain, node.values)),
        "source": node.source,
        "probability": node.probability,
        "ordered_by": node.ordered_by,
        "quiescence": node.is_quiescent or None,
        "view": node.view,
        "plies": node.plies,
        "nodes": node.nodes or None,
    }
    if statistics := node.statistics:
        numbers = {**statistics._asdict(), "score": statistics.score}
        del numbers["is_proven"], numbers["proven_value"]  # `source` and `value` tell those
        optional |= {key: _plain(value) for key, value in numbers.items()}
    window = node.window and {"alpha": _plain(node.window[0]), "beta": _plain(node.window[1])}
    return {
        "move": wording.move(node) or None,
        "kind": wording.kind(node),
        "value": _plain(node.value),
        "pruned": node.pruned,
        **(window or {}),
        **{key: value for key, value in optional.items() if value is not None},
    }


def _plain(value: float | None) -> float | None:
    """JSON has no infinity. A whole number is written as it was typed."""
    if value is None or math.isinf(value):
        return None
    return int(value) if value == int(value) else float(value)


def tree_as_dot(wording: TraceWording) -> Iterator[str]:
    root = wording.trace.root
    numbers = {node: number for number, node in enumerate(root.walk())}
    yield "digraph search {"
    yield f"  graph [ordering=out, labelloc=t, label={_quoted(wording.summary(root))}];"
    for node, number in numbers.items():
        label = _quoted([wording.mover(node), *wording.facts(node), wording.omitted(node)])
        shape = SHAPES[wording.kind(node)]
        yield f"  n{number} [shape={shape}, label={label}{_style(node)}];"
        for child in node.children:
            label = _quoted([wording.move(child), wording.odds(child)])
            is_chosen = node is root and child.action == wording.trace.action
            style = ", penwidth=3" if is_chosen else _style(child)
            yield f"  n{number} -> n{numbers[child]} [label={label}{style}];"
    yield "}"


def _style(node: TraceNode) -> str:
    return ", style=dashed, color=gray, fontcolor=gray" if node.pruned else ""


def _quoted(lines: list[str]) -> str:
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(safe(line).translate(escapes) for line in lines if line) + '"'
