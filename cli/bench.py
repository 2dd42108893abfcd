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
    from plywise.engine.analysis.benchmark import benchmark_report

    wait_for_kernels()
    for line in benchmark_report(depth, threads, evaluation):
        click.echo(line)
