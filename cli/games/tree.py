"""`plywise games tree`."""

import json
from pathlib import Path

import click

from plywise.cli.games import shared
from plywise.cli.support.file_options import force_option
from plywise.cli.support.printing import say

NODES_TO_READ, NODES_TO_EXPLORE, MOST_NODES = 200, 2000, 100_000
STEPPED_ITERATIONS = 200


@click.command("tree")
@shared.game_argument
@shared.strategy_argument
@shared.moves_option
@click.option(
    "--max-nodes",
    type=click.IntRange(2, MOST_NODES),
    metavar="N",
    help=f"The most to show.  [default: {NODES_TO_READ}; {NODES_TO_EXPLORE} in JSON or a page]",
)
@click.option(
    "--plies",
    type=click.IntRange(1, 100),
    default=100,
    metavar="N",
    help="Show no more levels than this.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the root node as JSON.")
@click.option("--dot", is_flag=True, help="Print a graph for Graphviz.")
@shared.html_option("Write a page that steps through the search.")
@force_option
@shared.seed_option
def command(
    spec: str,
    strategy: str | None,
    moves: str,
    max_nodes: int | None,
    plies: int,
    as_json: bool,
    dot: bool,
    html: Path | None,
    force: bool,
    seed: int,
) -> None:
    """Show the tree that a strategy searches.

    A textbook's tree is a game too, such as tree,branching=3,leaves=3/12/8/2/4/6/14/5/2.
    """
    from plywise.engine.strategies.tracing.nodes import TraceSize
    from plywise.protocols.report.laboratory import exports
    from plywise.protocols.terminal.any_game.tree import tree_as_text

    if as_json and dot:
        raise click.UsageError("give --json or --dot, not both")
    nodes = max_nodes or (NODES_TO_EXPLORE if as_json or html else NODES_TO_READ)
    size = TraceSize(nodes, plies, STEPPED_ITERATIONS if html else 0)
    with shared.opened(spec) as game, shared.page_writer(html, force) as write_page:
        wording = shared.watch(game, strategy, moves, seed, size, is_exact=False)
        if html:
            from plywise.protocols.report.laboratory.tree_page import tree_page

            write_page(tree_page(wording, spec))
        if as_json:
            say(json.dumps(exports.tree_as_json(wording)))
        elif dot:
            say(*exports.tree_as_dot(wording))
        else:
            say(*wording.summary(wording.trace.root) if html else tree_as_text(wording))
