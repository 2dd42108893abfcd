"""`plywise games`."""

import click

from plywise.cli.games import (
    analyse,
    check,
    compare,
    learn,
    listing,
    match,
    play,
    show,
    solve,
    tree,
)


@click.group("games")
def command() -> None:
    """Other games, and other ways to search.

    A game or a strategy is a name and any settings, as in go,size=13 or mcts,iterations=500.
    Your own game or agent is named as file.py:Class.
    """


for module in analyse, check, compare, learn, listing, match, play, show, solve, tree:
    command.add_command(module.command)
