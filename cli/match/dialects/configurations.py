"""Cute Chess's `engines.json`, from which `conf=NAME` takes an engine."""

import json
from pathlib import Path
from typing import Any

import click

from plywise.engine.errors import FileError
from plywise.engine.files.text import read_lines

FILE_NAME = "engines.json"
SETTINGS = {
    "name": "name",
    "command": "cmd",
    "workingDirectory": "dir",
    "protocol": "proto",
    "stderrFile": "stderr",
    "restart": "restart",
    "ponder": "ponder",
    "whitepov": "whitepov",
}


def configured(name: str) -> list[str]:
    """The engine as the words of an `-engine`."""
    path = _found()
    try:
        engines = {each["name"]: each for each in json.loads("\n".join(read_lines(path)))}
        if name not in engines:
            raise FileError(f"{path} has no engine {name!r}; it has {', '.join(engines) or 'none'}")
        return _words(engines[name])
    except json.JSONDecodeError as error:
        raise FileError(f"{path}, line {error.lineno}: {error.msg}") from error
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise FileError(f"{path} is not a list of engines as Cute Chess writes it") from error


def _found() -> Path:
    folders = ".", click.get_app_dir("cutechess"), Path.home() / ".config" / "cutechess"
    paths = list(dict.fromkeys(Path(folder, FILE_NAME) for folder in folders))
    for path in paths:
        if path.is_file():
            return path
    raise FileError(f"conf= needs the file {' or '.join(map(str, paths))}")


def _words(engine: dict[str, Any]) -> list[str]:
    words = [f"{ours}={_text(engine[key])}" for key, ours in SETTINGS.items() if engine.get(key)]
    lines = engine.get("initStrings", [])
    words += [f"initstr={line}" for line in ([lines] if isinstance(lines, str) else lines)]
    # The program saves every option that the engine declares, whether changed or not.
    return words + [
        f"option.{option['name']}={_text(option['value'])}"
        for option in engine.get("options", [])
        if option.get("type") != "button"
        and option.get("value") not in (None, option.get("default"))
    ]


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
