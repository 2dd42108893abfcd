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


def _command_modules() -> dict[str, str]:
    """The module that defines `command`, for each subcommand. A package's is its `command.py`."""
    return {
        name: f"plywise.cli.{name}.command" if is_package else f"plywise.cli.{name}"
        for _, name, is_package in pkgutil.iter_modules([str(Path(__file__).parents[1])])
        if name not in NOT_COMMANDS
    }


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_command_modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if not (module := _command_modules().get(ALIASES.get(cmd_name, cmd_name))):
            return None
        command: click.Command = importlib.import_module(module).command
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
    from plywise.protocols.dispatch import serve
    from plywise.protocols.serving.channel import Channel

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
