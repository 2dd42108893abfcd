"""A match on disk, so that no finished game is lost and none is played twice."""

import abc
import contextlib
import dataclasses
import os
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Generic, Self

from plywise.engine.errors import FileError
from plywise.engine.files.outputs import locked
from plywise.engine.files.resuming import OtherWorkError, differences
from plywise.engine.storage.folders import data_folder
from plywise.engine.storage.journal import Entry, JournalFormat
from plywise.protocols.arena.hosting.host import G, M
from plywise.protocols.arena.standings import Standings
from plywise.protocols.arena.tournament import Tournament

MIXING = "Start anew, or add --mix-builds to count the games of both together"


@dataclass(frozen=True)
class Header:
    identity: str
    fingerprint: str
    seed: int
    pgn: str | None
    folder: str  # where the command ran, and its arguments, so that they need not be typed again
    arguments: list[str]
    builds: list[str] = field(default_factory=list)  # of the engines; the first versions have none
    first_games: int = 0  # as the match was begun
    games: int = 0  # in all, as it was last asked for
    terms: dict[str, Any] = field(default_factory=dict)  # what the fingerprint hashes
    sprt: dict[str, Any] | None = None  # which, with `games`, says when the match is over


class Journal(abc.ABC, Generic[M, G]):
    """Use it in a `with` block, which keeps other processes from its match and its PGN file.

    A subclass says how its game's header and games are written.
    """

    FORMAT: ClassVar[JournalFormat]

    def __init__(self, path: Path, header: Header, is_stored: bool = True) -> None:
        self.path, self.header = path, header
        self._pgn = Path(header.pgn) if header.pgn else None
        self._stored = header if is_stored else None
        self._locks = contextlib.ExitStack()

    @staticmethod
    @abc.abstractmethod
    def terms_of(match: M) -> dict[str, Any]:
        """All that decides how games go, but not how many there are."""

    @staticmethod
    @abc.abstractmethod
    def fingerprints(match: M) -> list[str]:
        """The hash of the match's terms, then those of the matches that it may go on with."""

    @staticmethod
    @abc.abstractmethod
    def read_header(path: Path) -> Header | None:
        """None if the file is no such journal, or its header is damaged."""

    @staticmethod
    @abc.abstractmethod
    def read_game(entry: Entry | None, match: M) -> G | None:
        """None unless the entry is a game that `match` could have played."""

    @abc.abstractmethod
    def header_entry(self) -> Entry:
        """The inverse of `read_header`."""

    @abc.abstractmethod
    def record(self, game: G) -> None:
        """Keep a game that has just ended."""

    @abc.abstractmethod
    def changed_builds(self, match: M, builds: Sequence[str]) -> str:
        """What has changed since the games so far, in words, or nothing."""

    @classmethod
    def new(cls, match: M, pgn: Path | None = None, arguments: Sequence[str] = ()) -> Self:
        """Nothing is written until `begin`."""
        identity = os.urandom(6).hex()
        header = Header(
            identity=identity,
            seed=match.seed,
            pgn=_named(pgn),
            first_games=match.games,
            **cls._as_asked(match, arguments),
        )
        path = _folder(match.JOURNALS) / f"{time.time_ns()}-{identity}.jsonl"
        return cls(path, header, is_stored=False)

    @classmethod
    def begun(cls, folder: str, pgn: Path | None = None) -> Iterator[Self]:
        """The journals of one kind of match, or those of them that wrote `pgn`, newest first."""
        for path in sorted(_folder(folder).glob("*.jsonl"), key=begun_at, reverse=True):
            if (header := cls.read_header(path)) and (not pgn or header.pgn == _named(pgn)):
                yield cls(path, header)

    @classmethod
    def latest(cls, match: M, pgn: Path | None = None, seed: int | None = None) -> Self | None:
        """The newest journal of `match`, or else of one that it may go on with."""
        begun = list(cls.begun(match.JOURNALS, pgn))
        for fingerprint in cls.fingerprints(match):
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
    def stopped(cls, match: M, pgn: Path | None, seed: int | None) -> Self | None:
        """The newest journal of this very command, if its match has begun and is not over."""
        wanted = cls.fingerprints(match)[0], _named(pgn), match.total_games
        for journal in cls.begun(match.JOURNALS, pgn):
            header = journal.header
            if (header.fingerprint, header.pgn, header.games or match.total_games) != wanted:
                continue
            if seed in (None, header.seed) and (header.sprt == _sprt_of(match) or not header.terms):
                standings = Standings(match)
                for game in journal.games(match):
                    standings.add(game)
                return journal if standings.played and not standings.is_complete else None
        return None

    @property
    def is_cut_short(self) -> bool:
        """Whether it has some of its games, but not all. An SPRT may have decided even so."""
        return 0 < sum(1 for _ in self.FORMAT.entries(self.path)) < self.header.games

    def differences(self, match: M) -> str:
        header = self.header
        if not header.terms:  # an earlier release kept only their hash
            is_same = header.fingerprint == self.fingerprints(match)[0]
            return "" if is_same else "it had other engines, limits, openings or rules"
        return differences(header.terms, self.terms_of(match))

    def extend(self, match: M, arguments: Sequence[str]) -> None:
        """If `match` has more engines or games, it is what a later resume completes."""
        now = dataclasses.replace(self.header, **self._as_asked(match, arguments))
        if now.fingerprint != self.header.fingerprint or now.games > self.header.games:
            self.header = now

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as locks:
            for path in filter(None, (self._pgn, self.path)):
                locks.enter_context(locked(path))
            self._locks = locks.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._locks.close()

    def begin(self, match: M, builds: Sequence[str] = (), mix_builds: bool = False) -> Iterator[G]:
        """Yield the games so far, and get ready for more."""
        if self._stored and not mix_builds and (change := self.changed_builds(match, builds)):
            raise OtherWorkError(self._pgn or self.path, change, MIXING)
        self.header = dataclasses.replace(self.header, builds=[*builds] or self.header.builds)
        yield from self._restore(match)
        if self.header != self._stored:
            self.FORMAT.write_header(self.path, self.header_entry(), keep=bool(self._stored))
            self._stored = self.header

    def games(self, match: M) -> Iterator[G]:
        """Each game once, however often its line is repeated."""
        seen: set[object] = set()
        for number, entry in self.FORMAT.entries(self.path) if self._stored else ():
            if not (game := self.read_game(entry, match)):
                raise FileError(f"{self.path} is damaged at line {number}")
            if seen.isdisjoint((game.number, game.key)):
                seen.update((game.number, game.key))
                yield game

    def _restore(self, match: M) -> Iterator[G]:
        """`games`, and whatever mending the other files of a match need."""
        return self.games(match)

    @classmethod
    def _as_asked(cls, match: M, arguments: Sequence[str]) -> dict[str, Any]:
        return {
            "fingerprint": cls.fingerprints(match)[0],
            "terms": cls.terms_of(match),
            "games": match.total_games,
            "sprt": _sprt_of(match),
            "folder": str(Path.cwd()),
            "arguments": [*arguments],
        }


def begun_at(path: Path) -> int:
    """In nanoseconds, as the name of a journal in the data folder gives it."""
    return max(map(int, re.findall(r"\d{13,}", path.name)), default=0)


def _sprt_of(match: Tournament) -> dict[str, object] | None:
    return dataclasses.asdict(match.sprt) if match.sprt else None


def _folder(name: str) -> Path:
    return data_folder().absolute() / name


def _named(pgn: Path | None) -> str | None:
    return str(pgn.resolve()) if pgn else None
