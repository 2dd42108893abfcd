"""`plywise train generate`."""

import dataclasses
import itertools
import math
from pathlib import Path
from typing import TYPE_CHECKING

import click

from plywise.cli.support.cluster.connection import scheduler_option
from plywise.cli.support.file_options import FILE
from plywise.cli.support.printing import say, warn
from plywise.cli.train.options import (
    COUNT,
    FOLDER,
    default_folder,
    named_weights,
    seed_option,
    workers_option,
)
from plywise.engine.settings import Settings

if TYPE_CHECKING:
    from plywise.engine.learning.data.labellers import Labeller

SELF_PLAY_NODES = 2000
TEACHER_DEPTH = 6
TREE_NODES, SAMPLE_RATE = 200, 4
MOST_OPENINGS = 20_000
SHARD_SIZE, WALK_SHARD_SIZE = 50_000, 1_000_000


@click.command()
@click.argument("folder", type=FOLDER, required=False)
@click.option("--positions", type=COUNT, default=1_000_000, help="Rounded up to whole shards.")
@click.option(
    "--teacher", metavar="ENGINE", help="A UCI engine, as for `match`, to play and label."
)
@click.option(
    "--teacher-network", type=FILE, help="A Stockfish 17.1 .nnue file, whose output is the label."
)
@click.option("--weights", help="What Plywise plays with: network, linear, material or a file.")
@click.option(
    "--depth", type=click.IntRange(1, 99), help=f"[default with a teacher: {TEACHER_DEPTH}]"
)
@click.option(
    "--nodes",
    type=COUNT,
    help=f"Each move.  [default in self-play: {SELF_PLAY_NODES}; for trees: {TREE_NODES}]",
)
@click.option("--lines", type=click.IntRange(1, 32), default=1, help="Lines to ask a teacher for.")
@click.option("--stride", type=click.IntRange(1, 8), default=1, help="Plies to use of each line.")
@click.option(
    "--own-plies",
    type=click.IntRange(0, 40),
    default=0,
    help="Plies for Plywise to play between a teacher's answers.",
)
@click.option(
    "--sample-rate",
    type=COUNT,
    metavar="N",
    help=f"A teacher's network labels one evaluation in N.  [default: {SAMPLE_RATE}]",
)
@click.option(
    "--side-plies",
    type=click.IntRange(1, 16),
    help="It labels side lines of this length instead of search trees.",
)
@click.option("--openings", type=FILE, help="Begin games from this EPD, PGN or Polyglot file.")
@click.option(
    "--random-plies", type=click.IntRange(0, 40), default=10, help="At most, per opening."
)
@click.option(
    "--exploration", type=click.FloatRange(0, 1), default=0.1, help="Share of non-best moves."
)
@click.option(
    "--shard-size",
    type=click.IntRange(1, 10**7),
    help=f"In positions.  [default: {SHARD_SIZE:,}; with a teacher's network {WALK_SHARD_SIZE:,}]",
)
@seed_option
@workers_option
@scheduler_option
def generate(
    folder: Path | None,
    positions: int,
    teacher: str | None,
    teacher_network: Path | None,
    weights: str | None,
    depth: int | None,
    nodes: int | None,
    lines: int,
    stride: int,
    own_plies: int,
    sample_rate: int | None,
    side_plies: int | None,
    openings: Path | None,
    random_plies: int,
    exploration: float,
    shard_size: int | None,
    seed: int,
    count: int | None,
    scheduler: str | None,
) -> None:
    """Write labelled positions into FOLDER, by default in your data folder."""
    from plywise.cli.support.progress import showing_progress
    from plywise.cli.support.workers import workers
    from plywise.engine.files.outputs import locked
    from plywise.engine.learning.data import generation
    from plywise.engine.learning.data.labellers import NetworkLabeller, Recipe, SelfPlay

    if (side_plies or sample_rate) and not teacher_network:
        raise click.UsageError("--sample-rate and --side-plies need --teacher-network")
    if side_plies and sample_rate:
        raise click.UsageError(
            "--sample-rate is for search trees, so it cannot go with --side-plies"
        )
    labeller: Labeller
    if teacher is not None:
        if weights or teacher_network:
            raise click.UsageError("--weights and --teacher-network cannot go with --teacher")
        depth, nodes = _teachers_limits(teacher, depth, nodes)
        labeller = _taught_by(teacher, lines, stride, own_plies)
    elif (lines, stride, own_plies) != (1, 1, 0):
        raise click.UsageError("--lines, --stride and --own-plies need --teacher")
    elif teacher_network:
        if depth:
            raise click.UsageError("a teacher's network does not search: drop --depth")
        player = named_weights(weights or Settings.evaluation)
        if not side_plies:
            nodes, sample_rate = nodes or TREE_NODES, sample_rate or SAMPLE_RATE
        labeller = NetworkLabeller.by(teacher_network, player, sample_rate or 0, side_plies or 0)
    else:
        nodes = nodes or (None if depth else SELF_PLAY_NODES)
        labeller = SelfPlay(named_weights(weights or Settings.evaluation))
    shard_size = shard_size or (WALK_SHARD_SIZE if teacher_network else SHARD_SIZE)
    shard_size, folder = min(shard_size, positions), folder or default_folder()
    shards = math.ceil(positions / shard_size)
    recipe = Recipe(seed, shard_size, random_plies, exploration, depth, nodes)
    if openings:
        recipe = dataclasses.replace(recipe, openings=_fens_in(openings, seed))
    with (
        locked(folder / f"seed {seed}"),  # other seeds may add to the folder meanwhile
        workers(count, scheduler, labeller.describe) as (executor, slots),
        showing_progress("Generating", shards * shard_size, "positions") as progress,
    ):
        generation.generate(folder, recipe, labeller, shards, executor, slots, progress.update)
    say(f"{shards * shard_size:,} positions are in {folder}")


def _fens_in(path: Path, seed: int) -> tuple[str, ...]:
    from plywise.protocols.arena.openings import Openings

    series = Openings(path).series(seed, chess960=False, on_remark=warn)
    chosen = dict.fromkeys(itertools.islice(series, MOST_OPENINGS))
    return tuple(opening.board(chess960=False).fen() for opening in chosen)


def _teachers_limits(
    teacher: str, depth: int | None, nodes: int | None
) -> tuple[int | None, int | None]:
    """As in a match, an engine's own limits replace the flags."""
    from plywise.protocols.arena.engine_spec import EngineSpec

    own = EngineSpec.parse(teacher).limits
    depth, nodes = own.depth or depth, own.nodes or nodes
    return depth or (None if nodes else TEACHER_DEPTH), nodes


def _taught_by(teacher: str, lines: int, stride: int, own_plies: int) -> "Labeller":
    from plywise.engine.learning.data.labellers import EngineLabeller
    from plywise.protocols.arena.engine_spec import EngineSpec
    from plywise.protocols.arena.players.launch import folder_of, launch, program_of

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
    return EngineLabeller(program, options, lines, stride, own_plies, folder_of(spec), environment)
