"""What the learned tables share: keys that are the same in every run, and their files' checks."""

import hashlib
from pathlib import Path

from plywise.engine.errors import FileError
from plywise.engine.files.container import Contents, Format
from plywise.engine.strategies.game import AnyGame
from plywise.engine.strategies.specs import settings_of


def stable_key(value: object) -> int:
    """A 64-bit digest of `repr(value)`. Python's own hash of text differs from run to run."""
    return int.from_bytes(hashlib.blake2b(repr(value).encode(), digest_size=8).digest())


def identity(game: AnyGame) -> str:
    """The game's class, with those of its settings that it keeps under their own names."""
    kept = [key for key in settings_of(type(game)) if hasattr(game, key)]
    return ",".join([type(game).__name__, *(f"{key}={getattr(game, key)}" for key in kept)])


def read_table(file_format: Format, path: Path, game: AnyGame) -> Contents:
    contents = file_format.read(path)
    learned_for = contents.details.get("game")
    if learned_for != identity(game):
        raise FileError(f"{path} was learned for {learned_for!r}, not for {identity(game)!r}")
    return contents
