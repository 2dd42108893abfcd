"""`plywise train`."""

import click

from plywise.cli.train import calibrate, fit, generate, policy, selfplay


@click.group(
    "train",
    commands=[generate.generate, fit.fit, selfplay.selfplay, calibrate.calibrate, policy.policy],
    context_settings={"show_default": True},
)
def command() -> None:
    """Learn the evaluation, or how people play. A stopped command resumes when given again."""
