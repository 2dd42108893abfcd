"""Nine Men's Morris.

Each player places nine men, then slides them along the lines, and with three left may fly to any
point. Closing a mill (or two at once) removes one enemy man, from a mill only if all are in mills.
A player with two men, or with no move, loses. A third repetition draws, and so do 50 moves each
without a mill.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from random import Random
from typing import NamedTuple

from plywise.engine.games.boards import holds, members, point_set
from plywise.engine.strategies.game import Game, Utilities, from_lead

WHITE, BLACK = 0, 1
MEN, FLYING_MEN = 9, 3
QUIET_PLIES = 100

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
ROWS = (
    "a7 d7 g7",
    "b6 d6 f6",
    "c5 d5 e5",
    "a4 b4 c4",
    "e4 f4 g4",
    "c3 d3 e3",
    "b2 d2 f2",
    "a1 d1 g1",
)
NAMES = [name for row in ROWS for name in row.split()]
POINTS = range(len(NAMES))
# Read along the rows or down the columns, every three points in turn make a line.
LINES = [
    order[start : start + 3]
    for order in (list(POINTS), sorted(POINTS, key=NAMES.__getitem__))
    for start in POINTS[::3]
]
MILLS = [point_set(line) for line in LINES]
MILLS_THROUGH = [[mill for mill in MILLS if holds(mill, point)] for point in POINTS]
LINKS = [link for line in LINES for link in pairwise(line)]
NEIGHBOURS = [point_set(sum(link) - p for link in LINKS if p in link) for p in POINTS]
BOARD = point_set(POINTS)


class MorrisMove(NamedTuple):
    start: int | None  # None when placing
    end: int
    removed: int | None = None


class MorrisPosition(NamedTuple):
    men: tuple[int, int] = (0, 0)
    unplaced: int = 2 * MEN  # of both players together
    player: int = WHITE
    earlier: tuple[tuple[int, int], ...] = ()  # since the last placement or mill


class Morris(Game[MorrisPosition, MorrisMove]):
    """Nine Men's Morris: make rows of three to take your opponent's men."""

    player_names = ("White (W)", "Black (B)")
    state_count = 1e10

    def initial_state(self) -> MorrisPosition:
        return MorrisPosition()

    def to_move(self, state: MorrisPosition) -> int:
        return state.player

    def actions(self, state: MorrisPosition) -> list[MorrisMove]:
        moves = []
        for start, end in _paths(state):
            if _closes_mill(state, start, end):
                victims = _removable(state.men[1 - state.player])
                moves += [MorrisMove(start, end, victim) for victim in victims]
            else:
                moves.append(MorrisMove(start, end))
        return moves

    def result(self, state: MorrisPosition, action: MorrisMove) -> MorrisPosition:
        men, unplaced, player, earlier = state
        own = _without(men[player], action.start) | 1 << action.end
        other = _without(men[1 - player], action.removed)
        earlier = () if unplaced or action.removed is not None else (*earlier, men)
        men = (own, other) if player == WHITE else (other, own)
        return MorrisPosition(men, max(unplaced - 1, 0), 1 - player, earlier)

    def is_terminal(self, state: MorrisPosition) -> bool:
        repetitions = state.earlier[-2::-2].count(state.men)
        return _has_lost(state) or repetitions >= 2 or len(state.earlier) >= QUIET_PLIES

    def utilities(self, state: MorrisPosition) -> Utilities:
        return self.won_by(1 - state.player) if _has_lost(state) else self.drawn()

    def evaluate(self, state: MorrisPosition) -> Utilities:
        """Men, then room to move."""
        white, black = (
            _strength(state, player)
            + sum((NEIGHBOURS[man] & _empty(state)).bit_count() for man in members(men)) / 16
            for player, men in enumerate(state.men)
        )
        return from_lead((white - black) / 2)

    def features(self, state: MorrisPosition) -> tuple[int, ...]:
        can_close = any(_closes_mill(state, *path) for path in _paths(state))
        men = _strength(state, WHITE), _strength(state, BLACK)
        return state.player, state.unplaced > 0, can_close, *men

    def promising_actions(self, state: MorrisPosition) -> list[MorrisMove]:
        return sorted(self.actions(state), key=lambda move: move.removed is None)

    def playout_action(self, state: MorrisPosition, rng: Random) -> MorrisMove:
        """Close a mill if possible."""
        moves = self.actions(state)
        return rng.choice([move for move in moves if move.removed is not None] or moves)

    def action_name(self, state: MorrisPosition, action: MorrisMove) -> str:
        start = "" if action.start is None else f"{NAMES[action.start]}-"
        removed = "" if action.removed is None else f"x{NAMES[action.removed]}"
        return start + NAMES[action.end] + removed

    def render(self, state: MorrisPosition) -> str:
        white, black = state.men
        marks = ("W" if holds(white, p) else "B" if holds(black, p) else "." for p in POINTS)
        board = re.sub(r"\.", lambda _: next(marks), PICTURE)
        in_hand = f"\nTo place: White {_in_hand(state, WHITE)}, Black {_in_hand(state, BLACK)}"
        return board + in_hand if state.unplaced else board


def _empty(state: MorrisPosition) -> int:
    return BOARD & ~(state.men[WHITE] | state.men[BLACK])


def _without(men: int, point: int | None) -> int:
    return men if point is None else men & ~(1 << point)


def _in_hand(state: MorrisPosition, player: int) -> int:
    return (state.unplaced + player) // 2


def _strength(state: MorrisPosition, player: int) -> int:
    return state.men[player].bit_count() + _in_hand(state, player)


def _paths(state: MorrisPosition) -> Iterator[tuple[int | None, int]]:
    empty, own = _empty(state), state.men[state.player]
    if state.unplaced:
        yield from ((None, end) for end in members(empty))
        return
    flying = own.bit_count() == FLYING_MEN
    for start in members(own):
        yield from ((start, end) for end in members(empty if flying else empty & NEIGHBOURS[start]))


def _in_mill(men: int, point: int) -> bool:
    along, across = MILLS_THROUGH[point]
    return men & along == along or men & across == across


def _closes_mill(state: MorrisPosition, start: int | None, end: int) -> bool:
    return _in_mill(_without(state.men[state.player], start) | 1 << end, end)


def _removable(men: int) -> list[int]:
    return [man for man in members(men) if not _in_mill(men, man)] or members(men)


def _has_lost(state: MorrisPosition) -> bool:
    return _strength(state, state.player) < FLYING_MEN or not any(_paths(state))
