"""Tic-tac-toe. A state is the nine cells as text, row by row from the top."""

from plywise.engine.games.boards import grid, holds, point_set, square_symmetries
from plywise.engine.games.rules import tictactoe
from plywise.engine.games.rules.tictactoe import CELLS, ROWS, Grid
from plywise.engine.strategies.compiled import CompiledGame
from plywise.engine.strategies.game import Symmetry

MARKS, EMPTY = "XO", "."


class TicTacToe(CompiledGame[str, int]):
    """Tic-tac-toe: three in a row."""

    rules = tictactoe
    player_names = tuple(MARKS)
    state_count = 5478
    policy_size = CELLS

    def initial_state(self) -> str:
        return EMPTY * CELLS

    def board_of(self, state: str) -> Grid:
        board = Grid()
        for player, mark in enumerate(MARKS):
            board.marks[player] = point_set(cell for cell in range(CELLS) if state[cell] == mark)
        return board

    def state_of(self, board: Grid, before: str) -> str:
        return cells_of(board.marks[0], board.marks[1])

    def symmetries(self) -> list[Symmetry]:
        return square_symmetries(len(ROWS), len(MARKS), 0, 0)

    def action_name(self, state: str, action: int) -> str:
        return cell_name(action)

    def render(self, state: str) -> str:
        return picture_of(state)


def cells_of(crosses: int, noughts: int) -> str:
    return "".join(
        "X" if holds(crosses, cell) else "O" if holds(noughts, cell) else EMPTY
        for cell in range(CELLS)
    )


def cell_name(cell: int) -> str:
    row, column = divmod(cell, 3)
    return "abc"[column] + "321"[row]


def picture_of(cells: str) -> str:
    return grid(([cells[cell] for cell in row] for row in ROWS), "321", "abc")
