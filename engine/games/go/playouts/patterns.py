"""The 3×3 patterns that are usually worth answering: hane, cuts, and their kin on the edge.

The choice of patterns follows Gelly, Wang, Munos and Teytaud's program MoGo.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from plywise.engine.games.go.playouts.board import BORDER, EMPTY, NEIGHBOURS, GoBoard
from plywise.engine.games.go.playouts.points import BLACK, WHITE
from plywise.engine.jit import U8, inline, table

COLORS = 4
# (right, up) from a point to its neighbours, in the order of `GoBoard.steps`.
OFFSETS = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))

# The move is at *. X and O are the two colors, either way round, and # is off the board.
# x is anything but X, o is anything but O, and ? is anything.
PICTURES = """
    XOX  XO.  XO?  XOO  XO?  XO?  ?X?  X.?  ?X?  ?XO  ?XO  ?OX
    .*.  .*.  X*.  .*.  O*o  O*.  O*O  O*?  x*O  ?*x  ?*o  X*O
    ???  ?.?  ?.?  ?.?  ???  ?o?  ooo  ###  ###  ###  ###  ###
"""


def _pattern_table() -> NDArray[np.uint8]:
    good = np.zeros((COLORS,) * NEIGHBOURS, np.uint8)
    anything = {BLACK, WHITE, EMPTY, BORDER}
    for x, o in ((BLACK, WHITE), (WHITE, BLACK)):
        meanings = {"X": {x}, "O": {o}, ".": {EMPTY}, "#": {BORDER}, "?": anything}
        meanings |= {"x": anything - {x}, "o": anything - {o}}
        for picture in _orientations():
            allowed = [sorted(meanings[picture[1 + up, 1 + right]]) for right, up in OFFSETS]
            good[np.ix_(*allowed)] = 1
    return good.ravel()


def _orientations() -> Iterator[NDArray[np.str_]]:
    for rows in zip(*map(str.split, PICTURES.strip().splitlines()), strict=True):
        for turns in range(4):
            picture = np.rot90(np.array([list(row) for row in rows]), turns)
            yield picture
            yield picture.T


PATTERNS = table(_pattern_table(), U8)


@inline
def matches_pattern(board: GoBoard, point: int) -> bool:
    pattern = 0
    for neighbour in range(NEIGHBOURS):
        pattern = pattern * COLORS + board.color[point + board.steps[neighbour]]
    return PATTERNS[pattern] == 1
