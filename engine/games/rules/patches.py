"""The patches of Patchwork, in every way that each can be turned or flipped."""

from itertools import accumulate

import numpy as np

from plywise.engine.jit import U8, U16, grid, table

# Cost, time, buttons, and rows from the top. The last is the single square from the time track.
_FACTS = """
    2 1 0 ##             2 2 0 ###            3 3 1 ####           7 1 1 #####
    6 5 2 ##/##          2 2 0 ##./###        10 5 3 ##../####     7 4 2 .##./####
    4 2 0 ###./.###      8 6 3 .##/.##/##.    1 2 0 #.#/###        1 5 1 #..#/####
    3 6 2 #.#/###/.#.    2 2 0 ###/.#.        5 5 2 ###/.#./.#.    7 2 2 #.../####/#...
    0 3 1 .#../####/.#.. 4 2 1 #../###        4 6 2 #../###        10 3 2 #.../####
    3 4 1 .#../####      5 4 2 .#./###/.#.    1 4 1 ..#../#####/..#..
    5 3 1 .##./####/.##. 2 3 0 #.#/###/#.#    3 1 0 .#/##          1 3 0 .#/##
    3 2 1 ##./.##        7 6 3 ##./.##        2 3 1 ###./..##      1 2 0 ...#/####/#...
    2 1 0 ..#./####/.#.. 10 4 3 ..#/.##/##.   0 0 0 #
""".split()  # noqa: SIM905
PATCHES = 33
SMALLEST, LEATHER = 0, PATCHES
LONGEST = 5

Picture = tuple[str, ...]


def _turnings(rows: str) -> list[Picture]:
    cells = np.array([list(row) for row in rows.split("/")])
    turned = [np.rot90(side, -turns) for side in (cells, np.fliplr(cells)) for turns in range(4)]
    return list(dict.fromkeys(tuple(map("".join, each)) for each in turned))


TURNINGS = [_turnings(rows) for rows in _FACTS[3::4]]
COST, TIME, INCOME = (table(map(int, _FACTS[field::4]), U8) for field in range(3))
AREA = table((rows.count("#") for rows in _FACTS[3::4]), U8)

# A shape is one turning of one patch. Each patch's shapes are numbered together.
PICTURES = [picture for turnings in TURNINGS for picture in turnings]
FIRST_SHAPE = table(accumulate(map(len, TURNINGS), initial=0))
PATCH_OF = table((patch for patch, turnings in enumerate(TURNINGS) for _ in turnings), U8)
SHAPE_WIDTH = table((len(picture[0]) for picture in PICTURES), U8)
SHAPE_HEIGHT = table(map(len, PICTURES), U8)
SHAPE_ROWS = grid(
    (
        [sum(1 << x for x, mark in enumerate(row) if mark == "#") for row in picture]
        + [0] * (LONGEST - len(picture))
        for picture in PICTURES
    ),
    U16,
)
