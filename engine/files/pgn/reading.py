"""Reading a PGN file's games, with their comments and variations."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import chess.pgn

from plywise.engine.errors import FileError
from plywise.engine.files.pgn.building import built
from plywise.engine.files.pgn.scanner import GameText, scan_games
from plywise.engine.files.records import Remark, Unreadable
from plywise.engine.files.text import OnProgress, TextFile


@dataclass(frozen=True)
class PgnGame:
    """A game with its tags, comments and variations. Its moves are legal or null."""

    number: int  # from 1, counting unreadable games too
    line: int
    game: chess.pgn.Game
    remarks: tuple[Remark, ...]
    """What was dropped, mended or guessed. Tell the user."""


def read_games(
    source: Path | TextFile, on_progress: OnProgress | None = None, *, plies: int | None = None
) -> Iterator[PgnGame | Unreadable]:
    """Stream a file's games: one item for each, whether it can be read or not.

    With `plies`, only that much of each main line is read and checked, and no notes: much faster.
    Raises `FileError` if the file itself cannot be read, or holds no game at all.
    """
    file, number = TextFile.of(source), 0
    for number, text in enumerate(scan_games(file.lines(on_progress)), 1):
        yield record_of(text, file.path, number, plies)
    if not number:
        raise FileError(f"{file.path} holds no PGN games")


def record_of(text: GameText, path: Path, number: int, plies: int | None) -> PgnGame | Unreadable:
    game = built(text, plies)
    if game is None:
        assert text.fault
        return Unreadable(path, *text.fault, game=number)
    remarks = tuple(Remark(path, *each, game=number) for each in text.remarks)
    return PgnGame(number, text.line, game, remarks)
