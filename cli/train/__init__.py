"""`plywise train`."""

import dataclasses
import math
import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from plywise.cli.support.cluster import scheduler_option
from plywise.engine.settings import EVALUATIONS, Settings

if TYPE_CHECKING:
    from plywise.engine.evaluation.weights_file import Model
    from plywise.engine.learning.generation import Labeller

SELF_PLAY_NODES = 2000
TEACHER_DEPTH = 6
FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
COUNT = click.IntRange(1, 10**12)

data_argument = click.argument("data", nargs=-1, type=click.Path(path_type=Path))
seed_option = click.option(
    "--seed", type=click.IntRange(0, 10**9), default=1, help="Seeds all chance."
)
workers_option = click.option(
    "--workers", "count", type=click.IntRange(1, 1024), help="Processes.  [default: one per core]"
)


@click.group("train", context_settings={"show_default": True})
def command() -> None:
    """Learn the evaluation. A stopped command resumes when it is given again."""


@command.command()
@click.argument("folder", type=FOLDER, required=False)
@click.option("--positions", type=COUNT, default=1_000_000, help="Rounded up to whole shards.")
@click.option(
    "--teacher", metavar="ENGINE", help="A UCI engine, as for `match`, to play and label."
)
@click.option("--weights", help="For self-play: network, linear, material or a file.")
@click.option(
    "--depth", type=click.IntRange(1, 99), help=f"[default with a teacher: {TEACHER_DEPTH}]"
)
@click.option("--nodes", type=COUNT, help=f"[default in self-play: {SELF_PLAY_NODES}]")
@click.option("--lines", type=click.IntRange(1, 32), default=1, help="Lines to ask a teacher for.")
@click.option("--stride", type=click.IntRange(1, 8), default=1, help="Plies to use of each line.")
@click.option(
    "--own-plies",
    type=click.IntRange(0, 40),
    default=0,
    help="Plies for Plywise to play between a teacher's answers.",
)
@click.option(
    "--random-plies", type=click.IntRange(0, 40), default=10, help="At most, per opening."
)
@click.option(
    "--exploration", type=click.FloatRange(0, 1), default=0.1, help="Share of non-best moves."
)
@click.option("--shard-size", type=click.IntRange(1, 10**7), default=50_000, help="In positions.")
@seed_option
@workers_option
@scheduler_option
def generate(
    folder: Path | None,
    positions: int,
    teacher: str | None,
    weights: str | None,
    depth: int | None,
    nodes: int | None,
    lines: int,
    stride: int,
    own_plies: int,
    random_plies: int,
    exploration: float,
    shard_size: int,
    seed: int,
    count: int | None,
    scheduler: str | None,
) -> None:
    """Write labelled positions into FOLDER, by default in your data folder."""
    from plywise.cli.support.progress import showing_progress
    from plywise.cli.support.workers import workers
    from plywise.engine.learning import generation

    if teacher is not None:
        depth, nodes = _teachers_limits(teacher, depth, nodes)

    if depth is None and nodes is None:
        depth, nodes = (TEACHER_DEPTH, None) if teacher else (None, SELF_PLAY_NODES)
    labeller = _labeller(teacher, weights, lines, stride, own_plies)
    shard_size, folder = min(shard_size, positions), folder or _default_folder()
    shards = math.ceil(positions / shard_size)
    recipe = generation.Recipe(seed, shard_size, random_plies, exploration, depth, nodes)
    with (
        workers(count, scheduler) as (executor, slots),
        showing_progress("Generating", shards * shard_size, "positions") as progress,
    ):
        generation.generate(folder, recipe, labeller, shards, executor, slots, progress.update)
    click.echo(f"{shards * shard_size:,} positions are in {folder}")


@command.command()
@data_argument
@click.option("-o", "--output", type=FILE, required=True, help="The weights file to write.")
@click.option("--model", type=click.Choice(EVALUATIONS), default="network")
@click.option("--width", type=int, default=128, help="Neurons for each side: a multiple of 32.")
@click.option("--buckets", type=int, default=4, help="Sets of output weights, by piece count.")
@click.option("--mirror/--no-mirror", default=True, help="Mirror the board by the king's side.")
@click.option(
    "--start", help="Go on from these weights, in their shape: network, linear or a file."
)
@click.option("--epochs", type=click.IntRange(1, 10**6), default=10)
@click.option("--batch-size", type=click.IntRange(1, 10**7), default=4096)
@click.option("--learning-rate", type=click.FloatRange(0, 1, min_open=True), help="At its peak.")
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
def fit(
    data: tuple[Path, ...],
    output: Path,
    model: str,
    width: int,
    buckets: int,
    mirror: bool,
    start: str | None,
    epochs: int,
    batch_size: int,
    learning_rate: float | None,
    result_weight: float,
    weight_decay: float | None,
    memory: int,
    threads: int | None,
    seed: int,
) -> None:
    """Fit a model to the shards and folders in DATA, by default those in your data folder."""
    from plywise.cli.support.progress import showing_progress
    from plywise.engine.learning.dataset import Dataset
    from plywise.engine.learning.fitting import MOST_USEFUL_THREADS, Fit, Learner, Plan, learner_for
    from plywise.engine.learning.network_learner import NetworkLearner
    from plywise.engine.learning.shards import find_shards

    learner: Learner
    if start or model == "linear":
        learner = learner_for(_weights(start or "material"))
    else:
        learner = NetworkLearner(width, buckets, mirror, seed)
    shards = find_shards(data or [_default_folder()])
    with showing_progress("Checking", len(shards), "shards") as progress:
        dataset = Dataset(shards, memory, progress.update)
    plan = Plan(epochs, batch_size, learning_rate, result_weight, seed, weight_decay)
    job = Fit(learner, dataset, plan, output)
    with showing_progress("Fitting", job.steps, "steps", job.step) as progress:
        job.run(
            threads or min(os.cpu_count() or 1, MOST_USEFUL_THREADS),
            lambda job: progress.update(job.step, str(job.curve[-1]) if job.curve else None),
        )
    click.echo(f"Fitted to {dataset.size:,} positions: {job.curve[-1]}")
    click.echo(f"Wrote {output} and {job.curve_path}")


@command.command()
@click.argument("folder", type=FOLDER)
@click.option("--rounds", type=click.IntRange(1, 999), default=5, help="In all, with earlier runs.")
@click.option(
    "--start", default="material", help="The first champion: material, linear, network or a file."
)
@click.option("--positions", type=click.IntRange(2000, 10**8), default=100_000, help="Each round.")
@click.option("--nodes", type=COUNT, default=1000, help="Each move, in games and matches.")
@click.option("--games", type=click.IntRange(2, 10**6), default=100, help="Each match.")
@seed_option
@workers_option
@scheduler_option
def selfplay(
    folder: Path,
    rounds: int,
    start: str,
    positions: int,
    nodes: int,
    games: int,
    seed: int,
    count: int | None,
    scheduler: str | None,
) -> None:
    """Learn without a teacher: play, fit, match, promote the winner, repeat."""
    from plywise.cli.support.compiling import wait_for_kernels
    from plywise.cli.support.progress import showing_progress
    from plywise.cli.support.workers import workers
    from plywise.engine.learning.reinforcement import Regimen, Reinforcement
    from plywise.protocols.arena.trial import play_trial

    loop = Reinforcement(folder, _weights(start), Regimen(positions, nodes, games, seed))
    wait_for_kernels()
    with (
        workers(count, scheduler) as (executor, slots),
        showing_progress("Learning", rounds, "rounds", len(loop.rounds)) as progress,
    ):

        def report(stage: str, done: int, total: int) -> None:
            progress.update(len(loop.rounds), f"{stage}: {done:,} of {total:,}")

        def match(candidate: Path, champion: Path, seed: int) -> tuple[float, str]:
            estimate = play_trial(
                candidate, champion, games, nodes, seed, slots, lambda n: report("match", n, games)
            )
            return estimate.score or 0.0, estimate.elo_text

        while len(loop.rounds) < rounds:
            played = loop.play_round(executor, slots, match, report)
            verdict = "promoted" if played.is_promoted else "not promoted"
            click.echo(f"Round {played.number}: {played.score:.0%}, Elo {played.elo}, {verdict}")
    click.echo(f"The champion is {loop.champion_path}")


@command.command()
@click.argument("weights", type=FILE)
@data_argument
def calibrate(weights: Path, data: tuple[Path, ...]) -> None:
    """Set the centipawns and win chances of WEIGHTS by its own self-play games in DATA."""
    from plywise.engine.evaluation.weights_file import read_model, write_model
    from plywise.engine.learning import calibration
    from plywise.engine.learning.shards import find_shards

    model = read_model(weights)
    found = calibration.calibrate(find_shards(data or [_default_folder()]))
    write_model(weights, dataclasses.replace(model, calibration=found))
    click.echo(f"A score of {found.even_odds} wins half of its games, and now shows as +1.00.")
    click.echo(f"At 0.00, {found.win_draw_loss(0)[1] / 10:.0f}% of games are drawn.")


def _default_folder() -> Path:
    from plywise.engine.files.folders import data_folder

    return data_folder() / "training"


def _weights(name: str) -> "Model":
    from plywise.engine.evaluation.linear import LinearModel
    from plywise.engine.evaluation.weights_file import read_model, shipped_model

    if name == "material":
        return LinearModel.material_only()
    return shipped_model(name) if name in EVALUATIONS else read_model(Path(name))


def _teachers_limits(
    teacher: str, depth: int | None, nodes: int | None
) -> tuple[int | None, int | None]:
    """As in a match, an engine's own limits replace the flags."""
    from plywise.protocols.players.engine_spec import EngineSpec

    own = EngineSpec.parse(teacher).limits
    return own.depth or depth, own.nodes or nodes


def _labeller(
    teacher: str | None, weights: str | None, lines: int, stride: int, own_plies: int
) -> "Labeller":
    from plywise.engine.learning.generation import SelfPlay, Taught
    from plywise.protocols.players.engine_spec import EngineSpec
    from plywise.protocols.players.launch import folder_of, launch, program_of

    if teacher is None:
        if (lines, stride, own_plies) != (1, 1, 0):
            raise click.UsageError("--lines, --stride and --own-plies need --teacher")
        return SelfPlay(_weights(weights or Settings.evaluation))
    if weights:
        raise click.UsageError("--weights is for self-play, and cannot go with --teacher")
    spec = EngineSpec.parse(teacher)
    spec.refuse("tc", "st", "ponder", "restart", "proto=xboard", place="for a teacher")
    with launch(spec) as player:  # which checks the options as a match does
        if player.protocol != "uci":
            raise click.UsageError(f"a teacher must speak UCI, and {player.name} does not")
        checked = [value for _, value in player.options.checked(spec.options)]
    # Shards record the options as they were typed, unless the engine would not understand that.
    options = tuple(
        (name, typed if typed.lower() == value.lower() else value)
        for (name, typed), value in zip(spec.options.items(), checked, strict=True)
    )
    program, environment = (*program_of(spec), *spec.command[1:]), tuple(spec.environment.items())
    return Taught(program, options, lines, stride, own_plies, folder_of(spec), environment)
