"""Bringing an account's new games into the library."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from plywise.books.library.adding import AddedGames, add_file
from plywise.books.library.store import GameLibrary
from plywise.engine.files.outputs import locked
from plywise.engine.files.text import Block, TextFile
from plywise.protocols.sites import chesscom, lichess
from plywise.protocols.sites.client import SiteClient

SITES = {
    "lichess": ("lichess", lichess.ADDRESS, lichess.fetch),
    "chesscom": ("chess.com", chesscom.ADDRESS, chesscom.fetch),
}


class _FetchedText(TextFile):
    def __init__(self, source: str, text: str) -> None:
        super().__init__(Path(source))
        self._text = text

    def blocks(self) -> Iterator[Block]:
        return iter([Block(self._text.replace("\0", "") + "\n", 1, 0)])


def add_account(
    library: GameLibrary,
    site: str,
    account: str,
    contact: str,
    counts: AddedGames,
    tell: Callable[[str], object],
    on_batch: Callable[[], object] = lambda: None,
) -> None:
    """Games are stored before the mark that covers them, so no ending can leave a gap."""
    name, address, fetch = SITES[site]
    client = SiteClient(name, os.environ.get(f"PLYWISE_{site.upper()}_URL", address), contact, tell)
    source = f"{site}:{account.lower()}"
    try:
        client.checked(account)
        with locked(library.path.with_name(f"games from {name}")):  # one request at a time
            for pgn, mark in fetch(client, account, library.mark(source)):
                if pgn:
                    add_file(library, _FetchedText(source, pgn), counts, tell)
                library.set_mark(source, mark)
                on_batch()
    finally:
        client.close()
        if left_out := +client.left_out:
            reasons = ", ".join(f"{count:,} {why}" for why, count in left_out.items())
            tell(f"Games of {source} left out: {reasons}.")
