"""`plywise games match`."""

import collections
import contextlib
import math
import os
import time
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from plywise.cli.games.shared import (
    game_argument,
    opened,
    seed_option,
    show_table,
    warn_of_blind_searches,
)
from plywise.cli.support.ending import resumable
from plywise.cli.support.file_options import FILE
from plywise.cli.support.printing import say, warn
from plywise.engine.errors import FileError

if TYPE_CHECKING:
    from plywise.protocols.contest.plan import Bout, Plan
    from plywise.protocols.contest.referee import Referee
    from plywise.protocols.contest.results import Results

MOST_ENTRANTS = 100
SECONDS_ALONE = 2.0  # a match that is over this soon is not worth starting workers for


@click.command("match", context_settings={"show_default": True})
@game_argument
@click.argument("players", nargs=-1, required=True, metavar="ENTRANT...")
@click.option("--games", type=click.IntRange(1, 10**7), default=20, help="For each pairing.")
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
@click.option("--resume", is_flag=True, help="Go on from the games that are recorded.")
@click.option("--force", is_flag=True, help="Replace the record's file if it exists.")
@seed_option
def command(
    spec: str,
    players: tuple[str, ...],
    games: int,
    st: float | None,
    margin: float,
    random_plies: int,
    concurrency: int | None,
    path: Path | None,
    resume: bool,
    force: bool,
    seed: int,
) -> None:
    """Play entrants against each other, taking the seats in turn.

    An ENTRANT is a strategy, your own file.py:Class, or ugi:COMMAND. With more entrants than
    seats, all play all. Seats left over play at random. Ctrl-C shows the results so far.
    """
    from plywise.engine.files.outputs import locked
    from plywise.protocols.contest import record
    from plywise.protocols.contest.plan import Plan
    from plywise.protocols.contest.referee import Referee

    if len(players) > MOST_ENTRANTS:
        raise click.UsageError(f"a match may have at most {MOST_ENTRANTS} entrants")
    if math.isnan((st or 0) + margin):
        raise click.UsageError("--st and --margin must be numbers")
    with opened(spec) as game:
        entrants = (*players, *["random"] * (game.players - len(players)))
        plan = Plan(spec, entrants, seed, random_plies, st, margin)
        with contextlib.closing(Referee(plan)) as referee:
            warn_of_blind_searches(game, entrants)
            path = path or record.usual_path(plan, resume)
            with locked(path):
                done = _recorded_games(path, referee, resume, force)
                total = games * plan.count_tables(game.players)
                _run(referee, path, done, total, concurrency or os.cpu_count() or 1)


def _recorded_games(path: Path, referee: "Referee", resume: bool, force: bool) -> dict[int, "Bout"]:
    from plywise.protocols.contest import record

    has_content = path.is_file() and path.stat().st_size > 0
    if has_content and resume:
        seed = referee.plan.seed
        referee.plan, bouts = record.resume(path, referee.plan, referee.game.players)
        source = click.get_current_context().get_parameter_source("seed")
        if source != ParameterSource.DEFAULT and seed != referee.plan.seed:
            raise FileError(f"the match in {path} had seed {referee.plan.seed}, not {seed}")
        return bouts
    if has_content and not force:
        raise FileError(f"{path} exists: --resume goes on from it, and --force replaces it")
    record.begin(path, referee.plan)
    return {}


def _run(referee: "Referee", path: Path, done: dict[int, "Bout"], total: int, slots: int) -> None:
    from plywise.cli.support.progress import showing_progress
    from plywise.protocols.contest import record
    from plywise.protocols.contest.results import Results

    results = Results(referee.plan.entrants, done.values())
    numbers = [number for number in range(total) if number not in done]
    try:
        with (
            resumable("The finished games are kept. Add --resume to go on."),
            showing_progress("Playing", total, "games", total - len(numbers)) as progress,
            contextlib.closing(_played(referee, numbers, slots)) as bouts,
        ):
            for bout in bouts:
                record.add(path, bout)
                results.add(bout)
                _report_forfeit(bout, results)
                progress.advance(note="+{2} ={1} -{0}".format(*results.counts[0]))
    finally:
        if results.played:
            _show_results(results, referee.plan, referee.game.players)
            warn(f"The games are in {path}")


def _played(referee: "Referee", numbers: list[int], slots: int) -> Generator["Bout", None, None]:
    from concurrent.futures import FIRST_COMPLETED, Future, wait

    from plywise.cli.support.workers import workers
    from plywise.protocols.contest.referee import play_in_worker

    is_slow = referee.plan.seconds or any(entrant.is_slow for entrant in referee.entrants)
    waiting, start = collections.deque(numbers), time.perf_counter()
    while waiting:
        is_brief = not is_slow and time.perf_counter() - start < SECONDS_ALONE
        if not (is_brief or slots == 1 or len(waiting) == 1):
            break
        yield referee.play(waiting.popleft())
    if not waiting:
        return
    referee.close()
    with workers(min(slots, len(waiting)), None) as (pool, count):
        running: set[Future[Bout]] = set()
        while waiting or running:
            while waiting and len(running) < 2 * count:
                running.add(pool.submit(play_in_worker, referee.plan, waiting.popleft()))
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (each.result() for each in finished)


def _report_forfeit(bout: "Bout", results: "Results") -> None:
    """In full the first time that an entrant commits a fault. The record has them all."""
    if forfeit := bout.forfeit:
        entrant = bout.seats[forfeit.seat]
        if results.forfeits[entrant][forfeit.fault] == 1:
            warn(f"Game {bout.number + 1}: {results.names[entrant]} {forfeit.deed}, and forfeits.")
            moves = f"Moves: {' '.join(bout.moves) or 'none'}"
            warn(*forfeit.traceback.splitlines(), *forfeit.position.splitlines(), moves)


def _show_results(results: "Results", plan: "Plan", players: int) -> None:
    from plywise.protocols.arena.statistics import estimate

    is_duel, is_league = len(plan.entrants) == players == 2, len(plan.entrants) > players == 2
    rated = {each.name: each for each in results.ratings().players} if is_league else {}
    rows = []
    for entrant, name, counts in zip(plan.entrants, results.names, results.counts, strict=True):
        result = estimate(counts)
        error = f" ± {result.score_error:.1%}" if result.score_error else ""
        score = "-" if result.score is None else f"{result.score:.1%}{error}"
        row = [name if is_league else entrant, *map(str, reversed(counts)), score]
        if is_league:
            row.append(rated[name].rating_text if name in rated else "-")
        rows.append([*row, result.elo_text, result.los_text] if is_duel else row)
    if is_league:
        order = [*rated, *results.names]
        rows.sort(key=lambda row: order.index(row[0]))
    headings = ["Elo", "LOS"] if is_duel else ["Rating"] if is_league else []
    show_table(["Strategy", "Won", "Drawn", "Lost", "Score", *headings], rows)
    played = f"{results.played} game{'' if results.played == 1 else 's'}"
    say(f"{played}, seed {plan.seed}. Errors are 95% intervals.")
    for name, faults in zip(results.names, results.forfeits, strict=True):
        if faults:
            say(f"Forfeits by {name}: " + ", ".join(f"{n} by {f}" for f, n in faults.items()))
    if 2 * results.distinct <= results.played:
        say(f"Only {results.distinct} games differed: --random-plies would vary them.")
