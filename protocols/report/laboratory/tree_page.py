"""A page that steps through a traced search. The steps are told here; its script only draws."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from plywise.engine.strategies.game import CHANCE
from plywise.engine.strategies.tracing.nodes import MoveStatistics, SampledPath, TraceNode
from plywise.protocols.report.laboratory.wording import ALPHA, RELATIONS, TraceWording, counted
from plywise.protocols.report.rendering import render_page

ENDINGS = {
    "result": "The game ends here, and is worth {}.",
    "evaluation": "This is the horizon, and the evaluation gives {}.",
    "hash table": "The hash table knows this state already: {}.",
    "playouts": "Playouts from here give a mean of {}.",
}
SAMPLES = {"playouts": "A playout gives", "evaluation": "The evaluation gives", "proof": "It is"}


class PageStep(NamedTuple):
    at: TraceNode
    text: str
    labels: dict[TraceNode, list[str]]  # that change


def tree_page(wording: TraceWording, game: str) -> str:
    trace = wording.trace
    depths = [] if trace.game.is_diagram else trace.depths
    trees = [_tree(wording, root, f"Depth {depth}") for depth, root in depths]
    return render_page(
        "tree.html",
        title=f"{wording.strategy} on {game}",
        summary=wording.summary(trace.root),
        trees=trees or [_tree(wording, trace.root, "")],
    )


def _tree(wording: TraceWording, root: TraceNode, name: str) -> dict[str, Any]:
    game, numbers = wording.game, {node: number for number, node in enumerate(root.walk())}
    nodes = [
        {
            "move": " ".join(filter(None, [wording.move(node), wording.odds(node)])),
            "kind": wording.kind(node),
            "mover": wording.mover(node),
            "pruned": node.pruned,
            "omitted": wording.omitted(node),
            "board": str(game.render(node.state)),
            "children": [numbers[child] for child in node.children],
        }
        for node in numbers
    ]
    steps = [
        [numbers[at], text, {numbers[node]: label for node, label in labels.items()}]
        for at, text, labels in steps_of(wording, root)
    ]
    return {"name": name, "nodes": nodes, "steps": steps}


def steps_of(wording: TraceWording, root: TraceNode) -> Iterator[PageStep]:
    """The last one shows the whole tree as the search left it."""
    trace = wording.trace
    if trace.method == "depth-first" and root.value is not None:
        yield from _descend(wording, root)
    nodes = {node.key: node for node in root.walk()}
    known: dict[Any, MoveStatistics] = {}
    for number, path in enumerate(trace.paths):
        yield from _iteration(wording, number, path, nodes, known)
        known.update(path.statistics)
    action = trace.action if root is trace.root else root.line[0]
    chosen = f"{wording.mover(root)} chooses {trace.game.action_name(root.state, action)}."
    if trace.method == "sampling":
        chosen = f"After {counted(trace.work, trace.unit)}, {chosen}"
    yield PageStep(root, chosen, {node: wording.facts(node) for node in root.walk()})


def _descend(wording: TraceWording, node: TraceNode) -> Iterator[PageStep]:
    """The steps of a depth-first search, from entering this node to leaving it."""
    value, mover, kind = wording.value(node), wording.mover(node), wording.kind(node)
    entry = f"Try move {wording.move(node)}" if node.before is not None else "Start at the root"
    entry += f", the {node.ordered_by}. " if node.ordered_by else ". "
    if not node.children:
        unseen = f"Below it, {wording.omitted(node).lstrip('+')} that are not shown give {{}}."
        text = ENDINGS.get(node.source or "", unseen).replace("{}", value)
        yield PageStep(node, entry + text, {node: wording.facts(node)})
        return
    alpha, beta = node.window or (0, 0)
    window = wording.window(alpha, beta) if node.window else []
    entry += "Chance decides" if kind == "chance" else f"{mover} is to move"
    entry += f", with {' and '.join(window)}." if window else "."
    entry += " It is not quiet here, so the search goes on." if node.is_quiescent else ""
    yield PageStep(node, entry, {node: ["?", *window]})
    searched = [child for child in node.children if not child.pruned]
    for count, child in enumerate(searched, 1):
        yield from _descend(wording, child)
        text = f"Move {wording.move(child)} gives {wording.value(child)}"
        if kind == "chance":
            yield PageStep(node, f"{text}, with {wording.odds(child)}.", {})
            continue
        best = max(searched[:count], key=lambda each: _merit(wording, node, each))
        text += f", the best so far for {mover}." if best is child else ", which is no better."
        if window and kind == "max" and (found := child.value or 0) > alpha:
            alpha, text = found, f"{text} {ALPHA} rises to it."
        elif window and kind == "min" and (found := child.value or 0) < beta:
            beta, text = found, f"{text} β falls to it."
        so_far = wording.value(best)
        if kind != "player":
            so_far = RELATIONS["lower" if kind == "max" else "upper"] + so_far.lstrip("≤≥")
        window = window and wording.window(alpha, beta)
        yield PageStep(node, text, {node: [so_far, *window]})
    if pruned := [child for child in node.children if child.pruned]:
        reason = "a win cannot be bettered" if node.plies else "the other side will avoid this node"
        text = f"Cutoff: {ALPHA} ≥ β, so {reason}. Pruned: {', '.join(map(wording.move, pruned))}."
        yield PageStep(node, text, {n: wording.facts(n) for each in pruned for n in each.walk()})
    way = "The mean, by the odds, is" if kind == "chance" else "This node's value is"
    yield PageStep(node, f"{way} {value}.", {node: wording.facts(node)})


def _merit(wording: TraceWording, parent: TraceNode, child: TraceNode) -> float:
    if child.values is not None:
        return child.values[wording.game.to_move(parent.state)]
    return (child.value or 0) * (1 if wording.kind(parent) == "max" else -1)


def _iteration(
    wording: TraceWording,
    number: int,
    path: SampledPath,
    nodes: dict[Any, TraceNode],
    known: dict[Any, MoveStatistics],
) -> Iterator[PageStep]:
    """Selection, node by node; then the result; then backpropagation."""
    game, at, title = wording.game, nodes[()], f"Iteration {number}."
    for key in filter(nodes.__contains__, path.keys):
        at, before = nodes[key], known.get(key, MoveStatistics(0))
        if (player := game.to_move(at.before)) == CHANCE:
            text = f"Chance gives {wording.move(at)}."
        elif before.score is None:
            text = f"{game.player_name(player)} selects {wording.move(at)}, which is untried."
        else:
            score = f"{wording.score_name}, {wording.number(before.score)}"
            text = f"{game.player_name(player)} selects {wording.move(at)} by its {score}."
        yield PageStep(at, f"{title} {text}", {at: wording.statistics(before)})
    labels = {nodes[k]: wording.statistics(s) for k, s in path.statistics.items() if k in nodes}
    if not path.keys:
        yield PageStep(at, "The search begins.", labels)
        return
    further = "" if at.key == path.keys[-1] else " Selection goes on below what is shown."
    whose = f" for {game.player_name(wording.trace.viewer)}" if game.players == 2 else ""
    result = f"{SAMPLES[path.source]} {wording.values(path.utilities)}{whose}"
    yield PageStep(at, f"{title}{further} {result}, which is added along the path.", labels)
