"""A game's tags and its PGN, for those who store it."""

from typing import NamedTuple

import chess.pgn

from plywise.engine.files.pgn.writing import pgn_text
from plywise.engine.files.text import safe


class WholeGame(NamedTuple):
    tags: dict[str, str]  # by their names in small letters
    pgn: str  # ends in a blank line


def plain_game(lines: list[str]) -> WholeGame:
    """One that the kernel has read, whose tags are as plain as can be. It stays as written."""
    lines, tags, count = [line for line in map(str.strip, lines) if line], {}, 0
    if not "".join(lines).isprintable():
        lines = list(map(safe, lines))
    while lines[count][0] == "[":
        name, _, value = lines[count][1:].partition(" ")
        tags[name.lower()], count = value[1:-2], count + 1
    # To many readers, a line that begins with one of these is no part of the moves.
    moves = "\n".join(lines[count:]).replace("\n%", " %").replace("\n[", " [")
    return WholeGame(tags, "\n".join([*lines[:count], "", moves, "\n"]))


def whole_game(game: chess.pgn.Game) -> WholeGame:
    return WholeGame({name.lower(): value for name, value in game.headers.items()}, pgn_text(game))
