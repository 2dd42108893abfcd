"""`plywise games compare`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

import click

from plywise.cli.games import shared
from plywise.cli.support.file_options import force_option
from plywise.cli.support.printing import say

if TYPE_CHECKING:
    from plywise.engine.strategies.game import AnyGame
    from plywise.protocols.report.laboratory.plots import Plot

REFINEMENTS = ("ordering", "killers", "history", "table", "quiescence", "rave")
USUAL_DEPTH = 6
LEAST_MILLISECONDS = 0.01  # a logarithmic plot has no place for 0


@click.command("compare", context_settings={"show_default": True})
@click.argument("spec", metavar="[GAME]", default="tree")
@click.option("--depth", type=click.IntRange(1, 100), help=f"In plies.  [default: {USUAL_DEPTH}]")
@shared.moves_option
@click.option(
    "--refinement",
    "wanted",
    type=click.Choice(REFINEMENTS),
    multiple=True,
    help="Measure only this, and not minimax. It can be repeated.",
)
@click.option(
    "--seconds",
    type=click.FloatRange(0.001, 86_400),
    default=10,
    metavar="SECONDS",
    help="The most for one refinement's search.",
)
@click.option(
    "--iterations",
    type=click.IntRange(4),
    default=100,
    metavar="N",
    help="RAVE: for each move. A half and a quarter of them are tried too.",
)
@click.option(
    "--games",
    type=click.IntRange(1),
    default=10,
    metavar="N",
    help="RAVE: for each number of iterations.",
)
@shared.html_option("Write a page with plots.")
@force_option
@shared.seed_option
def command(spec: str, depth: int | None, wanted: Sequence[str], **options: Any) -> None:
    """Measure what pruning and each refinement are worth.

    That is minimax against alpha-beta in three move orders; then alpha-beta with each of its
    refinements, in nodes and time. For Go it is tree search with and without RAVE.
    """
    from plywise.engine.strategies.game import require
    from plywise.engine.strategies.matches import after_chance, state_after
    from plywise.engine.strategies.refinements import check_refinements, refinements_of
    from plywise.protocols.report.laboratory.plots import plots_page

    html: Path | None = options["html"]
    with shared.opened(spec) as game, shared.page_writer(html, options["force"]) as write_page:
        check_refinements(game, wanted)
        rng, suitable = Random(options["seed"]), refinements_of(game)
        state = after_chance(game, state_after(game, options["moves"]), rng)
        require(not game.is_terminal(state), "the game is over")
        if "rave" in suitable and not wanted:
            suitable.remove("rave")
            wanted = () if depth else ["rave"]
        depth, lines, plots = depth or USUAL_DEPTH, list[str](), list["Plot"]()
        parts = [] if wanted else [_orders(game, state, depth, rng)]
        parts.append(_refinements(game, state, wanted or suitable, depth, options, plots))
        if "rave" in wanted:
            parts.append(_rave(game, state, rng, options, plots))
        for part in filter(None, map(list, parts)):
            say(*(shown := ["", *part] if lines else part))
            lines += shown
        if html:
            write_page(plots_page(f"Searches compared on {spec}", plots, lines))


def _orders(game: "AnyGame", state: Any, depth: int, rng: Random) -> Iterator[str]:
    from plywise.cli.support.columns import in_columns
    from plywise.engine.strategies.comparison import compare
    from plywise.protocols.report.laboratory.wording import number

    counts, branching, depth = compare(game, state, depth, rng)
    yield f"Branching factor b = {branching:.2f}, depth m = {depth}"
    rows = [["Search", "Value", "Nodes", "Leaves", "Theory", ""]]
    for count in counts:
        figures = number(game, count.value * game.scale), f"{count.nodes:,}", f"{count.leaves:,}"
        rows.append([count.search, *figures, count.formula, f"{count.predicted:,.0f}"])
    yield from in_columns(rows)


def _refinements(
    game: "AnyGame",
    state: Any,
    wanted: Sequence[str],
    depth: int,
    options: Any,
    plots: list["Plot"],
) -> Iterator[str]:
    from plywise.cli.support.progress import showing_progress
    from plywise.engine.strategies.refinements import deepening_costs, variants_of
    from plywise.protocols.report.laboratory.plots import Plot
    from plywise.protocols.report.laboratory.wording import number

    if not (variants := variants_of(wanted)):
        return
    costs = {}
    with showing_progress("Searching", len(variants), "searches") as progress:
        for name, refinements in variants.items():
            costs[name] = deepening_costs(game, state, refinements, depth, options["seconds"])
            progress.advance()
    most = max(each[-1].nodes for each in costs.values())
    rows = [["Refinement", "Depth", "Move", "Value", "Nodes", "CPU ms", ""]]
    for name, (*_, last) in costs.items():
        found = game.action_name(state, last.action), number(game, last.value * game.scale)
        cost = f"{last.nodes:,}", f"{last.seconds * 1000:,.1f}", shared.bar(last.nodes / most)
        rows.append([name, str(last.depth), *found, *cost])
    yield "Alpha-beta, deepening from one ply. The bars are nodes."
    yield from shared.table(rows)
    nodes = {name: [(c.depth, c.nodes) for c in each] for name, each in costs.items()}
    times = {
        name: [(c.depth, max(c.seconds * 1000, LEAST_MILLISECONDS)) for c in each]
        for name, each in costs.items()
    }
    plots.append(Plot("Nodes", "Depth", nodes, "logarithmic"))
    plots.append(Plot("CPU milliseconds", "Depth", times, "logarithmic"))


def _rave(
    game: "AnyGame", state: Any, rng: Random, options: Any, plots: list["Plot"]
) -> Iterator[str]:
    from plywise.cli.support.progress import showing_progress
    from plywise.engine.strategies.refinements import rave_match, wilson_interval
    from plywise.protocols.report.laboratory.plots import Plot

    games, scores = options["games"], list[tuple[float, float]]()
    ladder = [options["iterations"] // part for part in (4, 2, 1)]
    rows = [["Search", "Iterations", "Nodes", "CPU ms", "Score", "95%", ""]]
    with showing_progress("Playing", games * len(ladder), "games") as progress:
        for iterations in ladder:
            for standing in rave_match(game, state, iterations, games, rng):
                progress.advance()
                costs = standing
            for uses_rave, score, nodes, seconds in costs:
                figures = f"{iterations:,}", f"{nodes:,.0f}", f"{seconds * 1000:,.1f}"
                name = "mcts" if uses_rave else "mcts,rave=0"
                interval = "{:z.0%} to {:.0%}".format(*wilson_interval(score, games))
                rows.append([name, *figures, f"{score:.0%}", interval, shared.bar(score)])
            scores.append((iterations, costs[1].score))
    yield f"Without RAVE against with it, in {games} games each time. Costs are for one move."
    yield from shared.table(rows)
    plots.append(Plot("Score against mcts,rave=0", "Iterations", {"RAVE": scores}, "share"))
