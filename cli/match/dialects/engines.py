"""From `-engine` and `-each` to an engine as `plywise match` takes it."""

import os
import re
import shlex
from collections.abc import Sequence

from plywise.cli.match.dialects.configurations import configured
from plywise.cli.match.dialects.flags import Flag, whole
from plywise.engine.errors import PlywiseError
from plywise.protocols.arena.engine_spec import split_words

ALIKE = ("cmd", "name", "dir", "proto", "tc", "st", "nodes", "depth", "restart", "stderr", "ponder")
LIMITS = ("tc", "st", "nodes", "depth")
INFINITE = ("inf", "infinite")
BOOK = ("book", "bookdepth")
REFUSED = {
    **dict.fromkeys(BOOK, "all engines share one book, so give it to -each, with no -openings"),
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
        names = [word.removeprefix("conf=") for word in flag.words if word.startswith("conf=")]
        own = [word for word in flag.words if not word.startswith("conf=")]
        for word in [*(word for name in names for word in configured(name)), *own]:
            name, has_value, value = word.partition("=")
            if name in REFUSED:
                raise flag.refusal(REFUSED[name], word)
            if not has_value and name != "ponder" and not name.startswith("option."):
                raise flag.refusal("write NAME=VALUE, in quotes if it has spaces", word)
            if name in ("arg", "args"):
                arguments += [value] if name == "arg" else split_words(value)
            elif name == "initstr":
                settings["init"] = r"\n".join(filter(None, [settings.get("init"), value]))
            elif name == "timemargin":
                settings["margin"] = str(whole(value, name) / 1000)
            elif name in (*ALIKE, "plies") or name.startswith("option."):
                settings["depth" if name == "plies" else name] = value if has_value else "true"
            else:
                raise flag.refusal("there is no such setting of an engine", word)
    if not (command := settings.get("cmd", "").strip()):
        raise PlywiseError("each -engine needs cmd= or conf=")
    # cutechess-cli lets the program's arguments stand in its command.
    if not any(os.path.isfile(os.path.join(at, command)) for at in (".", settings.get("dir", "."))):  # noqa: PTH113, PTH118 (Path's can raise)
        settings["cmd"], *more = split_words(command)
        arguments = [*more, *arguments]
    if settings.get("restart") == "auto":
        del settings["restart"]
    _mend_limits(settings)
    words = [*(("arg", each) for each in arguments), *settings.items()]
    return shlex.join(f"{name}={value}" for name, value in words)


def shared_book(each: Sequence[Flag]) -> list[str]:
    """Takes a Polyglot book out of the `-each` flags, and gives our words for it."""
    pairs = (word.partition("=") for flag in each for word in flag.words)
    found = {name: value for name, _, value in pairs if name in BOOK}
    for flag in each:
        flag.words = [word for word in flag.words if word.partition("=")[0] not in BOOK]
    if "book" not in found:
        return []
    plies = 2 * whole(found.get("bookdepth", "1000"), "bookdepth=")
    return [f"--openings={found['book']}", f"--plies={plies}"]


def _mend_limits(settings: dict[str, str]) -> None:
    if "tc" in settings:
        settings["tc"] = re.sub(r"(?<=\d)s\b", "", settings["tc"])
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
