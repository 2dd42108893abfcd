"""The words and numbers that every view of a traced search shares."""

import math
from collections.abc import Sequence

from plywise.engine.strategies.game import CHANCE, AnyGame
from plywise.engine.strategies.tracing.nodes import MoveStatistics, SearchTrace, TraceNode

ALPHA = "\N{GREEK SMALL LETTER ALPHA}"
RELATIONS = {"exact": "", "lower": "≥", "upper": "≤"}


def number(game: AnyGame, value: float) -> str:
    if math.isinf(value):
        return "+∞" if value > 0 else "-∞"
    if not game.is_diagram:
        return f"{value:+z.3f}"
    return f"{value:z.15g}" if value == round(value, 4) else f"{value:z.4g}"


def counted(count: int, unit: str) -> str:
    """
    >>> counted(1, "nodes"), counted(1, "plies"), counted(2000, "visits")
    ('1 node', '1 ply', '2,000 visits')
    """
    singular = "ply" if unit == "plies" else unit.removesuffix("s")
    return f"{count:,} {singular if count == 1 else unit}"


class TraceWording:
    def __init__(self, trace: SearchTrace, strategy: str) -> None:
        self.trace, self.game, self.strategy = trace, trace.game, strategy
        self.score_name = trace.formula.partition(" ")[0]

    def number(self, value: float) -> str:
        return number(self.game, value)

    def move(self, node: TraceNode) -> str:
        return "" if node.before is None else str(self.game.action_name(node.before, node.action))

    def line(self, node: TraceNode) -> list[str]:
        state, names = node.state, []
        for action in node.line:
            names.append(str(self.game.action_name(state, action)))
            state = self.game.result(state, action)
        return names

    def kind(self, node: TraceNode) -> str:
        """`max`, `min`, `chance` or `end`; or `player` where each of several plays for itself."""
        if self.game.is_terminal(node.state):
            return "end"
        if (player := self.game.to_move(node.state)) == CHANCE:
            return "chance"
        if self.game.players > 2 and not self.trace.root.window:
            return "player"
        return "max" if player == self.trace.viewer else "min"

    def mover(self, node: TraceNode) -> str:
        if (kind := self.kind(node)) in ("end", "chance"):
            return "chance" if kind == "chance" else ""
        return str(self.game.player_name(self.game.to_move(node.state)))

    def values(self, values: Sequence[float]) -> str:
        if self.game.players == 2:
            return self.number(values[self.trace.viewer])
        return f"({', '.join(map(self.number, values))})"

    def value(self, node: TraceNode) -> str:
        if node.values is not None:
            return self.values(node.values)
        return "" if node.value is None else RELATIONS[node.bound] + self.number(node.value)

    def window(self, alpha: float, beta: float) -> list[str]:
        return [f"{ALPHA}={self.number(alpha)}", f"β={self.number(beta)}"]

    def statistics(self, statistics: MoveStatistics) -> list[str]:
        visits, mean, exploration, policy, amaf_visits, _, proven_value = statistics
        parts = [counted(visits, "visits")]
        if policy is not None:
            parts.append(f"policy {policy:.0%}")
        if amaf_visits is not None:
            parts.append(f"AMAF {amaf_visits:.0f}")
        proven = None if proven_value is None else self.number(proven_value)
        if proven:
            parts.append(f"proven {proven}")
        if mean is not None and self.number(mean) != proven:
            parts.append(f"mean {self.number(mean)}")
        if exploration is not None and statistics.score is not None:
            parts.append(f"explore {self.number(exploration)}")
            parts.append(f"{self.score_name} {self.number(statistics.score)}")
        return parts

    def odds(self, node: TraceNode) -> str:
        return "" if node.probability is None else f"p={node.probability:.3g}"

    def facts(self, node: TraceNode) -> list[str]:
        """What was found at a node, in a few short parts."""
        if self.trace.method == "sampling" and node.statistics:
            view = [f"view {node.view}"] if node.view else []
            return [*view, *self.statistics(node.statistics)]
        facts = [self.value(node)]
        if node.window and node.source not in ("result", "evaluation"):
            facts += self.window(*node.window)
        if node.pruned:
            facts.append("pruned")
        elif node.statistics:
            facts.append(counted(node.statistics.visits, "playouts"))
        elif node.source == "result":
            facts.append("" if self.game.is_diagram else "game over")
        facts += [node.source or ""] if node.source in ("evaluation", "hash table") else []
        facts += ["quiescence" if node.is_quiescent else "", node.ordered_by or ""]
        return [fact for fact in facts if fact]

    def omitted(self, node: TraceNode) -> str:
        if not node.is_cut:
            return ""
        below = node.nodes - 1 - sum(child.nodes for child in node.children)
        return f"+{counted(below, 'nodes')}" if below > 0 else "+more"

    def work(self) -> str:
        """A textbook counts one search of its tree, and not the shallower ones before it."""
        trace = self.trace
        if self.game.is_diagram and len(trace.depths) > 1:
            return counted(trace.root.nodes, "nodes")
        depth = f", to depth {trace.depths[-1].depth}" if trace.depths else ""
        return counted(trace.work, trace.unit) + depth

    def summary(self, root: TraceNode | None = None) -> list[str]:
        """What was chosen and at what cost, how to read the values, and how much is shown."""
        trace, game = self.trace, self.game
        chosen = game.action_name(trace.root.state, trace.action)
        lines = [f"{self.strategy} chooses {chosen}: {self.work()}.", *trace.notes]
        if trace.formula:
            lines.append(f"{trace.formula}, where N is the parent's visits.")
            lines.append("A mean is for the player who makes the move.")
        elif game.players > 2 and trace.root.values:
            lines.append(f"Values are for {', '.join(map(game.player_name, range(game.players)))}.")
        elif trace.root.value is not None:
            lines.append(f"Values are for {game.player_name(trace.viewer)}.")
        if root and any(node.is_cut for node in root.walk()):
            shown = counted(sum(1 for _ in root.walk()), "nodes")
            lines.append(f"The tree is cut to {shown}; + marks what is left out.")
        return lines
