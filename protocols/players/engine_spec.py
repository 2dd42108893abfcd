"""How a user names an engine: a command, and settings of its own."""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from plywise.engine.errors import PlywiseError
from plywise.engine.files.text import one_line
from plywise.protocols.arena.clock import MoveLimits, TimeControl

PROTOCOLS = ("uci", "xboard")
SETTINGS = ("cmd", "arg", "name", "dir", "proto", "tc", "st", "nodes", "depth", "ponder", "option")
SWITCHES = {"true": True, "on": True, "1": True, "false": False, "off": False, "0": False}

_SETTING = re.compile(r"(option\.[^=]+|[A-Za-z]+)=(.*)", re.DOTALL)


@dataclass(frozen=True)
class EngineSpec:
    command: tuple[str, ...]
    name: str | None = None  # None: what the engine calls itself
    folder: str | None = None
    protocol: str | None = None  # None: detect it
    options: Mapping[str, str] = field(default_factory=dict)
    limits: MoveLimits = field(default_factory=MoveLimits)
    ponder: bool | None = None  # None: as the match says

    def __post_init__(self) -> None:
        if not self.command or not self.command[0]:
            raise PlywiseError("an engine needs a command")
        if self.protocol not in (None, *PROTOCOLS):
            raise PlywiseError(f"unknown protocol {self.protocol!r}: choose uci or xboard")
        for text in (*self.options, *self.options.values()):
            if one_line(text) != text.strip():
                raise PlywiseError(f"an engine option cannot hold control characters: {text!r}")

    @property
    def label(self) -> str:
        """What messages call this engine."""
        return one_line(self.name or " ".join(self.command), 100)

    @classmethod
    def parse(cls, text: str) -> "EngineSpec":
        """
        >>> spec = EngineSpec.parse("./engine --quiet name='Old one' option.Hash=64")
        >>> spec.command, spec.name, spec.options
        (('./engine', '--quiet'), 'Old one', {'Hash': '64'})
        """
        if os.path.isfile(text):  # noqa: PTH113 (Path.is_file raises on over-long text)
            return cls((text,))
        words: list[str] = []
        options: dict[str, str] = {}
        settings: dict[str, Any] = {}
        for word in _split(text):
            setting = _SETTING.fullmatch(word)
            if not setting:
                words.append(word)
            elif setting[1] in ("cmd", "arg"):
                words.insert(0 if setting[1] == "cmd" else len(words), setting[2])
            elif setting[1].startswith("option."):
                options[setting[1].removeprefix("option.")] = setting[2]
            else:
                settings[setting[1]] = setting[2]
        return cls.from_settings({"cmd": words, "option": options, **settings})

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> "EngineSpec":
        """From `SETTINGS` by name, as a TOML table gives them."""
        for key in settings:
            if key not in SETTINGS:
                raise PlywiseError(f"unknown engine setting {key!r}: use {', '.join(SETTINGS)}")
        options = settings.get("option", {})
        if not isinstance(options, Mapping):
            raise PlywiseError("write an engine's option as option.NAME=VALUE")
        text = {key: _as_text(value) for key, value in settings.items()}
        if text.get("ponder", "true").lower() not in SWITCHES:
            raise PlywiseError(f"ponder must be true or false, not {text['ponder']!r}")
        return cls(
            command=(*_words(settings.get("cmd", [])), *_words(settings.get("arg", []))),
            name=one_line(text.get("name", "")) or None,
            folder=text.get("dir"),
            protocol=text["proto"].lower() if "proto" in text else None,
            options={name: _as_text(value) for name, value in options.items()},
            limits=MoveLimits(
                TimeControl.parse(text["tc"]) if "tc" in text else None,
                _number(text, "st", float),
                _number(text, "nodes", int),
                _number(text, "depth", int),
            ),
            ponder=SWITCHES.get(text.get("ponder", "").lower()),
        )


def _split(text: str) -> list[str]:
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.escape = ""  # a backslash belongs to a Windows path
    try:
        return list(lexer)
    except ValueError as error:
        raise PlywiseError(f"a quote is never closed in the engine {text!r}") from error


def _words(value: object) -> list[str]:
    return [_as_text(each) for each in (value if isinstance(value, list) else [value])]


def _as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _number(text: Mapping[str, str], key: str, kind: type[float]) -> Any:
    try:
        return kind(text[key]) if key in text else None
    except ValueError as error:
        wanted = "a whole number" if kind is int else "a number"
        raise PlywiseError(f"{key} must be {wanted}, not {text[key]!r}") from error
