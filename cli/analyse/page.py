"""`plywise analyse --html`: the page, kept up to date as games are reviewed."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

import chess.pgn

from plywise.cli.support.printing import warn
from plywise.engine.analysis.review import Review
from plywise.engine.errors import FileError
from plywise.engine.files import kinds
from plywise.engine.files.atomic import write_atomically
from plywise.engine.files.outputs import claiming
from plywise.engine.files.saving import saving_regularly
from plywise.protocols.report.page import MOST_GAMES, Page


@contextlib.contextmanager
def shared_page(
    path: Path, source: Path, analyst: str, force: bool
) -> Iterator[Callable[[chess.pgn.Game, Review], None]]:
    """Yields what adds a game. However the block ends, the page has the games that were added."""
    page = Page(analyst)

    def save() -> None:
        if page.games:
            write_atomically(path, page.html())

    def add(game: chess.pgn.Game, review: Review) -> None:
        if len(page.games) == MOST_GAMES:
            raise FileError(f"{path} is full at {MOST_GAMES} games: use --skip for the rest")
        page.add(game, review)
        save_if_due()

    with claiming(path, kinds.PAGE, [source], force=force), saving_regularly(save) as save_if_due:
        yield add
    warn(f"The page is in {path}")
