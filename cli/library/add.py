"""`plywise library add`"""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from plywise.cli.support.file_options import encoding_option
from plywise.cli.support.printing import say, warn
from plywise.engine.errors import PlywiseError

if TYPE_CHECKING:
    from plywise.books.library.adding import AddedGames
    from plywise.books.library.store import GameLibrary

_ACCOUNT = re.compile(r"(?is)(lichess|chess\.?com):(.*)")


@click.command()
@click.argument("sources", nargs=-1, metavar="[FILE | lichess:NAME | chesscom:NAME]...")
@click.option("--contact", metavar="ADDRESS", default="", help="How chess.com can reach you.")
@encoding_option
def add(sources: tuple[str, ...], contact: str, encoding: str | None) -> None:
    """Add the games of PGN files, or fetch an account's new games.

    With nothing named, fetch the accounts of your profile. A game that is there already is left as
    it is.
    """
    from plywise.books.library.adding import AddedGames
    from plywise.books.library.store import open_library
    from plywise.cli.support.ending import resumable

    sources, has_failed = sources or _own_accounts(), False
    with open_library(warn) as library, resumable("What was added is kept."):
        for source in sources:
            counts, failure = AddedGames(), None
            try:
                _add(library, source, counts, contact, encoding)
            except PlywiseError as error:
                has_failed, failure = True, error
            finally:
                if not failure or counts != AddedGames():
                    say(f"{source}: {_in_words(counts)}.")
            if failure:
                warn(f"Error: {failure}")
        say(f"Games in the library: {library.games().count():,}.")
    if has_failed:
        raise SystemExit(1)


def _own_accounts() -> tuple[str, ...]:
    from plywise.books.profile import read_profile

    profile = read_profile()
    accounts = {"lichess": profile.lichess, "chesscom": profile.chesscom}
    if not any(accounts.values()):
        raise click.UsageError("Name a file or an account, such as games.pgn or lichess:NAME.")
    return tuple(f"{site}:{name}" for site, name in accounts.items() if name)


def _add(
    library: "GameLibrary", source: str, counts: "AddedGames", contact: str, encoding: str | None
) -> None:
    from plywise.books.library.adding import add_file
    from plywise.books.profile import read_profile
    from plywise.cli.support.progress import BYTES, showing_progress
    from plywise.engine.files.text import TextFile

    if account := _ACCOUNT.fullmatch(source):
        from plywise.protocols.sites.accounts import add_account

        site, profile = account[1].lower().replace(".", ""), read_profile()
        if site == "chesscom" and profile.chesscom and not contact:
            contact = f"https://www.chess.com/member/{profile.chesscom}"
        with showing_progress("Fetching", unit="games") as progress:
            add_account(
                library,
                site,
                account[2].strip() or getattr(profile, site),
                contact if site == "chesscom" else "",
                counts,
                progress.say,
                lambda: progress.update(counts.new + counts.known),
            )
    else:
        file = TextFile(Path(source), encoding)
        with showing_progress("Adding", file.size, BYTES) as progress:
            add_file(library, file, counts, progress.say, progress.update)
        if not (counts.new or counts.known):
            raise PlywiseError(f"no game of {source} could be read")


def _in_words(counts: "AddedGames") -> str:
    parts = [f"{counts.new:,} game{'' if counts.new == 1 else 's'} added"]
    parts += [f"{counts.known:,} there already"] if counts.known else []
    parts += [f"{counts.unreadable:,} skipped"] if counts.unreadable else []
    return ", ".join(parts)
