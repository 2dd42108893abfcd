"""From the options that the commands for matches share to an arena that is ready to play."""

import contextlib
import dataclasses
import hashlib
import logging
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from plywise.cli.support.cluster.connection import connected_cluster
from plywise.cli.support.printing import warn
from plywise.cli.support.progress import BYTES, showing_progress
from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.files import kinds
from plywise.engine.files.outputs import prepare_appending
from plywise.engine.files.resuming import OtherWorkError
from plywise.engine.files.text import STANDARD_INPUT
from plywise.engine.storage.atomic import write_atomically, writing
from plywise.engine.storage.folders import data_folder
from plywise.engine.storage.locks import LockedError
from plywise.protocols.arena.adjudication import Adjudication, DrawRule, ResignRule
from plywise.protocols.arena.clock import MoveLimits, TimeControl
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.hosting.cores import CAN_PIN
from plywise.protocols.arena.hosting.host import G, Host, M
from plywise.protocols.arena.journal.journal import Journal
from plywise.protocols.arena.match import Arena
from plywise.protocols.arena.openings import Opening, Openings
from plywise.protocols.arena.players.process import LOG
from plywise.protocols.arena.settings import Match
from plywise.protocols.arena.statistics import Sprt
from plywise.protocols.arena.tournament import DEFAULT_GAMES, MOST_GAMES

if TYPE_CHECKING:
    from plywise.cli.support.cluster.executor import Cluster

FOR_ONE_RUN = ("--resume", "--mix-builds", "--json", "--watch")
SWISS_GAMES = 2


def format_settings(given: SimpleNamespace) -> dict[str, Any]:
    """Fields of any `Tournament`."""
    test = {"alpha": given.alpha, "beta": given.beta, "model": given.sprt_model}
    usual_games = MOST_GAMES if given.sprt else SWISS_GAMES if given.swiss else DEFAULT_GAMES
    return {
        "games": given.games or usual_games,
        "gauntlet": given.gauntlet,
        "swiss": given.swiss,
        "sprt": given.sprt and Sprt(*given.sprt, **test),
    }


def with_shared_options(engine: EngineSpec, given: SimpleNamespace) -> EngineSpec:
    if any("=" not in option for option in given.option):
        raise PlywiseError("write an option as --option NAME=VALUE")
    shared = dict(option.split("=", 1) for option in given.option)
    return dataclasses.replace(engine, options={**shared, **engine.options})


def shared_settings(given: SimpleNamespace) -> dict[str, Any]:
    """Fields of a `Match`."""
    time_control = None if given.tc is None else TimeControl.parse(given.tc)
    return {
        "limits": MoveLimits(time_control, given.st, given.nodes, given.depth),
        "margin": given.margin,
        "ponder": given.ponder,
        "chess960": given.chess960,
        "openings": Openings(
            _on_disk(given.openings), given.plies, given.order == "random", given.first_opening
        ),
        "adjudication": Adjudication(
            given.resign and ResignRule(given.resign[0], given.resign[1], given.resign_one_sided),
            given.draw and DrawRule(given.draw[0], given.draw[1], given.draw[2], given.draw_resets),
            given.max_moves,
            given.syzygy,
            given.syzygy_pieces,
            given.syzygy_ignore_50,
        ),
        "timeout": given.timeout,
        **({} if given.seed is None else {"seed": given.seed}),
    }


def _on_disk(openings: Path | None) -> Path | None:
    """Standard input is copied to a file, since openings are read more than once."""
    if openings != STANDARD_INPUT:
        return openings
    content = sys.stdin.buffer.read()
    path = data_folder() / "openings" / hashlib.sha256(content).hexdigest()[:16]
    write_atomically(path, content)
    return path


def cluster_of(given: SimpleNamespace) -> contextlib.AbstractContextManager["Cluster | None"]:
    if given.scheduler is None:
        if given.pin and not CAN_PIN:
            warn("This system does not pin programs to cores, so --pin has no effect.")
            given.pin = False
        return contextlib.nullcontext()
    for name in ("watch", "log", "pin"):
        if vars(given).get(name):
            raise PlywiseError(f"--{name} works only on this machine, not with --scheduler")
    return connected_cluster(given.scheduler, given.concurrency)


def journal_of(
    kind: type[Journal[M, G]], match: M, given: SimpleNamespace, arguments: Sequence[str]
) -> Journal[M, G]:
    """A command that was stopped goes on. `--resume` also reopens or extends a finished one."""
    arguments = [word for word in arguments if word != "--afresh"]
    if given.resume and given.afresh:
        raise PlywiseError("--resume and --afresh do not go together")
    if given.resume:
        if journal := kind.latest(match, given.pgn, given.seed):
            journal.extend(match, [word for word in arguments if word not in FOR_ONE_RUN])
            return journal
        if given.pgn and given.pgn.is_file() and given.pgn.stat().st_size:
            raise PlywiseError(
                f"nothing to resume wrote {given.pgn}: leave out --resume to add new games to it"
            )
        warn("Nothing was begun with these engines and settings, so it starts now.")
    elif not given.afresh:
        try:
            if journal := kind.stopped(match, given.pgn, given.seed):
                return journal
        except FileError as error:
            raise FileError(f"{error}. --afresh begins anew") from error
    last = next(kind.begun(match.JOURNALS, given.pgn), None) if given.resume or given.pgn else None
    if last and last.is_cut_short and (found := last.differences(match)):
        warn(f"The one that was stopped is not resumed, since it differs: {found}.")
    return kind.new(match, given.pgn, arguments)


@contextlib.contextmanager
def ready_arena(
    match: M,
    host: type[Host[M, G]],
    journal: Journal[M, G],
    executor: Executor | None,
    given: SimpleNamespace,
) -> Iterator[tuple[Arena[M, G], Journal[M, G]]]:
    """Unless `--resume` asked for this journal, one that cannot go on gives way to a new one."""
    with contextlib.ExitStack() as stack:
        if isinstance(match, Match) and given.log:
            inputs = [match.openings.path, vars(given).get("config")]
            empties = "log" in vars(given).get("overwrite", ()) and not journal.path.exists()
            stack.enter_context(_logging_to(given, inputs, "w" if empties else "a"))
        try:
            arena = stack.enter_context(_arena(match, host, journal, executor, given))
        except (OtherWorkError, LockedError) as error:
            if given.resume or not journal.path.exists():
                raise
            if isinstance(error, OtherWorkError):
                warn(f"Starting anew, since the one that was stopped differs: {error.found}.")
            journal = journal.new(match, given.pgn, journal.header.arguments)
            arena = stack.enter_context(_arena(match, host, journal, executor, given))
        yield arena, journal


@contextlib.contextmanager
def _arena(
    match: M,
    host: type[Host[M, G]],
    journal: Journal[M, G],
    executor: Executor | None,
    given: SimpleNamespace,
) -> Iterator[Arena[M, G]]:
    match = dataclasses.replace(match, seed=journal.header.seed)
    with journal, contextlib.ExitStack() as stack:
        openings = _read_openings(match) if isinstance(match, Match) else None
        arena = Arena(
            match,
            host,
            executor=executor,
            journal=journal,
            openings=openings,
            mix_builds=given.mix_builds,
        )
        with showing_progress("Starting the engines", len(match.engines), "engines"):
            stack.enter_context(arena)
        yield arena


def _read_openings(match: Match) -> Iterator[Opening]:
    size = match.openings.path.stat().st_size if match.openings.path else None
    with showing_progress("Reading the openings", size, BYTES) as progress:
        return match.openings.series(match.seed, match.chess960, progress.update, progress.say)


@contextlib.contextmanager
def _logging_to(given: SimpleNamespace, inputs: list[Path | None], mode: str) -> Iterator[None]:
    path, pgn = given.log, given.pgn
    if pgn and pgn.resolve() == path.resolve():
        raise PlywiseError("--log and --pgn name the same file")
    handler: logging.Handler = logging.StreamHandler(sys.stdout)
    if str(path) != "-":
        prepare_appending(path, kinds.OTHER, inputs)
        with writing(path):
            handler = logging.FileHandler(path, mode, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logging.raiseExceptions = False  # a full disk costs the log, not a traceback for each line
    LOG.addHandler(handler)
    LOG.setLevel(logging.WARNING if given.log_faults_only else logging.DEBUG)
    try:
        yield
    finally:
        LOG.setLevel(logging.NOTSET)
        LOG.removeHandler(handler)
        with contextlib.suppress(OSError):
            handler.close()
