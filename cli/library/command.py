"""`plywise library` and its subcommands."""

import click

from plywise.cli import explore
from plywise.cli.library.add import add
from plywise.cli.library.find import export, find, open_game
from plywise.cli.library.remove import remove
from plywise.cli.library.report import report


@click.group(commands=[add, find, open_game, export, remove, report], invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """Keep all your games in one place: find any of them, and see what keeps going wrong."""
    if context.invoked_subcommand is None:
        from plywise.books.library.store import open_library
        from plywise.cli.support.printing import say, warn

        click.echo(context.get_help())
        with open_library(warn) as library:
            say("", f"Games in {library.path}: {library.games().count():,}")


command.add_command(explore.command, "explore")
