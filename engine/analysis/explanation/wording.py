"""The phrases that explanations are made of."""

from collections.abc import Sequence
from dataclasses import dataclass

from plywise.engine.analysis.explanation.causes import MistakeCause
from plywise.engine.analysis.material import LineStep

LONGEST_TOLD = 3  # plies, so that with the move itself a sentence has four
DOUBLED_ENDINGS = {"pins", "shuts", "gets", "puts", "wins"}


@dataclass(frozen=True)
class Reason:
    """Sentences without their stops. Only `remedy` gives the better move away."""

    cause: MistakeCause
    fault: str = ""
    remedy: str = ""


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
