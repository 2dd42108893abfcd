"""Connect Four, for two players or three.

Cells are numbered up each column in turn, with a spare one on top of each so that lines cannot
wrap around. A set of cells is an integer, and shifting it moves every cell one step along a line.
"""

from random import Random
from typing import NamedTuple

from plywise.engine.games.boards import grid, holds, point_set
from plywise.engine.strategies.game import Game, Utilities, from_lead, require

MARKS = "XO#"
MIN_SIDE, MAX_SIDE = 4, 9


class ConnectFourPosition(NamedTuple):
    discs: tuple[int, ...]  # each player's cells
    filled: int = 0
    player: int = 0
    won: bool = False  # by the player who moved last

    def __repr__(self) -> str:
        """Stored Q-tables know a state by this text."""
        return "Board(discs={}, filled={}, player={}, won={})".format(*self)


class ConnectFour(Game[ConnectFourPosition, int]):
    """Connect Four: drop discs into columns to line up four."""

    player_names = tuple(MARKS)

    def __init__(self, *, players: int = 2, columns: int | None = None, rows: int | None = None):
        require(players in (2, 3), "players must be 2 or 3")
        self.players = players
        self.columns = (7 if players == 2 else 9) if columns is None else columns
        self.rows = (6 if players == 2 else 7) if rows is None else rows
        require(
            all(MIN_SIDE <= side <= MAX_SIDE for side in (self.columns, self.rows)),
            f"columns and rows must be from {MIN_SIDE} to {MAX_SIDE}",
        )
        self.height = self.rows + 1
        self.steps = (1, self.height - 1, self.height, self.height + 1)
        self.column_cells = [
            point_set(range(column * self.height, column * self.height + self.rows))
            for column in range(self.columns)
        ]
        self.cells = sum(self.column_cells)
        self.bottom_row = point_set(column * self.height for column in range(self.columns))
        self.centre_first = sorted(range(self.columns), key=lambda c: abs(2 * c + 1 - self.columns))
        # Of all ways to stack the columns, about a fifth give each player its share of discs.
        stacks = sum(players**height for height in range(self.height))
        self.state_count = stacks**self.columns / 5

    def initial_state(self) -> ConnectFourPosition:
        return ConnectFourPosition((0,) * self.players)

    def to_move(self, state: ConnectFourPosition) -> int:
        return state.player

    def actions(self, state: ConnectFourPosition) -> list[int]:
        return self._columns_of(self._playable(state))

    def result(self, state: ConnectFourPosition, action: int) -> ConnectFourPosition:
        discs, filled, player, _ = state
        cell = self._playable(state) & self.column_cells[action]
        own = discs[player] | cell
        discs = (*discs[:player], own, *discs[player + 1 :])
        return ConnectFourPosition(
            discs, filled | cell, (player + 1) % self.players, self._has_four(own)
        )

    def is_terminal(self, state: ConnectFourPosition) -> bool:
        return state.won or state.filled == self.cells

    def utilities(self, state: ConnectFourPosition) -> Utilities:
        return self.won_by((state.player - 1) % self.players) if state.won else self.drawn()

    def evaluate(self, state: ConnectFourPosition) -> Utilities:
        """Empty cells that would complete a four count most, then discs in the middle."""
        middle = sum(self.column_cells[column] for column in self.centre_first[:3])
        scores = [
            self._threats(discs, state.filled).bit_count() / 4 + (discs & middle).bit_count() / 16
            for discs in state.discs
        ]
        mean = sum(scores) / self.players
        return [from_lead(2 * (score - mean))[0] for score in scores]

    def features(self, state: ConnectFourPosition) -> tuple[int, ...]:
        threats = [self._threats(discs, state.filled) for discs in state.discs]
        urgent = [(cells & self._playable(state)).bit_count() for cells in threats]
        return state.player, *(cells.bit_count() for cells in threats), *urgent

    def promising_actions(self, state: ConnectFourPosition) -> list[int]:
        """The sensible moves, those that make the most threats first."""
        # With three players, letting the next one win is no worse than letting the other.
        cells = self._sensible(state) if self.players == 2 else self._playable(state)
        columns = [column for column in self.centre_first if cells & self.column_cells[column]]

        def threats_after(column: int) -> int:
            cell = cells & self.column_cells[column]
            return self._threats(state.discs[state.player] | cell, state.filled | cell).bit_count()

        return sorted(columns, key=threats_after, reverse=True) if len(columns) > 1 else columns

    def playout_action(self, state: ConnectFourPosition, rng: Random) -> int:
        return rng.choice(self._columns_of(self._sensible(state)))

    def action_name(self, state: ConnectFourPosition, action: int) -> str:
        return str(action + 1)

    def render(self, state: ConnectFourPosition) -> str:
        def mark(cell: int) -> str:
            return next((MARKS[p] for p, own in enumerate(state.discs) if holds(own, cell)), ".")

        rows = [
            [mark(column * self.height + row) for column in range(self.columns)]
            for row in reversed(range(self.rows))
        ]
        return grid(rows, [""] * self.rows, [str(column + 1) for column in range(self.columns)])

    def _playable(self, state: ConnectFourPosition) -> int:
        """The lowest empty cell of each column: adding one to a stack carries to just above it."""
        return (state.filled + self.bottom_row) & self.cells

    def _columns_of(self, cells: int) -> list[int]:
        return [column for column, own in enumerate(self.column_cells) if cells & own]

    def _sensible(self, state: ConnectFourPosition) -> int:
        """Win, or else block the next player, or else do not open a winning cell for it."""
        playable = self._playable(state)
        if wins := playable & self._threats(state.discs[state.player], state.filled):
            return wins
        dangers = self._threats(state.discs[(state.player + 1) % self.players], state.filled)
        under_dangers = dangers >> 1
        return playable & dangers or playable & ~under_dangers or playable

    def _has_four(self, discs: int) -> bool:
        for step in self.steps:
            pairs = discs & discs >> step
            if pairs & pairs >> 2 * step:
                return True
        return False

    def _threats(self, discs: int, filled: int) -> int:
        """The empty cells that would complete a four."""
        cells = 0
        for step in self.steps:
            behind, ahead = discs << step, discs >> step
            cells |= behind & behind << step & (behind << 2 * step | ahead)
            cells |= ahead & ahead >> step & (ahead >> 2 * step | behind)
        return cells & self.cells & ~filled


class ConnectFourForThree(ConnectFour):
    """Connect Four for three players, on a larger board."""

    def __init__(self, *, columns: int | None = None, rows: int | None = None):
        super().__init__(players=3, columns=columns, rows=rows)
