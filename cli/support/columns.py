"""Plain tables, which are never wrapped or cut, whatever the terminal's width."""

from collections.abc import Sequence

from rich.cells import cell_len

from plywise.engine.files.text import one_line


def in_columns(rows: Sequence[Sequence[object]], left: int = 0) -> list[str]:
    """Every column is set to the right but the one at `left`.

    >>> in_columns([["Name", "Games"], ["Tal", 8]])
    ['Name  Games', 'Tal       8']
    """
    cells = [[one_line(str(cell)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(column: int, cell: str) -> str:
        padding = " " * (widths[column] - cell_len(cell))
        return cell + padding if column == left else padding + cell

    return ["  ".join(padded(*each) for each in enumerate(row)).rstrip() for row in cells]
