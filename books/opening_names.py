"""The names of openings, known by position so that transpositions count."""

import functools
import itertools
from importlib import resources
from typing import NamedTuple

import chess

from plywise.engine.errors import PlywiseError

DEEPEST_PLY = 40
OTHER_NAMES = {
    "Ruy Lopez": "Spanish",
    "Petrov's Defense": "Petroff's Russian",
    "Benko Gambit": "Volga",
}


class OpeningName(NamedTuple):
    eco: str
    name: str

    def __str__(self) -> str:
        return f"{self.eco} {self.name}"


def opening_name(board: chess.Board) -> OpeningName | None:
    """The name of the game's latest position that has one."""
    replay = board.root()
    name = name_of_position(replay)
    for move in board.move_stack[:DEEPEST_PLY]:
        replay.push(move)
        name = name_of_position(replay) or name
    return name


def name_of_position(board: chess.Board) -> OpeningName | None:
    return named_positions().get(board.epd())


def names_with(text: str) -> list[str]:
    """The names that hold every word of `text`. Raises `PlywiseError` if there is none.

    >>> names_with("grunfeld defence stockholm")
    ['Grünfeld Defense: Stockholm Variation']
    """
    from plywise.engine.files.pgn.players import spellings
    from plywise.engine.files.records import quoted

    wanted = spellings(f"{text.lower().replace('defence', 'defense').replace(':', ' ')} ,")
    names = [
        name
        for name in sorted({each.name for each in named_positions().values()})
        for other in [OTHER_NAMES.get(name.partition(":")[0], "")]
        for spelt in [" ".join(itertools.chain([""], *spellings(f"{name} {other} ,")))]
        if any(all(f" {word}" in spelt for word in words) for words in wanted)
    ]
    if not names:
        raise PlywiseError(f"no opening has {quoted(text)} in its name")
    return names


@functools.cache
def named_positions() -> dict[str, OpeningName]:
    """By EPD."""
    text = (resources.files(__package__) / "data" / "openings.tsv").read_text(encoding="utf-8")
    rows = (line.split("\t") for line in text.splitlines() if not line.startswith("#"))
    return {epd: OpeningName(eco, name) for eco, name, epd in rows}
