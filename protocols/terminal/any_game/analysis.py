"""The moves of a traced search, best first, with the strategy's reasons, as rows of tables."""

from plywise.engine.strategies.tracing.nodes import MoveStatistics, TraceNode
from plywise.protocols.report.laboratory.wording import RELATIONS, TraceWording, counted
from plywise.protocols.terminal.any_game.marked_board import marked_board

LONGEST_LINE = 7
SOURCES = {
    "result": "ends the game",
    "evaluation": "by the evaluation",
    "left out": "not searched: the game does not count it as promising",
}


def move_rows(wording: TraceWording, most: int | None = None) -> list[list[str]]:
    """With a heading, and only the columns that this strategy fills."""
    rows = [_cells(wording, node) for node in wording.trace.ranking[:most]]
    names = [name for name in rows[0] if any(row[name] for row in rows)]
    return [names, *([row[name] for name in names] for row in rows)]


def depth_rows(wording: TraceWording) -> list[list[str]]:
    """How the choice changed as the search went deeper."""
    rows = [["Depth", "Value", "Nodes", "Best line"]]
    for depth, root in wording.trace.depths:
        line = " ".join(wording.line(root)[:LONGEST_LINE])
        rows.append([str(depth), wording.value(root), f"{root.nodes:,}", line])
    return rows


def valued_board(wording: TraceWording) -> list[str]:
    """The position with each move's value on it, where the game's picture allows."""
    game, state = wording.game, wording.trace.root.state
    if game.has_secrets:
        return str(game.render_view(game.observe(state, game.to_move(state)))).splitlines()
    marks = {
        node.action: f"{RELATIONS[node.bound]}{node.value:+z.2f}"
        for node in wording.trace.ranking
        if node.value is not None
    }
    return marked_board(game, state, marks)


def policy_board(wording: TraceWording, most: int) -> tuple[list[str], list[list[str]]]:
    """The position with a network's policy on it, and the rows of its likeliest moves."""
    shares = {
        node: (node.statistics and node.statistics.policy) or 0 for node in wording.trace.ranking
    }
    likeliest = sorted(shares, key=lambda node: -shares[node])
    marks = {node.action: f"{shares[node]:.0%}" for node in likeliest}
    rows = [[wording.move(node), marks[node.action]] for node in likeliest[:most]]
    return marked_board(wording.game, wording.trace.root.state, marks), [["Move", "Policy"], *rows]


def _cells(wording: TraceWording, node: TraceNode) -> dict[str, str]:
    def number(value: float | None) -> str:
        return "" if value is None else wording.number(value)

    is_sampled = wording.trace.method == "sampling"
    statistics = node.statistics or MoveStatistics(0)
    return {
        "Move": wording.move(node),
        "Value": "" if is_sampled else wording.value(node),
        "Odds": "" if node.probability is None else f"{node.probability:.1%}",
        "Visits" if is_sampled else "Playouts": f"{statistics.visits:,}" * bool(node.statistics),
        "Policy": "" if statistics.policy is None else f"{statistics.policy:.0%}",
        "AMAF": "" if statistics.amaf_visits is None else f"{statistics.amaf_visits:,.0f}",
        "Mean": number(statistics.mean),
        "Explore": number(statistics.exploration),
        wording.score_name: number(statistics.score),
        "Nodes": f"{node.nodes:,}" if node.nodes and not node.statistics else "",
        "Why": _reason(wording, node),
    }


def _reason(wording: TraceWording, node: TraceNode) -> str:
    if node.pruned:
        return "not searched, as another move wins"
    line, parts = wording.line(node)[:LONGEST_LINE], []
    if node.plies and node.value:
        verb = "wins" if node.value > 0 else "loses"
        parts.append(f"{verb} {'at once' if node.plies == 1 else f'within {node.plies} plies'}")
    elif node.source == "proof":
        parts.append(f"proven {wording.value(node)}")
    elif node.source in SOURCES and not wording.game.is_diagram:
        parts.append(SOURCES[node.source])
    if line and node.bound != "exact":
        parts.append(f"no better, because of {line[0]}")
    elif line:
        parts.append(f"expects {' '.join(line)}")
    elif node.nodes > 1 and wording.kind(node) == "chance":
        parts.append(f"the mean of {counted(len(wording.game.actions(node.state)), 'outcomes')}")
    return "; ".join(parts)
