"""Wires the options of `plywise games match` to the arena."""

import contextlib
import os
import random
from collections.abc import Sequence
from types import SimpleNamespace

from plywise.cli.games.shared import warn_of_blind_searches
from plywise.cli.match import report, setup
from plywise.cli.support.cluster.connection import connected_cluster
from plywise.cli.support.printing import warn
from plywise.cli.support.workers import OnDemand
from plywise.engine.strategies.game import AnyGame
from plywise.protocols.arena.any_game.host import AnyGameHost
from plywise.protocols.arena.any_game.journal import AnyGameJournal
from plywise.protocols.arena.any_game.settings import AnyGameMatch, AnyGameResult
from plywise.protocols.arena.journal.journal import Journal
from plywise.protocols.arena.match import Arena
from plywise.protocols.arena.players.faults import Fault
from plywise.protocols.arena.standings import Standings

WORDING = report.Wording("Entrant", "Player 1", "--random-plies would vary them")


def run(spec: str, game: AnyGame, entrants: Sequence[str], given: SimpleNamespace) -> None:
    match = AnyGameMatch(
        spec,
        entrants,
        random.randrange(1_000_000) if given.seed is None else given.seed,
        game.players,
        random_plies=given.random_plies,
        seconds=given.st,
        margin=given.margin,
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
    ):
        warn_of_blind_searches(game, entrants)
        reporting.callback(warn, f"The games are in {journal.path}")
        reporting.callback(report.show, arena.standings, given.json, WORDING)
        is_timed = match.seconds or any(entrant.is_timed for entrant in arena.entrants)
        if is_timed and match.total_games - len(arena.standings.played) > 1:
            pool.seconds_alone = 0
        _play(arena)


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
