"""Pieces drawn in half blocks, for squares too large for one character."""

import functools
from importlib import resources

import chess

BLOCKS = {(False, False): " ", (True, False): "▀", (False, True): "▄", (True, True): "█"}
SCALES = (1, 2, 3)


@functools.cache
def sprite(kind: chess.PieceType, width: int, height: int) -> list[str] | None:
    """The rows of a square of so many characters, or None if no drawing fits in it."""
    drawings = [_enlarged(size[kind], scale) for size in _drawings() for scale in SCALES]
    pixels = max((each for each in drawings if len(each) < 2 * height), key=len, default=None)
    if not pixels:
        return None
    spare = 2 * height - len(pixels)
    rows = [""] * (spare - spare // 2) + pixels + [""] * (spare // 2)
    rows = [row.center(width) for row in rows]
    return [
        "".join(BLOCKS[upper == "#", lower == "#"] for upper, lower in zip(*pair, strict=True))
        for pair in zip(rows[::2], rows[1::2], strict=True)
    ]


def _enlarged(pixels: list[str], scale: int) -> list[str]:
    return ["".join(pixel * scale for pixel in row) for row in pixels for _ in range(scale)]


@functools.cache
def _drawings() -> list[dict[chess.PieceType, list[str]]]:
    """The file has a paragraph for each size, with the pieces side by side from pawn to king."""
    text = (resources.files(__package__) / "data" / "pieces.txt").read_text(encoding="utf-8")
    sizes = [[line.split() for line in each.splitlines()] for each in text.split("\n\n")]
    return [
        {kind: [row[kind - chess.PAWN] for row in rows] for kind in chess.PIECE_TYPES}
        for rows in sizes
    ]
