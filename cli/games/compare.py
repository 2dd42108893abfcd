"""`plywise games compare`."""

from random import Random

import click

from plywise.cli.games.shared import moves_option, opened, seed_option
from plywise.cli.support.printing import say


@click.command("compare")
@click.argument("spec", metavar="[GAME]", default="tree")
@click.option("--depth", type=click.IntRange(1, 100), default=6, show_default=True)
@moves_option
@seed_option
def command(spec: str, depth: int, moves: str, seed: int) -> None:
    """Count what minimax visits, and alpha-beta with each move order."""
    from plywise.cli.support.columns import in_columns
    from plywise.engine.strategies.comparison import compare
    from plywise.engine.strategies.matches import after_chance, state_after

    with opened(spec) as game:
        rng = Random(seed)
        state = after_chance(game, state_after(game, moves), rng)
        counts, branching, depth = compare(game, state, depth, rng)
    say(f"Branching factor b = {branching:.2f}, depth m = {depth}")
    rows = [["Search", "Value", "Nodes", "Leaves", "Theory", ""]]
    for count in counts:
        figures = f"{count.value:+z.3f}", f"{count.nodes:,}", f"{count.leaves:,}"
        rows.append([count.search, *figures, count.formula, f"{count.predicted:,.0f}"])
    say(*in_columns(rows))
