"""English checkers. `rules.checkers` has the rules, and the numbers of the squares."""

from collections.abc import Hashable
from typing import NamedTuple

from plywise.engine.games.boards import digits_of, holds, point_set
from plywise.engine.games.rules import checkers
from plywise.engine.games.rules.checkers import (
    BASE,
    BLACK,
    JUMPED,
    SQUARE_AT,
    SQUARES,
    WAYS,
    Checkerboard,
)
from plywise.engine.jit import signed
from plywise.engine.strategies.compiled import CompiledGame

Move = tuple[int, ...]  # the squares that the piece stands on, in order
INPUTS = (
    "men", "kings", "share of the material", "men on the home row", "bridge",
    "men on the middle rows", "men on the far rows", "men in the centre", "men on the edges",
    "kings in the centre", "mobility", "any king", "kings near their prey, when ahead",
)  # fmt: skip


class CheckersPosition(NamedTuple):
    pieces: tuple[int, int]
    kings: int = 0
    player: int = BLACK
    earlier: tuple[tuple[tuple[int, int], int], ...] = ()  # since the last capture or man's move


class Checkers(CompiledGame[CheckersPosition, Move]):
    """English checkers: capture or block all of your opponent's pieces."""

    rules = checkers
    player_names = ("Black (b)", "White (w)")
    state_count = 5e20
    input_names = tuple(f"{owner}: {name}" for owner in ("own", "rival's") for name in INPUTS)
    policy_size = SQUARES * WAYS

    def initial_state(self) -> CheckersPosition:
        return CheckersPosition((point_set(range(1, 13)), point_set(range(21, 33))))

    def board_of(self, state: CheckersPosition) -> Checkerboard:
        board = Checkerboard()
        now = board.now
        (now.sides[0], now.sides[1]), now.kings, now.player, earlier = state
        for ply, ((black, white), kings) in enumerate(earlier):
            board.earlier[ply] = signed((black & kings) >> 1 | (white & kings) << SQUARES - 1)
        board.quiet_plies = len(earlier)
        return board

    def state_of(self, board: Checkerboard, before: CheckersPosition) -> CheckersPosition:
        now, earlier = board.now, (*before.earlier, (before.pieces, before.kings))
        earlier = earlier[len(earlier) - board.quiet_plies :]
        return CheckersPosition((now.sides[0], now.sides[1]), now.kings, now.player, earlier)

    def action_of(self, move: int) -> Move:
        return digits_of(move, BASE)

    def features(self, state: CheckersPosition) -> Hashable:
        player, is_quiet, *leads = self.numbered_features(state)
        return player, bool(is_quiet), *leads

    def action_name(self, state: CheckersPosition, action: Move) -> str:
        return ("x" if JUMPED[action[0]][action[1]] else "-").join(map(str, action))

    def render(self, state: CheckersPosition) -> str:
        def mark(square: int) -> str:
            letter = "".join(
                c for c, side in zip("bw", state.pieces, strict=True) if holds(side, square)
            )
            return letter.upper() if holds(state.kings, square) else letter or "."

        rows = []
        for row in range(8):
            squares = [SQUARE_AT.get((row, column)) for column in range(8)]
            board = " ".join(mark(square) if square else " " for square in squares)
            rows.append(f"    {board}    " + "".join(f"{square or '':>2}" for square in squares))
        return "\n".join(row.rstrip() for row in rows)
