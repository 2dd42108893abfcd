"""`plywise library find`, `export` and `open`"""

import contextlib
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from plywise.cli.support.board_options import ascii_option
from plywise.cli.support.file_options import force_option
from plywise.cli.support.game_filters import filter_options, game_filter
from plywise.cli.support.printing import say, warn

if TYPE_CHECKING:
    from plywise.books.library.games import StoredGame
    from plywise.books.library.store import Found, GameLibrary

ROWS_ON_A_SCREEN = 20
OUTPUT = click.Path(dir_okay=False, allow_dash=True, path_type=Path)
NUMBER = click.IntRange(0, 2**62)


@click.command()
@filter_options
@click.option("--limit", type=NUMBER, metavar="N", help="Only the latest N games; 0 for all.")
@click.option("--json", "as_json", is_flag=True, help='Print {"games": [...]}.')
@click.option("--export", "-o", "output", type=OUTPUT, help="Write them as PGN; - prints it.")
@click.option("--open", "--review", "opens", is_flag=True, help="Open them in the review board.")
@force_option
@ascii_option
def find(
    limit: int | None,
    as_json: bool,
    output: Path | None,
    opens: bool,
    force: bool,
    ascii: bool,
    **filters: Any,
) -> None:
    """List the games that pass every filter, the latest first."""
    from plywise.books.library.store import open_library

    if as_json + bool(output) + opens > 1:
        raise click.UsageError("Give only one of --json, --export and --open.")
    with open_library(warn) as library:
        wanted = game_filter(library, filters)
        found = library.games(wanted)
        if as_json:
            _print_json(found.first(limit or None))
        elif output:
            _write(library, found.first(limit or None), output, force)
        elif opens:
            from plywise.cli.library.board import open_in_board

            open_in_board(library, found.first(limit or None), wanted.names, ascii)
        else:
            _print_table(
                found, ROWS_ON_A_SCREEN if limit is None and sys.stdout.isatty() else limit
            )


@click.command()
@click.argument("path", metavar="[FILE]", type=OUTPUT, required=False)
@click.option("--output", "-o", type=OUTPUT, help="Another way to name the FILE.")
@filter_options
@force_option
def export(path: Path | None, output: Path | None, force: bool, **filters: Any) -> None:
    """Write games as PGN, the oldest first, with their comments and clocks.

    With no FILE, print them.
    """
    from plywise.books.library.store import open_library

    with open_library(warn) as library:
        games = library.games(game_filter(library, filters), oldest_first=True)
        _write(library, games, output or path or Path("-"), force)


@click.command("open")
@click.argument("number", type=NUMBER)
@click.argument("ply", type=NUMBER, required=False)
@ascii_option
def open_game(number: int, ply: int | None, ascii: bool) -> None:
    """Review the game of that number, after so many half-moves."""
    from plywise.books.library.filters import GameFilter
    from plywise.books.library.store import open_library
    from plywise.cli.library.board import open_in_board

    with open_library(warn) as library:
        library.pgn(number)  # or say that there is none
        games = [game._replace(ply=ply) for game in library.games(GameFilter(ids=(number,)))]
        open_in_board(library, games, None, ascii)


def _print_json(games: Iterable["StoredGame"]) -> None:
    sys.stdout.write('{"games": [')
    for count, game in enumerate(games):
        sys.stdout.write(("," if count else "") + "\n" + json.dumps(game.as_json()))
    sys.stdout.write("\n]}\n")


def _print_table(found: "Found", limit: int | None) -> None:
    from plywise.protocols.terminal.library.listing import game_rows

    count = found.count()
    if count:
        sys.stdout.writelines(f"{row}\n" for row in game_rows(found.first(limit or None)))
    total = f"{count:,} game{'' if count == 1 else 's'}"
    if limit and limit < count:
        total = f"The latest {limit:,} of {total}; --limit 0 lists all"
    say(f"{total}.")
    if count:
        say("To review one: plywise library open NUMBER")


def _write(library: "GameLibrary", games: Iterable["StoredGame"], path: Path, force: bool) -> None:
    from plywise.cli.support.progress import showing_progress
    from plywise.engine.files import kinds
    from plywise.engine.files.outputs import claiming
    from plywise.engine.files.text import STANDARD_INPUT
    from plywise.engine.storage.atomic import replacing

    count = 0
    with contextlib.ExitStack() as stack:
        if path == STANDARD_INPUT:
            file, progress = sys.stdout.buffer, None
        else:
            library.refuse_as_output(path)
            stack.enter_context(claiming(path, kinds.PGN, force=force))
            file = stack.enter_context(replacing(path))
            progress = stack.enter_context(showing_progress("Writing", unit="games"))
        for count, game in enumerate(games, 1):
            file.write(library.pgn(game.id).encode())
            if progress and count % 1000 == 0:
                progress.update(count)
    if progress:
        warn(f"Games written to {path}: {count:,}.")
