"""The root command: finds subcommands, imports only the one in use, and reports errors."""

import importlib
import pkgutil
from pathlib import Path

import click

from plywise.engine.errors import PlywiseError
from plywise.engine.version import VERSION

ALIASES = {"analyze": "analyse"}
INTERRUPTED = 130  # what shells report for Ctrl-C


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules([str(Path(__file__).parent)])
        return sorted(module.name for module in modules if not module.name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = ALIASES.get(cmd_name, cmd_name)
        if name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"plywise.cli.{name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except PlywiseError as error:
            raise click.ClickException(str(error)) from error
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="Plywise")
def main() -> None:
    """Plywise, a chess engine."""
