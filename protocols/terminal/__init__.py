"""The human's side: typed moves, commands, the drawn board and saved games."""

FRIENDLY_LEVEL = 3
"""The level that `plywise play` starts at."""
