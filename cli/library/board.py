"""Opening games of the library in the review board."""

import itertools
from collections.abc import Collection, Iterable

import chess.pgn

from plywise.books.library.analyses import stored_review
from plywise.books.library.games import StoredGame
from plywise.books.library.store import GameLibrary
from plywise.books.profile import read_profile
from plywise.cli.support.compiling import wait_for_kernels
from plywise.engine.analysis.annotation import annotate
from plywise.engine.analysis.stored.saved_analysis import saved_analysis
from plywise.engine.errors import PlywiseError
from plywise.engine.files.pgn.scanner import scan_games
from plywise.engine.settings import Settings
from plywise.engine.version import VERSION
from plywise.protocols.terminal.chess_session import ChessSession
from plywise.protocols.terminal.review.choosing import GameList, ListedGame
from plywise.protocols.terminal.review.session import ReviewSession
from plywise.protocols.terminal.running import run_session

MOST_LISTED = 1000
NUMBER_TAG = "LibraryNumber"  # tells which of the listed games was chosen


def open_in_board(
    library: GameLibrary, found: Iterable[StoredGame], names: Collection[str] | None, ascii: bool
) -> None:
    """One game opens at once, at its `ply`; several as a list. `names` are the player's."""
    games = {str(game.id): game for game in itertools.islice(found, MOST_LISTED)}
    if not games:
        raise PlywiseError("no game passes the filters")
    wait_for_kernels(levels=True)

    def review(record: chess.pgn.Game) -> ChessSession:
        game = games.get(record.headers.pop(NUMBER_TAG, ""))
        if game and not saved_analysis(record) and (kept := stored_review(library, game)):
            annotate(record, kept, f"Plywise {VERSION}")
        side = game.white in names if game and names else read_profile().side_in(record.headers)
        session = ReviewSession(record, Settings(), player=side)
        if game and game.ply:
            session.tree.go(session.tree.main_line[min(game.ply, len(session.tree.names))])
            session.messages.clear()  # on a full screen they would hide the move's verdict
        return session

    listed = []
    for number, game in games.items():
        text = next(scan_games(library.pgn(game.id).split("\n")))
        text.tags = [(name, value) for name, value in text.tags if name != NUMBER_TAG]
        text.tags.append((NUMBER_TAG, number))
        listed.append(ListedGame(text, library.path, game.id))
    session = GameList(listed, review) if listed[1:] else review(listed[0].read(lambda _: None))
    if len(games) == MOST_LISTED:
        session.complain(f"The list ends after the latest {MOST_LISTED:,} games.")
    run_session(session, ascii)
