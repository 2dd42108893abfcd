"""`load` and `save`: a game from a file, a FEN or moves, and a copy that replaces nothing."""

import contextlib
import os
import re
from collections.abc import Callable
from pathlib import Path

import chess
import chess.pgn

from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.files.epd import read_positions
from plywise.engine.files.kinds import EPD, pgn_or_epd
from plywise.engine.files.pgn.reading import record_of
from plywise.engine.files.pgn.scanner import GameText, begins_a_game, scan_games
from plywise.engine.files.records import Unreadable, is_a_fen, quoted
from plywise.engine.files.text import TextFile
from plywise.engine.rules import read_fen
from plywise.engine.storage.atomic import write_atomically
from plywise.protocols.arena.players.options import whole_number

Warn = Callable[[str], object]
PASTED = Path("the text")

_START_OF_GAME = re.compile(r"\s*(\[|1\s*\.)")


def load_game(argument: str, warn: Warn) -> chess.pgn.Game:
    """From `FILE`, `FILE NUMBER`, a FEN, or moves with or without their numbers and tags."""
    if not argument:
        raise PlywiseError("Type load FILE, load FILE NUMBER, load FEN or load 1. e4 e5.")
    name, _, last = argument.rpartition(" ")
    if found := existing_file(argument):
        return game_in(TextFile(found, tell=warn), 1, warn)
    if is_a_fen(argument):
        return chess.pgn.Game.from_board(read_fen(argument.strip("\"'")))
    if text := begins_a_game(argument) and next(scan_games(argument.splitlines()), None):
        return game_from(text, PASTED, 1, warn)
    if name and (number := whole_number(last)) is not None:
        return game_in(TextFile(existing_file(name) or _path(name), tell=warn), number, warn)
    return game_in(TextFile(_path(argument), tell=warn), 1, warn)


def is_a_game(text: str) -> bool:
    """Whether `text` is PGN from the start of a game, and more than one move of it."""
    return bool(_START_OF_GAME.match(text)) and len(text.replace(".", ". ").split()) > 2


def game_in(file: TextFile, number: int, warn: Warn) -> chess.pgn.Game:
    """Counting from 1. In a file of positions, each is a game without moves."""
    count = 0
    if pgn_or_epd(file) == EPD:
        for count, position in enumerate(read_positions(file), 1):
            if count == number and isinstance(position, Unreadable):
                raise FileError(str(position))
            if count == number and not isinstance(position, Unreadable):
                for remark in position.remarks:
                    warn(str(remark))
                return chess.pgn.Game.from_board(position.board)
    else:
        for count, text in enumerate(scan_games(file.lines()), 1):
            if count == number:
                return game_from(text, file.path, number, warn)
    raise FileError(f"{file.path} has no game {number}: its games are numbered 1 to {count}")


def game_from(text: GameText, path: Path, number: int, warn: Warn) -> chess.pgn.Game:
    record = record_of(text, path, number, None)
    if isinstance(record, Unreadable):
        raise FileError(record.reason if path is PASTED else str(record))
    for remark in record.remarks:
        warn(str(remark))
    return record.game


class Exports:
    """The files that `save` has written of one game. It may replace those, and no others."""

    def __init__(self) -> None:
        self._written: dict[Path, bytes] = {}

    def write(self, name: str, pgn: str) -> Path:
        path = _path(name)
        path = path if path.suffix or not path.name else path.with_suffix(".pgn")
        if os.path.lexists(path) and content_of(path) != self._written.get(path, b""):
            raise FileError(f"{path} exists already. Choose another name.")
        write_atomically(path, pgn)
        self._written[path] = pgn.encode()
        return path


def content_of(path: Path) -> bytes | None:
    with contextlib.suppress(OSError, ValueError):
        return path.read_bytes() if path.is_file() else None
    return None


def existing_file(text: str) -> Path | None:
    return next(filter(os.path.isfile, (_path(text), Path(f"{_path(text)}.pgn"))), None)


def _path(text: str) -> Path:
    if "\0" in text:
        raise FileError(f"{quoted(text)} is not a file's name")
    return Path(os.path.expanduser(text.strip("\"'")))  # noqa: PTH111 (Path's version can raise)
