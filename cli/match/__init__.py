"""`plywise match`."""

import contextlib
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import click

from plywise.cli.match.config import ENGINES, load_config
from plywise.cli.support.cluster import scheduler_option

ARGUMENTS = "plywise.match.arguments"  # a key of the context's `meta`
FILE = click.Path(path_type=Path, readable=False)
COUNT = click.IntRange(1)
SECONDS = click.FloatRange(0, 86_400)


class MatchCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[ARGUMENTS] = list(args)  # kept in the journal, for a bare --resume
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            error.ctx = None  # one line, without the usage
            raise


# fmt: off
@click.command("match", cls=MatchCommand)
@click.argument("engines", nargs=-1, metavar="ENGINE ENGINE [ENGINE]...")
@click.option("--config", type=FILE, is_eager=True, expose_value=False, callback=load_config,
              help="A TOML file of engines and of these options.")
@click.option("--games", type=COUNT, metavar="N",
              help="Games for each pairing.  [default: 20; with --sprt, until it decides]")
@click.option("--gauntlet", is_flag=True,
              help="The first engine plays each other one.  [default: all play all]")
@click.option("--tc", metavar="[MOVES/]SECONDS[+INC]",
              help="Time control.  [default with no other limit: 10+0.1]")
@click.option("--st", type=float, metavar="SECONDS", help="Time per move.")
@click.option("--nodes", type=int, metavar="N", help="Nodes per move.")
@click.option("--depth", type=int, metavar="N", help="Depth per move.")
@click.option("--margin", type=SECONDS, metavar="SECONDS",
              help="How late a move may be.  [default: 0; with --st, 0.5]")
@click.option("--option", multiple=True, metavar="NAME=VALUE", help="Set every engine's option.")
@click.option("--ponder", is_flag=True, help="Engines think on each other's time.")
@click.option("--chess960", is_flag=True, help="Play Chess960.")
@click.option("--openings", type=FILE, help="EPD, PGN or Polyglot (.bin).  [default: built in]")
@click.option("--plies", type=COUNT, metavar="N",
              help="The most plies of an opening.  [default: PGN all, Polyglot 16]")
@click.option("--order", type=click.Choice(["random", "sequential"]), default="random",
              show_default=True, help="Of a file's openings.")
@click.option("--seed", type=int, help="Decides the openings.  [default: random]")
@click.option("--resign", type=(COUNT, COUNT), metavar="MOVES CP",
              help="A win when both engines see a lead of CP for MOVES moves.")
@click.option("--draw", type=(click.IntRange(0), COUNT, click.IntRange(0)),
              metavar="FROM MOVES CP",
              help="From move FROM, a draw when both stay within CP of 0 for MOVES moves.")
@click.option("--max-moves", type=COUNT, metavar="N", help="A draw after N moves each.")
@click.option("--syzygy", metavar="PATH", help="Adjudicate by the Syzygy tables in these folders.")
@click.option("--sprt", type=(float, float), metavar="ELO0 ELO1",
              help="Stop once the first engine is shown to be nearer ELO0 or ELO1 stronger.")
@click.option("--alpha", default=0.05, show_default=True, help="SPRT's rate of false passes.")
@click.option("--beta", default=0.05, show_default=True, help="SPRT's rate of false failures.")
@click.option("--sprt-model", type=click.Choice(["normalized", "logistic"]), default="normalized",
              show_default=True, help="The kind of Elo in --sprt.")
@click.option("--concurrency", type=click.IntRange(1, 4096), metavar="N",
              help="Games at once.  [default: 1; on a cluster, its threads]")
@scheduler_option
@click.option("--pgn", type=FILE, help="Add each game to this file as it ends.")
@click.option("--event", default="Plywise match", help="The games' Event tag.")
@click.option("--resume", is_flag=True,
              help="Complete this match; with no engines, the latest one.")
@click.option("--json", is_flag=True, help="Print the results as JSON.")
@click.option("--watch", is_flag=True, help="Show the board of a running game.")
@click.option("--strict", is_flag=True,
              help="Check every line that the engines report, and count their faults.")
@click.option("--timeout", type=SECONDS, default=30, metavar="SECONDS",
              help="How long an engine may take to start or answer.  [default: 30]")
@click.option("--log", type=FILE, help="Add every line to and from the engines to this file.")
@click.pass_context
def command(ctx: click.Context, /, engines: tuple[str, ...], **options: Any) -> None:
    """Play engines against each other, and measure the difference.

    An ENGINE is a UCI or XBoard program with its arguments, and any of these settings: name=,
    dir=, proto=, tc=, st=, nodes=, depth=, ponder= and option.NAME=. `plywise` is this
    installation.

    \b
      plywise match plywise stockfish --games 20 --tc 10+0.1
      plywise match plywise "stockfish name=SF nodes=2000 option.Hash=64"
    """
    from plywise.cli.match import run
    from plywise.protocols.players.engine_spec import EngineSpec

    specs = [*ctx.meta.get(ENGINES, []), *map(EngineSpec.parse, engines)]
    given, arguments = SimpleNamespace(**options), ctx.meta[ARGUMENTS]
    if given.resume and not specs:
        folder, earlier = run.arguments_to_resume(given.pgn)
        pgn = ["--pgn", str(given.pgn.resolve())] if given.pgn else []
        with contextlib.chdir(folder):
            again = command.make_context("match", [*earlier, *arguments, *pgn], ctx.parent)
            if not again.params["engines"] and not again.meta.get(ENGINES):
                raise click.ClickException("the match to resume no longer names its engines")
            command.invoke(again)
    else:
        run.run(specs, given, arguments)
