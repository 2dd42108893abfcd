"""`plywise match`."""

from types import SimpleNamespace
from typing import Any

import click

from plywise.cli.match.config import ENGINES, load_config
from plywise.cli.match.dialects.flags import DIALECTS, is_theirs
from plywise.cli.match.options import (
    ARGUMENTS,
    COUNT,
    FILE,
    SECONDS,
    ResumableCommand,
    format_options,
    game_options,
    resume_latest,
    running_options,
)
from plywise.cli.support.printing import warn

REMARK = "plywise.match.remark"  # a key of the context's `meta`
INTERVAL = click.IntRange(0)


class MatchCommand(ResumableCommand):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if is_theirs(args):
            from plywise.cli.match.dialects.translation import translate

            args, ctx.meta[REMARK] = translate(args)
        return super().parse_args(ctx, args)


# fmt: off
@click.command("match", cls=MatchCommand)
@click.argument("engines", nargs=-1, metavar="ENGINE ENGINE [ENGINE]...")
@click.option("--config", type=FILE, is_eager=True, callback=load_config,
              help="A TOML file of engines and of these options.")
@format_options
@click.option("--gauntlet-seeds", type=COUNT, metavar="N",
              help="A gauntlet in which each of the first N engines plays all the others.")
@click.option("--no-repeat", is_flag=True, help="Play each opening once, not with both colors.")
@click.option("--no-swap", is_flag=True, help="The same, and the earlier engine is always White.")
@click.option("--reverse", is_flag=True, help="Give every game the opposite colors.")
@click.option("--trinomial", is_flag=True, help="The SPRT counts single games, not pairs.")
@game_options
@click.option("--skip-unknown-options", is_flag=True,
              help="Only warn of an option that an engine does not have.")
@running_options
@click.option("--event", default="Plywise match", help="The games' Event tag.")
@click.option("--site", default="?", help="The games' Site tag.")
@click.option("--comments", default="", metavar="FACTS",
              help="More in the PGN for each move: all, none, or any of "
                   "nodes,nps,seldepth,hashfull,tbhits,timeleft.")
@click.option("--notation", type=click.Choice(["san", "lan", "uci"]), default="san",
              help="Of the moves in the PGN.  [default: san]")
@click.option("--crc32", is_flag=True, help="Print the PGN file's checksum at the end.")
@click.option("--overwrite", type=click.Choice(["pgn", "epd", "log"]), multiple=True,
              help="Empty that file first, unless the match is being resumed.")
@click.option("--epd", type=FILE, help="Add each game's last position to this file.")
@click.option("--wait", type=SECONDS, default=0, metavar="SECONDS", help="Pause before each game.")
@click.option("--stop-on-crash", is_flag=True, help="Stop when an engine crashes or hangs.")
@click.option("--output", type=click.Choice(["plywise", *DIALECTS]), default="plywise",
              help="Whose form the progress and the results take.")
@click.option("--rating-interval", type=INTERVAL, metavar="N",
              help="Print Elo and the LLR every N games; 0 is never.  [default: 10]")
@click.option("--score-interval", type=INTERVAL, default=1, metavar="N",
              help="The same for the score, with --output cutechess.  [default: 1]")
@click.option("--result-format", type=click.Choice(["default", "wide", "wide2"]), default="default",
              help="The columns of the ranking, with --output cutechess.")
@click.option("--dialect", type=click.Choice(DIALECTS),
              help="Whose defaults go with flags such as -engine.  [default: told from the flags]")
@click.option("--watch", is_flag=True, help="Show the board of a running game.")
@click.option("--strict", is_flag=True,
              help="Check every line that the engines report, and count their faults.")
@click.pass_context
def command(ctx: click.Context, /, engines: tuple[str, ...], **options: Any) -> None:
    """Play engines against each other, and measure the difference.

    An ENGINE is a UCI or XBoard program with its arguments, and any of these settings: name=,
    dir=, proto=, tc=, st=, nodes=, depth=, margin=, ponder=, restart=, stderr=, init=, env.NAME=
    and option.NAME=. `plywise` is this installation. The flags of fastchess and cutechess-cli work
    too.

    \b
      plywise match plywise stockfish --games 20 --tc 10+0.1
      plywise match plywise "stockfish name=SF nodes=2000 option.Hash=64"
      plywise match -engine cmd=./new -engine cmd=./old -each tc=8+0.08 -rounds 100 -repeat
    """
    from plywise.cli.match import run
    from plywise.protocols.arena.engine_spec import EngineSpec
    from plywise.protocols.arena.settings import Match

    if remark := ctx.meta.pop(REMARK, None):
        warn(remark)
    specs = [*ctx.meta.get(ENGINES, []), *map(EngineSpec.parse, engines)]
    if options["resume"] and not specs:
        resume_latest(ctx, Match.JOURNALS, lambda it: it.params["engines"] or it.meta.get(ENGINES))
    else:
        run.run(specs, SimpleNamespace(**options), ctx.meta[ARGUMENTS])
