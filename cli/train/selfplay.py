"""`plywise train selfplay`."""

import os
from pathlib import Path

import click

from plywise.cli.support.cluster.connection import scheduler_option
from plywise.cli.support.printing import say
from plywise.cli.train.options import (
    COUNT,
    FOLDER,
    named_weights,
    seed_option,
    workers_option,
)


@click.command()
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
    from plywise.engine.files.outputs import locked_folder
    from plywise.engine.learning.reinforcement import SelfPlayLoop, SelfPlaySettings
    from plywise.protocols.arena.gating import play_gating_match

    first_champion = named_weights(start)
    click.get_current_context().with_resource(locked_folder(folder))
    loop = SelfPlayLoop(folder, first_champion, SelfPlaySettings(positions, nodes, games, seed))
    wait_for_kernels()
    with (
        workers(count, scheduler) as (executor, slots),
        showing_progress("Learning", rounds, "rounds", len(loop.rounds)) as progress,
    ):

        def report(stage: str, done: int, total: int) -> None:
            progress.update(len(loop.rounds), f"{stage}: {done:,} of {total:,}")

        def match(candidate: Path, champion: Path, seed: int) -> tuple[float, str]:
            cores = (os.cpu_count() or 1) if scheduler else slots  # the match is played here
            estimate = play_gating_match(
                candidate, champion, games, nodes, seed, cores, lambda n: report("match", n, games)
            )
            return estimate.score or 0.0, estimate.elo_text

        while len(loop.rounds) < rounds:
            played = loop.play_round(executor, slots, match, report)
            verdict = "promoted" if played.is_promoted else "not promoted"
            say(f"Round {played.number}: {played.score:.0%}, Elo {played.elo}, {verdict}")
    say(f"The champion is {loop.champion_path}")
