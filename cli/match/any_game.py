"""Wires the options of `plywise games match` to the arena."""

import contextlib
import os
import random
import sys
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace

from plywise.cli.games.shared import warn_of_blind_searches
from plywise.cli.match import report, setup
from plywise.cli.match.any_game_files import beside, saving_reports, saving_sgf
from plywise.cli.support.cluster.connection import connected_cluster
from plywise.cli.support.printing import warn
from plywise.cli.support.progress import showing_progress
from plywise.cli.support.workers import OnDemand
from plywise.engine.games.go.game import Go
from plywise.engine.strategies.authors.submissions import (
    AGENT_FILE,
    has_agent,
    is_submission,
    submission_spec,
    submissions_in,
)
from plywise.engine.strategies.catalogue import STRATEGIES
from plywise.engine.strategies.game import AnyGame, require
from plywise.protocols.arena.any_game.host import AnyGameHost
from plywise.protocols.arena.any_game.journal import AnyGameJournal
from plywise.protocols.arena.any_game.screening import LeftOut, screen
from plywise.protocols.arena.any_game.settings import (
    MOST_ENTRANTS,
    AnyGameMatch,
    AnyGameResult,
    name_of,
)
from plywise.protocols.arena.journal.journal import Journal
from plywise.protocols.arena.match import Arena
from plywise.protocols.arena.players.any_game.agent_player import AgentLimits
from plywise.protocols.arena.players.any_game.entrants import command_of
from plywise.protocols.arena.players.faults import Fault
from plywise.protocols.arena.standings import Standings

WORDING = report.Wording("Entrant", "Player 1", "--random-plies would vary them")
CLASS_SECONDS, CLASS_LOAD_SECONDS, CLASS_MEMORY = 1.0, 10.0, 1024  # the last in megabytes
NO_SANDBOX = (
    "Submissions run with your rights: their limits guard against mistakes, and are no sandbox."
)


def run(spec: str, game: AnyGame, entrants: Sequence[str], given: SimpleNamespace) -> None:
    require(
        not given.sgf or isinstance(game, Go), "--sgf is for go; --record keeps any game's moves"
    )
    entrants = [each for entrant in entrants for each in _unfolded(entrant)]
    is_class = any(map(is_submission, entrants))
    limits, left_out = AgentLimits(given.load_seconds, given.memory), []
    if is_class:
        limits = AgentLimits(given.load_seconds or CLASS_LOAD_SECONDS, given.memory or CLASS_MEMORY)
        left_out = _screened(spec, game, entrants, limits)
        entrants = [each for each in entrants if each not in {left.spec for left in left_out}]
        require(any(map(is_submission, entrants)), "none of the submissions can be loaded")
    entrants += ["random"] * (game.players - len(entrants))
    match = AnyGameMatch(
        spec,
        entrants,
        random.randrange(1_000_000) if given.seed is None else given.seed,
        game.players,
        random_plies=given.random_plies,
        seconds=given.st or (CLASS_SECONDS if is_class else None),
        margin=given.margin,
        limits=limits,
        **setup.format_settings(given),
    )
    journal: Journal[AnyGameMatch, AnyGameResult]
    if given.record:
        replace = given.afresh and not given.resume
        journal = AnyGameJournal.at(given.record, match, given.seed, replace)
        given.resume = True  # no other record may take its place
    else:
        journal = setup.journal_of(AnyGameJournal, match, given, ())
    pool = OnDemand(given.concurrency or os.cpu_count() or 1)
    workers = (
        pool if given.scheduler is None else connected_cluster(given.scheduler, given.concurrency)
    )
    with (
        contextlib.ExitStack() as reporting,
        workers as executor,
        setup.ready_arena(match, AnyGameHost, journal, executor, given) as (arena, journal),
        saving_sgf(game, arena.match, journal, given),
        contextlib.ExitStack() as files,
    ):
        if given.reports or is_class:
            folder = given.reports or beside(journal, ".reports")
            files.enter_context(saving_reports(folder, match, journal, left_out, given.afresh))
        more = {"left_out": [{"name": name_of(it.spec), "reason": it.reason} for it in left_out]}
        if left_out:
            reporting.callback(warn, f"Left out: {', '.join(name_of(it.spec) for it in left_out)}")
        warn_of_blind_searches(game, entrants)
        reporting.callback(warn, f"The games are in {journal.path}")
        reporting.callback(report.show, arena.standings, given.json, WORDING, more)
        is_timed = match.seconds or any(entrant.is_timed for entrant in arena.entrants)
        if is_timed and match.total_games - len(arena.standings.played) > 1:
            pool.seconds_alone = 0
        _play(arena)


def _unfolded(entrant: str) -> list[str]:
    """A folder stands for its submissions, unless a strategy has its name."""
    if entrant in STRATEGIES or command_of(entrant) or not os.path.isdir(entrant):  # noqa: PTH112
        is_path = "/" in entrant and not any(mark in entrant for mark in ":,")
        require(not is_path or entrant.endswith(".py"), f"there is no folder {entrant[:200]}")
        return [entrant]
    folders = submissions_in(Path(entrant))
    require(any(map(has_agent, folders)), f"no subfolder of {entrant} has an {AGENT_FILE}")
    return list(map(submission_spec, folders))


def _screened(spec: str, game: AnyGame, entrants: list[str], limits: AgentLimits) -> list[LeftOut]:
    submissions, left_out = list(filter(is_submission, entrants)), []
    require(len(entrants) <= MOST_ENTRANTS, f"a match may have at most {MOST_ENTRANTS} entrants")
    warn(NO_SANDBOX)
    if sys.platform != "linux":
        warn("On this system their memory is not limited.")
    with showing_progress("Loading", len(submissions), "submissions") as progress:
        for failed in screen(game, spec, submissions, limits):
            if failed:
                progress.say(f"{name_of(failed.spec)} is left out: {failed.reason}")
                left_out.append(failed)
            progress.advance()
    return left_out


def _play(arena: Arena[AnyGameMatch, AnyGameResult]) -> None:
    standings = arena.standings
    with report.playing(standings, f"{arena.match.game}: {', '.join(standings.names)}") as progress:
        for game in arena.games():
            if lines := _forfeit_lines(game, standings):
                warn(*lines)
            progress.advance(note=report.running_score(standings))


def _forfeit_lines(game: AnyGameResult, standings: Standings) -> list[str]:
    """In full the first time that an entrant commits a fault. The record has them all."""
    if not (forfeit := game.forfeit):
        return []
    entrant = game.seats[forfeit.seat]
    if standings.engines[entrant].faults[Fault(forfeit.fault)] > 1:
        return []
    return [
        f"Game {game.number}: {standings.names[entrant]} {forfeit.deed}, and forfeits.",
        *forfeit.traceback.splitlines(),
        *forfeit.position.splitlines(),
        f"Moves: {' '.join(game.moves) or 'none'}",
    ]
