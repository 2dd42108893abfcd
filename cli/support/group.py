"""The root command: finds subcommands, imports only the one in use, and reports errors."""

import importlib
import os
import pkgutil
import sys
from pathlib import Path

import click

from plywise.cli.support.ending import INTERRUPTED, Terminated, ending_cleanly
from plywise.engine.version import VERSION

ALIASES = {"analyze": "analyse"}
NOT_COMMANDS = {"__main__", "support"}
TERMINAL_HINT = (
    f"Plywise {VERSION} is waiting for a chess GUI's commands, in UCI or XBoard. `quit` leaves.\n"
    "To play a game here, run `plywise play`. For all it can do, run `plywise --help`."
)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules([str(Path(__file__).parents[1])])
        return sorted({module.name for module in modules} - NOT_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = ALIASES.get(cmd_name, cmd_name)
        if name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"plywise.cli.{name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        with ending_cleanly():
            return super().invoke(ctx)


@click.group(
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(VERSION, prog_name="Plywise")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Plywise, a chess engine.

    With no command it speaks UCI or XBoard, whichever a chess GUI begins in.
    """
    # Nothing here multiplies large matrices, and NumPy's idle threads would slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if ctx.invoked_subcommand is None:
        _serve_host()


def _serve_host() -> None:
    from plywise.protocols.serving.channel import Channel
    from plywise.protocols.serving.host import serve

    if sys.stdin.isatty():
        click.echo(TERMINAL_HINT, err=True)
    # An orderly exit would wait for threads that are searching or loading kernels.
    try:
        serve(Channel.over_standard_streams())
    except KeyboardInterrupt:
        os._exit(INTERRUPTED)
    except Terminated as request:
        os._exit(request.status)
    os._exit(0)
