"""Go. `rules.go` has the rules. Points are numbered row by row from the bottom, in a border."""

import math
from collections.abc import Mapping
from random import Random
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywise.engine.games.boards import grid, holds, members, point_set, square_symmetries
from plywise.engine.games.go.playouts.board import BORDER, EMPTY, POINTS
from plywise.engine.games.go.playouts.patterns import OFFSETS
from plywise.engine.games.go.playouts.points import BLACK, MAX_SIZE, MIN_SIZE, PASS, WHITE
from plywise.engine.games.go.playouts.simulator import PlayoutState
from plywise.engine.games.rules import go
from plywise.engine.games.rules.go import BATCH, MORE_INPUTS, PLANES, PRIME, Goban
from plywise.engine.jit import new, view, wrap
from plywise.engine.strategies.compiled import CompiledGame
from plywise.engine.strategies.game import Symmetry, Utilities, require
from plywise.engine.strategies.kernels.tree import LONGEST_PATH

COLUMNS = "ABCDEFGHJKLMNOPQRST"
USUAL_SIZE, USUAL_KOMI = 9, 7.5
OWNERSHIP_PLAYOUTS = 400

Stones = tuple[int, int]  # Black's points and White's


class GoPosition(NamedTuple):
    stones: Stones = (0, 0)
    player: int = BLACK
    passes: int = 0
    last_move: int = PASS
    move_before: int = PASS
    earlier: tuple[Stones, ...] = ()


class Go(CompiledGame[GoPosition, int]):
    """Go: surround more of the board than your opponent."""

    rules = go
    player_names = ("Black (X)", "White (O)")
    state_count = math.inf  # under superko a state includes everything that came before it
    tree_settings: ClassVar[Mapping[str, Any]] = {
        "exploration": 0.0,
        "prior": 12.0,
        "rave": 1000.0,
        "decided": 0.9,
    }

    def __init__(self, *, size: int = USUAL_SIZE, komi: float = USUAL_KOMI) -> None:
        require(MIN_SIZE <= size <= MAX_SIZE, f"size must be from {MIN_SIZE} to {MAX_SIZE}")
        require(abs(komi) <= 1000, "komi must be from -1000 to 1000")
        self.size, self.komi, self.policy_size = size, komi, size * size + 1
        self.stride = size + 1  # neighbouring rows share one point of border
        self.board = point_set(self.point(x, y) for x in range(size) for y in range(size))
        self.space = new(PlayoutState)
        self.space.size, self.space.komi = size, komi

    def point(self, column: int, row: int) -> int:
        return (row + 1) * self.stride + column + 1

    def initial_state(self) -> GoPosition:
        return GoPosition()

    def board_of(self, state: GoPosition) -> Goban:
        goban, colors = Goban(), np.full(POINTS, BORDER, np.uint8)
        for color, points in (EMPTY, self.board), *enumerate(state.stones):
            colors[_flags_of(points)] = color
        view(goban.board.steps)[:] = [up * self.stride + right for right, up in OFFSETS]
        taken = []
        if state.last_move != PASS and state.earlier:
            taken = members(state.earlier[-1][state.player] & ~state.stones[state.player])
        lone_capture = taken[0] if len(taken) == 1 else PASS
        go.set_up(goban, wrap(colors), state.last_move, state.move_before, lone_capture)
        goban.player, goban.passes = state.player, state.passes
        goban.board_hash, goban.moves_played = _hash_of(state.stones), len(state.earlier)
        hashes = np.zeros(len(state.earlier) + LONGEST_PATH + 1, np.int64)
        hashes[: len(state.earlier)] = list(map(_hash_of, state.earlier))
        goban.earlier, goban.space = wrap(hashes), self.space
        return goban

    def state_of(self, board: Goban, before: GoPosition) -> GoPosition:
        colors, move = view(board.board.color), board.board.last_move
        black, white = (
            int.from_bytes(np.packbits(colors == player, bitorder="little").tobytes(), "little")
            for player in (BLACK, WHITE)
        )
        earlier = before.earlier if move == PASS else (*before.earlier, before.stones)
        return GoPosition(
            (black, white), board.player, board.passes, move, before.last_move, earlier
        )

    def simulate(self, state: GoPosition, rng: Random, heavy: bool) -> Utilities:
        """Compiled even for a user's subclass, as playouts in Python would be far too slow."""
        return tuple(self.run_playout(state, rng, heavy).utilities[:2])

    def symmetries(self) -> list[Symmetry]:
        return square_symmetries(self.size, PLANES, MORE_INPUTS, 1)

    def score(self, stones: Stones) -> float:
        """Black's lead: stones, and empty points that reach only one colour, less komi."""
        return go.black_lead(self.board_of(GoPosition(stones)))

    def chains(self, stones: int) -> list[int]:
        heads = self.board_of(GoPosition((stones, 0))).board.head
        chains: dict[int, int] = {}
        for point in members(stones):
            chains[heads[point]] = chains.get(heads[point], 0) | 1 << point
        return list(chains.values())

    def dead_stones(self, state: GoPosition, rng: Random) -> int:
        """The chains whose points the opponent owns at the end of most playouts."""
        ownership = np.zeros(POINTS)
        for _ in range(OWNERSHIP_PLAYOUTS // BATCH):
            self.run_playout(state, rng, True)
            ownership += view(self.space.ownership)
        return point_set(
            point
            for stones, sign in zip(state.stones, (1, -1), strict=True)
            for chain in map(members, self.chains(stones))
            if sign * ownership[chain].mean() < 0
            for point in chain
        )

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


def _hash_of(stones: Stones) -> int:
    return (stones[BLACK] | stones[WHITE] << POINTS) % PRIME


def _flags_of(points: int) -> NDArray[np.bool_]:
    packed = np.frombuffer(points.to_bytes(POINTS // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=POINTS, bitorder="little").astype(bool)
