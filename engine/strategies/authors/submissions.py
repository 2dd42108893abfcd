"""A class's submissions: folders that each hold `agent.py`, with a class `Agent`."""

import os
import sys
from collections.abc import Collection
from pathlib import Path

AGENT_FILE = "agent.py"
AGENT = f"{AGENT_FILE}:Agent"


def submission_spec(folder: Path) -> str:
    """How a match names it. Unlike other entrants' names, a folder's may hold commas."""
    return f"{folder.as_posix()}/"


def is_submission(spec: str) -> bool:
    return spec.endswith("/") and os.path.isdir(spec)  # noqa: PTH112 (Path's can raise)


def submissions_in(folder: Path) -> list[Path]:
    """Its subfolders, even those that lack an agent; or itself, if only it has one."""
    inside = sorted(
        each for each in folder.iterdir() if each.is_dir() and not each.name.startswith((".", "__"))
    )
    return [folder] if has_agent(folder) and not any(map(has_agent, inside)) else inside


def has_agent(folder: Path) -> bool:
    return os.path.isfile(folder / AGENT_FILE)  # noqa: PTH113


def enter_submission(folder: Path, game_folders: Collection[str]) -> None:
    """Make its files the ones that this process opens, and imports before those beside the game."""
    os.chdir(folder)
    for name, module in list(sys.modules.items()):
        file, top = Path(getattr(module, "__file__", None) or ""), name.partition(".")[0]
        is_games = any(
            file == Path(each, f"{top}.py") or file.is_relative_to(Path(each, top))
            for each in game_folders
        )
        if is_games and (Path(f"{top}.py").exists() or Path(top).is_dir()):
            del sys.modules[name]  # the game keeps the one that it has imported
    sys.path.insert(min(map(sys.path.index, game_folders), default=len(sys.path)), str(Path.cwd()))
