"""`plywise train fit`."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from plywise.cli.support.file_options import FILE, force_option
from plywise.cli.support.printing import say
from plywise.cli.train.options import (
    data_argument,
    default_folder,
    named_weights,
    seed_option,
)
from plywise.engine.settings import EVALUATIONS

PACE = click.FloatRange(0.001, 1000)


@click.command()
@data_argument
@click.option("-o", "--output", type=FILE, required=True, help="The weights file to write.")
@click.option("--model", type=click.Choice(EVALUATIONS), default="network")
@click.option("--width", type=int, default=128, help="Neurons for each side: a multiple of 32.")
@click.option("--buckets", type=int, default=4, help="Sets of output weights, by piece count.")
@click.option("--king-buckets", type=int, help="Sets of hidden weights: 1, 2, 4, 8 or 16.")
@click.option("--mirror/--no-mirror", default=True, help="Mirror the board by the king's side.")
@click.option(
    "--start", help="Go on from these weights, in their shape: network, linear or a file."
)
@click.option("--widen", type=int, metavar="WIDTH", help="Add neurons to the network of --start.")
@click.option("--dense-layers", is_flag=True, help="Add hidden layers after the first.")
@click.option("--epochs", type=click.IntRange(1, 10**6), default=10)
@click.option("--batch-size", type=click.IntRange(1, 10**7), default=4096)
@click.option("--learning-rate", type=click.FloatRange(0, 1, min_open=True), help="At its peak.")
@click.option("--output-pace", type=PACE, default=1.0, help="Times that, for the output weights.")
@click.option("--factoriser-pace", type=PACE, default=1.0, help="Likewise, with king buckets.")
@click.option("--dense-pace", type=PACE, default=1.0, help="Likewise, for dense layers.")
@click.option(
    "--result-weight",
    type=click.FloatRange(0, 1),
    default=0.0,
    help="The game result's share of a label.",
)
@click.option("--weight-decay", type=click.FloatRange(0, 10), help="Raise it for scarce data.")
@click.option("--memory", type=click.IntRange(1), default=512, help="Megabytes for shuffling.")
@click.option("--threads", type=click.IntRange(1, 256), help="[default: one per core, up to 8]")
@seed_option
@force_option
def fit(
    data: tuple[Path, ...],
    output: Path,
    model: str,
    width: int,
    buckets: int,
    king_buckets: int | None,
    mirror: bool,
    start: str | None,
    widen: int | None,
    dense_layers: bool,
    epochs: int,
    batch_size: int,
    learning_rate: float | None,
    output_pace: float,
    factoriser_pace: float,
    dense_pace: float,
    result_weight: float,
    weight_decay: float | None,
    memory: int,
    threads: int | None,
    seed: int,
    force: bool,
) -> None:
    """Fit a model to the shards and folders in DATA, by default those in your data folder."""
    from plywise.cli.support.progress import showing_progress
    from plywise.engine.evaluation.network import NetworkModel
    from plywise.engine.evaluation.weights_file import LINEAR, NETWORK
    from plywise.engine.files.outputs import claiming
    from plywise.engine.learning.data.dataset import Dataset
    from plywise.engine.learning.data.shards import find_shards
    from plywise.engine.learning.fitting import (
        MOST_USEFUL_THREADS,
        Fit,
        FitSettings,
        Learner,
        learner_for,
    )
    from plywise.engine.learning.network.learner import NetworkLearner, widened, with_dense_layers

    learner: Learner
    weights = named_weights(start or "material") if start or model == "linear" else None
    if widen is not None:
        if not isinstance(weights, NetworkModel):
            raise click.UsageError("--widen needs --start to name a network")
        weights = widened(weights, widen, seed)
    if dense_layers and weights:
        if not isinstance(weights, NetworkModel):
            raise click.UsageError("--dense-layers is for a network, not for the linear model")
        weights = with_dense_layers(weights, seed)
    if weights:
        learner = learner_for(weights, king_buckets)
    else:
        learner = NetworkLearner(
            width, buckets, mirror, seed, king_buckets or 1, has_dense_layers=dense_layers
        )
    shards = find_shards(data or [default_folder()])
    threads = threads or min(os.cpu_count() or 1, MOST_USEFUL_THREADS)
    paces = output_pace, factoriser_pace, dense_pace
    plan = FitSettings(epochs, batch_size, learning_rate, result_weight, seed, weight_decay, *paces)
    kind = NETWORK.kind if isinstance(learner, NetworkLearner) else LINEAR.kind
    inputs = [*shards, None if start in EVALUATIONS else start]
    with claiming(output, kind, inputs, force=force):
        with (
            ThreadPoolExecutor(threads) as pool,
            showing_progress("Checking", len(shards), "shards") as progress,
        ):
            dataset = Dataset(shards, memory, progress.update, pool.map)
        job = Fit(learner, dataset, plan, output)
        with showing_progress("Fitting", job.steps, "steps", job.step) as progress:
            job.run(threads, lambda job: progress.update(job.step, job.losses()))
    say(f"Fitted to {dataset.size:,} positions: {job.losses()}")
    say(f"Wrote {output} and {job.curve_path}")
