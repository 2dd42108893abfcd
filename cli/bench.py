"""`plywise bench`."""

import click

from plywise.engine.settings import EVALUATIONS, RANGES, Settings


@click.command("bench")
@click.option("--depth", type=click.IntRange(1, 100), help="How deep to search each position.")
@click.option("--threads", type=click.IntRange(*RANGES["threads"]), default=1, show_default=True)
@click.option(
    "--evaluation", type=click.Choice(EVALUATIONS), default=Settings.evaluation, show_default=True
)
def command(depth: int | None, threads: int, evaluation: str) -> None:
    """Measure the search's speed. With one thread, the node count is always the same."""
    from plywise.cli.support.compiling import wait_for_kernels
    from plywise.engine import Engine
    from plywise.engine.analysis.benchmark import DEFAULT_DEPTH, run_benchmark

    wait_for_kernels()
    engine = Engine(threads=threads, evaluation=evaluation, endgame_tables=False)
    total_nodes, total_seconds = 0, 0.0
    for board, nodes, seconds in run_benchmark(engine, depth or DEFAULT_DEPTH):
        click.echo(f"{nodes:>10}  {board.fen()}")
        total_nodes += nodes
        total_seconds += seconds
    click.echo(f"{total_nodes} nodes {round(total_nodes / total_seconds)} nps")
