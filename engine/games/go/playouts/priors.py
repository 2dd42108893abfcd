"""A move's prior, as virtual wins and losses, before any playout has tried it."""

from plywise.engine.games.go.playouts.board import (
    EMPTY,
    POINTS,
    SIDES,
    GoBoard,
    find_liberties,
    is_eye,
    is_legal,
    is_stone,
    liberties_after,
    liberties_at,
    play,
    sides_with,
    stones_beside,
)
from plywise.engine.games.go.playouts.patterns import matches_pattern
from plywise.engine.games.go.playouts.points import PASS
from plywise.engine.games.go.playouts.policy import counter_capture
from plywise.engine.jit import copy_struct, kernel

EVEN = 5  # of each, for every move
CAPTURE, RESCUE, LADDER, PATTERN, NEARNESS, OPEN_SPACE = 12, 12, 10, 8, 4, 6  # wins
SELF_ATARI, DOOMED_RUN, OWN_EYE, LONELY_EDGE = 15, 15, 30, 15  # losses
NEAR = 3  # points, along the lines


@kernel
def estimate_move(board: GoBoard, scratch: GoBoard, size: int, point: int, player: int) -> float:
    wins, losses = EVEN, EVEN
    wins += CAPTURE * min(stones_beside(board, point, 1 - player, 1), 2)
    wins += PATTERN * matches_pattern(board, point)
    if board.last_move != PASS:
        wins += NEARNESS * max(NEAR + 1 - distance(size, point, board.last_move), 0)
    liberties = liberties_after(board, point, player)
    in_atari = stones_beside(board, point, player, 1)
    if liberties == 1:
        losses += SELF_ATARI
    elif in_atari:
        if liberties == 2 and starts_ladder(board, scratch, point, player, point):
            losses += DOOMED_RUN
        else:
            wins += RESCUE * min(in_atari, 2)
    elif is_eye(board, point, player):
        losses += OWN_EYE
    elif ladders_neighbour(board, scratch, point, player):
        wins += LADDER
    if is_lonely(board, size, point):
        if height(size, point) <= 2:
            losses += LONELY_EDGE
        else:
            wins += OPEN_SPACE
    return (wins - losses) / (wins + losses)


@kernel
def distance(size: int, first: int, second: int) -> int:
    stride = size + 1
    return abs(first // stride - second // stride) + abs(first % stride - second % stride)


@kernel
def height(size: int, point: int) -> int:
    """The line that a point is on, counting from 1 at the nearest edge."""
    stride = size + 1
    row, column = point // stride, point % stride
    return min(min(row, stride - row), min(column, stride - column))


@kernel
def is_lonely(board: GoBoard, size: int, point: int) -> bool:
    """No stone is within two points."""
    stride = size + 1
    row, column = point // stride, point % stride
    for y in range(max(row - 2, 1), min(row + 2, size) + 1):
        reach = 2 - abs(y - row)
        for x in range(max(column - reach, 1), min(column + reach, size) + 1):
            if is_stone(board, y * stride + x):
                return False
    return True


@kernel
def starts_ladder(board: GoBoard, scratch: GoBoard, move: int, player: int, prey: int) -> bool:
    """Whether, after a move, atari upon atari would capture the chain at `prey`."""
    copy_struct(scratch, board)
    play(scratch, move, player)
    runner = scratch.color[prey]
    for _ in range(POINTS):
        if liberties_at(scratch, prey) == 2:
            find_liberties(scratch, prey, 2)
            block, other = scratch.found[0], scratch.found[1]
            if sides_with(scratch, other, EMPTY) > sides_with(scratch, block, EMPTY):
                block = other
            if not is_legal(scratch, block, 1 - runner):
                return False
            play(scratch, block, 1 - runner)
        if liberties_at(scratch, prey) > 1 or counter_capture(scratch, prey) != PASS:
            return False
        find_liberties(scratch, prey, 1)
        way_out = scratch.found[0]
        if liberties_after(scratch, way_out, runner) <= 1:
            return True
        play(scratch, way_out, runner)
    return False


@kernel
def ladders_neighbour(board: GoBoard, scratch: GoBoard, point: int, player: int) -> bool:
    for side in range(SIDES):
        beside = point + board.steps[side]
        short = board.color[beside] == 1 - player and liberties_at(board, beside) == 2
        if short and starts_ladder(board, scratch, point, player, beside):
            return True
    return False
