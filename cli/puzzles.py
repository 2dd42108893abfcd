"""`plywise puzzles`"""

import random
from pathlib import Path
from typing import TYPE_CHECKING

import click

from plywise.cli.support.board_options import ascii_option, seed_option
from plywise.cli.support.file_options import TEXT_INPUT, encoding_option
from plywise.cli.support.game_filters import read_ratings
from plywise.cli.support.player_option import names_of_player, player_option

if TYPE_CHECKING:
    import chess.pgn

    from plywise.engine.analysis.puzzles.sources import PuzzleFinder, PuzzleStream
    from plywise.engine.files.text import TextFile


@click.command()
@click.argument("path", metavar="[FILE]", required=False, type=TEXT_INPUT)
@click.option("--theme", "themes", multiple=True, metavar="NAME", help="Such as fork or mateIn2.")
@click.option(
    "--rating", "ratings", callback=read_ratings, metavar="LOW-HIGH", help="Of the puzzles."
)
@player_option
@seed_option
@ascii_option
@encoding_option
def command(
    path: Path | None,
    themes: tuple[str, ...],
    ratings: range | None,
    player: tuple[str, ...],
    seed: int | None,
    ascii: bool,
    encoding: str | None,
) -> None:
    """Solve puzzles from Lichess's CSV file, an EPD suite, or a PGN file's exercises or mistakes.

    With no FILE they come from your saved games. Your rating is kept, and a puzzle that you fail
    comes back.
    """
    from plywise.books.profile import read_profile
    from plywise.cli.support.compiling import wait_for_kernels
    from plywise.cli.support.printing import warn
    from plywise.engine import Engine
    from plywise.engine.analysis.puzzles.log import PuzzleLog
    from plywise.engine.analysis.puzzles.puzzle import PuzzleFilter
    from plywise.engine.analysis.puzzles.sources import PuzzleFinder
    from plywise.engine.files.text import STANDARD_INPUT, TextFile
    from plywise.engine.storage.folders import data_folder
    from plywise.protocols.terminal.running import run_session
    from plywise.protocols.terminal.training.puzzles import SAVED_GAMES, PuzzleSession

    wanted = PuzzleFilter(tuple(name for each in themes for name in each.split(",")), ratings)
    log = PuzzleLog(data_folder() / "puzzles.jsonl", warn, read_profile().rating)
    finder = PuzzleFinder(Engine(), log, wanted, random.Random(seed))
    stream = _stream(finder, TextFile(path, encoding) if path else None, player)
    wait_for_kernels(levels=True)
    session = PuzzleSession(finder, stream, path.name if path else SAVED_GAMES)
    run_session(session, ascii, has_read_stdin=path == STANDARD_INPUT)


def _stream(
    finder: "PuzzleFinder", file: "TextFile | None", player: tuple[str, ...]
) -> "PuzzleStream":
    import chess

    from plywise.books.profile import read_profile
    from plywise.engine.analysis.puzzles.lichess_list import LichessList
    from plywise.engine.files.kinds import EPD, pgn_or_epd
    from plywise.engine.files.text import TextFile
    from plywise.engine.rules import side_name
    from plywise.protocols.terminal.play.saved_games import saved_paths

    files = [file] if file else list(map(TextFile, saved_paths()))
    if file and player:
        file.make_rereadable()
    reader = file and LichessList.of(file)
    if file and not reader and finder.wanted.ratings:
        raise click.UsageError("--rating needs Lichess's puzzles: no others have ratings.")
    if file and (reader or pgn_or_epd(file) == EPD):
        if player:
            raise click.UsageError("--player needs games: a list of puzzles names no players.")
        return finder.in_lichess_list(file, reader) if reader else finder.in_suite(file)
    names, profile = names_of_player(files, player), read_profile()

    def sides(game: "chess.pgn.Game") -> list[chess.Color]:
        if names:
            return [side for side in chess.COLORS if game.headers[side_name(side)] in names]
        own = profile.side_in(game.headers)
        return list(chess.COLORS) if own is None else [own]

    return finder.in_games(files, sides, with_exercises=bool(file and not player))
