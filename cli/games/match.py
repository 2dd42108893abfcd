"""`plywise games match`."""

import contextlib
import dataclasses
import math
import os
import time
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from plywise.cli.games.shared import (
    game_argument,
    opened,
    seed_option,
    warn_of_blind_searches,
)
from plywise.cli.support.ending import resumable
from plywise.cli.support.file_options import FILE
from plywise.cli.support.printing import say, warn
from plywise.engine.errors import FileError, PlywiseError

if TYPE_CHECKING:
    from plywise.protocols.arena.statistics import Sprt
    from plywise.protocols.contest.plan import Bout
    from plywise.protocols.contest.referee import Referee

MOST_ENTRANTS = 100
USUAL_GAMES, MOST_GAMES = 20, 10**7
SECONDS_ALONE = 2.0  # a match that is over this soon is not worth starting workers for


@click.command("match", context_settings={"show_default": True})
@game_argument
@click.argument("players", nargs=-1, required=True, metavar="ENTRANT...")
@click.option(
    "--games",
    type=click.IntRange(1, MOST_GAMES),
    help=f"For each pairing: {USUAL_GAMES}, or with --sprt until it decides.",
)
@click.option(
    "--sprt",
    "bounds",
    type=(float, float),
    metavar="ELO0 ELO1",
    help="Stop once the first entrant is shown to be nearer ELO0 or ELO1 stronger.",
)
@click.option("--st", type=click.FloatRange(0.001, 86_400), help="Seconds for a move.")
@click.option(
    "--margin",
    type=click.FloatRange(0, 86_400),
    default=0.5,
    help="Seconds by which an agent or a program may overrun --st.",
)
@click.option(
    "--random-plies",
    type=click.IntRange(0, 1000),
    default=0,
    help="Open with this many random moves, the same for each seating.",
)
@click.option("--concurrency", type=click.IntRange(1), help="Games at once. One for each core.")
@click.option(
    "--record", "path", type=FILE, help="Where to keep the games, if not in the data folder."
)
@click.option("--resume", is_flag=True, help="Reopen or extend the latest such match.")
@click.option("--force", is_flag=True, help="Begin anew, and replace the --record if it exists.")
@click.option("--mix-builds", is_flag=True, help="Go on though an entrant's code has changed.")
@seed_option
def command(
    spec: str,
    players: tuple[str, ...],
    games: int | None,
    bounds: tuple[float, float] | None,
    st: float | None,
    margin: float,
    random_plies: int,
    concurrency: int | None,
    path: Path | None,
    resume: bool,
    force: bool,
    mix_builds: bool,
    seed: int,
) -> None:
    """Play entrants against each other, taking the seats in turn.

    An ENTRANT is a strategy, your own file.py:Class, or ugi:COMMAND. With more entrants than
    seats, all play all. Seats left over play at random. Ctrl-C shows the results so far, and
    the same command goes on from there.
    """
    from plywise.protocols.arena.statistics import Sprt
    from plywise.protocols.contest.plan import Plan
    from plywise.protocols.contest.referee import Referee

    if len(players) > MOST_ENTRANTS:
        raise click.UsageError(f"a match may have at most {MOST_ENTRANTS} entrants")
    if math.isnan((st or 0) + margin):
        raise click.UsageError("--st and --margin must be numbers")
    sprt = Sprt(*bounds) if bounds else None
    games = games or (MOST_GAMES if sprt else USUAL_GAMES)
    with opened(spec) as game:
        entrants = (*players, *["random"] * (game.players - len(players)))
        if sprt and not len(entrants) == game.players == 2:
            raise PlywiseError("--sprt needs two entrants, and a game for two")
        plan = Plan(spec, entrants, seed, random_plies, st, margin)
        with contextlib.closing(Referee(plan)) as referee:
            warn_of_blind_searches(game, entrants)
            total = games * plan.count_tables(game.players)
            ways = {"resume": resume, "force": force, "mix_builds": mix_builds}
            with _recording(path, referee, total, sprt, **ways) as (path, done):
                _run(referee, path, done, total, concurrency or os.cpu_count() or 1, sprt)


@contextlib.contextmanager
def _recording(
    path: Path | None,
    referee: "Referee",
    total: int,
    sprt: "Sprt | None",
    *,
    resume: bool,
    force: bool,
    mix_builds: bool,
) -> Iterator[tuple[Path, dict[int, "Bout"]]]:
    """The record, locked, and the games that it has. The referee takes over their seed."""
    from plywise.engine.files.outputs import locked
    from plywise.engine.files.resuming import OtherWorkError
    from plywise.engine.storage.locks import LockedError
    from plywise.protocols.contest import record
    from plywise.protocols.contest.results import Results

    goal: dict[str, Any] = {"games": total, "sprt": dataclasses.asdict(sprt) if sprt else None}
    is_named, plan, done = bool(path) or resume, referee.plan, dict[int, "Bout"]()
    any_seed = click.get_current_context().get_parameter_source("seed") == ParameterSource.DEFAULT
    if not (path := path or record.latest_path(plan, any_seed)) and resume:
        raise FileError("there is no match with this game, these entrants and limits to resume")
    with contextlib.ExitStack() as held:
        if path and not is_named and (force or record.goal_of(path) != goal):
            path = None
        try:
            if path:
                held.enter_context(locked(path))
            if path and (resume or not force):
                plan, done = record.resume(
                    path, plan, referee.game.players, any_seed=any_seed, mix_builds=mix_builds
                )
        except (OtherWorkError, LockedError) as error:
            if is_named:
                raise
            if isinstance(error, OtherWorkError) and path and record.count_games(path) < total:
                warn(f"Starting anew, since the last such match differs: {error.found}.")
        is_over = len(done) >= total or Results(plan, done.values(), sprt).verdict
        if not path or (not is_named and (is_over or not done)):
            held.close()
            path, plan, done = record.new_path(referee.plan), referee.plan, {}
            held.enter_context(locked(path))
        if done:
            warn(f"Resuming after {len(done):,} games.")
        referee.plan = plan
        record.begin(path, plan, goal, keep=bool(done))
        yield path, done


def _run(
    referee: "Referee",
    path: Path,
    done: dict[int, "Bout"],
    total: int,
    slots: int,
    sprt: "Sprt | None",
) -> None:
    from plywise.cli.games.standings import forfeit_lines, summary
    from plywise.cli.support.progress import showing_progress
    from plywise.protocols.contest import record
    from plywise.protocols.contest.results import Results

    results = Results(referee.plan, done.values(), sprt)
    first, finished = results.records[0], sum(number < total for number in done)
    numbers = (number for number in range(total) if number not in done)
    try:
        with (
            resumable("The finished games are kept. Run the same command again to go on."),
            showing_progress("Playing", None if sprt else total, "games", finished) as progress,
            contextlib.closing(_played(referee, numbers, total - finished, slots)) as bouts,
        ):
            while not results.verdict and (bout := next(bouts, None)):
                record.add(path, bout)
                results.add(bout)
                if lines := forfeit_lines(bout, results):
                    warn(*lines)
                progress.advance(note=f"+{first.wins} ={first.draws} -{first.losses}")
    finally:
        if results.played:
            say(*summary(results, referee.game.players))
            warn(f"The games are in {path}")


def _played(
    referee: "Referee", numbers: Iterator[int], waiting: int, slots: int
) -> Generator["Bout", None, None]:
    from concurrent.futures import FIRST_COMPLETED, Future, wait

    from plywise.cli.support.workers import workers
    from plywise.protocols.contest.referee import play_in_worker

    is_slow = referee.plan.seconds or any(entrant.is_slow for entrant in referee.entrants)
    start = time.perf_counter()
    while waiting:
        is_brief = not is_slow and time.perf_counter() - start < SECONDS_ALONE
        if not (is_brief or slots == 1 or waiting == 1):
            break
        yield referee.play(next(numbers))
        waiting -= 1
    if not waiting:
        return
    referee.close()
    with workers(min(slots, waiting), None) as (pool, count):
        running: set[Future[Bout]] = set()
        while waiting or running:
            while waiting and len(running) < 2 * count:
                running.add(pool.submit(play_in_worker, referee.plan, next(numbers)))
                waiting -= 1
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (each.result() for each in finished)
