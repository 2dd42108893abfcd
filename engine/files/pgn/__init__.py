"""The one reader and the one writer of PGN."""

from plywise.engine.files.pgn.reading import PgnGame, read_games
from plywise.engine.files.pgn.writing import pgn_text

__all__ = ["PgnGame", "pgn_text", "read_games"]
