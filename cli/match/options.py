"""The options that `match`, `games match` and `tune` share, and the reading of a bare --resume."""

import contextlib
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from plywise.cli.support.cluster.connection import scheduler_option
from plywise.cli.support.file_options import afresh_option
from plywise.engine.errors import PlywiseError

ARGUMENTS = "plywise.match.arguments"  # a key of the context's `meta`
FILE = click.Path(path_type=Path, readable=False)
COUNT = click.IntRange(1)
SECONDS = click.FloatRange(0, 86_400)

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class ResumableCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[ARGUMENTS] = list(args)  # kept in the journal, for a bare --resume
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            error.ctx = None  # one line, without the usage
            raise


def resume_latest(
    ctx: click.Context, folder: str, has_engines: Callable[[click.Context], object]
) -> None:
    """Run the latest such command again, in its own folder, with what was typed now added."""
    from plywise.protocols.arena.journal.match_journal import ChessJournal

    kind, pgn = ctx.command.name, ctx.params["pgn"]
    if not (journal := next(ChessJournal.begun(folder, pgn), None)):
        raise PlywiseError(
            f"no {kind} to resume wrote {pgn}" if pgn else f"there is no {kind} to resume"
        )
    header = journal.header
    arguments = [*header.arguments, *ctx.meta[ARGUMENTS]]
    for name in ("pgn", "log"):
        if ctx.params[name] and str(ctx.params[name]) != "-":
            arguments += [f"--{name}", str(ctx.params[name].resolve())]
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(contextlib.chdir(header.folder))
        except (OSError, ValueError) as error:
            raise PlywiseError(f"the {kind}'s folder, {header.folder}, is gone") from error
        again = ctx.command.make_context(kind, arguments, ctx.parent)
        if not has_engines(again):
            raise PlywiseError(f"the {kind} to resume no longer names its engines")
        ctx.command.invoke(again)


def _together(*options: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda f, option: option(f), reversed(options), command)


# fmt: off
json_option = click.option("--json", is_flag=True, help="Print the results as JSON.")
mix_builds_option = click.option(
    "--mix-builds", is_flag=True,
    help="Go on though a program has changed, or differs between workers.",
)
format_options = _together(
    click.option("--games", type=COUNT, metavar="N",
                 help="Games for each pairing.  [default: 20; with --swiss, 2; with --sprt, "
                      "until it decides]"),
    click.option("--gauntlet", is_flag=True,
                 help="The first engine plays each other one.  [default: all play all]"),
    click.option("--swiss", type=COUNT, metavar="ROUNDS",
                 help="In each round, pair engines that have as many points."),
    click.option("--sprt", type=(float, float), metavar="ELO0 ELO1",
                 help="Stop once the first engine is shown to be nearer ELO0 or ELO1 stronger."),
    click.option("--alpha", default=0.05, show_default=True,
                 help="SPRT's rate of false passes."),
    click.option("--beta", default=0.05, show_default=True,
                 help="SPRT's rate of false failures."),
    click.option("--sprt-model", type=click.Choice(["normalized", "logistic"]),
                 default="normalized", show_default=True, help="The kind of Elo in --sprt."),
)
game_options = _together(
    click.option("--tc", metavar="[MOVES/]SECONDS[+INC]",
                 help="Time control.  [default with no other limit: 10+0.1]"),
    click.option("--st", type=float, metavar="SECONDS", help="Time per move."),
    click.option("--nodes", type=int, metavar="N", help="Nodes per move."),
    click.option("--depth", type=int, metavar="N", help="Depth per move."),
    click.option("--margin", type=SECONDS, metavar="SECONDS",
                 help="How late a move may be.  [default: 0; with --st, 0.5]"),
    click.option("--option", multiple=True, metavar="NAME=VALUE",
                 help="Set every engine's option."),
    click.option("--ponder", is_flag=True, help="Engines think on each other's time."),
    click.option("--chess960", is_flag=True, help="Play Chess960."),
    click.option("--openings", type=FILE, help="EPD, PGN or Polyglot (.bin).  [default: built in]"),
    click.option("--plies", type=click.IntRange(0), metavar="N",
                 help="The most plies of an opening; 0 is the start position.  "
                      "[default: PGN all, Polyglot 16]"),
    click.option("--first-opening", type=COUNT, default=1, metavar="N",
                 help="Begin at this one of a file's openings."),
    click.option("--order", type=click.Choice(["random", "sequential"]), default="random",
                 show_default=True, help="Of a file's openings."),
    click.option("--seed", type=int, help="Decides the openings.  [default: random]"),
    click.option("--resign", type=(COUNT, click.IntRange(0)), metavar="MOVES CP",
                 help="A win when both engines see a lead of CP for MOVES moves."),
    click.option("--resign-one-sided", is_flag=True, help="The loser's scores are enough."),
    click.option("--draw", type=(click.IntRange(0), COUNT, click.IntRange(0)),
                 metavar="FROM MOVES CP",
                 help="After move FROM, a draw when both stay within CP of 0 for MOVES moves."),
    click.option("--draw-resets", is_flag=True,
                 help="A capture or a pawn move starts that count again."),
    click.option("--max-moves", type=COUNT, metavar="N", help="A draw after N moves each."),
    click.option("--syzygy", metavar="PATH",
                 help="Adjudicate by the Syzygy tables in these folders."),
    click.option("--syzygy-pieces", type=COUNT, metavar="N", help="Only with at most N pieces."),
    click.option("--syzygy-ignore-50", is_flag=True, help="A win counts, however long it takes."),
)
running_options = _together(
    click.option("--concurrency", type=click.IntRange(1, 4096), metavar="N",
                 help="Games at once.  [default: 1; on a cluster, its threads]"),
    click.option("--pin", is_flag=True, help="Give each running game cores of its own (Linux)."),
    scheduler_option,
    click.option("--pgn", type=FILE, help="Add each game to this file as it ends."),
    click.option("--resume", is_flag=True,
                 help="Reopen or extend this one; with no engine given, the latest one."),
    afresh_option,
    mix_builds_option,
    json_option,
    click.option("--timeout", type=SECONDS, default=30, metavar="SECONDS",
                 help="How long an engine may take to start or answer.  [default: 30]"),
    click.option("--log", type=FILE, help="Add every line to and from the engines to this file."),
    click.option("--log-faults-only", is_flag=True, help="Log only forfeits and warnings."),
)
# fmt: on
