"""What the repertoire's commands share."""

import textwrap
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import click

from plywise.cli.support.board_options import SIDE
from plywise.cli.support.printing import say, warn
from plywise.engine.errors import PlywiseError

if TYPE_CHECKING:
    from plywise.books.library.store import GameLibrary
    from plywise.books.repertoire.graph import Repertoire
    from plywise.engine.files.pgn import PgnGame
    from plywise.engine.files.text import TextFile

WIDTH = 80


def _color_option(**settings: Any) -> Callable[[Any], Any]:
    def is_white(_: click.Context, __: click.Parameter, name: str | None) -> bool | None:
        return None if name is None else name == "white"

    return click.option("--color", "--colour", "color", type=SIDE, callback=is_white, **settings)


color_option = _color_option(help="Only the repertoire for this side.")
required_color_option = _color_option(required=True, help="The side that you play in these lines.")


def wanted(library: "GameLibrary", color: bool | None) -> list["Repertoire"]:
    """At least one."""
    from plywise.books.repertoire.store import read_repertoires

    if found := [each for each in read_repertoires(library) if color in (None, each.color)]:
        return found
    name = "black" if color is False else "white"
    raise PlywiseError(
        f"you have no repertoire{'' if color is None else f' for {name.capitalize()}'}. "
        f"Begin one: plywise repertoire add FILE --color {name}"
    )


def games_in(file: "TextFile", plies: int | None = None) -> Iterator["PgnGame"]:
    """Shows progress, and tells what was skipped or mended."""
    from plywise.cli.support.progress import BYTES, showing_progress
    from plywise.engine.files.pgn import PgnGame, read_games

    with showing_progress("Reading", file.size, BYTES) as progress:
        for record in read_games(file, progress.update, plies=plies):
            if isinstance(record, PgnGame):
                for remark in record.remarks:
                    warn(remark)
                yield record
            else:
                warn(f"Skipped {record}")


def say_wrapped(text: str, indent: int = 2) -> None:
    say(*textwrap.wrap(text, WIDTH, subsequent_indent=" " * indent, break_on_hyphens=False))
