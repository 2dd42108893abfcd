"""Connect Four, for two players or three.

Cells are numbered up each column in turn, with a spare one on top of each. A set of cells is an
integer.
"""

import functools
from collections.abc import Mapping
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

from plywise.engine.games.boards import grid, holds, in_planes
from plywise.engine.games.rules import connect4
from plywise.engine.games.rules.connect4 import PLANES, ConnectFourBoard, shape
from plywise.engine.jit.specialising import specialised
from plywise.engine.strategies.compiled import CompiledGame
from plywise.engine.strategies.game import Symmetry, require

MARKS = "XO#"
MIN_SIDE, MAX_SIDE = 4, 9
# A threat is an empty cell that would complete a four. A player's rows are those that fall to it.
INPUTS = (
    "playable threat", "two playable threats", "later threats on own rows",
    "later threats on other rows", "any later threat on own rows",
    "first player's later threat on odd rows", "stacked threats", "discs in the centre column",
    "discs in the middle", "discs on own rows", "open fours begun", "diagonal pairs",
    "horizontal pairs",
)  # fmt: skip


class ConnectFourPosition(NamedTuple):
    discs: tuple[int, ...]  # each player's cells
    filled: int = 0
    player: int = 0
    won: bool = False  # by the player who moved last

    def __repr__(self) -> str:
        """Stored Q-tables know a state by this text."""
        return "Board(discs={}, filled={}, player={}, won={})".format(*self)


class ConnectFour(CompiledGame[ConnectFourPosition, int]):
    """Connect Four: drop discs into columns to line up four."""

    player_names = tuple(MARKS)
    # The game's own order, by threats made, is better than what killers and history make of it.
    search_settings: ClassVar[Mapping[str, Any]] = {"killers": False, "history": False}

    def __init__(self, *, players: int = 2, columns: int | None = None, rows: int | None = None):
        require(players in (2, 3), "players must be 2 or 3")
        self.players = players
        owners = ("own", "rival's") if players == 2 else ("own", "next player's", "last player's")
        self.input_names = [f"{owner}: {name}" for owner in owners for name in INPUTS]
        self.columns = (7 if players == 2 else 9) if columns is None else columns
        self.rows = (6 if players == 2 else 7) if rows is None else rows
        require(
            all(MIN_SIDE <= side <= MAX_SIDE for side in (self.columns, self.rows)),
            f"columns and rows must be from {MIN_SIDE} to {MAX_SIDE}",
        )
        self.height, self.policy_size = self.rows + 1, self.columns
        self._word = 2 ** (self.rules.WORD_COLUMNS * self.height)
        # Of all ways to stack the columns, about a fifth give each player its share of discs.
        stacks = sum(players**height for height in range(self.height))
        self.state_count = stacks**self.columns / 5

    @property
    def rules(self) -> ModuleType:  # type: ignore[override]
        return _rules_for(self.players, self.columns, self.rows)

    def initial_state(self) -> ConnectFourPosition:
        return ConnectFourPosition((0,) * self.players)

    def board_of(self, state: ConnectFourPosition) -> ConnectFourBoard:
        board = ConnectFourBoard()
        for player, discs in enumerate(state.discs):
            board.discs[player][1], board.discs[player][0] = divmod(discs, self._word)
        board.filled[1], board.filled[0] = divmod(state.filled, self._word)
        board.player, board.is_won = state.player, state.won
        return board

    def state_of(self, board: ConnectFourBoard, before: ConnectFourPosition) -> ConnectFourPosition:
        words = (board.discs[player] for player in range(self.players))
        discs = tuple([each[0] + each[1] * self._word for each in words])
        return ConnectFourPosition(discs, sum(discs), board.player, board.is_won)

    def symmetries(self) -> list[Symmetry]:
        mirrored = range(self.columns)[::-1]
        cells = [column * self.rows + row for column in mirrored for row in range(self.rows)]
        return [(in_planes(cells, PLANES, 1), mirrored)]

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


class ConnectFourForThree(ConnectFour):
    """Connect Four for three players, on a larger board."""

    def __init__(self, *, columns: int | None = None, rows: int | None = None):
        super().__init__(players=3, columns=columns, rows=rows)


@functools.cache
def _rules_for(players: int, columns: int, rows: int) -> ModuleType:
    return specialised(connect4, **shape(players, columns, rows))
