"""Games on disk. Each is plain PGN, beside a small file that says who was playing and how."""

import dataclasses
import datetime
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import chess
import chess.pgn

from plywise.books.library.saved_games import games_folder
from plywise.engine.analysis.comments import clock_of
from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.files.text import TextFile, read_lines
from plywise.engine.settings import FRIENDLY_LEVEL
from plywise.engine.storage.atomic import write_atomically
from plywise.protocols.terminal.loading import content_of, game_in
from plywise.protocols.terminal.play.game import PlayedGame, read_time_control

FORMAT_VERSION = 2
DEFAULT_MOVE_TIME = 2.0


@dataclass(frozen=True, kw_only=True)
class GameSetup:
    """Who plays, and under what conditions."""

    human: chess.Color | None = chess.WHITE  # None: both sides
    level: int = FRIENDLY_LEVEL
    elo: int | None = None  # instead of the level
    engine: str | None = None  # another program's command
    imitate: str | None = None  # a player in the library, whose openings the opponent plays
    tc: str | None = None
    move_time: float = DEFAULT_MOVE_TIME

    def game_from(self, original: chess.pgn.Game) -> PlayedGame:
        return PlayedGame(original, read_time_control(self.tc) if self.tc else None)


class Autosave:
    """One game's file. If anyone else changes it, the game moves to a new one."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self._written = content_of(path) if path else None

    def write(self, pgn: str, setup: GameSetup) -> None:
        if not self.path or content_of(self.path) != self._written:
            self.path, self._written = new_path_in(games_folder()), None
        notes = json.dumps({"version": FORMAT_VERSION, **dataclasses.asdict(setup)}).encode()
        if content_of(self.path.with_suffix(".json")) != notes:
            write_atomically(self.path.with_suffix(".json"), notes)
        write_atomically(self.path, pgn)
        self._written = pgn.encode()


def saved_paths(*other_folders: Path) -> list[Path]:
    return latest_first(games_folder(), *other_folders)


def latest_first(*folders: Path) -> list[Path]:
    paths = (path for each in folders for path in each.glob("*.pgn"))
    return sorted(paths, key=lambda path: path.stat().st_mtime_ns, reverse=True)


def new_path_in(folder: Path) -> Path:
    return folder / f"{datetime.datetime.now():%Y-%m-%d-%H%M%S}-{os.urandom(2).hex()}.pgn"


def last_unfinished(warn: Callable[[str], object]) -> tuple[PlayedGame, GameSetup, Autosave]:
    for path in (each for each in saved_paths() if each.with_suffix(".json").exists()):
        try:
            record = game_in(TextFile(path), 1, warn)
            if record.headers["Result"] == "*":
                setup = read_setup(path.with_suffix(".json"))
                game = setup.game_from(record)
                game.date = record.headers["Date"]
                game.times = list(map(clock_of, record.mainline())) if setup.tc else game.times
                return game, setup, Autosave(path)
        except PlywiseError as error:
            warn(f"Passed over a saved game: {error}")
    raise FileError(f"there is no unfinished game in {games_folder()}")


def read_setup(path: Path) -> GameSetup:
    try:
        notes = json.loads("".join(read_lines(path)))
        if notes.pop("version") > FORMAT_VERSION:
            raise FileError(f"{path} was written by a newer Plywise")
        setup = GameSetup(**notes)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise FileError(f"{path} is damaged") from error
    if not all(isinstance(getattr(setup, f.name), f.type) for f in dataclasses.fields(setup)):  # type: ignore[arg-type]
        raise FileError(f"{path} is damaged")
    return setup
