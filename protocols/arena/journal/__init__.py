"""A match on disk, so that no finished game is lost and none is played twice.

A game reaches the journal before it reaches the user's PGN file, so whatever a kill leaves out of
that file can be put back.
"""

import contextlib
import dataclasses
import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.files import kinds
from plywise.engine.files.atomic import append_whole, replacing, writing
from plywise.engine.files.folders import data_folder
from plywise.engine.files.outputs import check_output, locked
from plywise.protocols.arena.game import GameResult
from plywise.protocols.arena.journal import pgn_file
from plywise.protocols.arena.journal.identity import fingerprints
from plywise.protocols.arena.journal.lines import (
    Header,
    game_line,
    header_line,
    read_game,
    read_header,
)
from plywise.protocols.arena.settings import Match


class Journal:
    """Use it in a `with` block, which keeps other processes from its match and its PGN file."""

    def __init__(self, path: Path, header: Header) -> None:
        self.path, self.header = path, header
        self._pgn = Path(header.pgn) if header.pgn else None
        self._stored = header
        self._locks = contextlib.ExitStack()

    @classmethod
    def new(cls, match: Match, pgn: Path | None = None, arguments: Sequence[str] = ()) -> Self:
        """Nothing is written until `begin`."""
        identity, place = os.urandom(6).hex(), (_named(pgn), str(Path.cwd()), [*arguments])
        header = Header(
            identity, fingerprints(match)[0], match.seed, *place, [], match.games, match.total_games
        )
        return cls(_folder(match.SHELF) / f"{time.time_ns()}-{identity}.jsonl", header)

    @classmethod
    def begun(cls, shelf: str, pgn: Path | None = None) -> Iterator[Self]:
        """The journals of one kind of match, or those of them that wrote `pgn`, newest first."""
        for path in sorted(_folder(shelf).glob("*.jsonl"), reverse=True):
            if (header := read_header(path)) and (not pgn or header.pgn == _named(pgn)):
                yield cls(path, header)

    @classmethod
    def latest(cls, match: Match, pgn: Path | None = None, seed: int | None = None) -> Self | None:
        """The newest journal of `match`, or else of one that `match` adds engines to."""
        begun = list(cls.begun(match.SHELF, pgn))
        for fingerprint in fingerprints(match):
            same = [each for each in begun if each.header.fingerprint == fingerprint]
            for journal in same:
                if seed in (None, journal.header.seed):
                    return journal
            if same:
                raise PlywiseError(f"the match to resume has the seed {same[0].header.seed}")
        if pgn and begun:
            raise PlywiseError(
                f"the match in {pgn} had other engines, limits, openings or rules: give the same "
                "ones, with any new engine last, or only --resume and --pgn"
            )
        return None

    def extend(self, match: Match, arguments: Sequence[str]) -> None:
        """If `match` has more engines or games, it is what a later resume completes."""
        now = dataclasses.replace(
            self.header, fingerprint=fingerprints(match)[0], games=match.total_games
        )
        if now.fingerprint != self.header.fingerprint or now.games > self.header.games:
            self.header = dataclasses.replace(now, folder=str(Path.cwd()), arguments=[*arguments])

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as locks:
            if self._pgn:
                locks.enter_context(locked(self._pgn))
            locks.enter_context(locked(self.path))
            self._locks = locks.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._locks.close()

    def begin(
        self, match: Match, builds: Sequence[str] = (), mix_builds: bool = False
    ) -> Iterator[GameResult]:
        """Yield the games so far, and mend what a kill left half-written in either file."""
        for engine, before, now in zip(match.engines, self.header.builds, builds, strict=False):
            if before != now and not mix_builds:
                raise PlywiseError(
                    f"the program of {engine.label} has changed since its games were played: "
                    f"it was {before}, and is {now}. Start anew, or add --mix-builds to count "
                    "the games of both together"
                )
        self.header = dataclasses.replace(self.header, builds=[*builds] or self.header.builds)
        pgn, absent = self._pgn, set[int]()
        present = pgn_file.numbers_in(pgn, self.header.identity) if pgn else set()
        last_present = first_absent = None
        for game in self._games(match):
            if game.number in present:
                last_present = game
            elif game.pgn:
                absent.add(game.number)
                first_absent = first_absent or game
            yield game
        if pgn:
            suspects = [game.pgn if game else "" for game in (last_present, first_absent)]
            if pgn_file.finish_torn_game(pgn, *suspects) and first_absent:
                absent.remove(first_absent.number)
            check_output(pgn, kinds.PGN, [match.openings.path], append=True)
            append_whole(pgn, b"")  # so that a file that cannot be written is found before a game
            if absent:
                missing = (game.pgn for game in self._games(match) if game.number in absent)
                pgn_file.append_game(pgn, "".join(missing))
        self._store_header()

    def record(self, game: GameResult) -> None:
        append_whole(self.path, game_line(game))
        if self._pgn and game.pgn:
            pgn_file.append_game(self._pgn, game.pgn)

    def _games(self, match: Match) -> Iterator[GameResult]:
        """Each game once, however often its line is repeated."""
        if not self.path.exists():
            return
        seen: set[object] = set()
        with writing(self.path), self.path.open("r+b") as file:
            end = len(first_line := file.readline())
            if not first_line.endswith(b"\n"):
                file.write(b"\n")
            for number, line in enumerate(file, 2):
                if not line.endswith(b"\n"):
                    file.truncate(end)
                    return
                end += len(line)
                if line == first_line or line.isspace():
                    continue
                if not (game := read_game(line, match)):
                    raise FileError(f"{self.path} is damaged at line {number}")
                if seen.isdisjoint((game.number, game.key)):
                    seen.update((game.number, game.key))
                    yield game

    def _store_header(self) -> None:
        if not (is_stored := self.path.exists()) or self.header != self._stored:
            with replacing(self.path) as file:
                file.write(header_line(self.header).encode())
                if is_stored:
                    with self.path.open("rb") as old:
                        first_line = old.readline()
                        file.writelines(line for line in old if line != first_line)
            self._stored = self.header


def _folder(shelf: str) -> Path:
    return data_folder().absolute() / shelf


def _named(pgn: Path | None) -> str | None:
    return str(pgn.resolve()) if pgn else None
