"""Runs batches of playouts, and says who owned each point and how each move fared."""

from plywise.engine.games.go.playouts.board import POINTS, GoBoard, is_stone, play, sides_with
from plywise.engine.games.go.playouts.points import BLACK, PASS, WHITE
from plywise.engine.games.go.playouts.policy import MoveSampler, heavy_move, random_move
from plywise.engine.jit import U8, Array, array, copy_struct, kernel, struct
from plywise.engine.jit.random import random_bits
from plywise.engine.strategies.kernels.scratch import GameScratch

MARGIN_WEIGHT = 0.03  # a little credit for the margin keeps play sensible in a decided game
MOVES_PER_POINT = 3  # a playout caught in a long cycle stops here
NOBODY = 2


@struct
class PlayoutState:
    size: int
    komi: float
    board: GoBoard
    sampler: MoveSampler
    first_player: Array[U8] = array(POINTS)  # who played on a point first in this playout
    ownership: Array[float] = array(POINTS)  # from -1 (White's) to 1 (Black's)


@kernel
def run_playouts(
    space: PlayoutState, start: GoBoard, scratch: GameScratch, player: int, count: int, heavy: bool
) -> None:
    """Fills in the scratch's `utilities` and `amaf`, and `space.ownership`."""
    points = (space.size + 1) * (space.size + 1)
    space.sampler.random.seed, space.sampler.random.drawn = random_bits(scratch.random), 0
    for point in range(points):
        space.ownership[point] = 0
        for each in range(2):
            scratch.amaf[each][0][point] = scratch.amaf[each][1][point] = 0
    total, share = 0.0, 1 / count
    for _ in range(count):
        for point in range(points):
            space.first_player[point] = NOBODY
        copy_struct(space.board, start)
        play_out(space, player, heavy)
        utility = score(space, share)
        total += utility
        for point in range(PASS + 1, points):
            first = space.first_player[point]
            if first != NOBODY:
                scratch.amaf[first][0][point] += share
                scratch.amaf[first][1][point] += share * (utility if first == BLACK else -utility)
    scratch.utilities[BLACK] = total * share
    scratch.utilities[WHITE] = -total * share


@kernel
def play_out(space: PlayoutState, player: int, heavy: bool) -> None:
    board, sampler = space.board, space.sampler
    passes = 0
    for _ in range(MOVES_PER_POINT * space.size * space.size):
        if heavy:
            move = heavy_move(board, sampler, player)
        else:
            move = random_move(board, sampler, player, False)
        play(board, move, player)
        if space.first_player[move] == NOBODY:
            space.first_player[move] = player
        passes = passes + 1 if move == PASS else 0
        if passes == 2:
            return
        player = 1 - player


@kernel
def score(space: PlayoutState, share: float) -> float:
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
