"""Splits a command line of fastchess or cutechess-cli into flags, and tells whose it is."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from plywise.engine.errors import PlywiseError

FASTCHESS, CUTECHESS = DIALECTS = ("fastchess", "cutechess")

_THEIRS = re.compile(r"-[A-Za-z][\w-]+")
# Each is matched against a flag and one of its words.
_ONLY_FASTCHESS = re.compile(
    r"-(engine|each) (args|plies)=|-(pgnout|epdout) file=|-sprt model=|-tournament roundrobin"
    r"|-(log|output|report|use-affinity|force-concurrency|autosaveinterval|tbadjudicate) "
    r"|-(scoreinterval|check-mate-pvs|testEnv|crc32|config|\w+-ms) "
)
_ONLY_CUTECHESS = re.compile(
    r"-(engine|each) (conf|initstr|book)=|-(resultformat|outcomeinterval) "
)
_USUAL_IN_CUTECHESS = re.compile(
    r"-(engine|each) (arg=|stderr=|ponder$|proto=xboard|restart=auto)|-(pgnout|epdout) [^=]+$"
    r"|-tournament round-robin|-(debug|bookmode) |-games ([3-9]|\d\d)"
)


@dataclass
class Flag:
    name: str
    words: list[str] = field(default_factory=list)

    def refusal(self, reason: str, word: str = "") -> PlywiseError:
        return PlywiseError(f"{f'{self.name} {word}'.strip()} is not supported: {reason}")

    @property
    def value(self) -> str:
        if len(self.words) != 1:
            raise PlywiseError(f"{self.name} takes one value, and has {len(self.words)}")
        return self.words[0]

    @property
    def number(self) -> int:
        return whole(self.value, self.name)

    def settings(self, *known: str) -> dict[str, str]:
        """Its words, each of which must be NAME=VALUE with one of the `known` names."""
        for word in self.words:
            if "=" not in word or word.partition("=")[0] not in known:
                raise self.refusal(f"it takes {', '.join(f'{name}=' for name in known)}", word)
        return dict(word.split("=", 1) for word in self.words)

    def choice(self, word: str, choices: Collection[str], setting: str = "") -> str:
        if word not in choices:
            shown = f"{setting}={word}" if setting else word
            raise self.refusal(f"use {' or '.join(choices)}", shown)
        return word


def whole(text: str, place: str) -> int:
    if not re.fullmatch(r"[0-9]{1,20}", text):
        raise PlywiseError(f"{place} needs a whole number, not {text!r}")
    return int(text)


def is_theirs(arguments: Sequence[str]) -> bool:
    return (
        "-engine" in arguments or "-each" in arguments or any(map(_THEIRS.fullmatch, arguments[:1]))
    )


def split(arguments: Sequence[str]) -> tuple[list[Flag], list[str]]:
    """Their flags, and the words that are ours already.

    >>> split(["-rounds", "5", "--sprt", "-5", "0", "-repeat"])
    ([Flag(name='-rounds', words=['5']), Flag(name='-repeat', words=[])], ['--sprt', '-5', '0'])
    """
    flags, ours = list[Flag](), list[str]()
    words = ours
    for word in arguments:
        if _THEIRS.fullmatch(word):
            flags.append(Flag(word))
            words = flags[-1].words
        else:
            words = ours if word.startswith("--") or word == "-h" else words
            words.append(word)
    return flags, ours


def dialect_of(flags: Sequence[Flag]) -> str:
    """A line that both would take, and that has no habit of cutechess-cli's, is fastchess's."""
    pairs = [f"{flag.name} {word}" for flag in flags for word in flag.words or [""]]
    if any(map(_ONLY_CUTECHESS.match, pairs)):
        return CUTECHESS
    names_a_protocol = any(" proto=" in pair for pair in pairs)  # as cutechess-cli demands
    if not names_a_protocol or any(map(_ONLY_FASTCHESS.match, pairs)):
        return FASTCHESS
    return CUTECHESS if any(map(_USUAL_IN_CUTECHESS.match, pairs)) else FASTCHESS
