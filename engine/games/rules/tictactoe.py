"""Tic-tac-toe. Cells are numbered row by row from the top."""

from plywise.engine.games.boards import point_set
from plywise.engine.games.rules.common import EMPTY_KEY, NOBODY, has, mixed, reward
from plywise.engine.jit import F32, U8, Array, array, bit, inline, kernel, popcount, struct, table
from plywise.engine.jit.random import random_below
from plywise.engine.strategies.kernels.scratch import GameScratch, utility_of

CELLS = 9
ALL_CELLS = point_set(range(CELLS))
ROWS = ((0, 1, 2), (3, 4, 5), (6, 7, 8))
_LINES = list(map(point_set, (*ROWS, *zip(*ROWS, strict=True), (0, 4, 8), (2, 4, 6))))
LINES = table(_LINES)
HAS_LINE = table((any(marks & line == line for line in _LINES) for marks in range(2**CELLS)), U8)


@struct
class Grid:
    marks: Array[int] = array(2)


@inline
def mover(board: Grid) -> int:
    return popcount(board.marks[0]) - popcount(board.marks[1])


@inline
def winner(board: Grid) -> int:
    return 0 if HAS_LINE[board.marks[0]] else 1 if HAS_LINE[board.marks[1]] else NOBODY


@inline
def is_over(board: Grid) -> bool:
    return board.marks[0] | board.marks[1] == ALL_CELLS or winner(board) != NOBODY


@inline
def list_moves(board: Grid, moves: Array[int]) -> int:
    return list_cells(ALL_CELLS & ~(board.marks[0] | board.marks[1]), moves)


@kernel
def list_cells(cells: int, moves: Array[int]) -> int:
    count = 0
    for cell in range(CELLS):
        moves[count] = cell
        count += has(cells, cell)
    return count


@inline
def play(board: Grid, move: int) -> None:
    board.marks[mover(board)] |= bit(move)


@inline
def utility(board: Grid, player: int) -> float:
    return reward(winner(board), player)


@inline
def key_of(board: Grid) -> int:
    return mixed(mixed(EMPTY_KEY, board.marks[0]), board.marks[1])


@kernel
def open_lines(board: Grid, player: int, marks: int) -> int:
    """How many lines hold just so many of the player's marks, and none of the other's."""
    count = 0
    for index in range(len(LINES)):
        line = LINES[index]
        count += (
            popcount(board.marks[player] & line) == marks and not board.marks[1 - player] & line
        )
    return count


@kernel
def evaluate(board: Grid, player: int) -> float:
    twos = open_lines(board, player, 2) - open_lines(board, 1 - player, 2)
    ones = open_lines(board, player, 1) - open_lines(board, 1 - player, 1)
    return utility_of((3 * twos + ones) / 10)


@kernel
def list_features(board: Grid, features: Array[int]) -> int:
    """Whose turn it is, and each side's unblocked lines with one mark and with two."""
    features[0] = mover(board)
    for player in range(2):
        features[1 + 2 * player] = open_lines(board, player, 1)
        features[2 + 2 * player] = open_lines(board, player, 2)
    return 5


@kernel
def playout_move(board: Grid, scratch: GameScratch) -> int:
    """Win if possible, otherwise block."""
    count = list_moves(board, scratch.moves)
    for turn in range(2):
        marks = board.marks[(mover(board) + turn) % 2]
        for index in range(count):
            if HAS_LINE[marks | bit(scratch.moves[index])]:
                return scratch.moves[index]
    return scratch.moves[random_below(scratch.random, count)]


@kernel
def list_planes(board: Grid, scratch: GameScratch, planes: Array[F32]) -> int:
    """The mover's marks, then the other's."""
    for cell in range(CELLS):
        planes[cell] = has(board.marks[mover(board)], cell)
        planes[CELLS + cell] = has(board.marks[1 - mover(board)], cell)
    return 2 * CELLS
