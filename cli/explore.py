"""`plywise explore`"""

from pathlib import Path

import click

from plywise.cli.support.board_options import SIDE, ascii_option
from plywise.cli.support.file_options import TEXT_INPUT, encoding_option
from plywise.cli.support.player_option import names_of_player, player_option
from plywise.engine.errors import FileError


@click.command()
@click.argument("path", metavar="FILE", type=TEXT_INPUT)
@player_option
@click.option(
    "--color", "--colour", "color", type=SIDE, help="The player's side.  [default: white]"
)
@click.option("--moves", metavar="MOVES", default="", help="Begin after these, such as 'e4 c5'.")
@click.option(
    "--depth",
    type=click.IntRange(1, 1000),
    default=40,
    show_default=True,
    metavar="PLIES",
    help="How far into each game to count.",
)
@ascii_option
@encoding_option
def command(
    path: Path,
    player: tuple[str, ...],
    color: str | None,
    moves: str,
    depth: int,
    ascii: bool,
    encoding: str | None,
) -> None:
    """Walk the openings of a PGN file, with each move's games, results and ratings."""
    import chess

    from plywise.books.explorer import OpeningTree, count_games
    from plywise.cli.support.position import position_after
    from plywise.cli.support.progress import BYTES, showing_progress
    from plywise.engine.files.records import quoted
    from plywise.engine.files.text import STANDARD_INPUT, TextFile
    from plywise.engine.storage.locks import temporary_folder
    from plywise.protocols.terminal.explorer import ExplorerSession
    from plywise.protocols.terminal.running import run_session

    if color and not any(player):
        raise click.UsageError("--color needs --player.")
    board, file = position_after("", moves), TextFile(path, encoding)
    names = names_of_player([file], player)
    who = player[0] if names else ""
    with temporary_folder() as folder:
        sides: list[chess.Color | None] = [*chess.COLORS] if names else [None]
        trees = {side: OpeningTree(folder / str(side), depth) for side in sides}
        with showing_progress("Counting", file.size, BYTES) as progress:
            for done in count_games(file, trees, names, progress.say):
                progress.update(done)
            for tree in trees.values():
                tree.finish()
        if not (played := [side for side in sides if trees[side].games]):
            whose = f" of {quoted(who)}" if who else ""
            raise FileError(f"{path} has no game{whose} that can be read")
        side = color == "white" if color else played[0]
        run_session(
            ExplorerSession(trees, board, who, side),
            ascii,
            has_read_stdin=path == STANDARD_INPUT,
        )
