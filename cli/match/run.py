"""Wires the options of `plywise match` to the arena."""

import contextlib
import dataclasses
import json
import logging
import signal
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace

import click

from plywise.cli.match import report
from plywise.cli.support.cluster import connected_cluster
from plywise.cli.support.progress import BYTES, showing_progress
from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.files.text import one_line
from plywise.protocols.arena.adjudication import Adjudication, DrawRule, ResignRule
from plywise.protocols.arena.journal import Journal
from plywise.protocols.arena.match import Arena
from plywise.protocols.arena.openings import Opening, Openings
from plywise.protocols.arena.settings import DEFAULT_GAMES, MOST_GAMES, Match
from plywise.protocols.arena.statistics import Sprt
from plywise.protocols.players.clock import MoveLimits, TimeControl
from plywise.protocols.players.engine_spec import EngineSpec
from plywise.protocols.players.process import LOG


def run(engines: Sequence[EngineSpec], given: SimpleNamespace, arguments: Sequence[str]) -> None:
    match = _match(engines, given)
    if given.scheduler and (given.watch or given.log):
        raise PlywiseError("--watch and --log work only on this machine, not with --scheduler")
    if given.pgn and given.openings and given.pgn.resolve() == given.openings.resolve():
        raise PlywiseError("--pgn names the file that the openings come from")
    journal = _resumed(match, given) if given.resume else None
    journal = journal or Journal.new(match, given.pgn, arguments)
    match = dataclasses.replace(match, seed=journal.header.seed)
    with contextlib.ExitStack() as stack:
        on_termination = signal.signal(signal.SIGTERM, signal.default_int_handler)  # as Ctrl-C
        stack.callback(signal.signal, signal.SIGTERM, on_termination)
        stack.enter_context(journal)
        openings = _read_openings(match)
        if given.log:
            _log_to(given.log)
        cluster = None
        if given.scheduler is not None:
            cluster = stack.enter_context(connected_cluster(given.scheduler))
        arena = Arena(match, executor=cluster, journal=journal, openings=openings)
        concurrency = given.concurrency or (cluster.slots if cluster else 1)
        started = False
        try:
            with contextlib.ExitStack() as playing:
                with showing_progress("Starting the engines", len(engines), "engines"):
                    playing.enter_context(arena)
                started = True
                _play(arena, concurrency, given.watch)
        finally:
            if started:
                _report(arena, given.json)


def _match(engines: Sequence[EngineSpec], given: SimpleNamespace) -> Match:
    if any("=" not in option for option in given.option):
        raise PlywiseError("write an option as --option NAME=VALUE")
    shared = dict(option.split("=", 1) for option in given.option)
    time_control = None if given.tc is None else TimeControl.parse(given.tc)
    test = {"alpha": given.alpha, "beta": given.beta, "model": given.sprt_model}
    match = Match(
        engines=[dataclasses.replace(each, options={**shared, **each.options}) for each in engines],
        games=given.games or (MOST_GAMES if given.sprt else DEFAULT_GAMES),
        limits=MoveLimits(time_control, given.st, given.nodes, given.depth),
        margin=given.margin,
        ponder=given.ponder,
        chess960=given.chess960,
        gauntlet=given.gauntlet,
        openings=Openings(given.openings, given.plies, shuffled=given.order == "random"),
        adjudication=Adjudication(
            given.resign and ResignRule(*given.resign),
            given.draw and DrawRule(*given.draw),
            given.max_moves,
            given.syzygy,
        ),
        sprt=given.sprt and Sprt(*given.sprt, **test),
        timeout=given.timeout,
        event=given.event,
        strict=given.strict,
    )
    return match if given.seed is None else dataclasses.replace(match, seed=given.seed)


def _resumed(match: Match, given: SimpleNamespace) -> Journal | None:
    journal = Journal.latest(match, given.pgn)
    if journal and given.seed not in (None, journal.header.seed):
        raise PlywiseError(f"the match to resume has the seed {journal.header.seed}")
    if not journal:
        if given.pgn and given.pgn.is_file() and given.pgn.stat().st_size:
            raise PlywiseError(
                f"no match to resume wrote {given.pgn}: leave out --resume to add a new one to it"
            )
        click.echo("No such match was begun, so it starts now.", err=True)
    return journal


def _read_openings(match: Match) -> Iterator[Opening]:
    size = match.openings.path.stat().st_size if match.openings.path else None
    with showing_progress("Reading the openings", size, BYTES) as progress:
        return match.openings.series(match.seed, match.chess960, progress.update)


def _log_to(path: Path) -> None:
    try:
        handler = logging.FileHandler(path, encoding="utf-8")
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror or error}") from error
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    LOG.addHandler(handler)
    LOG.setLevel(logging.DEBUG)


def _play(arena: Arena, concurrency: int, watch: bool) -> None:
    match, standings = arena.match, arena.standings
    total = None if match.games == MOST_GAMES else match.total_games
    with showing_progress("Playing", total, "games", len(standings.played)) as progress:
        engines = map(match.engine, range(len(match.engines)))
        players = ", ".join(f"{each.label} ({each.limits})" for each in engines)
        progress.say(f"{players}; seed {match.seed}")
        if standings.played:
            progress.say(f"Resuming after {len(standings.played)} games.")
        if watch and not progress.console.is_interactive:
            progress.say("--watch needs a terminal, so no board is shown.")
        for game in arena.games(
            concurrency, report.Spectator(progress, standings) if watch else None
        ):
            progress.say(report.game_line(game, standings))
            for line in report.warning_lines(game, standings):
                progress.say(line)
            progress.advance(note=report.running_score(standings))


def _report(arena: Arena, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(report.as_json(arena.standings), indent=2, allow_nan=False))
    else:
        report.print_table(arena.standings)
    if not arena.standings.is_complete:
        click.echo("The finished games are saved. Add --resume to play the rest.", err=True)


def arguments_to_resume(pgn: Path | None) -> tuple[str, list[str]]:
    """The folder and the arguments of the latest match, or of the latest to write `pgn`."""
    journal = Journal.latest(pgn=pgn)
    if not journal:
        raise PlywiseError(
            f"no match to resume wrote {pgn}" if pgn else "there is no match to resume"
        )
    if not Path(journal.header.folder).is_dir():
        raise PlywiseError(one_line(f"the match's folder, {journal.header.folder}, is gone"))
    return journal.header.folder, journal.header.arguments
