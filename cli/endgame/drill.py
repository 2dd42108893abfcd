"""`plywise endgame drill`"""

import random
from pathlib import Path
from typing import TYPE_CHECKING

import click

from plywise.cli.support.board_options import ascii_option, seed_option

if TYPE_CHECKING:
    from plywise.engine.endgame.dtm.endings import Endgame
    from plywise.engine.endgame.dtm.library import Library


@click.command()
@click.argument("name", metavar="ENDING")
@click.option(
    "--path",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder of tables, besides your data folder.",
)
@click.option("--hold", is_flag=True, help="Defend a draw instead, with the second side.")
@seed_option
@ascii_option
def drill(name: str, path: Path | None, hold: bool, seed: int | None, ascii: bool) -> None:
    """Win ENDING, such as KRvK or KQvKR, against perfect defence, or hold it.

    Tables that are missing are built first.
    """
    from plywise.engine.endgame.dtm.endings import ending_named
    from plywise.protocols.terminal.running import run_session
    from plywise.protocols.terminal.training.drill import DrillSession

    ending = ending_named(name)
    run_session(DrillSession(ending, tables_for([ending], path), random.Random(seed), hold), ascii)


def tables_for(endings: list["Endgame"], path: Path | None = None) -> "Library":
    """Open, with all that they lead to. Those that are missing are built."""
    from plywise.cli.support.printing import warn
    from plywise.cli.support.progress import showing_progress
    from plywise.engine.endgame.dtm import building
    from plywise.engine.endgame.dtm.library import Library
    from plywise.engine.endgame.dtm.storage import default_folder

    folders = [path] if path else []
    needed, library = building.with_successors(endings), Library(folders, warn)
    library.open(needed)
    if not all(map(library.has, needed)):
        with showing_progress("Building tables, once", len(needed), "tables") as progress:
            for _ in building.build(needed, path or default_folder(), None, progress.say):
                progress.advance()
        library = Library(folders, warn)
        library.open(needed)
    return library
