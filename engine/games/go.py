"""Go, with area scoring, komi and positional superko. Suicide is illegal.

Two passes end the game, and the board is then scored as it stands: dead stones must have been
captured. Points are numbered row by row from the bottom, inside a border one point wide.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any, ClassVar

from plywise.engine.games.boards import grid, holds, members, point_set
from plywise.engine.games.go_playouts.points import (
    BLACK,
    MAX_SIZE,
    MIN_SIZE,
    PASS,
    WHITE,
    GoPosition,
    Stones,
)
from plywise.engine.games.go_playouts.simulator import Simulator
from plywise.engine.jit import view
from plywise.engine.strategies.game import Game, Simulation, Utilities, require

COLUMNS = "ABCDEFGHJKLMNOPQRST"
PASS_ESTIMATE = -0.7
OWNERSHIP_PLAYOUTS = 400


class Go(Game[GoPosition, int]):
    """Go: surround more of the board than your opponent."""

    player_names = ("Black (X)", "White (O)")
    state_count = math.inf  # under superko a state includes everything that came before it
    tree_settings: ClassVar[Mapping[str, Any]] = {
        "exploration": 0.0,
        "prior": 12.0,
        "rave": 1000.0,
        "decided": 0.9,
    }

    def __init__(self, *, size: int = 9, komi: float = 7.5) -> None:
        require(MIN_SIZE <= size <= MAX_SIZE, f"size must be from {MIN_SIZE} to {MAX_SIZE}")
        require(abs(komi) <= 1000, "komi must be from -1000 to 1000")
        self.size, self.komi = size, komi
        self.stride = size + 1  # neighbouring rows share one point of border
        self.board = point_set(self.point(x, y) for x in range(size) for y in range(size))

    def point(self, column: int, row: int) -> int:
        return (row + 1) * self.stride + column + 1

    def initial_state(self) -> GoPosition:
        return GoPosition()

    def to_move(self, state: GoPosition) -> int:
        return state.player

    def actions(self, state: GoPosition) -> list[int]:
        return [*members(self._legal_points(state)), PASS]

    def result(self, state: GoPosition, action: int) -> GoPosition:
        stones, player, passes, last_move, _, earlier = state
        if action == PASS:
            return GoPosition(stones, 1 - player, passes + 1, PASS, last_move, earlier)
        after = self._place(stones, player, 1 << action)
        return GoPosition(after, 1 - player, 0, action, last_move, (*earlier, stones))

    def is_terminal(self, state: GoPosition) -> bool:
        return state.passes >= 2

    def utilities(self, state: GoPosition) -> Utilities:
        lead = self.score(state.stones)
        return self.won_by(BLACK if lead > 0 else WHITE) if lead else self.drawn()

    def score(self, stones: Stones) -> float:
        """Black's lead: stones, and empty points that reach only one color, less komi."""
        empty = self._empty(stones)
        black, white = (self._spread(each, each | empty).bit_count() for each in stones)
        return black - white - self.komi

    def chains(self, stones: int) -> Iterator[int]:
        while stones:
            chain = self._spread(stones & -stones, stones)
            yield chain
            stones ^= chain

    def promising_actions(self, state: GoPosition) -> list[int]:
        """All but filling one's own real eye."""
        own = state.stones[state.player]
        surrounded = self.board & ~self._beside(self.board & ~own)
        eyes = point_set(
            point
            for point in members(surrounded & ~own)
            if self._is_one_chain(self._beside(1 << point), own)
        )
        return [*members(self._legal_points(state) & ~eyes), PASS]

    def estimate_actions(self, state: GoPosition, actions: Sequence[int]) -> Sequence[float]:
        passing = self.utilities(state)[state.player] if state.passes else PASS_ESTIMATE
        return self.simulator.estimate_moves(state, actions, passing)

    def dead_stones(self, state: GoPosition, rng: Random) -> int:
        """The chains whose points the opponent owns at the end of most playouts."""
        self.simulator.simulate(state, rng, True, OWNERSHIP_PLAYOUTS)
        ownership = view(self.simulator.space.ownership)
        return point_set(
            point
            for stones, sign in zip(state.stones, (1, -1), strict=True)
            for chain in map(members, self.chains(stones))
            if sign * ownership[chain].mean() < 0
            for point in chain
        )

    def simulate(self, state: GoPosition, rng: Random, heavy: bool) -> Simulation:
        return self.simulator.simulate(state, rng, heavy)

    @cached_property
    def simulator(self) -> Simulator:
        """The compiled playouts, loaded when first needed."""
        return Simulator(self.size, self.komi)

    def action_name(self, state: GoPosition, action: int) -> str:
        row, column = divmod(action, self.stride)
        return "pass" if action == PASS else f"{COLUMNS[column - 1]}{row}"

    def render(self, state: GoPosition) -> str:
        def mark(point: int) -> str:
            black, white = state.stones
            return "X" if holds(black, point) else "O" if holds(white, point) else "."

        rows = range(self.size - 1, -1, -1)
        cells = [[mark(self.point(x, y)) for x in range(self.size)] for y in rows]
        board = grid(cells, [row + 1 for row in rows], COLUMNS[: self.size])
        if not self.is_terminal(state):
            return board
        return f"{board}\nBlack's area less White's and komi: {self.score(state.stones):+g}"

    def _legal_points(self, state: GoPosition) -> int:
        stones, player = state.stones, state.player
        empty = self._empty(stones)
        # Most points have a liberty of their own. Only the others can be suicide.
        legal = empty & self._beside(empty)
        for point in members(empty & ~legal):
            legal |= self._place(stones, player, 1 << point)[player] & 1 << point
        # A move repeats a position only if that one had our stones of now and one more.
        own = stones[player]
        for past in state.earlier:
            stone = past[player] ^ own
            if (
                stone.bit_count() == 1
                and stone & legal
                and self._place(stones, player, stone) == past
            ):
                legal ^= stone
        return legal

    def _place(self, stones: Stones, player: int, stone: int) -> Stones:
        """Add a stone, then remove the chains without liberties: the opponent's first."""
        own, other = stones[player] | stone, stones[1 - player]
        other = self._breathing(other, own)
        own = self._breathing(own, other)
        return (own, other) if player == BLACK else (other, own)

    def _breathing(self, stones: int, others: int) -> int:
        return self._spread(stones & self._beside(self._empty((stones, others))), stones)

    def _is_one_chain(self, points: int, stones: int) -> bool:
        return points & ~self._spread(points & -points, stones) == 0

    def _empty(self, stones: Stones) -> int:
        return self.board & ~(stones[BLACK] | stones[WHITE])

    def _beside(self, points: int) -> int:
        stride = self.stride
        return (points << 1 | points >> 1 | points << stride | points >> stride) & self.board

    def _spread(self, seeds: int, within: int) -> int:
        """The points of `within` that are connected to `seeds`."""
        while (grown := seeds | self._beside(seeds) & within) != seeds:
            seeds = grown
        return seeds
