"""Piranhas. `rules.piranhas` has the rules."""

from typing import NamedTuple

from plywise.engine.games.boards import grid, holds, members, point_set
from plywise.engine.games.rules import piranhas
from plywise.engine.games.rules.piranhas import (
    BASE,
    BLUE,
    HALF,
    LAST_PLY,
    RED,
    SIDE,
    PiranhasBoard,
    halves,
    square_at,
)
from plywise.engine.strategies.compiled import CompiledGame

COLUMNS = "ABCDEFGHIJ"

Move = tuple[int, int]  # from and to; for chance, the squares of the two krakens


class PiranhasPosition(NamedTuple):
    fish: tuple[int, int]
    krakens: int = 0
    ply: int = 0


class Piranhas(CompiledGame[PiranhasPosition, Move]):
    """Piranhas: gather your fish into one swarm."""

    rules = piranhas
    player_names = ("Red (R)", "Blue (B)")
    state_count = 1e35

    def initial_state(self) -> PiranhasPosition:
        edges, between = (0, SIDE - 1), range(1, SIDE - 1)
        red = point_set(square_at(column, row) for column in edges for row in between)
        blue = point_set(square_at(column, row) for column in between for row in edges)
        return PiranhasPosition((red, blue))

    def board_of(self, state: PiranhasPosition) -> PiranhasBoard:
        board = PiranhasBoard()
        sets = board.fish[RED], board.fish[BLUE], board.krakens
        for words, squares in zip(sets, (*state.fish, state.krakens), strict=True):
            words[0], words[1] = halves(squares)
        board.ply = state.ply
        return board

    def state_of(self, board: PiranhasBoard, before: PiranhasPosition) -> PiranhasPosition:
        sets = board.fish[RED], board.fish[BLUE], board.krakens
        red, blue, krakens = (words[0] | words[1] << HALF for words in sets)
        return PiranhasPosition((red, blue), krakens, board.ply)

    def action_of(self, move: int) -> Move:
        return divmod(move, BASE)

    def action_name(self, state: PiranhasPosition, action: Move) -> str:
        first, second = (f"{COLUMNS[square % SIDE]}{square // SIDE}" for square in action)
        eats = holds(state.fish[RED] | state.fish[BLUE], action[1])
        return first + ("+" if not state.krakens else "x" if eats else "-") + second

    def render(self, state: PiranhasPosition) -> str:
        marks = {
            square: mark
            for mark, squares in zip("RB#", (*state.fish, state.krakens), strict=True)
            for square in members(squares)
        }
        rows = range(SIDE - 1, -1, -1)
        cells = [[marks.get(square_at(x, y), ".") for x in range(SIDE)] for y in rows]
        return f"{grid(cells, rows, COLUMNS)}\nRounds played: {state.ply // 2} of {LAST_PLY // 2}"
