"""Phantom tic-tac-toe. `rules.phantom` has the rules."""

from random import Random
from typing import NamedTuple

from plywise.engine.games.boards import members, point_set
from plywise.engine.games.rules import phantom
from plywise.engine.games.rules.phantom import PhantomBoard
from plywise.engine.games.rules.tictactoe import ALL_CELLS
from plywise.engine.games.tictactoe import MARKS, cell_name, cells_of, picture_of
from plywise.engine.strategies.compiled import CompiledGame


class PhantomPosition(NamedTuple):
    marks: tuple[int, int] = (0, 0)  # each player's cells, as bits
    found: tuple[int, int] = (0, 0)  # the other's marks that each player has run into


class PhantomObservation(NamedTuple):
    """What one player knows."""

    player: int
    own: int
    found: int
    hidden: int  # how many more marks the other has


class Phantom(CompiledGame[PhantomPosition, int]):
    """Phantom tic-tac-toe: three in a row, without seeing the other's marks."""

    rules = phantom
    player_names = tuple(MARKS)
    has_secrets = True

    def initial_state(self) -> PhantomPosition:
        return PhantomPosition()

    def board_of(self, state: PhantomPosition) -> PhantomBoard:
        board = PhantomBoard()
        (board.grid.marks[0], board.grid.marks[1]), (board.found[0], board.found[1]) = state
        return board

    def state_of(self, board: PhantomBoard, before: PhantomPosition) -> PhantomPosition:
        marks, found = board.grid.marks, board.found
        return PhantomPosition((marks[0], marks[1]), (found[0], found[1]))

    def observe(self, state: PhantomPosition, player: int) -> PhantomObservation:
        found = state.found[player]
        hidden = state.marks[1 - player] & ~found
        return PhantomObservation(player, state.marks[player], found, hidden.bit_count())

    def imagine(self, view: PhantomObservation, rng: Random) -> PhantomPosition:
        """Any placing of the hidden marks that has not ended the game."""
        unknown = members(ALL_CELLS & ~view.own & ~view.found)
        while True:
            other = view.found | point_set(rng.sample(unknown, view.hidden))
            if view.player == 0:
                state = PhantomPosition((view.own, other), (view.found, 0))
            else:
                state = PhantomPosition((other, view.own), (0, view.found))
            if not self.is_terminal(state):
                return state

    def action_name(self, state: PhantomPosition, action: int) -> str:
        return cell_name(action)

    def render(self, state: PhantomPosition) -> str:
        return picture_of(cells_of(*state.marks))

    def render_view(self, view: PhantomObservation) -> str:
        marks = (view.found, view.own) if view.player else (view.own, view.found)
        return f"{picture_of(cells_of(*marks))}\nHidden marks: {view.hidden}"
