"""Games on disk. Each is plain PGN, beside a small file that says who was playing and how."""

import contextlib
import dataclasses
import datetime
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import chess
import chess.pgn

from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.files.atomic import write_atomically
from plywise.engine.files.folders import data_folder
from plywise.engine.files.pgn import read_games
from plywise.engine.files.records import Unreadable
from plywise.engine.files.text import read_lines
from plywise.protocols.terminal import FRIENDLY_LEVEL
from plywise.protocols.terminal.game import Game, read_time_control

FORMAT_VERSION = 1
DEFAULT_MOVE_TIME = 2.0


@dataclass(frozen=True, kw_only=True)
class Terms:
    """Who plays, and under what conditions."""

    human: chess.Color | None = chess.WHITE  # None: both sides
    level: int = FRIENDLY_LEVEL
    elo: int | None = None  # instead of the level
    engine: str | None = None  # another program's command
    tc: str | None = None
    move_time: float = DEFAULT_MOVE_TIME

    def game_from(self, board: chess.Board) -> Game:
        return Game(board, read_time_control(self.tc) if self.tc else None)


def games_folder() -> Path:
    return data_folder() / "games"


class Autosave:
    """One game's file. If anyone else changes it, the game moves to a new one."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self._written = content_of(path) if path else None

    def write(self, pgn: str, terms: Terms) -> None:
        if not self.path or content_of(self.path) != self._written:
            name = f"{datetime.datetime.now():%Y-%m-%d-%H%M%S}-{os.urandom(2).hex()}.pgn"
            self.path, self._written = games_folder() / name, None
        notes = json.dumps({"version": FORMAT_VERSION, **dataclasses.asdict(terms)}).encode()
        if content_of(self.path.with_suffix(".json")) != notes:
            write_atomically(self.path.with_suffix(".json"), notes)
        write_atomically(self.path, pgn)
        self._written = pgn.encode()


def content_of(path: Path) -> bytes | None:
    with contextlib.suppress(OSError, ValueError):
        return path.read_bytes()
    return None


def read_board(path: Path, number: int = 1) -> chess.Board:
    """The end of a game's main line, with its moves."""
    return _final_board(_record(path, number), path)


def last_unfinished(warn: Callable[[str], object]) -> tuple[Game, Terms, Autosave]:
    paths = [path for path in games_folder().glob("*.pgn") if path.with_suffix(".json").exists()]
    for path in sorted(paths, key=lambda path: path.stat().st_mtime_ns, reverse=True):
        try:
            record = _record(path, 1)
            if record.headers["Result"] == "*":
                terms = _read_terms(path.with_suffix(".json"))
                game = terms.game_from(_final_board(record, path))
                game.date = record.headers["Date"]
                game.times = [node.clock() for node in record.mainline()]
                return game, terms, Autosave(path)
        except PlywiseError as error:
            warn(f"Passed over a saved game: {error}")
    raise FileError(f"there is no unfinished game in {games_folder()}")


def _record(path: Path, number: int) -> chess.pgn.Game:
    count = 0
    for count, each in enumerate(read_games(path), 1):
        if count == number:
            if isinstance(each, Unreadable):
                raise FileError(str(each))
            return each.game
    raise FileError(f"{path} has no game {number}: its games are numbered 1 to {count}")


def _final_board(record: chess.pgn.Game, path: Path) -> chess.Board:
    board = record.end().board()
    if not all(board.move_stack):
        raise FileError(f"the game in {path} has a null move, so it cannot be continued")
    return board


def _read_terms(path: Path) -> Terms:
    try:
        notes = json.loads("".join(read_lines(path)))
        if notes.pop("version") > FORMAT_VERSION:
            raise FileError(f"{path} was written by a newer Plywise")
        terms = Terms(**notes)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise FileError(f"{path} is damaged") from error
    if not all(isinstance(getattr(terms, f.name), f.type) for f in dataclasses.fields(terms)):  # type: ignore[arg-type]
        raise FileError(f"{path} is damaged")
    return terms
