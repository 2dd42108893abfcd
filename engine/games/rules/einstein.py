"""EinStein würfelt nicht!, by Ingo Althöfer.

Each side's six numbered stones start in its corner, in random order. Roll a die and move that
stone one step towards the far corner; if it is gone, move the next higher or next lower one. Any
stone on the target square is removed. Reach the far corner, or remove every enemy stone, to win.

Squares are numbered row by row from the top left, which is Red's corner. A move is a set-up by
its number, or ROLL and a face, or STEP and two squares as digits.
"""

from itertools import permutations

from plywise.engine.games.rules.common import EMPTY_KEY, mixed, reward
from plywise.engine.jit import I8, U8, Array, array, grid, inline, kernel, struct, table
from plywise.engine.jit.random import random_below
from plywise.engine.strategies.game import CHANCE
from plywise.engine.strategies.kernels.scratch import GameScratch, utility_of

RED, BLUE = 0, 1
SIDE, SQUARES, FACES = 5, 25, 6
GONE, UNROLLED = -1, 0
WAYS = 3
ROLL, STEP, BASE = 1000, 1024, 32

HOMES = grid([(0, 1, 2, 5, 6, 10), (24, 23, 22, 19, 18, 14)])
GOALS = table([HOMES[BLUE][0], HOMES[RED][0]])
SET_UPS = grid(permutations(range(1, FACES + 1)), U8)  # the stones on the home squares


def _targets(square: int, step: int) -> list[int]:
    row, column = divmod(square, SIDE)
    places = ((row + step, column + step), (row + step, column), (row, column + step))
    return [y * SIDE + x if 0 <= y < SIDE and 0 <= x < SIDE else GONE for y, x in places]


TARGETS = grid((_targets(square, step) for step in (1, -1) for square in range(SQUARES)), I8)
DISTANCES = grid([max(divmod(abs(goal - s), SIDE)) for s in range(SQUARES)] for goal in (24, 0))
NEARNESS = table(2 ** (SIDE - distance) for distance in range(SIDE + 1))


@struct
class EinsteinBoard:
    squares: Array[Array[I8]] = array(2, FACES + 1)  # of each side's stones, by face
    occupants: Array[U8] = array(SQUARES)  # a stone's side × (FACES + 1) + its face, or 0
    stones_left: Array[U8] = array(2)
    sides_set_up: int
    player: int
    die: int


@inline
def mover(board: EinsteinBoard) -> int:
    return CHANCE if board.die == UNROLLED else board.player


@inline
def is_over(board: EinsteinBoard) -> bool:
    last = 1 - board.player
    occupant = board.occupants[GOALS[last]]
    has_arrived = occupant != 0 and (occupant > FACES) == (last == BLUE)
    return board.sides_set_up == 2 and (has_arrived or board.stones_left[board.player] == 0)


@kernel
def list_moves(board: EinsteinBoard, moves: Array[int]) -> int:
    if board.die == UNROLLED:
        count, first = (FACES, ROLL + 1) if board.sides_set_up == 2 else (len(SET_UPS), 0)
        for index in range(count):
            moves[index] = first + index
        return count
    lower = nearest_stone(board, board.player, board.die, -1)
    count = add_steps(board, lower, moves, 0)
    if board.squares[board.player][board.die] == GONE:
        count = add_steps(board, nearest_stone(board, board.player, board.die, 1), moves, count)
    return count


@inline
def random_move(board: EinsteinBoard, scratch: GameScratch) -> int:
    if board.die == UNROLLED and board.sides_set_up == 2:
        return ROLL + 1 + random_below(scratch.random, FACES)
    return scratch.moves[random_below(scratch.random, list_moves(board, scratch.moves))]


@inline
def nearest_stone(board: EinsteinBoard, player: int, face: int, way: int) -> int:
    """The square of this stone, or else of the next one in one direction, or else GONE."""
    while 1 <= face <= FACES:
        if board.squares[player][face] != GONE:
            return board.squares[player][face]
        face += way
    return GONE


@inline
def add_steps(board: EinsteinBoard, start: int, moves: Array[int], count: int) -> int:
    if start != GONE:
        for way in range(WAYS):
            end = TARGETS[board.player * SQUARES + start][way]
            moves[count] = STEP + start * BASE + end
            count += end != GONE
    return count


@kernel
def play(board: EinsteinBoard, move: int) -> None:
    if move >= STEP:
        start, end = (move - STEP) // BASE, move % BASE
        if board.occupants[end]:
            side = int(board.occupants[end] > FACES)
            board.squares[side][board.occupants[end] - side * (FACES + 1)] = GONE
            board.stones_left[side] -= 1
        put(board, board.player, board.occupants[start] - board.player * (FACES + 1), end)
        board.occupants[start] = 0
        board.player, board.die = 1 - board.player, UNROLLED
    elif move > ROLL:
        board.die = move - ROLL
    else:
        for place in range(FACES):
            put(board, board.sides_set_up, SET_UPS[move][place], HOMES[board.sides_set_up][place])
        board.stones_left[board.sides_set_up] = FACES
        board.sides_set_up += 1


@inline
def put(board: EinsteinBoard, side: int, face: int, square: int) -> None:
    board.squares[side][face] = square
    board.occupants[square] = side * (FACES + 1) + face


@inline
def utility(board: EinsteinBoard, player: int) -> float:
    return reward(1 - board.player, player)


@inline
def key_of(board: EinsteinBoard) -> int:
    key = mixed(mixed(EMPTY_KEY, board.player), board.die)
    for square in range(SQUARES):
        key = mixed(key, board.occupants[square])
    return key


@kernel
def evaluate(board: EinsteinBoard, player: int) -> float:
    """Over the six rolls, how near its goal the stone that could move is."""
    lead = 0
    for side in range(board.sides_set_up):
        for face in range(1, FACES + 1):
            lower = distance(side, nearest_stone(board, side, face, -1))
            nearness = NEARNESS[min(lower, distance(side, nearest_stone(board, side, face, 1)))]
            lead += nearness if side == player else -nearness
    return utility_of(lead / NEARNESS[0])


@kernel
def list_features(board: EinsteinBoard, features: Array[int]) -> int:
    """Whose turn it is, and each side's stones and least distance to go."""
    features[0] = board.player
    for side in range(board.sides_set_up):
        least = SIDE
        for face in range(1, FACES + 1):
            least = min(least, distance(side, board.squares[side][face]))
        features[1 + 2 * side] = board.stones_left[side]
        features[2 + 2 * side] = least
    return 1 + 2 * board.sides_set_up


@kernel
def playout_move(board: EinsteinBoard, scratch: GameScratch) -> int:
    """Get as near the goal as possible."""
    least, count = SIDE, 0
    for index in range(list_moves(board, scratch.moves)):
        left = distance(board.player, scratch.moves[index] % BASE)
        if left < least:
            least, count = left, 0
        if left == least:
            scratch.moves[count] = scratch.moves[index]
            count += 1
    return scratch.moves[random_below(scratch.random, count)]


@inline
def distance(side: int, square: int) -> int:
    """Moves to the goal. A stone that is gone is further than any."""
    return SIDE if square == GONE else DISTANCES[side][square]
