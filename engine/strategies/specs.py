"""Reads `NAME,SETTING=VALUE,...`, the way to name a game or a strategy with its settings.

The settings of a class are the keyword-only parameters of its constructor.
"""

import inspect
import math
import typing
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

from plywise.engine.strategies.game import GameError, require

TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
DESCRIPTIONS = {bool: "true or false", int: "a whole number", float: "a number"}


def split_spec(spec: str) -> tuple[str, dict[str, str]]:
    name, *pairs = (part.strip() for part in spec.split(","))
    texts: dict[str, str] = {}
    for pair in pairs:
        advice = "; write the leaves as 3/12/8, without commas" if "leaves" in texts else ""
        require("=" in pair, f"{pair[:40]!r} is not SETTING=VALUE{advice}")
        key, text = pair.split("=", 1)
        known = texts.setdefault(key.replace("-", "_"), text)
        require(known == text, f"{key[:40]} is given twice, as {known[:40]!r} and {text[:40]!r}")
    return name, texts


def settings_of(maker: Callable[..., object]) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(maker, eval_str=True).parameters
    return {key: each for key, each in parameters.items() if each.kind is each.KEYWORD_ONLY}


def read_settings(
    name: str, maker: Callable[..., object], texts: Mapping[str, str]
) -> dict[str, Any]:
    """The settings as the types that `maker` declares, or else as the types of their defaults."""
    known = settings_of(maker)
    for key in texts:
        offer = f"its settings are {', '.join(known)}" if known else "it has none"
        if ":" in name and key not in known and key in inspect.signature(maker).parameters:
            offer = f"to make it one, put * before it in __init__, as in (..., *, {key}=...)"
        require(key in known, f"{name} has no setting {key[:40]!r}; {offer}")
    for key, parameter in known.items():
        require(key in texts or parameter.default is not parameter.empty, f"{name} needs {key}=...")
    return {key: _convert(known[key], text) for key, text in texts.items()}


def _convert(parameter: inspect.Parameter, text: str) -> object:
    kind = parameter.annotation
    if kind is parameter.empty:
        kind = type(parameter.default)
    if type(None) in typing.get_args(kind):
        kind = typing.get_args(kind)[0]
    if typing.get_origin(kind) is Literal:
        choices = typing.get_args(kind)
        require(text in choices, f"{parameter.name} must be one of {', '.join(choices)}")
    if kind not in DESCRIPTIONS:
        return Path(text).expanduser() if kind is Path else text
    try:
        value = TRUTHS[text.lower()] if kind is bool else kind(text)
        if math.isfinite(value):
            return value
    except (KeyError, ValueError, OverflowError):
        pass
    raise GameError(f"{parameter.name} must be {DESCRIPTIONS[kind]}, not {text[:40]!r}")
