"""`plywise tune`."""

from types import SimpleNamespace
from typing import Any

import click

from plywise.cli.match.options import (
    ARGUMENTS,
    COUNT,
    FILE,
    ResumableCommand,
    game_options,
    resume_latest,
    running_options,
)


# fmt: off
@click.command("tune", cls=ResumableCommand)
@click.argument("engine", required=False, metavar="ENGINE")
@click.option("--param", multiple=True, metavar="NAME=START,LOW,HIGH",
              help="An option to tune. What is left out comes from the engine.")
@click.option("--params", type=FILE,
              help="A file of OpenBench's lines: NAME, int, VALUE, LOW, HIGH, C_END, R_END.")
@click.option("--openbench", is_flag=True,
              help="Print the result only as such lines.  [default: after the table, if given so]")
@click.option("--all", "all_own", is_flag=True, help="Tune all the numbers of Plywise's search.")
@click.option("--games", type=COUNT, default=1000, show_default=True, metavar="N",
              help="Games to play, in pairs.")
@click.option("--rate", default=1.0, show_default=True, help="Scales the size of every step.")
@click.option("--spread", default=0.1, show_default=True,
              help="The share of its range by which a trial moves each parameter.")
@game_options
@running_options
@click.pass_context
def command(ctx: click.Context, /, engine: str | None, **options: Any) -> None:
    """Tune an engine's options by SPSA, in games against itself.

    ENGINE is written as for `plywise match`.

    \b
      plywise tune stockfish --param "Skill Level=5,0,14" --nodes 2000 --games 200
      plywise tune plywise --all --tc 2+0.02 --games 20000 --concurrency 4
    """
    from plywise.cli.tune import run
    from plywise.protocols.arena.engine_spec import EngineSpec
    from plywise.protocols.arena.tuning.tuner import Tune

    if engine is not None:
        run.run(EngineSpec.parse(engine), SimpleNamespace(**options), ctx.meta[ARGUMENTS])
    elif options["resume"]:
        resume_latest(ctx, Tune.JOURNALS, lambda it: it.params["engine"] is not None)
    else:
        raise click.UsageError("name the ENGINE to tune.")
