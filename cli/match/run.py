"""Wires the options of `plywise match` to the arena."""

import contextlib
import dataclasses
from collections.abc import Sequence
from types import SimpleNamespace

from plywise.cli.match import forfeits, report, setup
from plywise.cli.match.commentary import Commentary
from plywise.engine.errors import PlywiseError
from plywise.engine.files import kinds
from plywise.engine.files.outputs import is_empty, prepare_appending
from plywise.engine.storage.atomic import append_whole, write_atomically
from plywise.protocols.arena.comments import FACTS
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.game import GameResult
from plywise.protocols.arena.hosting.chess_host import ChessHost
from plywise.protocols.arena.journal.match_journal import ChessJournal
from plywise.protocols.arena.match import Arena
from plywise.protocols.arena.players.faults import Fault
from plywise.protocols.arena.settings import Match


def run(engines: Sequence[EngineSpec], given: SimpleNamespace, arguments: Sequence[str]) -> None:
    match = _match(engines, given)
    if given.epd:
        if any(path and path.resolve() == given.epd.resolve() for path in (given.pgn, given.log)):
            raise PlywiseError("--epd needs a file of its own")
        prepare_appending(given.epd, kinds.EPD, [match.openings.path])
        append_whole(given.epd, b"")  # so that a file that cannot be written is found now
    journal = setup.journal_of(ChessJournal, match, given, arguments)
    with (
        contextlib.ExitStack() as reporting,
        setup.cluster_of(given) as cluster,
        setup.ready_arena(match, ChessHost, journal, cluster, given) as (arena, _),
    ):
        for name in () if arena.standings.played else ("pgn", "epd"):
            # By now the file is known to be of its kind and no input, and the engines to start.
            if name in given.overwrite and (path := vars(given)[name]) and not is_empty(path):
                write_atomically(path, b"")
        commentary = Commentary(arena, given)
        reporting.callback(commentary.conclude)
        _play(arena, commentary, given)


def _match(engines: Sequence[EngineSpec], given: SimpleNamespace) -> Match:
    facts = given.comments.replace(",", " ").split()
    engines = [setup.with_shared_options(each, given) for each in engines]
    if given.skip_unknown_options:
        engines = [dataclasses.replace(each, skips_unknown_options=True) for each in engines]
    settings = setup.format_settings(given) | setup.shared_settings(given)
    settings["gauntlet"] |= given.gauntlet_seeds is not None
    return Match(
        engines=engines,
        event=given.event,
        site=given.site,
        strict=given.strict,
        comments=tuple(FACTS if facts == ["all"] else () if facts == ["none"] else facts),
        has_comments=facts != ["none"],
        seeds=given.gauntlet_seeds or 1,
        paired=not (given.no_repeat or given.no_swap),
        swaps=not given.no_swap,
        is_reversed=given.reverse,
        trinomial=given.trinomial,
        notation=given.notation,
        wait=given.wait,
        **settings,
    )


def _play(arena: Arena[Match, GameResult], commentary: Commentary, given: SimpleNamespace) -> None:
    def keep(game: GameResult) -> None:
        forfeits.keep_transcript(arena, game)
        if given.epd:
            append_whole(given.epd, f"{game.last_position}\n")

    match, standings = arena.match, arena.standings
    arena.on_start, arena.on_record = commentary.started, keep
    engines = map(match.engine, range(len(match.engines)))
    players = ", ".join(f"{each.label} ({each.limits})" for each in engines)
    with report.playing(standings, players) as progress:
        for line in commentary.skipped_options():
            progress.say(line)
        if given.watch and not progress.console.is_interactive:
            progress.say("--watch needs a terminal, so no board is shown.")
        if given.watch:
            arena.host.on_move = report.Spectator(progress, standings)
        for game in arena.games(given.concurrency or 1, pin=given.pin):
            commentary.finished(game, progress)
            progress.advance(note=report.running_score(standings))
            if given.stop_on_crash and game.fault in (Fault.CRASH, Fault.HANG):
                raise PlywiseError(
                    f"stopped at game {game.number}, since an engine failed: "
                    "add -recover, or leave out --stop-on-crash, to play on"
                )
