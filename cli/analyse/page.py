"""`plywise analyse --html`: the page, kept up to date as games are reviewed."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

import chess.pgn

from plywise.cli.analyse.files import FileRange
from plywise.cli.support.printing import warn
from plywise.engine.analysis.annotation import digest_of_game
from plywise.engine.analysis.review import Review
from plywise.engine.errors import FileError
from plywise.engine.files import kinds
from plywise.engine.files.outputs import claiming
from plywise.engine.files.pgn import PgnGame, read_games
from plywise.engine.files.resuming import Terms, digest_of
from plywise.engine.storage.atomic import write_atomically
from plywise.engine.storage.saving import saving_regularly
from plywise.protocols.report.page import MOST_GAMES, Page


def games_for_page(selection: FileRange, has_output: bool) -> str:
    """Read them all before any is reviewed. Returns their digest, or refuses too many."""
    items = selection.read_ahead(read_games, MOST_GAMES + 1)
    if len(items) > MOST_GAMES:
        rest = f"--skip {selection.skip + MOST_GAMES} --first {MOST_GAMES}"
        raise FileError(
            f"a page holds at most {MOST_GAMES} games, and {selection.file.path} has more. Add "
            f"--first {MOST_GAMES} for this page; for the next, give another name to --html and "
            f"add {rest}{' --append' if has_output else ''}"
        )
    return digest_of([digest_of_game(each.game) for each in items if isinstance(each, PgnGame)])


@contextlib.contextmanager
def shared_page(
    path: Path, source: Path, analyst: str, terms: Terms, force: bool
) -> Iterator[Callable[[chess.pgn.Game, Review], None]]:
    """Yields what adds a game. However the block ends, the page has the games that were added."""
    page = Page(analyst)

    def save() -> None:
        if page.games:
            write_atomically(path, page.html())
            note_written()

    def add(game: chess.pgn.Game, review: Review) -> None:
        page.add(game, review)
        save_if_due()

    with (
        claiming(path, kinds.PAGE, [source], force=force, terms=terms) as note_written,
        saving_regularly(save) as save_if_due,
    ):
        yield add
    warn(f"The page is in {path}")
