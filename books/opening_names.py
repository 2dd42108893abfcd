"""The names of openings, known by position so that transpositions count."""

import functools
from importlib import resources
from typing import NamedTuple

import chess

DEEPEST_PLY = 40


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
    return _names().get(board.epd())


@functools.cache
def _names() -> dict[str, OpeningName]:
    text = (resources.files(__package__) / "data" / "openings.tsv").read_text(encoding="utf-8")
    rows = (line.split("\t") for line in text.splitlines() if not line.startswith("#"))
    return {epd: OpeningName(eco, name) for eco, name, epd in rows}
