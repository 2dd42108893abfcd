"""Where Plywise keeps the user's files. A folder is created by the first write into it."""

import os
from collections.abc import Callable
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


def folders_in(setting: str, warn: Callable[[str], object]) -> list[Path]:
    """The folders that exist in a list like PATH. Semicolons separate them on any system."""
    # Unlike the methods of Path, these raise for no name, however odd.
    is_folder, expand = os.path.isdir, os.path.expanduser
    groups = [[each] if is_folder(each) else each.split(os.pathsep) for each in setting.split(";")]
    names = [expand(name.strip().strip('"')) for group in groups for name in group]
    for name in names:
        if name and not is_folder(name):
            warn(f"there is no folder {name}")
    return [Path(name) for name in names if is_folder(name)]
