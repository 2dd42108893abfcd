"""A game saved from the terminal, as JSON. It names no code to run: the user names the game."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from plywise.engine.errors import FileError
from plywise.engine.storage.atomic import write_atomically
from plywise.engine.storage.unpacking import reading
from plywise.engine.strategies.game import AnyGame, GameError
from plywise.engine.strategies.learners.learned import identity
from plywise.engine.strategies.matches import Transition, move_names, read_moves

KIND = "plywise saved game"
VERSION = 1
LARGEST_FILE = 2**22  # bytes


def save_game(path: Path, game: AnyGame, steps: Sequence[Transition], is_own: bool = False) -> None:
    """Only an earlier state of this very game is replaced, or the file that it has been using."""
    names = move_names(game, steps)
    with reading(path):
        is_taken = path.exists() and path.stat().st_size > 0
    if is_taken:
        try:
            saved = _moves_in(path, game)
        except FileError as error:
            raise FileError(f"not saved: {error}") from error
        if not is_own and saved != names[: len(saved)]:
            raise FileError(f"not saved: {path} holds another game. Type save and another name")
    contents = {"kind": KIND, "version": VERSION, "game": identity(game)}
    write_atomically(path, json.dumps(contents | {"moves": names}) + "\n")


def load_moves(path: Path, game: AnyGame) -> list[Transition]:
    moves = _moves_in(path, game)
    try:
        return read_moves(game, " ".join(map(str, moves)))
    except GameError as error:
        raise FileError(f"{path}: {error}") from error


def _moves_in(path: Path, game: AnyGame) -> list[Any]:
    with reading(path), path.open("rb") as file:
        try:
            contents = json.loads(file.read(LARGEST_FILE))
        except (ValueError, RecursionError):
            contents = None
    match contents:
        case {"kind": kind, "version": int(version), "moves": list(moves)} if kind == KIND:
            if version > VERSION:
                raise FileError(f"{path} has format {version}; this release reads up to {VERSION}")
            if (saved := contents.get("game")) != identity(game):
                raise FileError(f"{path} is a game of {saved!r:.200}, not of {identity(game)!r}")
            return moves
    raise FileError(f"{path} is not a saved game")
