"""The phrases that explanations are made of."""

import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import chess

from plywise.engine.analysis.explanation.causes import MistakeCause
from plywise.engine.analysis.material import LineStep

LONGEST_TOLD = 3  # plies, so that with the move itself a sentence has four
DECISIVE = (MistakeCause.KING, MistakeCause.PASSER)  # these can cost far more than they seem worth
DOUBLED_ENDINGS = {"pins", "shuts", "gets", "puts", "wins"}


@dataclass(frozen=True)
class Reason:
    """Sentences without their stops. Only `remedy` gives the better move away."""

    cause: MistakeCause
    fault: str = ""
    remedy: str = ""
    is_partial: bool = False
    """Whether it is only one difference between the lines, which may not be the main one."""


class Reach(enum.IntEnum):
    """How far down a line an effect is still worth telling. No mistake "allows" castling."""

    CHOICE = 0
    REPLY = 1
    LINE = 2


@dataclass(frozen=True)
class Effect:
    cause: MistakeCause
    words: str
    """Such as "takes the open d-file"."""
    weight: int
    """Roughly what it is worth, in centipawns, before the evaluation has its say."""
    measure: Callable[[chess.Board], int] | None = None
    """Of what it brings about. Without one, it is enough that the other line lacks the move."""
    reach: Reach = Reach.LINE


def told(steps: Sequence[LineStep]) -> str:
    return " ".join(step.before.san(step.move) for step in steps)


def participle(phrase: str) -> str:
    """
    >>> participle("takes the open file"), participle("pins the knight"), participle("opens it")
    ('taking the open file', 'pinning the knight', 'opening it')
    """
    verb, _, rest = phrase.partition(" ")
    stem = verb[:-1] + verb[-2] if verb in DOUBLED_ENDINGS else verb[:-1].removesuffix("e")
    return f"{stem}ing {rest}".strip()


def stopped(*sentences: str) -> str:
    return " ".join(f"{each}." for each in sentences if each)
