"""A game's evaluation graph, in characters."""

import math
from collections.abc import Sequence

from plywise.engine.analysis.review import ReviewedMove, winning_chances

ROWS_A_SIDE = 4
STEPS_A_ROW = 2
MARGIN = 8
WIDEST_PLY = 3
COLUMNS_BETWEEN_NUMBERS = 10
# A cell that is empty, half full or full.
ABOVE, BELOW, AXIS = " ▄█", " ▀█", "─"
ASCII_ABOVE, ASCII_BELOW, ASCII_AXIS = " .#", " '#", "-"


def evaluation_graph(moves: Sequence[ReviewedMove], width: int, ascii_only: bool) -> list[str]:
    """Winning chances after each move: White's rise above the axis, and Black's hang below it."""
    columns = min(max(width - MARGIN - 1, 1), len(moves) * WIDEST_PLY)
    # A column shows the last of its moves, so the graph ends as the game does.
    shown = [moves[math.ceil((n + 1) * len(moves) / columns) - 1] for n in range(columns)]
    leads = [(winning_chances(move.after) - 50) / 50 for move in shown]
    heights = [round(lead * ROWS_A_SIDE * STEPS_A_ROW) for lead in leads]
    above, below, axis = (
        (ASCII_ABOVE, ASCII_BELOW, ASCII_AXIS) if ascii_only else (ABOVE, BELOW, AXIS)
    )
    upper = [_row(heights, row, above) for row in reversed(range(ROWS_A_SIDE))]
    lower = [_row([-height for height in heights], row, below) for row in range(ROWS_A_SIDE)]
    numbers = "".join(
        f"{move.number:<{COLUMNS_BETWEEN_NUMBERS}}" for move in shown[:-2:COLUMNS_BETWEEN_NUMBERS]
    )
    rows = [*upper, axis * columns, *lower, numbers]
    labels = {0: "White", ROWS_A_SIDE: "even", 2 * ROWS_A_SIDE: "Black", len(rows) - 1: "move"}
    return [f"{labels.get(n, ''):>{MARGIN - 1}} {row}".rstrip() for n, row in enumerate(rows)]


def _row(heights: list[int], row: int, cells: str) -> str:
    return "".join(cells[min(max(h - row * STEPS_A_ROW, 0), STEPS_A_ROW)] for h in heights)
