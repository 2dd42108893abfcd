"""`plywise train calibrate`."""

import dataclasses
from pathlib import Path

import click

from plywise.cli.support.file_options import FILE
from plywise.cli.support.printing import say
from plywise.cli.train.options import (
    data_argument,
    default_folder,
)


@click.command()
@click.argument("weights", type=FILE)
@data_argument
def calibrate(weights: Path, data: tuple[Path, ...]) -> None:
    """Set the centipawns and win chances of WEIGHTS by its own self-play games in DATA."""
    from plywise.engine.evaluation.weights_file import read_model, write_model
    from plywise.engine.files.outputs import locked
    from plywise.engine.learning import calibration
    from plywise.engine.learning.data.shards import find_shards

    with locked(weights):
        model = read_model(weights)
        found = calibration.calibrate(find_shards(data or [default_folder()]))
        found = model.calibration.with_odds_of(found)
        write_model(weights, dataclasses.replace(model, calibration=found))
    say(f"A score of {found.even_odds} wins half of its games, and now shows as +1.00.")
    say(f"At 0.00, {found.win_draw_loss(0)[1] / 10:.0f}% of games are drawn.")
