"""Runs batches of compiled playouts from a position."""

from collections.abc import Sequence
from random import Random

import numpy as np

from plywise.engine.games.boards import members
from plywise.engine.games.go_playouts.board import (
    BORDER,
    POINTS,
    GoBoard,
    is_legal,
    is_lone_stone_in_atari,
    is_stone,
    make_empty,
    play,
    sides_with,
)
from plywise.engine.games.go_playouts.points import BLACK, PASS, WHITE, GoPosition
from plywise.engine.games.go_playouts.policy import Chooser, heavy_move, random_move
from plywise.engine.games.go_playouts.priors import estimate_move
from plywise.engine.games.go_playouts.shapes import OFFSETS
from plywise.engine.jit import U8, Array, array, copy_struct, entry, kernel, load, new, struct, view
from plywise.engine.strategies.game import Simulation

BATCH = 3  # playouts for each leaf: together they cost about as much as the way down the tree
MARGIN_WEIGHT = 0.03  # a little credit for the margin keeps play sensible in a decided game
MOVES_PER_POINT = 3  # a playout caught in a long cycle stops here
NOBODY = 2
BITMAP_BYTES = (POINTS + 7) // 8


@struct
class Workspace:
    size: int
    komi: float
    bitmaps: Array[Array[U8]] = array(2, BITMAP_BYTES)  # each player's stones, eight to a byte
    start: GoBoard
    board: GoBoard
    chooser: Chooser
    first_player: Array[U8] = array(POINTS)  # who played on a point first in this playout
    credit: Array[Array[Array[float]]] = array(2, 2, POINTS)  # as in `Simulation`
    ownership: Array[float] = array(POINTS)  # from -1 (White's) to 1 (Black's)
    estimates: Array[float] = array(POINTS)


@entry
def set_up(space: Workspace, last_move: int, move_before: int, lone_capture: int) -> None:
    board, stride = space.start, space.size + 1
    board.empty_count = board.count_number = 0
    for point in range(POINTS):
        board.color[point] = BORDER
        board.counted_in[point] = 0
    for row in range(1, stride):
        for column in range(1, stride):
            make_empty(board, row * stride + column)
    for player in range(2):
        for point in range(stride * stride):
            if space.bitmaps[player][point // 8] & (1 << point % 8):
                play(board, point, player)
    board.last_move, board.move_before = last_move, move_before
    is_ko = lone_capture != PASS and is_lone_stone_in_atari(board, last_move)
    board.ko = lone_capture if is_ko else PASS


@entry
def estimate_all(space: Workspace, player: int) -> None:
    board = space.start
    for place in range(board.empty_count):
        point = board.empties[place]
        if is_legal(board, point, player):
            space.estimates[point] = estimate_move(board, space.board, space.size, point, player)


@entry
def run_playouts(space: Workspace, player: int, count: int, heavy: bool) -> float:
    """Black's mean utility. Fills in `credit` and `ownership`."""
    points = (space.size + 1) * (space.size + 1)
    for point in range(points):
        space.ownership[point] = 0
        for each in range(2):
            space.credit[each][0][point] = space.credit[each][1][point] = 0
    total, share = 0.0, 1 / count
    for _ in range(count):
        for point in range(points):
            space.first_player[point] = NOBODY
        play_out(space, player, heavy)
        utility = score(space, share)
        total += utility
        for point in range(PASS + 1, points):
            first = space.first_player[point]
            if first != NOBODY:
                space.credit[first][0][point] += share
                space.credit[first][1][point] += share * (utility if first == BLACK else -utility)
    return total * share


@kernel
def play_out(space: Workspace, player: int, heavy: bool) -> None:
    board, chooser = space.board, space.chooser
    copy_struct(board, space.start)
    passes = 0
    for _ in range(MOVES_PER_POINT * space.size * space.size):
        if heavy:
            move = heavy_move(board, chooser, player)
        else:
            move = random_move(board, chooser, player, False)
        play(board, move, player)
        if space.first_player[move] == NOBODY:
            space.first_player[move] = player
        passes = passes + 1 if move == PASS else 0
        if passes == 2:
            return
        player = 1 - player


@kernel
def score(space: Workspace, share: float) -> float:
    """Black's utility at the end of a playout, when every empty point touches a stone."""
    board, stride = space.board, space.size + 1
    lead = -space.komi
    for row in range(1, stride):
        for point in range(row * stride + 1, (row + 1) * stride):
            if is_stone(board, point):
                owner = 1 if board.color[point] == BLACK else -1
            else:
                owner = min(sides_with(board, point, BLACK), 1)
                owner -= min(sides_with(board, point, WHITE), 1)
            space.ownership[point] += owner * share
            lead += owner
    result = 1 if lead > 0 else -1 if lead < 0 else 0
    largest_lead = space.size * space.size + abs(space.komi)
    return (1 - MARGIN_WEIGHT) * result + MARGIN_WEIGHT * lead / largest_lead


class Simulator:
    def __init__(self, size: int, komi: float) -> None:
        for function in set_up, estimate_all, run_playouts:
            load(function)
        self.space = new(Workspace)
        self.space.size, self.space.komi = size, komi
        view(self.space.start.steps)[:] = [up * (size + 1) + right for right, up in OFFSETS]
        self._bitmaps, self._credit = view(self.space.bitmaps), view(self.space.credit)
        self._estimates = view(self.space.estimates)
        self._loaded: GoPosition | None = None

    def simulate(
        self, state: GoPosition, rng: Random, heavy: bool, count: int = BATCH
    ) -> Simulation:
        self._load(state)
        random = self.space.chooser.random
        random.seed, random.drawn = rng.getrandbits(63), 0
        utility = run_playouts(self.space, state.player, count, heavy)
        return Simulation((utility, -utility), self._credit.copy())

    def estimate_moves(
        self, state: GoPosition, moves: Sequence[int], passing: float
    ) -> list[float]:
        self._load(state)
        estimate_all(self.space, state.player)
        self._estimates[PASS] = passing
        estimates: list[float] = self._estimates[list(moves)].tolist()
        return estimates

    def _load(self, state: GoPosition) -> None:
        if state is self._loaded:
            return
        for player, stones in enumerate(state.stones):
            self._bitmaps[player] = np.frombuffer(stones.to_bytes(BITMAP_BYTES, "little"), np.uint8)
        captured = []
        if state.last_move != PASS and state.earlier:
            captured = members(state.earlier[-1][state.player] & ~state.stones[state.player])
        lone_capture = captured[0] if len(captured) == 1 else PASS
        set_up(self.space, state.last_move, state.move_before, lone_capture)
        self._loaded = state
