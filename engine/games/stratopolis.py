"""Stratopolis. `rules.stratopolis` has the rules, and the numbers of the squares and tiles."""

import functools
from collections.abc import Mapping
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import Any, ClassVar, NamedTuple, cast

from plywise.engine.games.boards import grid
from plywise.engine.games.rules import stratopolis
from plywise.engine.games.rules.stratopolis import (
    BASE,
    BLACK,
    COPIES,
    FACES,
    GREEN,
    KINDS,
    NO_TILE,
    RED,
    SIDE,
    SQUARES,
    STRIDE,
    TURNS,
    StratopolisBoard,
)
from plywise.engine.strategies.compiled import CompiledGame

MIDDLE = 13  # the column and row M
LAYERS = ("heights", "colors", "owners", "decks")


class StratopolisPosition(NamedTuple):
    """The fields are those of `StratopolisBoard`."""

    heights: bytes
    colors: bytes
    owners: bytes
    decks: bytes
    face_up: tuple[int, ...]
    bounds: tuple[int, ...]
    placed: int


class Stratopolis(CompiledGame[StratopolisPosition, str]):
    """Stratopolis: stack L-shaped tiles into one wide, high region of your colour."""

    rules = stratopolis
    player_names = ("Green (g)", "Red (r)")
    has_chance = True
    is_selective = True
    state_count = 1e90
    opponent = "mcts"
    tree_settings: ClassVar[Mapping[str, Any]] = {"exploration": 0.7}

    def initial_state(self) -> StratopolisPosition:
        heights, colors = bytearray(SQUARES), bytearray([BLACK] * SQUARES)
        for row, color in (MIDDLE, RED), (MIDDLE + 1, GREEN):
            heights[row * STRIDE + MIDDLE], colors[row * STRIDE + MIDDLE] = 1, color
        layers = bytes(heights), bytes(colors), bytes(SQUARES), bytes([COPIES] * 2 * KINDS)
        return StratopolisPosition(*layers, (NO_TILE,) * 2, (MIDDLE, MIDDLE, MIDDLE, MIDDLE + 1), 0)

    def board_of(self, state: StratopolisPosition) -> StratopolisBoard:
        board: Any = StratopolisBoard()
        for name in LAYERS:
            memoryview(getattr(board, name)).cast("B")[:] = getattr(state, name)
        board.face_up[:], board.bounds[:], board.placed = state.face_up, state.bounds, state.placed
        return cast(StratopolisBoard, board)

    def state_of(self, board: Any, before: StratopolisPosition) -> StratopolisPosition:
        layers = bytes(board.heights), bytes(board.colors), bytes(board.owners), bytes(board.decks)
        return StratopolisPosition(*layers, tuple(board.face_up), tuple(board.bounds), board.placed)

    def action_of(self, move: int) -> str:
        return _letters(move)

    def render(self, state: StratopolisPosition) -> str:
        left, top, right, bottom = state.bounds
        columns = range(max(left - 2, 1), min(right + 2, SIDE) + 1)
        rows = range(max(top - 2, 1), min(bottom + 2, SIDE) + 1)
        marks = [
            f"{'grb'[c]}{h}" if h else "." for c, h in zip(state.colors, state.heights, strict=True)
        ]
        cells = [[marks[row * STRIDE + column] for column in columns] for row in rows]
        names = [LETTERS[row - 1] for row in rows]
        lines = [grid(cells, names, [f" {LETTERS[column - 1]}" for column in columns])]
        scores = self.numbered_features(state)[::2]
        for name, score, tile in zip(self.player_names, scores, state.face_up, strict=True):
            lines.append(f"{name} scores {score}" + ("" if tile == NO_TILE else _holding(tile)))
        if not self.is_terminal(state):
            lines.append(
                "A move is the corner's column and row, the tile, and A to D for its turn."
            )
        return "\n".join(lines)


@functools.lru_cache(8192)
def _letters(move: int) -> str:
    """The origin's column and row, the tile, and its quarter turns; or just a tile turned up."""
    origin, tile = divmod(move // TURNS, BASE)
    places = origin % STRIDE - 1, origin // STRIDE - 1, tile, move % TURNS
    return "".join(LETTERS[place] for place in places) if origin else LETTERS[tile]


def _holding(tile: int) -> str:
    """The tile in each turn, with its corner as a capital."""
    corner, right, below = list(FACES.split()[tile].lower())
    corner = corner.upper()
    upper = f"A {corner}{right}   B {below}{corner}   C  {below}   D {right}"
    lower = f"  {below}       {right}     {right}{corner}     {corner}{below}"
    return f", and holds {LETTERS[tile]}:\n    {upper}\n    {lower}"
