"""Where Plywise keeps the user's files. A folder is created by the first write into it."""

import os
from pathlib import Path

import platformdirs

APPLICATION = "plywise"


def cache_folder() -> Path:
    """Compiled code: safe to delete at any time."""
    chosen = os.environ.get("PLYWISE_CACHE_DIR")
    return Path(chosen) if chosen else platformdirs.user_cache_path(APPLICATION, appauthor=False)


def data_folder() -> Path:
    """Saved games, endgame tables and training data."""
    chosen = os.environ.get("PLYWISE_DATA_DIR")
    return Path(chosen) if chosen else platformdirs.user_data_path(APPLICATION, appauthor=False)
