"""`plywise match`."""

from types import SimpleNamespace
from typing import Any

import click

from plywise.cli.match.config import ENGINES, load_config
from plywise.cli.match.options import (
    ARGUMENTS,
    FILE,
    ResumableCommand,
    format_options,
    game_options,
    resume_latest,
    running_options,
)


# fmt: off
@click.command("match", cls=ResumableCommand)
@click.argument("engines", nargs=-1, metavar="ENGINE ENGINE [ENGINE]...")
@click.option("--config", type=FILE, is_eager=True, callback=load_config,
              help="A TOML file of engines and of these options.")
@format_options
@game_options
@running_options
@click.option("--event", default="Plywise match", help="The games' Event tag.")
@click.option("--comments", default="", metavar="FACTS",
              help="More in the PGN for each move: all, or any of "
                   "nodes,nps,seldepth,tbhits,timeleft.")
@click.option("--watch", is_flag=True, help="Show the board of a running game.")
@click.option("--strict", is_flag=True,
              help="Check every line that the engines report, and count their faults.")
@click.pass_context
def command(ctx: click.Context, /, engines: tuple[str, ...], **options: Any) -> None:
    """Play engines against each other, and measure the difference.

    An ENGINE is a UCI or XBoard program with its arguments, and any of these settings: name=,
    dir=, proto=, tc=, st=, nodes=, depth=, ponder=, restart=, env.NAME= and option.NAME=.
    `plywise` is this installation.

    \b
      plywise match plywise stockfish --games 20 --tc 10+0.1
      plywise match plywise "stockfish name=SF nodes=2000 option.Hash=64"
    """
    from plywise.cli.match import run
    from plywise.protocols.arena.engine_spec import EngineSpec
    from plywise.protocols.arena.settings import Match

    specs = [*ctx.meta.get(ENGINES, []), *map(EngineSpec.parse, engines)]
    if options["resume"] and not specs:
        resume_latest(ctx, Match.JOURNALS, lambda it: it.params["engines"] or it.meta.get(ENGINES))
    else:
        run.run(specs, SimpleNamespace(**options), ctx.meta[ARGUMENTS])
