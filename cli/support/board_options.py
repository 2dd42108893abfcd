"""The options of the commands that show a board."""

import click

from plywise.engine.settings import RANGES

SIDE = click.Choice(["white", "black"], case_sensitive=False)

ascii_option = click.option("--ascii", is_flag=True, help="Draw the pieces as letters.")
seed_option = click.option(
    "--seed",
    type=click.IntRange(1, RANGES["level_seed"][1]),
    metavar="N",
    help="Make the random choices repeatable.",
)
