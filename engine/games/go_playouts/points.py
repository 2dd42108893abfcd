"""The players and points of Go. Points are numbered row by row, inside a border one point wide."""

from typing import NamedTuple

BLACK, WHITE = 0, 1
PASS = 0  # a corner of the border, so never a point
MIN_SIZE, MAX_SIZE = 2, 19

Stones = tuple[int, int]  # Black's points and White's


class GoPosition(NamedTuple):
    stones: Stones = (0, 0)
    player: int = BLACK
    passes: int = 0
    last_move: int = PASS
    move_before: int = PASS
    earlier: tuple[Stones, ...] = ()
