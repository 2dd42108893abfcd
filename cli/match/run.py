"""Wires the options of `plywise match` to the arena."""

import json
from collections.abc import Sequence
from types import SimpleNamespace

from plywise.cli.match import report, setup
from plywise.cli.support.printing import say, warn
from plywise.cli.support.progress import showing_progress
from plywise.protocols.arena.comments import FACTS
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.match import Arena
from plywise.protocols.arena.settings import DEFAULT_GAMES, MOST_GAMES, Match
from plywise.protocols.arena.statistics import Sprt

SWISS_GAMES = 2


def run(engines: Sequence[EngineSpec], given: SimpleNamespace, arguments: Sequence[str]) -> None:
    match = _match(engines, given)
    journal = setup.journal_of(match, given, arguments)
    arena = None
    try:
        with (
            setup.cluster_of(given) as cluster,
            setup.ready_arena(match, journal, cluster, given) as (arena, _),
        ):
            _play(arena, given)
    finally:
        if arena:
            _report(arena, given.json)


def _match(engines: Sequence[EngineSpec], given: SimpleNamespace) -> Match:
    test = {"alpha": given.alpha, "beta": given.beta, "model": given.sprt_model}
    usual_games = MOST_GAMES if given.sprt else SWISS_GAMES if given.swiss else DEFAULT_GAMES
    facts = given.comments.replace(",", " ").split()
    return Match(
        engines=[setup.with_shared_options(each, given) for each in engines],
        games=given.games or usual_games,
        gauntlet=given.gauntlet,
        swiss=given.swiss,
        sprt=given.sprt and Sprt(*given.sprt, **test),
        event=given.event,
        strict=given.strict,
        comments=tuple(FACTS if facts == ["all"] else facts),
        **setup.shared_settings(given),
    )


def _play(arena: Arena, given: SimpleNamespace) -> None:
    match, standings = arena.match, arena.standings
    total = None if match.games == MOST_GAMES else match.total_games
    with showing_progress("Playing", total, "games", len(standings.played)) as progress:
        engines = map(match.engine, range(len(match.engines)))
        players = ", ".join(f"{each.label} ({each.limits})" for each in engines)
        progress.say(f"{players}; seed {match.seed}")
        if standings.played:
            progress.say(f"Resuming after {len(standings.played)} games.")
        if given.watch and not progress.console.is_interactive:
            progress.say("--watch needs a terminal, so no board is shown.")
        spectator = report.Spectator(progress, standings) if given.watch else None
        for game in arena.games(given.concurrency, spectator, pin=given.pin):
            progress.say(report.game_line(game, standings))
            for line in report.warning_lines(game, standings):
                progress.say(line)
            progress.advance(note=report.running_score(standings))


def _report(arena: Arena, as_json: bool) -> None:
    if as_json:
        say(*json.dumps(report.as_json(arena.standings), indent=2, allow_nan=False).splitlines())
    else:
        say(*report.summary(arena.standings))
    if not arena.standings.is_complete:
        warn("The finished games are saved. Run the same command again to play the rest.")
