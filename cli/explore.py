"""`plywise explore`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from plywise.cli.support.board_options import ascii_option
from plywise.cli.support.file_options import TEXT_INPUT, encoding_option
from plywise.cli.support.game_filters import filter_options, game_filter
from plywise.cli.support.player_option import names_of_player
from plywise.cli.support.printing import warn
from plywise.engine.errors import FileError, PlywiseError

if TYPE_CHECKING:
    import chess

USUAL_DEPTH = 40
FOR_A_FILE = ("depth", "encoding")
FOR_THE_LIBRARY = ("result", "date", "since", "until", "rating", "opening", "material", "fen")


@click.command()
@click.argument("path", metavar="[FILE]", type=TEXT_INPUT, required=False)
@filter_options
@click.option("--moves", metavar="MOVES", default="", help="Begin after these, such as 'e4 c5'.")
@click.option(
    "--depth",
    type=click.IntRange(1, 1000),
    metavar="PLIES",
    help=f"How far into each game of a FILE to count.  [default: {USUAL_DEPTH}]",
)
@ascii_option
@encoding_option
def command(path: Path | None, moves: str, **flags: Any) -> None:
    """Walk the openings of your library or a PGN file, with each move's games and results."""
    from plywise.cli.support.position import position_after

    for name in FOR_THE_LIBRARY if path else FOR_A_FILE:
        if flags[name] is not None:
            needs = "is for the library: add the file to it" if path else "needs a FILE"
            raise click.UsageError(f"--{name} {needs}.")
    board = position_after(flags["fen"] or "", moves)
    if path:
        _explore_file(path, board, flags)
    else:
        _explore_library(board, flags)


def _explore_library(board: "chess.Board", flags: dict[str, Any]) -> None:
    import dataclasses

    import chess

    from plywise.books.library.store import open_library
    from plywise.books.library.tree import LibraryTree
    from plywise.protocols.terminal.explorer import ExplorerSession
    from plywise.protocols.terminal.running import run_session

    with open_library(warn) as library:
        wanted = game_filter(library, flags)
        sides: list[chess.Color | None] = [*chess.COLORS] if wanted.names else [None]
        trees = {s: LibraryTree(library, dataclasses.replace(wanted, color=s)) for s in sides}
        if not (played := [side for side in sides if trees[side].games]):
            raise PlywiseError(
                "no game of the library passes the filters"
                if library.games().count()
                else "the library is empty. Name a FILE, or fill it with `plywise library add`"
            )
        who = next(filter(None, flags["player"]), "You") if wanted.names else ""
        side = played[0] if wanted.color is None else wanted.color
        run_session(ExplorerSession(trees, board, who, side), flags["ascii"])


def _explore_file(path: Path, board: "chess.Board", flags: dict[str, Any]) -> None:
    import chess

    from plywise.books.explorer import OpeningTree, count_games
    from plywise.books.profile import read_profile
    from plywise.cli.support.progress import BYTES, showing_progress
    from plywise.engine.files.records import quoted
    from plywise.engine.files.text import STANDARD_INPUT, TextFile
    from plywise.engine.storage.locks import temporary_folder
    from plywise.protocols.terminal.explorer import ExplorerSession
    from plywise.protocols.terminal.running import run_session

    file, color, player = TextFile(path, flags["encoding"]), flags["color"], flags["player"]
    if any(player) or not (color or flags["mine"]):
        names, who = names_of_player([file], player), next(filter(None, player), "")
    elif (profile := read_profile()).names:
        from plywise.engine.files.pgn.players import names_in

        names, who = profile.names_among(names_in([file])), profile.names[0]
    else:
        option = "--color" if color else "--mine"
        raise click.UsageError(f"{option} needs --player, or a `plywise profile`.")
    with temporary_folder() as folder:
        sides: list[chess.Color | None] = [*chess.COLORS] if who else [None]
        depth = flags["depth"] or USUAL_DEPTH
        trees = {side: OpeningTree(folder / str(side), depth) for side in sides}
        with showing_progress("Counting", file.size, BYTES) as progress:
            for done in count_games(file, trees, names, progress.say) if names or not who else ():
                progress.update(done)
            for tree in trees.values():
                tree.finish()
        if not (played := [side for side in sides if trees[side].games]):
            whose = f" of {quoted(who)}" if who else ""
            raise FileError(f"{path} has no game{whose} that can be read")
        side = color == "white" if color else played[0]
        session = ExplorerSession(trees, board, who, side)
        run_session(session, flags["ascii"], has_read_stdin=path == STANDARD_INPUT)
