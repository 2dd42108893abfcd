"""The human's side: play, review, training and the explorer, each a `Sitting` at one board."""

FRIENDLY_LEVEL = 3
"""The level that `plywise play` starts at."""
