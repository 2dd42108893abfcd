"""How a user names an engine: a command, and settings of its own."""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from plywise.engine.errors import PlywiseError
from plywise.engine.files.text import one_line
from plywise.protocols.arena.clock import LONGEST_TIME, MoveLimits, TimeControl

PROTOCOLS = ("uci", "xboard")
TABLES = ("option", "env")  # settings that are written TABLE.NAME=VALUE
SETTINGS = (
    *("cmd", "arg", "name", "dir", "proto"),
    *("tc", "st", "nodes", "depth", "margin", "ponder", "restart", "stderr", "init", *TABLES),
)
SWITCHES = {"true": True, "on": True, "1": True, "false": False, "off": False, "0": False}

_SETTING = re.compile(r"((?:option|env)\.[^=]+|[A-Za-z]+)=(.*)", re.DOTALL)


@dataclass(frozen=True)
class EngineSpec:
    command: tuple[str, ...]
    name: str | None = None  # None: what the engine calls itself
    folder: str | None = None
    protocol: str | None = None  # None: detect it
    options: Mapping[str, str] = field(default_factory=dict)
    limits: MoveLimits = field(default_factory=MoveLimits)
    ponder: bool | None = None  # None: as the match says
    restart: bool = False  # for every game
    environment: Mapping[str, str] = field(default_factory=dict)  # on top of the host's
    margin: float | None = None  # seconds by which a move may be late; None: as the match says
    error_file: str | None = None  # gets what it writes to stderr
    skips_unknown_options: bool = False  # otherwise one that it does not declare is refused
    init: str = ""  # lines that it is sent before the handshake, with `\n` between them

    def __post_init__(self) -> None:
        if not self.command or not self.command[0]:
            raise PlywiseError("an engine needs a command")
        if self.protocol not in (None, *PROTOCOLS):
            raise PlywiseError(f"unknown protocol {self.protocol!r}: choose uci or xboard")
        if not 0 <= (self.margin or 0) <= LONGEST_TIME:
            raise PlywiseError(f"an engine's margin must be from 0 to {LONGEST_TIME:,} seconds")
        for text in (*self.options, *self.options.values()):
            if one_line(text) != text.strip():
                raise PlywiseError(f"an engine option cannot hold control characters: {text!r}")

    @property
    def label(self) -> str:
        """What messages call this engine."""
        return one_line(self.name or " ".join(self.command), 100)

    def __str__(self) -> str:
        """Without its name and protocol: what can tell it from another of the same name."""
        settings = {"dir": self.folder, "ponder": self.ponder, "restart": self.restart or None}
        settings["init"] = self.init or None
        words = [*self.command, *str(self.limits).split()]
        words += [] if self.margin is None else [f"margin={self.margin:g}"]
        words += [
            f"{name}={_as_text(value)}" for name, value in settings.items() if value is not None
        ]
        for table, values in zip(TABLES, (self.options, self.environment), strict=True):
            words += [f"{table}.{name}={value}" for name, value in values.items()]
        return one_line(shlex.join(words))

    @property
    def program(self) -> str:
        """All that starts its process, as `parse` takes it."""
        words = [f"arg={word}" if _SETTING.fullmatch(word) else word for word in self.command]
        words += [f"env.{name}={value}" for name, value in self.environment.items()]
        return shlex.join([*words, *([f"dir={self.folder}"] if self.folder else [])])

    def given(self, *settings: str) -> list[str]:
        """Those of `settings` that this specification has, as they are written.

        >>> EngineSpec.parse("./engine tc=1 depth=3").given("tc", "ponder")
        ['tc=']
        """
        has = {
            "tc": self.limits.time_control,
            "st": self.limits.move_time,
            "ponder": self.ponder,
            "restart": self.restart,
            "proto=xboard": self.protocol == "xboard",
        }
        return [name if "=" in name else f"{name}=" for name in settings if has[name]]

    def refuse(self, *settings: str, place: str) -> None:
        """Raise `PlywiseError` for any of `settings`, which mean nothing in `place`."""
        if given := self.given(*settings):
            raise PlywiseError(f"{self.label}: {' and '.join(given)} cannot be used {place}")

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
        settings: dict[str, Any] = {table: {} for table in TABLES}
        for word in split_words(text):
            setting = _SETTING.fullmatch(word)
            if not setting:
                words.append(word)
            elif setting[1] in ("cmd", "arg"):
                words.insert(0 if setting[1] == "cmd" else len(words), setting[2])
            elif "." in setting[1]:
                table, _, name = setting[1].partition(".")
                settings[table][name] = setting[2]
            elif setting[1] in TABLES:
                raise PlywiseError(f"write an engine's {setting[1]} as {setting[1]}.NAME=VALUE")
            else:
                settings[setting[1]] = setting[2]
        return cls.from_settings({"cmd": words, **settings})

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> "EngineSpec":
        """From `SETTINGS` by name, as a TOML table gives them."""
        for key in settings:
            if key not in SETTINGS:
                raise PlywiseError(f"unknown engine setting {key!r}: use {', '.join(SETTINGS)}")
        text = {key: _as_text(value) for key, value in settings.items()}
        return cls(
            command=(*_words(settings.get("cmd", [])), *_words(settings.get("arg", []))),
            name=one_line(text.get("name", "")) or None,
            folder=text.get("dir"),
            protocol=text["proto"].lower() if "proto" in text else None,
            options=_table(settings, "option"),
            limits=MoveLimits(
                TimeControl.parse(text["tc"]) if "tc" in text else None,
                _number(text, "st", float),
                _number(text, "nodes", int),
                _number(text, "depth", int),
            ),
            ponder=_switch(text, "ponder"),
            restart=bool(_switch(text, "restart")),
            environment=_table(settings, "env"),
            margin=_number(text, "margin", float),
            error_file=text.get("stderr"),
            init=text.get("init", ""),
        )


def split_words(text: str) -> list[str]:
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


def _table(settings: Mapping[str, Any], key: str) -> dict[str, str]:
    if not isinstance(table := settings.get(key, {}), Mapping):
        raise PlywiseError(f"write an engine's {key} as {key}.NAME=VALUE")
    return {name: _as_text(value) for name, value in table.items()}


def _switch(text: Mapping[str, str], key: str) -> bool | None:
    if key in text and text[key].lower() not in SWITCHES:
        raise PlywiseError(f"{key} must be true or false (on or off), not {text[key]!r}")
    return SWITCHES.get(text.get(key, "").lower())


def _number(text: Mapping[str, str], key: str, kind: type[float]) -> Any:
    try:
        return kind(text[key]) if key in text else None
    except ValueError as error:
        wanted = "a whole number" if kind is int else "a number"
        raise PlywiseError(f"{key} must be {wanted}, not {text[key]!r}") from error
