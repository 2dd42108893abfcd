"""A game's evaluation graph, in characters."""

import math
from collections.abc import Sequence

from plywise.engine.analysis.review import Review

ROWS_A_SIDE = 4
STEPS_A_ROW = 2
MARGIN = 8
WIDEST_PLY = 3
COLUMNS_BETWEEN_NUMBERS = 10
# A cell that is empty, half full or full.
ABOVE, BELOW, AXIS = " ▄█", " ▀█", "─"
ASCII_ABOVE, ASCII_BELOW, ASCII_AXIS = " .#", " '#", "-"
EIGHTHS = " ▁▂▃▄▅▆▇█"


def evaluation_graph(review: Review, width: int, ascii_only: bool) -> list[str]:
    """Winning chances after each move: White's rise above the axis, and Black's hang below it."""
    shown = moves_shown(len(review.moves), width - MARGIN - 1)
    upper, lower = bars([review.chances[index + 1] for index in shown], ROWS_A_SIDE, ascii_only)
    numbers = "".join(
        f"{review.moves[index].number:<{COLUMNS_BETWEEN_NUMBERS}}"
        for index in shown[:-2:COLUMNS_BETWEEN_NUMBERS]
    )
    rows = [*upper, (ASCII_AXIS if ascii_only else AXIS) * len(shown), *lower, numbers]
    labels = {0: "White", ROWS_A_SIDE: "even", 2 * ROWS_A_SIDE: "Black", len(rows) - 1: "move"}
    return [f"{labels.get(n, ''):>{MARGIN - 1}} {row}".rstrip() for n, row in enumerate(rows)]


def moves_shown(plies: int, width: int) -> list[int]:
    """Each column's move, from 0. It is the last of its share, so a graph ends as its game does."""
    columns = min(max(width, 1), plies * WIDEST_PLY)
    return [math.ceil((n + 1) * plies / columns) - 1 for n in range(columns)]


def bars(chances: Sequence[float], rows: int, ascii_only: bool) -> tuple[list[str], list[str]]:
    """So many rows above the axis, and as many below."""
    heights = [round((each - 50) / 50 * rows * STEPS_A_ROW) for each in chances]
    above, below = (ASCII_ABOVE, ASCII_BELOW) if ascii_only else (ABOVE, BELOW)
    upper = [_row(heights, row, above) for row in reversed(range(rows))]
    return upper, [_row([-height for height in heights], row, below) for row in range(rows)]


def area(chances: Sequence[float], rows: int) -> list[str]:
    """Filled from the bottom, which is finer than `bars` but needs a background to be read.

    >>> area([0, 25, 50, 100], 2)
    ['   █', ' ▄██']
    """
    heights = [round(each / 100 * rows * (len(EIGHTHS) - 1)) for each in chances]
    return [_row(heights, row, EIGHTHS) for row in reversed(range(rows))]


def _row(heights: list[int], row: int, cells: str) -> str:
    steps = len(cells) - 1
    return "".join(cells[min(max(height - row * steps, 0), steps)] for height in heights)
