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

from plywise.engine.errors import FileError
from plywise.engine.files import kinds
from plywise.engine.files.outputs import is_among, locked, prepare_appending
from plywise.engine.files.resuming import OtherWorkError, differences
from plywise.engine.storage.atomic import append_whole, cut_zeros
from plywise.engine.storage.folders import data_folder
from plywise.engine.storage.journal import append_entry
from plywise.protocols.arena.game import GameResult
from plywise.protocols.arena.journal import pgn_file
from plywise.protocols.arena.journal.builds import changed_builds
from plywise.protocols.arena.journal.identity import fingerprints, terms_of
from plywise.protocols.arena.journal.lines import JOURNAL, Header, read_game, read_header
from plywise.protocols.arena.settings import Match
from plywise.protocols.arena.standings import Standings

MIXING = "Start anew, or add --mix-builds to count the games of both together"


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
        header = dataclasses.replace(header, terms=terms_of(match), sprt=_sprt_of(match))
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
                found = differences({"seed": same[0].header.seed}, {"seed": seed})
                raise OtherWorkError(pgn or same[0].path, found, "Leave out --seed or --resume")
        if pgn and begun:
            advice = "Give the same settings, with any new engine last, or only --resume and --pgn"
            raise OtherWorkError(pgn, begun[0].differences(match), advice)
        return None

    @classmethod
    def stopped(cls, match: Match, pgn: Path | None, seed: int | None) -> Self | None:
        """The newest journal of this very command, if its match has begun and is not over."""
        wanted = fingerprints(match)[0], _named(pgn), match.total_games
        for journal in cls.begun(match.SHELF, pgn):
            header = journal.header
            if (header.fingerprint, header.pgn, header.games or match.total_games) != wanted:
                continue
            if seed in (None, header.seed) and (header.sprt == _sprt_of(match) or not header.terms):
                standings = Standings(match)
                for game in journal._games(match):
                    standings.add(game)
                return journal if standings.played and not standings.is_complete else None
        return None

    @property
    def is_cut_short(self) -> bool:
        """Whether it has some of its games, but not all. An SPRT may have decided even so."""
        return 0 < sum(1 for _ in JOURNAL.entries(self.path)) < self.header.games

    def differences(self, match: Match) -> str:
        header = self.header
        if not header.terms:  # an earlier release kept only their hash
            is_same = header.fingerprint == fingerprints(match)[0]
            return "" if is_same else "it had other engines, limits, openings or rules"
        return differences(header.terms, terms_of(match))

    def extend(self, match: Match, arguments: Sequence[str]) -> None:
        """If `match` has more engines or games, it is what a later resume completes."""
        now = dataclasses.replace(
            self.header,
            fingerprint=fingerprints(match)[0],
            games=match.total_games,
            terms=terms_of(match),
            sprt=_sprt_of(match),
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
        if not mix_builds and (
            change := changed_builds(self.path, self.header, match, builds, self._games(match))
        ):
            raise OtherWorkError(self._pgn or self.path, change, MIXING)
        self.header = dataclasses.replace(self.header, builds=[*builds] or self.header.builds)
        pgn, absent = self._pgn, set[int]()
        if pgn and not is_among(pgn, [match.openings.path]):
            cut_zeros(pgn)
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
            prepare_appending(pgn, kinds.PGN, [match.openings.path])
            append_whole(pgn, b"")  # so that a file that cannot be written is found before a game
            if absent:
                missing = (game.pgn for game in self._games(match) if game.number in absent)
                pgn_file.append_game(pgn, "".join(missing))
        self._store_header()

    def record(self, game: GameResult) -> None:
        append_entry(self.path, vars(game))
        if self._pgn and game.pgn:
            pgn_file.append_game(self._pgn, game.pgn)

    def _games(self, match: Match) -> Iterator[GameResult]:
        """Each game once, however often its line is repeated."""
        seen: set[object] = set()
        for number, entry in JOURNAL.entries(self.path):
            if not (game := read_game(entry, match)):
                raise FileError(f"{self.path} is damaged at line {number}")
            if seen.isdisjoint((game.number, game.key)):
                seen.update((game.number, game.key))
                yield game

    def _store_header(self) -> None:
        if not (is_stored := self.path.exists()) or self.header != self._stored:
            JOURNAL.write_header(self.path, vars(self.header), keep=is_stored)
            self._stored = self.header


def _sprt_of(match: Match) -> dict[str, object] | None:
    return dataclasses.asdict(match.sprt) if match.sprt else None


def _folder(shelf: str) -> Path:
    return data_folder().absolute() / shelf


def _named(pgn: Path | None) -> str | None:
    return str(pgn.resolve()) if pgn else None
