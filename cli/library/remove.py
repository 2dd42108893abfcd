"""`plywise library remove`"""

import click

from plywise.cli.library.find import NUMBER
from plywise.cli.support.printing import say, warn


@click.command()
@click.argument("numbers", metavar="NUMBER...", nargs=-1, required=True, type=NUMBER)
def remove(numbers: tuple[int, ...]) -> None:
    """Take the games of these numbers out of the library, with their analysis.

    The files that they came from are not changed.
    """
    from plywise.books.library.filters import GameFilter
    from plywise.books.library.store import open_library
    from plywise.protocols.terminal.library.listing import game_rows

    with open_library(warn) as library:
        for number in numbers:
            library.pgn(number)  # or say that there is none
        games = list(library.games(GameFilter(ids=numbers)))
        library.remove(numbers)
    say(*game_rows(games), f"Games removed: {len(games):,}.")
