"""Wires the options of `plywise tune` to the arena."""

import dataclasses
import functools
import json
from collections.abc import Sequence
from types import SimpleNamespace

from rich.text import Text

from plywise.cli.match import forfeits, setup
from plywise.cli.match.report import UNFINISHED, fault_lines, game_line, playing
from plywise.cli.support.printing import say, warn
from plywise.cli.support.progress import showing_progress
from plywise.cli.tune import report
from plywise.engine.errors import PlywiseError
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.game import GameResult
from plywise.protocols.arena.hosting.chess_host import ChessHost
from plywise.protocols.arena.journal.match_journal import ChessJournal
from plywise.protocols.arena.match import Arena
from plywise.protocols.arena.settings import Match
from plywise.protocols.arena.tuning import openbench
from plywise.protocols.arena.tuning.parameters import resolve
from plywise.protocols.arena.tuning.spsa import Parameter
from plywise.protocols.arena.tuning.tuner import Tune, Tuner

LINES_IN_A_TUNE = 20  # that stay on the screen, with the values so far
ROWS_BESIDE_THE_TABLE = 6


def run(engine: EngineSpec, given: SimpleNamespace, arguments: Sequence[str]) -> None:
    wanted: list[str | Parameter] = [
        *(openbench.read_parameters(given.params) if given.params else []),
        *(
            openbench.parsed(text) if "," in text and "=" not in text else text
            for text in given.param
        ),
    ]
    if not wanted and not given.all_own:
        raise PlywiseError(
            "say what to tune: --param NAME=START,LOW,HIGH, --params FILE, or --all for Plywise"
        )
    settings, tuner = setup.shared_settings(given), None
    request = (setup.with_shared_options(engine, given), wanted, given.all_own, given.timeout)
    try:
        with setup.cluster_of(given) as cluster:
            with showing_progress("Asking the engine for its options"):
                engine, parameters = (
                    cluster.require(resolve, *request, compare=False)
                    if cluster
                    else resolve(*request)
                )
            settings |= {"event": "Plywise tune", "parameters": parameters}
            settings |= {"rate": given.rate, "spread": given.spread}
            tune: Match = Tune([engine] * 2, given.games + given.games % 2, **settings)
            journal = setup.journal_of(ChessJournal, tune, given, arguments)
            tune = dataclasses.replace(tune, keeps_moves=bool(journal.header.pgn))
            with setup.ready_arena(tune, ChessHost, journal, cluster, given) as (arena, journal):
                assert isinstance(arena.match, Tune)
                tuner = Tuner(arena.match, journal.header.first_games, arena.standings)
                _play(arena, tuner, given)
    finally:
        if tuner:
            _report(arena, tuner, given)


def _play(arena: Arena[Match, GameResult], tuner: Tuner, given: SimpleNamespace) -> None:
    match, standings = arena.match, arena.standings
    engine = match.engine(0)
    arena.on_record = functools.partial(forfeits.keep_transcript, arena)
    with playing(standings, f"{engine.label} ({engine.limits})", "Tuning") as progress:
        for game in arena.games(given.concurrency or 1, schedule=tuner.schedule, pin=given.pin):
            if game.fault:
                for line in (game_line(game, standings), *forfeits.replay_lines(arena, game)):
                    progress.say(line)
            if (played := len(standings.played)) % max(match.games // LINES_IN_A_TUNE, 2) == 0:
                progress.say(f"After {played:,} games: {report.movers(tuner.spsa)}")
            if progress.console.is_interactive:
                rows = progress.console.height - ROWS_BESIDE_THE_TABLE
                progress.picture = Text(
                    "\n".join(report.path_table(tuner.spsa, rows)), no_wrap=True
                )
            progress.advance()


def _report(arena: Arena[Match, GameResult], tuner: Tuner, given: SimpleNamespace) -> None:
    standings = arena.standings
    if given.json:
        say(json.dumps(report.as_json(tuner.spsa, standings), allow_nan=False))
    elif given.openbench:
        warn(*fault_lines(standings))
        say(*openbench.tuned_lines(tuner.spsa))
    else:
        say(*report.path_table(tuner.spsa), "", *fault_lines(standings))
        if any(parameter.c_end for parameter in tuner.spsa.parameters):
            say("", *openbench.tuned_lines(tuner.spsa))
    if not standings.is_complete:
        warn(UNFINISHED)
