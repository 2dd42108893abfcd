"""`plywise library report`"""

import contextlib
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from plywise.cli.support.file_options import FILE, force_option
from plywise.cli.support.game_filters import filter_options, game_filter
from plywise.cli.support.printing import say, warn
from plywise.engine.errors import PlywiseError

if TYPE_CHECKING:
    import chess

    from plywise.books.library.filters import GameFilter
    from plywise.books.library.games import StoredGame
    from plywise.books.library.report.parts import PlayerReport
    from plywise.books.library.store import GameLibrary

USUAL_NODES = 20_000
MANY_GAMES = 300
FOR_THE_SAME_PAGE = ("last", "nodes", "jobs", "mine")  # more or better of the same games


@click.command()
@filter_options
@click.option("--last", type=click.IntRange(1, 2**62), metavar="N", help="Only the latest N games.")
@click.option(
    "--nodes",
    type=click.IntRange(1, 10**15),
    metavar="N",
    help=f"To judge each move; {USUAL_NODES:,} unless given. Games that had fewer are done again.",
)
@click.option(
    "--jobs",
    type=click.IntRange(1, 256),
    metavar="N",
    help="Games to analyse at once.  [default: one for each core]",
)
@click.option("--html", "page", type=FILE, help="Write it as one page to share, too.")
@click.option("--json", "as_json", is_flag=True, help="Print it as JSON.")
@click.option("--ascii", is_flag=True, help="Draw the charts with #.")
@force_option
def report(page: Path | None, as_json: bool, ascii: bool, force: bool, **flags: Any) -> None:
    """See what keeps going wrong in your games, or with --player in an opponent's.

    Each game is analysed once, so a second report searches nothing.
    """
    from plywise.books.library.store import open_library
    from plywise.engine.files import kinds
    from plywise.engine.files.outputs import claiming
    from plywise.engine.storage.atomic import write_atomically
    from plywise.protocols.report.player import player_page
    from plywise.protocols.terminal.library.report import print_report

    with open_library(warn) as library, contextlib.ExitStack() as stack:
        if page:
            library.refuse_as_output(page)
            terms = _terms_of(flags)
            written = stack.enter_context(claiming(page, kinds.PAGE, force=force, terms=terms))
        found = _report(library, game_filter(library, flags, is_mine=True), flags)
        if page:
            write_atomically(page, player_page(found))
            written()
    if as_json:
        say(json.dumps(found.as_json()))
    else:
        print_report(found, ascii)
    if page:
        warn(f"The page is in {page}")


def _terms_of(flags: dict[str, Any]) -> dict[str, object]:
    """A page may be brought up to date, but a report on other games is other work."""
    from plywise.books.profile import read_profile

    terms = {name: each for name, each in flags.items() if name not in FOR_THE_SAME_PAGE}
    ratings, player = terms["rating"], "; ".join(terms["player"]) or read_profile().name
    span = f"{ratings[0]}-{ratings[-1]}" if ratings else None
    return {"page": "a player's report", **terms, "player": player, "rating": span}


def _report(library: "GameLibrary", wanted: "GameFilter", flags: dict[str, Any]) -> "PlayerReport":
    from plywise.books.library.report.facts import facts_of
    from plywise.books.library.report.parts import AnalysedGame
    from plywise.books.library.report.topics import report_on
    from plywise.books.profile import read_profile
    from plywise.cli.support.progress import showing_progress

    sides = _sides(library, wanted, flags["last"])
    if not sides:
        raise PlywiseError("no game of this player has moves and passes the filters")
    _analyse(library, list(sides), flags["nodes"], flags["jobs"] or os.cpu_count() or 1)
    analysed = []
    with showing_progress("Reading the analysis", len(sides), "games") as progress:
        for game, color in reversed(sides.items()):
            if facts := facts_of(library, game, color):
                analysed.append(AnalysedGame(game, color, facts))
            progress.advance()
    latest, color = next(iter(sides.items()))
    own_name = "" if any(flags["player"]) else read_profile().name
    return report_on(own_name or latest.player(color), analysed)


def _sides(
    library: "GameLibrary", wanted: "GameFilter", last: int | None
) -> dict["StoredGame", "chess.Color"]:
    """The player's in each game, the latest first."""
    sides: dict[StoredGame, chess.Color] = {}
    for game in library.games(wanted):
        if len(sides) == last:
            break
        if game.plies:
            is_white = game.white in (wanted.names or ())
            sides[game] = is_white if wanted.color is None else wanted.color
    return sides


def _analyse(
    library: "GameLibrary", games: list["StoredGame"], nodes: int | None, jobs: int
) -> None:
    from plywise.books.library.analyses import analysed_games
    from plywise.books.library.analysing import analyse_games
    from plywise.cli.support.compiling import wait_for_kernels
    from plywise.cli.support.ending import resumable
    from plywise.cli.support.progress import showing_progress

    known = analysed_games(library)
    if not (waiting := [game for game in games if known.get(game.id, 0) < (nodes or 1)]):
        return
    sooner = " For a first look, stop and add --last 100." if len(waiting) > MANY_GAMES else ""
    warn(f"Games to analyse, once: {len(waiting):,}.{sooner}")
    wait_for_kernels()
    analysed = analyse_games(library, waiting, nodes or USUAL_NODES, jobs)
    with (
        resumable("The games that were analysed are kept. Run the same command again to go on."),
        showing_progress("Analysing", len(waiting), "games") as progress,
        contextlib.closing(analysed),
    ):
        for _ in analysed:
            progress.advance()
