"""Telling one build of an entrant from another, by the files that it and its game consist of."""

import ast
import contextlib
import importlib.util
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from plywise.engine.files.resuming import identity_of
from plywise.engine.strategies.authors.submissions import AGENT_FILE, is_submission
from plywise.engine.version import VERSION
from plywise.protocols.arena.players.any_game.entrants import command_of
from plywise.protocols.arena.players.launch import DEBIAN_GAMES

SEPARATOR = "; "
LOGS = (".log", ".txt")  # which change with every game


def build_of(*specs: str) -> str:
    parts = [f"{path.name} {identity_of(path)}" for path in files_of(*specs)]
    return SEPARATOR.join([f"Plywise [{VERSION}]", *parts])


def first_change(before: str, now: str) -> str:
    """The name of a part that differs between two builds, or nothing."""
    changed = set(before.split(SEPARATOR)) ^ set(now.split(SEPARATOR))
    return min(changed, default="").rpartition(" [")[0]


def files_of(*specs: str) -> list[Path]:
    """The programs, code and learned files that `specs` name, and the code's modules beside it."""
    files: list[Path] = []
    for named in (path for spec in specs for path in _named_in(spec)):
        waiting = [named]
        while waiting:
            path = waiting.pop()
            if path not in files and os.path.isfile(path) and path.suffix not in LOGS:  # noqa: PTH113 (Path's can raise)
                files.append(path)
                waiting += _imported_by(path, named.parent) if path.suffix == ".py" else ()
    return files


def _named_in(spec: str) -> Iterator[Path]:
    if command := command_of(spec):
        yield Path(
            shutil.which(command[0]) or shutil.which(command[0], path=DEBIAN_GAMES) or command[0]
        )
        yield from [Path(word) for word in command[1:] if not word.startswith("-")][:1]
        return
    if is_submission(spec):
        yield Path(spec, AGENT_FILE)
        return
    name, *settings = (part.strip() for part in spec.split(","))
    if module := name.rpartition(":")[0]:
        yield Path(module if module.endswith(".py") else _file_of(module))
    yield from (Path(os.path.expanduser(each.partition("=")[2])) for each in settings)  # noqa: PTH111


def _file_of(module: str) -> str:
    """In the current folder, or else installed."""
    if not os.path.isfile(name := f"{module.replace('.', '/')}.py"):  # noqa: PTH113
        with contextlib.suppress(ImportError, ValueError):
            return getattr(importlib.util.find_spec(module), "origin", None) or name
    return name


def _imported_by(path: Path, root: Path) -> Iterator[Path]:
    """Every file under `root` that an import in `path` could mean, even one in a function."""
    try:
        nodes = ast.walk(ast.parse(path.read_bytes()))
    except (OSError, SyntaxError, ValueError, RecursionError):  # which running it reports
        return
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, package = getattr(node, "level", 0), getattr(node, "module", None) or ""
            for alias in node.names:
                place = path.parents[min(level, len(path.parents)) - 1] if level else root
                for part in re.findall(r"\w+", f"{package}.{alias.name}"):
                    yield from (place / f"{part}.py", place / part / "__init__.py")
                    place /= part
