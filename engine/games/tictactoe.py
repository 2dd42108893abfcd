"""Tic-tac-toe. A state is the nine cells as text, row by row from the top."""

from collections import Counter
from random import Random

from plywise.engine.games.boards import grid
from plywise.engine.strategies.game import Game, Utilities, from_lead

MARKS, EMPTY = "XO", "."
ROWS = ((0, 1, 2), (3, 4, 5), (6, 7, 8))
LINES = (*ROWS, *zip(*ROWS, strict=True), (0, 4, 8), (2, 4, 6))


class TicTacToe(Game[str, int]):
    """Tic-tac-toe: three in a row."""

    player_names = tuple(MARKS)
    state_count = 5478

    def initial_state(self) -> str:
        return EMPTY * 9

    def to_move(self, state: str) -> int:
        return state.count("X") - state.count("O")

    def actions(self, state: str) -> list[int]:
        return [cell for cell, mark in enumerate(state) if mark == EMPTY]

    def result(self, state: str, action: int) -> str:
        return state[:action] + MARKS[self.to_move(state)] + state[action + 1 :]

    def is_terminal(self, state: str) -> bool:
        return EMPTY not in state or _winner(state) is not None

    def utilities(self, state: str) -> Utilities:
        winner = _winner(state)
        return self.drawn() if winner is None else self.won_by(winner)

    def evaluate(self, state: str) -> Utilities:
        _, x_ones, x_twos, o_ones, o_twos = self.features(state)
        return from_lead((3 * (x_twos - o_twos) + x_ones - o_ones) / 10)

    def features(self, state: str) -> tuple[int, ...]:
        """Whose turn it is, and each side's unblocked lines with one mark and with two."""
        lines = Counter("".join(state[cell] for cell in line).replace(EMPTY, "") for line in LINES)
        return self.to_move(state), lines["X"], lines["XX"], lines["O"], lines["OO"]

    def playout_action(self, state: str, rng: Random) -> int:
        """Win if possible, otherwise block."""
        player, cells = self.to_move(state), self.actions(state)
        for mark in MARKS[player], MARKS[1 - player]:
            for cell in cells:
                if _winner(state[:cell] + mark + state[cell + 1 :]) is not None:
                    return cell
        return rng.choice(cells)

    def action_name(self, state: str, action: int) -> str:
        row, column = divmod(action, 3)
        return "abc"[column] + "321"[row]

    def render(self, state: str) -> str:
        return grid(([state[cell] for cell in row] for row in ROWS), "321", "abc")


def _winner(state: str) -> int | None:
    for first, second, third in LINES:
        if state[first] == state[second] == state[third] != EMPTY:
            return MARKS.index(state[first])
    return None
