"""The options of commands that read users' text or write a file."""

from pathlib import Path

import click

FILE = click.Path(dir_okay=False, path_type=Path)
TEXT_INPUT = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)


def _known_encoding(_: click.Context, __: click.Parameter, name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise click.BadParameter("it is not an encoding such as utf-8 or cp1250.") from None
    return name


encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    callback=_known_encoding,
    help="Of the games or positions, such as cp1250, if it is guessed wrongly.",
)
force_option = click.option(
    "--force", is_flag=True, help="Replace the output even if it holds other work."
)
afresh_option = click.option(
    "--afresh", is_flag=True, help="Begin anew, though the same command was stopped before."
)
