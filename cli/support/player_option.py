"""`--player`, which means the same in every command."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from plywise.cli.support.printing import warn

if TYPE_CHECKING:
    from plywise.engine.files.text import TextFile

player_option = click.option(
    "--player",
    multiple=True,
    metavar="NAME",
    help="Only this player's play. Repeat it for other names of the same person.",
)


def names_of_player(files: Sequence["TextFile"], player: Sequence[str]) -> frozenset[str]:
    """The White and Black tags that `--player` stands for; none if it is not given."""
    from plywise.cli.support.progress import BYTES, showing_progress
    from plywise.engine.files.pgn.players import find_player

    if not (wanted := [name for name in player if name]):
        return frozenset()
    size = sum(file.size or 0 for file in files) or None
    with showing_progress("Finding the player", size, BYTES) as progress:
        return find_player(files, wanted, warn, progress.update)
