"""Wires the options of `plywise match` to the arena."""

import contextlib
from collections.abc import Sequence
from types import SimpleNamespace

from plywise.cli.match import report, setup
from plywise.protocols.arena.comments import FACTS
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.game import GameResult
from plywise.protocols.arena.hosting.chess_host import ChessHost
from plywise.protocols.arena.journal.match_journal import ChessJournal
from plywise.protocols.arena.match import Arena
from plywise.protocols.arena.settings import Match

WORDING = report.Wording("Engine", "White", "use more openings")


def run(engines: Sequence[EngineSpec], given: SimpleNamespace, arguments: Sequence[str]) -> None:
    match = _match(engines, given)
    journal = setup.journal_of(ChessJournal, match, given, arguments)
    with (
        contextlib.ExitStack() as reporting,
        setup.cluster_of(given) as cluster,
        setup.ready_arena(match, ChessHost, journal, cluster, given) as (arena, _),
    ):
        reporting.callback(report.show, arena.standings, given.json, WORDING)
        _play(arena, given)


def _match(engines: Sequence[EngineSpec], given: SimpleNamespace) -> Match:
    facts = given.comments.replace(",", " ").split()
    return Match(
        engines=[setup.with_shared_options(each, given) for each in engines],
        event=given.event,
        strict=given.strict,
        comments=tuple(FACTS if facts == ["all"] else facts),
        **setup.format_settings(given),
        **setup.shared_settings(given),
    )


def _play(arena: Arena[Match, GameResult], given: SimpleNamespace) -> None:
    match, standings = arena.match, arena.standings
    engines = map(match.engine, range(len(match.engines)))
    players = ", ".join(f"{each.label} ({each.limits})" for each in engines)
    with report.playing(standings, players) as progress:
        if given.watch and not progress.console.is_interactive:
            progress.say("--watch needs a terminal, so no board is shown.")
        if given.watch:
            arena.host.on_move = report.Spectator(progress, standings)
        for game in arena.games(given.concurrency or 1, pin=given.pin):
            progress.say(report.game_line(game, standings))
            for line in report.warning_lines(game, standings):
                progress.say(line)
            progress.advance(note=report.running_score(standings))
