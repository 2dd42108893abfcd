"""`plywise match --config FILE`: the command's options and engines, from TOML."""

import dataclasses
import os
import re
import tomllib
from pathlib import Path
from typing import Any

import click

from plywise.engine.errors import FileError, PlywiseError

ENGINES = "plywise.match.engines"  # a key of the context's `meta`
PATHS = ("openings", "pgn", "epd", "log", "syzygy")


def load_config(ctx: click.Context, _: click.Parameter, path: Path | None) -> Path | None:
    """Make the file's values the options' defaults, so that the command line still wins."""
    if path is None:
        return None
    from plywise.engine.files.text import read_lines
    from plywise.protocols.arena.engine_spec import EngineSpec

    text = "\n".join(read_lines(path))
    try:
        settings = {key.lower(): value for key, value in tomllib.loads(text).items()}
        tables = settings.pop("engine", [])
        if not isinstance(tables, list) or not all(isinstance(each, dict) for each in tables):
            raise PlywiseError("begin each engine with [[engine]]")
        ctx.default_map = dict(_default(ctx, path, key, value) for key, value in settings.items())
        engines = [EngineSpec.from_settings(table) for table in tables]
    except tomllib.TOMLDecodeError as error:
        raise FileError(f"{path}: {error}{_advice(text, str(error))}") from error
    except (RecursionError, PlywiseError) as error:
        raise FileError(f"{path}: {error}") from error
    ctx.meta[ENGINES] = [
        dataclasses.replace(engine, folder=_beside(path, engine.folder or "")) for engine in engines
    ]
    return path


def _advice(text: str, complaint: str) -> str:
    from plywise.engine.files.records import quoted

    if not (place := re.search(r"at line (\d+)", complaint)):
        return ""
    line = text.split("\n")[int(place[1]) - 1]
    if "\\" in line:
        return f" in {quoted(line)}: put a path with backslashes in 'single quotes'"
    return f' in {quoted(line)}: write NAME = VALUE, with text in straight "quotes"'


def _default(ctx: click.Context, path: Path, key: str, value: Any) -> tuple[str, Any]:
    flag = f"--{key.replace('_', '-')}"
    option = next((each for each in ctx.command.params if flag in each.opts), None)
    if not option or not option.name or key in ("config", "resume", "afresh", "dialect"):
        raise PlywiseError(f"unknown setting {key!r}")
    if key == "option" and isinstance(value, dict):
        value = [f"{name}={setting}" for name, setting in value.items()]
    if isinstance(value, list) != (option.nargs > 1 or option.multiple):
        raise PlywiseError(f"{key} takes {'one value' if isinstance(value, list) else 'a list'}")
    if key in PATHS:
        parts = str(value).split(os.pathsep) if key == "syzygy" else [str(value)]
        value = os.pathsep.join(_beside(path, part) for part in parts)
    # As text, so that values are checked just as the command line's are.
    return option.name, list(map(str, value)) if isinstance(value, list) else str(value)


def _beside(config: Path, name: str) -> str:
    return str(config.parent / os.path.expanduser(name))  # noqa: PTH111 (Path's version can raise)
