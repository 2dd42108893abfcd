"""`plywise endgame drill`"""

import random
from pathlib import Path

import click

from plywise.cli.support.board_options import ascii_option, seed_option


@click.command()
@click.argument("name", metavar="ENDING")
@click.option(
    "--path",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder of tables, besides your data folder.",
)
@seed_option
@ascii_option
def drill(name: str, path: Path | None, seed: int | None, ascii: bool) -> None:
    """Win ENDING, such as KRvK or KQvKR, against perfect defence.

    Tables that are missing are built first.
    """
    from plywise.cli.support.printing import warn
    from plywise.cli.support.progress import showing_progress
    from plywise.engine.endgame.dtm import building
    from plywise.engine.endgame.dtm.endings import ending_named
    from plywise.engine.endgame.dtm.library import Library
    from plywise.engine.endgame.dtm.storage import default_folder
    from plywise.protocols.terminal.running import run_session
    from plywise.protocols.terminal.training.drill import DrillSession

    ending, folders = ending_named(name), [path] if path else []
    needed, library = building.with_successors([ending]), Library(folders, warn)
    library.open(needed)
    if not all(map(library.has, needed)):
        with showing_progress("Building tables, once", len(needed), "tables") as progress:
            for _ in building.build(needed, path or default_folder(), None, progress.say):
                progress.advance()
        library = Library(folders, warn)
        library.open(needed)
    run_session(DrillSession(ending, library, random.Random(seed)), ascii)
