"""`plywise match`."""

from types import SimpleNamespace
from typing import Any

import click

from plywise.cli.match.config import ENGINES, load_config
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
@click.command("match", cls=ResumableCommand)
@click.argument("engines", nargs=-1, metavar="ENGINE ENGINE [ENGINE]...")
@click.option("--config", type=FILE, is_eager=True, callback=load_config,
              help="A TOML file of engines and of these options.")
@click.option("--games", type=COUNT, metavar="N",
              help="Games for each pairing.  [default: 20; with --swiss, 2; with --sprt, until it "
                   "decides]")
@click.option("--gauntlet", is_flag=True,
              help="The first engine plays each other one.  [default: all play all]")
@click.option("--swiss", type=COUNT, metavar="ROUNDS",
              help="In each round, pair engines that have as many points.")
@game_options
@click.option("--sprt", type=(float, float), metavar="ELO0 ELO1",
              help="Stop once the first engine is shown to be nearer ELO0 or ELO1 stronger.")
@click.option("--alpha", default=0.05, show_default=True, help="SPRT's rate of false passes.")
@click.option("--beta", default=0.05, show_default=True, help="SPRT's rate of false failures.")
@click.option("--sprt-model", type=click.Choice(["normalized", "logistic"]), default="normalized",
              show_default=True, help="The kind of Elo in --sprt.")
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
        resume_latest(ctx, Match.SHELF, lambda it: it.params["engines"] or it.meta.get(ENGINES))
    else:
        run.run(specs, SimpleNamespace(**options), ctx.meta[ARGUMENTS])
