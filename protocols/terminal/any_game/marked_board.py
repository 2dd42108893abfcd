"""Writes a number for each move into a game's own picture, on the cell that the move fills."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

from plywise.engine.strategies.game import AnyGame

EMPTY = "._- "


def marked_board(game: AnyGame, state: Any, marks: Mapping[Any, str]) -> list[str]:
    """The plain picture, unless most of the moves fill a cell of their own."""
    rows = str(game.render(state)).splitlines()
    cells = {
        cell: mark
        for action, mark in marks.items()
        if (cell := _filled(rows, str(game.render(game.result(state, action))).splitlines()))
    }
    if 2 * len(cells) <= len(marks):
        return rows
    width = max(map(len, cells.values()))
    first, last = min(column for _, column in cells), max(map(len, rows))
    # The board's columns are those of the marks, and any others that stand alone.
    used = {column for row in rows for column, letter in enumerate(row) if letter != " "}
    alone = {column for column in used if not {column - 1, column + 1} & used}
    wide = {column for _, column in cells} | alone & set(range(first % 2, last, 2))
    return [
        "".join(
            cells.get((y, x), letter).center(width) if x in wide else letter
            for x, letter in enumerate(row)
        ).rstrip()
        for y, row in enumerate(rows)
    ]


def _filled(before: list[str], after: list[str]) -> tuple[int, int] | None:
    """The row and column of the one piece that is new, and has not just moved there."""
    changes = [
        ((y, x), old, new)
        for y, pair in enumerate(zip(before, after, strict=False))
        for x, (old, new) in enumerate(zip_longest(*pair, fillvalue=" "))
        if old != new
    ]
    filled = [(cell, new) for cell, old, new in changes if old in EMPTY and new not in EMPTY]
    if len(filled) != 1 or any(old == filled[0][1] for _, old, _ in changes):
        return None
    row, column = filled[0][0]
    return (row, column) if column < len(before[row]) else None
