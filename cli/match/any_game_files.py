"""The files that `plywise games match` makes from its record: entrants' reports, and SGF."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import TypeAlias

from plywise.cli.support.printing import warn
from plywise.engine.errors import PlywiseError
from plywise.engine.files import kinds
from plywise.engine.files.outputs import claiming
from plywise.engine.games.go.game import Go
from plywise.engine.storage.atomic import write_atomically
from plywise.engine.strategies.game import AnyGame
from plywise.protocols.arena.any_game import reports
from plywise.protocols.arena.any_game.screening import LeftOut
from plywise.protocols.arena.any_game.settings import AnyGameMatch, AnyGameResult, name_of
from plywise.protocols.arena.any_game.sgf import sgf_of
from plywise.protocols.arena.journal.journal import Journal

MatchRecord: TypeAlias = Journal[AnyGameMatch, AnyGameResult]


@contextlib.contextmanager
def saving_sgf(
    game: AnyGame, match: AnyGameMatch, record: MatchRecord, given: SimpleNamespace
) -> Iterator[None]:
    """However the block ends, the file then has all of the record's games."""
    if not isinstance(game, Go):
        yield
        return
    path = given.sgf or beside(record, ".sgf")
    if path.resolve() == record.path.resolve():
        raise PlywiseError("--sgf and --record name the same file")
    terms = {"record": str(record.path.resolve()), "seed": match.seed}
    with claiming(path, kinds.SGF, force=given.afresh, terms=terms) as note_written:
        try:
            yield
        finally:
            games, names = sorted(record.games(match), key=lambda each: each.number), match.names
            write_atomically(path, "".join(sgf_of(game, names, each) for each in games))
            note_written()
            warn(f"As SGF, the games are in {path}")


@contextlib.contextmanager
def saving_reports(
    folder: Path, match: AnyGameMatch, record: MatchRecord, left_out: Sequence[LeftOut], force: bool
) -> Iterator[None]:
    """Written however the block ends. An earlier report is replaced, unless it has been edited."""
    names = [*match.names, *(name_of(each.spec) for each in left_out)]
    paths = [folder / name for name in reports.file_names(names)]
    with contextlib.ExitStack() as claims:
        notes = [
            claims.enter_context(claiming(path, kinds.OTHER, force=force, terms={"entrant": name}))
            for name, path in zip(names, paths, strict=True)
        ]
        try:
            yield
        finally:
            games = list(record.games(match))
            texts = [reports.entrant_report(match, n, games) for n in range(len(match.engines))]
            texts += [reports.left_out_report(match.game, each) for each in left_out]
            for path, text, note_written in zip(paths, texts, notes, strict=True):
                write_atomically(path, text)
                note_written()
            warn(f"A report for each entrant is in {folder}")


def beside(record: MatchRecord, ending: str) -> Path:
    return record.path.with_name(record.path.name.removesuffix(".jsonl") + ending)
