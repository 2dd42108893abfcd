"""`plywise train`."""

import click

from plywise.cli.train import calibrate, fit, generate, selfplay


@click.group(
    "train",
    commands=[generate.generate, fit.fit, selfplay.selfplay, calibrate.calibrate],
    context_settings={"show_default": True},
)
def command() -> None:
    """Learn the evaluation. A stopped command resumes when it is given again."""
