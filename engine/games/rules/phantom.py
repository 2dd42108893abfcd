"""Phantom tic-tac-toe: neither player sees the other's marks.

A player who picks a cell that the other has taken learns so, and picks again. The other is told
nothing. All else is as in tic-tac-toe.
"""

from plywise.engine.games.rules import tictactoe
from plywise.engine.games.rules.common import has, mixed
from plywise.engine.games.rules.tictactoe import ALL_CELLS, Grid, list_cells
from plywise.engine.jit import Array, array, bit, inline, struct


@struct
class PhantomBoard:
    grid: Grid
    found: Array[int] = array(2)  # the other's marks that each player has run into


@inline
def mover(board: PhantomBoard) -> int:
    return tictactoe.mover(board.grid)


@inline
def is_over(board: PhantomBoard) -> bool:
    return tictactoe.is_over(board.grid)


@inline
def list_moves(board: PhantomBoard, moves: Array[int]) -> int:
    player = mover(board)
    return list_cells(ALL_CELLS & ~(board.grid.marks[player] | board.found[player]), moves)


@inline
def play(board: PhantomBoard, move: int) -> None:
    if has(board.grid.marks[1 - mover(board)], move):
        board.found[mover(board)] |= bit(move)
    else:
        tictactoe.play(board.grid, move)


@inline
def utility(board: PhantomBoard, player: int) -> float:
    return tictactoe.utility(board.grid, player)


@inline
def key_of(board: PhantomBoard) -> int:
    return mixed(mixed(tictactoe.key_of(board.grid), board.found[0]), board.found[1])
