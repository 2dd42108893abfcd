"""The root command: lists the subcommands, imports only the one in use, and reports errors."""

import importlib
import os
import sys

import click

from plywise.cli.support.ending import INTERRUPTED, Terminated, ending_cleanly
from plywise.engine.version import VERSION

# Every command, in the order of `--help`. Each is `command` in cli/NAME.py or cli/NAME/command.py.
SECTIONS = {
    "For players": (
        "play",
        "profile",
        "library",
        "review",
        "practice",
        "puzzles",
        "repertoire",
        "analyse",
        "explore",
        "endgame",
    ),
    "For a chess GUI": ("prepare", "book"),
    "For engine authors": ("check", "match", "ratings", "tune", "train", "bench", "perft"),
    "For other games": ("games", "gtp", "ugi"),
}
ALIASES = {"analyze": "analyse"}
LONGEST_SUMMARY = 200  # characters; it is wrapped rather than cut short
TERMINAL_HINT = (
    f"Plywise {VERSION} is waiting for a chess GUI's commands, in UCI or XBoard. `quit` leaves.\n"
    "To play a game here, run `plywise play`. For all it can do, run `plywise --help`."
)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in SECTIONS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if (name := ALIASES.get(cmd_name, cmd_name)) not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"plywise.cli.{name}")
        if hasattr(module, "__path__"):  # a package
            module = importlib.import_module(f"plywise.cli.{name}.command")
        command: click.Command = module.command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    (name.ljust(width), command.get_short_help_str(LONGEST_SUMMARY))
                    for name in names
                    if (command := self.get_command(ctx, name))
                )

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
