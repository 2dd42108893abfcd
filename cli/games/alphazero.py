"""Wires `plywise games learn --method alphazero`, and draws its learning curve as it goes."""

import math
import os
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click

from plywise.cli.support.ending import resumable
from plywise.cli.support.printing import say
from plywise.cli.support.progress import showing_progress
from plywise.cli.support.workers import OnDemand
from plywise.engine.strategies.learners.alphazero.learner import AlphaZero, LearningRun

USUAL_MINUTES, MOST_MINUTES = 10, 10**6
CURVE_POINTS, TEST_GAMES = 10, 100
TESTING_SHARE = 0.1  # of the time since the last test
SHORTEST_TEST = 1.0  # seconds


def run_of(options: Mapping[str, Any], learning_rate: float) -> LearningRun:
    minutes, episodes = options["minutes"], options["episodes"]
    if minutes is not None and episodes is not None:
        raise click.UsageError("give --minutes or --episodes, not both")
    if minutes is not None and not 0 < minutes <= MOST_MINUTES:
        raise click.UsageError(f"--minutes must be above 0 and at most {MOST_MINUTES:,}")
    length = episodes or math.ceil((minutes or USUAL_MINUTES) * 60_000)
    return LearningRun(not episodes, length, options["iterations"], learning_rate)


def learn(
    learner: AlphaZero,
    file: Path,
    left: int,
    processes: int | None,
    draw: Callable[[int, float], None],
) -> None:
    network, run = learner.network, learner.run
    unit, scale = ("seconds", 1000) if run.is_timed else ("episodes", 1)
    done, last_test = run.length - left, time.monotonic()
    point = done * CURVE_POINTS // run.length

    def test() -> None:
        nonlocal last_test
        seconds = max((time.monotonic() - last_test) * TESTING_SHARE, SHORTEST_TEST)
        if (score := learner.test(TEST_GAMES, seconds)) is not None:
            draw(network.episodes, score)
        last_test = time.monotonic()

    def report(done: int) -> None:
        nonlocal point
        progress.update(done // scale, f"{network.episodes:,} episodes" if run.is_timed else None)
        if point < (point := min(done * CURVE_POINTS // run.length, CURVE_POINTS - 1)):
            test()

    say(f"Episodes  Score at {run.iterations} iterations against {learner.baseline}")
    for episodes, score in network.curve:
        draw(int(episodes), score)
    if not network.episodes and not network.curve:
        test()
    with (
        resumable(f"What was learned is in {file}. The same command goes on from it."),
        showing_progress("Learning", run.length // scale, unit, done // scale) as progress,
        OnDemand(processes or os.cpu_count() or 1) as pool,
    ):
        learner.learn(pool, file, left, report)
    test()
    network.save(file)
