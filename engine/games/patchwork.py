"""Patchwork. `rules.patchwork` has the rules, and `rules.patches` the patches."""

import functools
from itertools import zip_longest
from typing import Any, NamedTuple, cast

from plywise.engine.games.boards import grid, holds, point_set
from plywise.engine.games.rules import patches, patchwork
from plywise.engine.games.rules.common import NOBODY
from plywise.engine.games.rules.patches import LEATHER, PATCHES, SMALLEST, TURNINGS
from plywise.engine.games.rules.patchwork import (
    BASE,
    BUY,
    DEAL,
    FIRST_BUTTONS,
    FRAME,
    FULL_ROW,
    LAST_SPACE,
    LEATHER_SPACES,
    NO_PATCH,
    OFFERED,
    PAYDAY_GAP,
    SEW,
    SIDE,
    PatchworkBoard,
)
from plywise.engine.strategies.compiled import CompiledGame

COLUMNS, TURNING_NAMES = "abcdefghi", "ABCDEFGH"
PANEL = 26  # characters


class PatchworkPlayer(NamedTuple):
    rows: tuple[int, ...] = (0,) * SIDE  # from the top; the lowest bit is the left square
    buttons: int = FIRST_BUTTONS
    income: int = 0
    space: int = 0


class PatchworkPosition(NamedTuple):
    players: tuple[PatchworkPlayer, ...] = (PatchworkPlayer(), PatchworkPlayer())
    circle: tuple[int, ...] = ()  # from the token on
    undealt: int = point_set(range(PATCHES)) ^ 1 << SMALLEST
    player: int = 0
    in_hand: int = NO_PATCH
    leathers_due: int = 0
    bonus_holder: int = NOBODY
    first_home: int = NOBODY


class PatchworkMove(NamedTuple):
    """A move. Sewing puts the top left corner of a turning's picture on a column and row."""

    kind: str  # advance, deal, buy or sew
    patch: int = NO_PATCH
    turning: int = 0
    column: int = 0
    row: int = 0


class Patchwork(CompiledGame[PatchworkPosition, PatchworkMove]):
    """Patchwork: buy patches with buttons and time, to fill a quilt."""

    rules = patchwork
    player_names = ("Green", "Yellow")
    state_count = 1e60
    is_selective = True

    def initial_state(self) -> PatchworkPosition:
        return PatchworkPosition()

    def board_of(self, state: PatchworkPosition) -> PatchworkBoard:
        board: Any = PatchworkBoard()
        for side, player in zip(board.sides, state.players, strict=True):
            rows, side.buttons, side.income, side.space = player
            side.rows[:] = [FULL_ROW, *(row << 1 | FRAME for row in rows), FULL_ROW]
        board.circle_size = len(state.circle)
        board.circle[: board.circle_size] = state.circle
        for name in state._fields[2:]:
            setattr(board, name, getattr(state, name))
        return cast(PatchworkBoard, board)

    def state_of(self, board: Any, before: PatchworkPosition) -> PatchworkPosition:
        players = tuple(
            PatchworkPlayer(
                tuple((row ^ FRAME) >> 1 for row in t.rows[1:-1]), t.buttons, t.income, t.space
            )
            for t in board.sides
        )
        rest = (getattr(board, name) for name in before._fields[2:])
        return PatchworkPosition(players, tuple(board.circle[: board.circle_size]), *rest)

    def action_of(self, move: int) -> PatchworkMove:
        return _decoded(move)

    def action_name(self, state: PatchworkPosition, action: PatchworkMove) -> str:
        if action.kind == "sew":
            turning = TURNING_NAMES[action.turning] if len(TURNINGS[action.patch]) > 1 else ""
            return f"{COLUMNS[action.column]}{SIDE - action.row}{turning}"
        return action.kind + ("" if action.patch == NO_PATCH else str(action.patch + 1))

    def render(self, state: PatchworkPosition) -> str:
        quilts = _side_by_side([self._panel(state, player) for player in range(2)], PANEL)
        if self.is_terminal(state):
            return quilts
        if state.in_hand == NO_PATCH and not state.leathers_due:
            offers = _side_by_side(list(map(_offer, state.circle[:OFFERED])), PANEL)
            return f"{quilts}\n{_track_ahead(state)}\n\n{offers}"
        turnings = TURNINGS[LEATHER if state.leathers_due else state.in_hand]
        if len(turnings) == 1:
            return "\n".join([quilts, "\nSew on, by naming its top left square:", *turnings[0]])
        named = [[name, *picture] for name, picture in zip(TURNING_NAMES, turnings, strict=False)]
        advice = "Sew on, by naming a picture's top left square and its letter, as in a9A:"
        return f"{quilts}\n\n{advice}\n{_side_by_side(named, 8)}"

    def _panel(self, state: PatchworkPosition, player: int) -> list[str]:
        rows, buttons, income, space = state.players[player]
        cells = [["#" if holds(row, x) else "." for x in range(SIDE)] for row in rows]
        return [
            self.player_names[player] + (", 7 x 7 bonus" if state.bonus_holder == player else ""),
            *grid(cells, range(SIDE, 0, -1), COLUMNS).splitlines(),
            f"buttons {buttons}, income {income}",
            f"space {space} of {LAST_SPACE}",
        ]


@functools.cache
def _decoded(move: int) -> PatchworkMove:
    if move >= SEW:
        shape, place = divmod(move - SEW, BASE * BASE)
        patch = patches.PATCH_OF[shape]
        turning = shape - patches.FIRST_SHAPE[patch]
        return PatchworkMove("sew", patch, turning, place % BASE - 1, place // BASE - 1)
    if move >= DEAL:
        return (
            PatchworkMove("buy", move - BUY) if move >= BUY else PatchworkMove("deal", move - DEAL)
        )
    return PatchworkMove("advance")


def _track_ahead(state: PatchworkPosition) -> str:
    spaces = [player.space for player in state.players]
    paydays = (s for s in range(PAYDAY_GAP - 1, LAST_SPACE + 1, PAYDAY_GAP) if s > min(spaces))
    leathers = (LEATHER_SPACES[index] for index in range(len(LEATHER_SPACES)))
    unclaimed = " ".join(str(space) for space in leathers if space > max(spaces))
    return f"Income at {' '.join(map(str, paydays))}; single squares at {unclaimed or 'none'}"


def _offer(patch: int) -> list[str]:
    cost, time, income = patches.COST[patch], patches.TIME[patch], patches.INCOME[patch]
    return [f"buy{patch + 1}", f"cost {cost} time {time} income {income}", *TURNINGS[patch][0]]


def _side_by_side(panels: list[list[str]], width: int) -> str:
    lines = zip_longest(*panels, fillvalue="")
    return "\n".join("".join(part.ljust(width) for part in line).rstrip() for line in lines)
