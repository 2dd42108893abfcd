"""Piranhas, the game of the 2019 Software-Challenge.

A fish moves along a row, column or diagonal by as many squares as there are fish on that line. It
may not pass an enemy, nor land on a friend or a kraken, and eats an enemy that it lands on. After
each of Blue's moves, the game ends if a side's fish all touch, or if 30 rounds have been played.
A side that alone is united wins; otherwise the larger swarm does. A player with no move loses.

A set of squares is two words, one for each half of the board. A move is two squares as digits:
from and to, or for chance the places of the krakens.
"""

import math
from itertools import combinations

from plywise.engine.games.boards import holds, point_set
from plywise.engine.games.rules.common import (
    EMPTY_KEY,
    NOBODY,
    drop_ranks,
    has,
    insert_ranked,
    mixed,
    reward,
)
from plywise.engine.jit import (
    Array,
    array,
    bit,
    grid,
    inline,
    kernel,
    lowest_bit,
    popcount,
    struct,
    table,
    without_lowest_bit,
)
from plywise.engine.jit.random import random_below
from plywise.engine.strategies.game import CHANCE
from plywise.engine.strategies.kernels.scratch import GameScratch, utility_of

RED, BLUE = 0, 1
SIDE, SQUARES, HALF, LAST_PLY = 10, 100, 50, 60
BASE, WAYS = 128, 8
SAMPLED_MOVES = 4
_WAYS = [(x * way, y * way) for x, y in ((1, 0), (0, 1), (1, 1), (1, -1)) for way in (1, -1)]


def square_at(column: int, row: int) -> int:
    return row * SIDE + column


def halves(squares: int) -> tuple[int, int]:
    return squares % 2**HALF, squares >> HALF


def _ray(square: int, right: int, up: int) -> list[int]:
    row, column = divmod(square, SIDE)
    points = ((column + right * step, row + up * step) for step in range(1, SIDE))
    return [square_at(x, y) for x, y in points if 0 <= x < SIDE and 0 <= y < SIDE]


_RAYS = [[_ray(square, *way) for way in _WAYS] for square in range(SQUARES)]
_INNER = [square_at(column, row) for row in range(2, 8) for column in range(2, 8)]
STEPS = table(square_at(*way) for way in _WAYS)
ROOM = grid(map(len, rays) for rays in _RAYS)  # squares to the edge
# By square × WAYS + way. Opposite ways are numbered next to each other, and share their line.
LINES = grid(
    halves(point_set([square, *rays[way], *rays[way ^ 1]]))
    for square, rays in enumerate(_RAYS)
    for way in range(WAYS)
)
TOUCHING = grid(halves(point_set(ray[0] for ray in rays if ray)) for rays in _RAYS)
KRAKEN_PAIRS = table(
    first * BASE + second
    for first, second in combinations(_INNER, 2)
    if not any(holds(point_set(ray), second) for ray in _RAYS[first])
)


@struct
class PiranhasBoard:
    fish: Array[Array[int]] = array(2, 2)
    krakens: Array[int] = array(2)
    ply: int


@inline
def mover(board: PiranhasBoard) -> int:
    return board.ply % 2 if board.krakens[0] | board.krakens[1] else CHANCE


@inline
def is_over(board: PiranhasBoard) -> bool:
    return is_called(board) or not can_move(board)


@kernel
def list_moves(board: PiranhasBoard, moves: Array[int]) -> int:
    if mover(board) == CHANCE:
        for index in range(len(KRAKEN_PAIRS)):
            moves[index] = KRAKEN_PAIRS[index]
        return len(KRAKEN_PAIRS)
    count = 0
    for half in range(2):
        fish = board.fish[board.ply % 2][half]
        while fish:
            start, fish = half * HALF + lowest_bit(fish), without_lowest_bit(fish)
            for way in range(WAYS):
                end = landing(board, start, way)
                moves[count] = start * BASE + end
                count += end != start
    return count


@kernel
def can_move(board: PiranhasBoard) -> bool:
    for start in range(SQUARES):
        if contains(board.fish[board.ply % 2], start):
            for way in range(WAYS):
                if landing(board, start, way) != start:
                    return True
    return False


@inline
def landing(board: PiranhasBoard, start: int, way: int) -> int:
    """Where a fish gets to in one direction: its own square if it cannot go."""
    own, other = board.fish[board.ply % 2], board.fish[1 - board.ply % 2]
    line = LINES[start * WAYS + way]
    distance = shared(own, line) + shared(other, line)
    if distance > ROOM[start][way]:
        return start
    end = start + distance * STEPS[way]
    if contains(own, end) or contains(board.krakens, end):
        return start
    for step in range(1, distance):
        if contains(other, start + step * STEPS[way]):
            return start
    return end


@kernel
def play(board: PiranhasBoard, move: int) -> None:
    start, end = move // BASE, move % BASE
    is_set_up = mover(board) != CHANCE
    moved = board.fish[board.ply % 2] if is_set_up else board.krakens
    moved[start // HALF] ^= bit(start % HALF)
    moved[end // HALF] ^= bit(end % HALF)
    board.fish[1 - board.ply % 2][end // HALF] &= ~bit(end % HALF)
    board.ply += is_set_up


@kernel
def utility(board: PiranhasBoard, player: int) -> float:
    if not is_called(board):
        return reward(1 - board.ply % 2, player)
    lead = standing(board.fish[RED]) - standing(board.fish[BLUE])
    return reward(RED if lead > 0 else BLUE if lead < 0 else NOBODY, player)


@inline
def key_of(board: PiranhasBoard) -> int:
    key = mixed(EMPTY_KEY, board.ply)
    for half in range(2):
        key = mixed(mixed(key, board.krakens[half]), board.fish[RED][half])
        key = mixed(key, board.fish[BLUE][half])
    return key


@inline
def evaluate(board: PiranhasBoard, player: int) -> float:
    """The largest swarm, and how close together the fish are."""
    own, other = board.fish[player], board.fish[1 - player]
    swarms = largest_swarm(own, SQUARES) - largest_swarm(other, SQUARES)
    return utility_of(swarms / 8 - (scatter(own) - scatter(other)) / 2)


@kernel
def list_features(board: PiranhasBoard, features: Array[int]) -> int:
    features[0] = board.ply // 10
    features[1] = largest_swarm(board.fish[RED], SQUARES)
    features[2] = largest_swarm(board.fish[BLUE], SQUARES)
    return 3


@kernel
def promising_moves(board: PiranhasBoard, moves: Array[int]) -> int:
    count = list_moves(board, moves)
    for index in range(count):
        insert_ranked(moves, index, moves[index], WAYS + contact(board, moves[index]))
    return drop_ranks(moves, count)


@kernel
def playout_move(board: PiranhasBoard, scratch: GameScratch) -> int:
    """The most sociable of a few random moves."""
    count = list_moves(board, scratch.moves)
    best = scratch.moves[random_below(scratch.random, count)]
    for _ in range(SAMPLED_MOVES - 1):
        move = scratch.moves[random_below(scratch.random, count)]
        if contact(board, move) > contact(board, best):
            best = move
    return best


@inline
def contains(squares: Array[int], square: int) -> bool:
    return has(squares[0], square) if square < HALF else has(squares[1], square - HALF)


@inline
def shared(squares: Array[int], others: Array[int]) -> int:
    return popcount(squares[0] & others[0]) + popcount(squares[1] & others[1])


@inline
def is_called(board: PiranhasBoard) -> bool:
    return board.ply % 2 == RED and (
        board.ply == LAST_PLY or is_united(board.fish[RED]) or is_united(board.fish[BLUE])
    )


@inline
def is_united(fish: Array[int]) -> bool:
    return largest_swarm(fish, 1) == shared(fish, fish)


@inline
def standing(fish: Array[int]) -> int:
    return largest_swarm(fish, SQUARES) + (SQUARES if is_united(fish) else 0)


@kernel
def largest_swarm(fish: Array[int], swarms: int) -> int:
    """The size of the largest of the first so many swarms."""
    low, high, largest = fish[0], fish[1], 0
    while swarms > 0 and low | high:
        open_low, open_high, size = low & -low, 0 if low else high & -high, 0
        while open_low | open_high:
            low, high, size = low & ~open_low, high & ~open_high, size + 1
            if open_low:
                square, open_low = lowest_bit(open_low), without_lowest_bit(open_low)
            else:
                square, open_high = HALF + lowest_bit(open_high), without_lowest_bit(open_high)
            open_low |= TOUCHING[square][0] & low
            open_high |= TOUCHING[square][1] & high
        largest, swarms = max(largest, size), swarms - 1
    return largest


@kernel
def scatter(fish: Array[int]) -> float:
    """The mean distance of the fish from their centre."""
    share = 1 / max(shared(fish, fish), 1)
    row = column = distance = 0.0
    for stage in range(2):  # find the centre, then measure from it
        for half in range(2):
            left = fish[half]
            while left:
                square, left = half * HALF + lowest_bit(left), without_lowest_bit(left)
                if stage == 0:
                    row, column = row + square // SIDE * share, column + square % SIDE * share
                else:
                    up, right = square // SIDE - row, square % SIDE - column
                    distance += math.sqrt(up * up + right * right) * share
    return distance


@kernel
def contact(board: PiranhasBoard, move: int) -> int:
    """How many more friends a fish touches after its move."""
    start, end, own = move // BASE, move % BASE, board.fish[board.ply % 2]
    return (
        shared(own, TOUCHING[end]) - contains(TOUCHING[end], start) - shared(own, TOUCHING[start])
    )
