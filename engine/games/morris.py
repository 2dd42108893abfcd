"""Nine Men's Morris. `rules.morris` has the rules."""

import functools
import re
from collections.abc import Hashable
from typing import NamedTuple

from plywise.engine.games.boards import holds
from plywise.engine.games.rules import morris
from plywise.engine.games.rules.morris import (
    BASE,
    BLACK,
    BUCKETS,
    MEN,
    NAMES,
    NOWHERE,
    POINTS,
    WHITE,
    MorrisBoard,
)
from plywise.engine.strategies.compiled import CompiledGame

PICTURE = """\
 7  .-----------.-----------.
    |           |           |
 6  |   .-------.-------.   |
    |   |       |       |   |
 5  |   |   .---.---.   |   |
    |   |   |       |   |   |
 4  .---.---.       .---.---.
    |   |   |       |   |   |
 3  |   |   .---.---.   |   |
    |   |       |       |   |
 2  |   .-------.-------.   |
    |           |           |
 1  .-----------.-----------.
    a   b   c   d   e   f   g"""


class MorrisMove(NamedTuple):
    start: int | None  # None when placing
    end: int
    removed: int | None = None


class MorrisPosition(NamedTuple):
    men: tuple[int, int] = (0, 0)
    unplaced: int = 2 * MEN  # of both players together
    player: int = WHITE
    earlier: tuple[tuple[int, int], ...] = ()  # since the last placement or mill


class Morris(CompiledGame[MorrisPosition, MorrisMove]):
    """Nine Men's Morris: make rows of three to take your opponent's men."""

    rules = morris
    player_names = ("White (W)", "Black (B)")
    state_count = 1e10

    def initial_state(self) -> MorrisPosition:
        return MorrisPosition()

    def board_of(self, state: MorrisPosition) -> MorrisBoard:
        board = MorrisBoard()
        (board.men[WHITE], board.men[BLACK]), board.unplaced, board.player, earlier = state
        for ply, (white, black) in enumerate(earlier):
            board.earlier[ply] = white | black << POINTS
            board.tallies[board.earlier[ply] % BUCKETS] += 1
        board.quiet_plies = len(earlier)
        return board

    def state_of(self, board: MorrisBoard, before: MorrisPosition) -> MorrisPosition:
        men, earlier = (board.men[WHITE], board.men[BLACK]), (*before.earlier, before.men)
        earlier = earlier[len(earlier) - board.quiet_plies :]
        return MorrisPosition(men, board.unplaced, board.player, earlier)

    def action_of(self, move: int) -> MorrisMove:
        return _decoded(move)

    def features(self, state: MorrisPosition) -> Hashable:
        player, is_placing, can_close, *men = self.numbered_features(state)
        return player, bool(is_placing), bool(can_close), *men

    def action_name(self, state: MorrisPosition, action: MorrisMove) -> str:
        start = "" if action.start is None else f"{NAMES[action.start]}-"
        removed = "" if action.removed is None else f"x{NAMES[action.removed]}"
        return start + NAMES[action.end] + removed

    def render(self, state: MorrisPosition) -> str:
        white, black = state.men
        marks = ("W" if holds(white, p) else "B" if holds(black, p) else "." for p in range(POINTS))
        board = re.sub(r"\.", lambda _: next(marks), PICTURE)
        in_hand = f"\nTo place: White {_in_hand(state, WHITE)}, Black {_in_hand(state, BLACK)}"
        return board + in_hand if state.unplaced else board


@functools.cache
def _decoded(move: int) -> MorrisMove:
    start, end, removed = move % BASE, move // BASE % BASE, move // BASE**2
    return MorrisMove(
        None if start == NOWHERE else start, end, None if removed == NOWHERE else removed
    )


def _in_hand(state: MorrisPosition, player: int) -> int:
    return (state.unplaced + player) // 2
