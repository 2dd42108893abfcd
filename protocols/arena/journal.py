"""A match on disk, so that no finished game is lost and none is played twice.

A journal is JSON lines: a header, then each game as it ends. A game reaches the journal before it
reaches the user's PGN file, so whatever a kill leaves out of that file can be put back.
"""

import contextlib
import dataclasses
import hashlib
import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import filelock

from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.files.atomic import write_atomically
from plywise.engine.files.folders import data_folder
from plywise.engine.files.text import read_lines
from plywise.protocols.arena.game import GameResult, game_id
from plywise.protocols.arena.settings import Match

KIND = "plywise match journal"
VERSION = 1
# The first journals hashed all of these. Never add to them: any other field counts only when it
# differs from its default, so that a new one leaves every match's identity as it was.
FIRST_FIELDS = {
    "Match": "engines limits margin ponder chess960 gauntlet openings adjudication",
    "EngineSpec": "command name folder protocol options limits ponder",
    "MoveLimits": "time_control move_time nodes depth",
    "TimeControl": "seconds increment moves",
    "Openings": "path plies shuffled",
    "Adjudication": "resign draw max_moves syzygy",
}

_GAME_ID = re.compile(r'\[GameId "([^"]*)"\]')


@dataclasses.dataclass(frozen=True)
class Header:
    identity: str
    fingerprint: str
    seed: int
    pgn: str | None
    folder: str  # where the command ran, and its arguments, so that they need not be typed again
    arguments: list[str]


class Journal:
    """Use it in a `with` block, which keeps other processes from playing the same match."""

    def __init__(self, path: Path, header: Header) -> None:
        self.path, self.header = path, header
        self._pgn = Path(header.pgn) if header.pgn else None
        self._lock = filelock.FileLock(path.with_suffix(".lock"), blocking=False)

    @classmethod
    def new(cls, match: Match, pgn: Path | None = None, arguments: Sequence[str] = ()) -> Self:
        """Nothing is written until `begin`."""
        identity = os.urandom(6).hex()
        header = Header(
            identity, _fingerprint(match), match.seed, _named(pgn), str(Path.cwd()), [*arguments]
        )
        return cls(_folder() / f"{time.time_ns()}-{identity}.jsonl", header)

    @classmethod
    def latest(cls, match: Match | None = None, pgn: Path | None = None) -> Self | None:
        """The newest journal for `pgn`; with no `pgn`, for `match`; with neither, of all."""
        fingerprint = _fingerprint(match) if match else None
        for path in sorted(_folder().glob("*.jsonl"), reverse=True):
            if not (header := _header(path)):
                continue
            same_match = fingerprint in (None, header.fingerprint)
            if pgn and header.pgn == _named(pgn) and not same_match:
                raise PlywiseError(
                    f"the match in {pgn} had other engines, limits, openings or rules: "
                    "give the same ones, or only --resume and --pgn"
                )
            if header.pgn == _named(pgn) if pgn else same_match:
                return cls(path, header)
        return None

    def __enter__(self) -> Self:
        with _writing(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire()
            except filelock.Timeout as error:
                raise PlywiseError("this match is being played by another process") from error
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()
        if not self.path.exists():
            Path(self._lock.lock_file).unlink(missing_ok=True)

    def begin(self) -> Iterator[GameResult]:
        """Yield the games so far, and mend what a kill left half-written in either file."""
        if self._pgn:
            _check_appendable(self._pgn)
        if not self.path.exists():
            header = {"kind": KIND, "version": VERSION, **dataclasses.asdict(self.header)}
            write_atomically(self.path, json.dumps(header) + "\n")
        with _writing(self.path):
            if self._pgn and self._pgn.is_file():
                self._finish_torn_game(self._pgn)
            present = _game_ids(self._pgn)
            for game in self._games():
                if self._pgn and not self._is_among(game, present):
                    _append_game(self._pgn, game.pgn)
                yield game

    def record(self, game: GameResult) -> None:
        _append(self.path, json.dumps(dataclasses.asdict(game)).encode() + b"\n")
        if self._pgn:
            _append_game(self._pgn, game.pgn)

    def _games(self) -> Iterator[GameResult]:
        with self.path.open("r+b") as file:
            end = len(file.readline())
            for number, line in enumerate(file, 2):
                if not line.endswith(b"\n"):
                    file.truncate(end)
                    return
                end += len(line)
                try:
                    yield GameResult(**json.loads(line))
                except (ValueError, TypeError) as error:
                    raise FileError(f"{self.path} is damaged at line {number}") from error

    def _is_among(self, game: GameResult, present: set[str]) -> bool:
        return game_id(self.header.identity, game.number) in present

    def _finish_torn_game(self, pgn: Path) -> None:
        """It is the last game whose GameId reached the file, or else the first whose did not."""
        present, last_present, first_absent = _game_ids(pgn), "", ""
        for game in self._games():
            if self._is_among(game, present):
                last_present = game.pgn
            else:
                first_absent = first_absent or game.pgn
        suspects = (first_absent.encode(), last_present.encode())
        written, text = max(((_written(pgn, each), each) for each in suspects), key=lambda s: s[0])
        if written and (text == suspects[0] or b"[GameId " in text[:written]):
            _append(pgn, text[written:])


def _written(pgn: Path, text: bytes) -> int:
    """How much of the beginning of `text` the file ends with, after a blank line."""
    tail = b"\n\n" + _tail(pgn, len(text) + 2)
    sizes = range(len(text), 0, -1)
    return next((size for size in sizes if tail.endswith(b"\n\n" + text[:size])), 0)


def _folder() -> Path:
    return data_folder().absolute() / "matches"


def _named(pgn: Path | None) -> str | None:
    return str(pgn.resolve()) if pgn else None


def _fingerprint(match: Match) -> str:
    """Covers what decides how games go; not how many there are, nor when to stop."""
    settings = _described(match)
    for name in ("games", "seed", "sprt", "timeout", "event", "strict"):
        settings.pop(name, None)
    if path := match.openings.path:
        try:
            with path.open("rb") as file:
                settings["openings"]["path"] = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise FileError(f"cannot read {path}: {error.strerror or error}") from error
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()


def _described(value: Any) -> Any:
    """`value` as JSON's types, all the way down, less the later fields that have their defaults."""
    if isinstance(value, list | tuple):
        return list(map(_described, value))
    if not dataclasses.is_dataclass(value):
        return value
    first = FIRST_FIELDS.get(type(value).__name__, "").split()
    return {
        field.name: _described(getattr(value, field.name))
        for field in dataclasses.fields(value)
        if field.name in first or getattr(value, field.name) != _default(field)
    }


def _default(field: dataclasses.Field[Any]) -> object:
    return (
        field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
    )


def _header(path: Path) -> Header | None:
    try:
        with path.open("rb") as file:
            fields = json.loads(file.readline())
        kind, version = fields.pop("kind"), fields.pop("version")
        if kind == KIND and version > VERSION:
            raise FileError(f"{path} has journal format {version}; this release reads {VERSION}")
        return Header(**fields)
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return None


def _game_ids(pgn: Path | None) -> set[str]:
    if not pgn or not pgn.is_file():
        return set()
    return {found[1] for line in read_lines(pgn) if (found := _GAME_ID.match(line))}


def _check_appendable(pgn: Path) -> None:
    with _writing(pgn):
        pgn.parent.mkdir(parents=True, exist_ok=True)
        _append(pgn, b"")
        if pgn.is_file():
            with pgn.open("rb") as file:
                if 0 in file.read(256):
                    raise FileError(f"cannot add games to {pgn}: it is compressed, or not UTF-8")


def _append_game(pgn: Path, text: str) -> None:
    with _writing(pgn):
        tail = _tail(pgn, 2) if pgn.is_file() else b""
    _append(pgn, (b"" if tail in (b"", b"\n\n") else b"\n\n") + text.encode())


def _tail(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - size, 0))
        return file.read()


def _append(path: Path, content: bytes) -> None:
    with _writing(path), path.open("ab") as file:
        file.write(content)
        file.flush()
        if path.is_file():
            os.fsync(file.fileno())


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror or error}") from error
