"""From `-engine` and `-each` to an engine as `plywise match` takes it."""

import os
import shlex
from collections.abc import Sequence

from plywise.cli.match.dialects.flags import Flag, whole
from plywise.engine.errors import PlywiseError
from plywise.protocols.arena.engine_spec import split_words

ALIKE = ("cmd", "name", "dir", "proto", "tc", "st", "nodes", "depth", "restart", "stderr", "ponder")
LIMITS = ("tc", "st", "nodes", "depth")
INFINITE = ("inf", "infinite")
REFUSED = {
    "conf": "give the engine's cmd=, dir= and options here",
    "book": "give -openings a Polyglot book for both engines",
    "bookdepth": "give -openings a Polyglot book, and plies=",
    "initstr": "use option.NAME=, or a script that starts the engine",
    "trust": "results are always checked against the rules",
    "whitepov": "scores must be for the side to move",
}


def engine_from(flags: Sequence[Flag]) -> str:
    """An `-engine` and then every `-each`, which overrides it in both programs.

    >>> engine_from([Flag("-engine", ["cmd=./new", "args=-t 2"]), Flag("-each", ["plies=4"])])
    'arg=-t arg=2 cmd=./new depth=4'
    """
    settings, arguments = dict[str, str](), list[str]()
    for flag in flags:
        for word in flag.words:
            name, has_value, value = word.partition("=")
            if name in REFUSED:
                raise flag.refusal(REFUSED[name], word)
            if not has_value and name != "ponder":
                raise flag.refusal("write NAME=VALUE, in quotes if it has spaces", word)
            if name in ("arg", "args"):
                arguments += [value] if name == "arg" else split_words(value)
            elif name == "timemargin":
                settings["margin"] = str(whole(value, name) / 1000)
            elif name in (*ALIKE, "plies") or name.startswith("option."):
                settings["depth" if name == "plies" else name] = value if has_value else "true"
            else:
                raise flag.refusal("there is no such setting of an engine", word)
    if not (command := settings.get("cmd", "").strip()):
        raise PlywiseError("each -engine needs cmd=")
    # cutechess-cli lets the program's arguments stand in its command.
    if not any(os.path.isfile(os.path.join(at, command)) for at in (".", settings.get("dir", "."))):  # noqa: PTH113, PTH118 (Path's can raise)
        settings["cmd"], *more = split_words(command)
        arguments = [*more, *arguments]
    if settings.get("restart") == "auto":
        del settings["restart"]
    _mend_limits(settings)
    words = [*(("arg", each) for each in arguments), *settings.items()]
    return shlex.join(f"{name}={value}" for name, value in words)


def _mend_limits(settings: dict[str, str]) -> None:
    moves, _, time = settings.get("tc", "").rpartition("/")
    if time in INFINITE:
        del settings["tc"]
    elif moves in (*INFINITE, "0"):
        settings["tc"] = time
    for name in LIMITS:
        if settings.get(name) == "0":
            del settings[name]
    if settings.keys().isdisjoint(LIMITS):
        raise PlywiseError(
            f"the engine {settings['cmd']} needs a finite tc=, st=, nodes= or depth="
        )
