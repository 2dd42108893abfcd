"""What the training commands share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from plywise.engine.settings import EVALUATIONS

if TYPE_CHECKING:
    from plywise.engine.evaluation.weights_file import Model

FOLDER = click.Path(file_okay=False, path_type=Path)
COUNT = click.IntRange(1, 10**12)

data_argument = click.argument("data", nargs=-1, type=click.Path(path_type=Path))
seed_option = click.option(
    "--seed", type=click.IntRange(0, 10**9), default=1, help="Seeds all chance."
)
workers_option = click.option(
    "--workers", "count", type=click.IntRange(1, 1024), help="Processes.  [default: one per core]"
)


def default_folder() -> Path:
    from plywise.engine.storage.folders import data_folder

    return data_folder() / "training"


def named_weights(name: str) -> "Model":
    from plywise.engine.evaluation.linear import LinearModel
    from plywise.engine.evaluation.weights_file import read_model, shipped_model

    if name == "material":
        return LinearModel.material_only()
    return shipped_model(name) if name in EVALUATIONS else read_model(Path(name))
