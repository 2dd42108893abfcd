"""Piranhas, the game of the 2019 Software-Challenge.

A fish moves along a row, column or diagonal by as many squares as there are fish on that line. It
may not pass an enemy, nor land on a friend or a kraken, and eats an enemy that it lands on. After
each of Blue's moves, the game ends if a side's fish all touch, or if 30 rounds have been played.
A side that alone is united wins; otherwise the larger swarm does. A player with no move loses.
"""

from collections.abc import Iterator
from itertools import combinations
from random import Random
from typing import NamedTuple

from plywise.engine.games.boards import grid, holds, members, point_set
from plywise.engine.strategies.game import CHANCE, Game, Utilities, from_lead

RED, BLUE = 0, 1
SIDE, LAST_PLY = 10, 60
COLUMNS = "ABCDEFGHIJ"
SQUARES = range(SIDE * SIDE)

Move = tuple[int, int]  # from and to; for chance, the squares of the two krakens


def _square(column: int, row: int) -> int:
    return row * SIDE + column


def _ray(square: int, right: int, up: int) -> list[int]:
    row, column = divmod(square, SIDE)
    points = ((column + right * step, row + up * step) for step in range(1, SIDE))
    return [_square(x, y) for x, y in points if 0 <= x < SIDE and 0 <= y < SIDE]


# For each square and each of its four lines, the two rays that lead away from it.
RAYS = [
    [(_ray(s, x, y), _ray(s, -x, -y)) for x, y in ((1, 0), (0, 1), (1, 1), (1, -1))]
    for s in SQUARES
]
LINES = [[point_set([s, *one, *other]) for one, other in RAYS[s]] for s in SQUARES]
TOUCHING = [point_set(ray[0] for rays in RAYS[s] for ray in rays if ray) for s in SQUARES]
INNER = [_square(column, row) for row in range(2, 8) for column in range(2, 8)]
KRAKEN_PAIRS = [
    (first, second)
    for first, second in combinations(INNER, 2)
    if not any(holds(line, second) for line in LINES[first])
]


class PiranhasPosition(NamedTuple):
    fish: tuple[int, int]
    krakens: int = 0
    ply: int = 0


class Piranhas(Game[PiranhasPosition, Move]):
    """Piranhas: gather your fish into one swarm."""

    player_names = ("Red (R)", "Blue (B)")
    state_count = 1e35

    def initial_state(self) -> PiranhasPosition:
        edges, between = (0, SIDE - 1), range(1, SIDE - 1)
        red = point_set(_square(column, row) for column in edges for row in between)
        blue = point_set(_square(column, row) for column in between for row in edges)
        return PiranhasPosition((red, blue))

    def to_move(self, state: PiranhasPosition) -> int:
        return state.ply % 2 if state.krakens else CHANCE

    def actions(self, state: PiranhasPosition) -> list[Move]:
        return list(_moves(state)) if state.krakens else KRAKEN_PAIRS

    def result(self, state: PiranhasPosition, action: Move) -> PiranhasPosition:
        if not state.krakens:
            return state._replace(krakens=point_set(action))
        player, (start, end) = state.ply % 2, action
        own, other = (
            state.fish[player] ^ point_set((start, end)),
            state.fish[1 - player] & ~(1 << end),
        )
        return PiranhasPosition(
            (own, other) if player == RED else (other, own), state.krakens, state.ply + 1
        )

    def is_terminal(self, state: PiranhasPosition) -> bool:
        return _is_called(state) or not any(_moves(state))

    def utilities(self, state: PiranhasPosition) -> Utilities:
        if not _is_called(state):
            return self.won_by(1 - state.ply % 2)
        red, blue = ((_is_united(fish), _largest_swarm(fish)) for fish in state.fish)
        return self.drawn() if red == blue else self.won_by(RED if red > blue else BLUE)

    def evaluate(self, state: PiranhasPosition) -> Utilities:
        """The largest swarm, and how close together the fish are."""
        red, blue = (_largest_swarm(fish) / 8 - _scatter(fish) / 2 for fish in state.fish)
        return from_lead(red - blue)

    def features(self, state: PiranhasPosition) -> tuple[int, ...]:
        return state.ply // 10, *map(_largest_swarm, state.fish)

    def promising_actions(self, state: PiranhasPosition) -> list[Move]:
        return sorted(self.actions(state), key=lambda move: _contact(state, move), reverse=True)

    def playout_action(self, state: PiranhasPosition, rng: Random) -> Move:
        """The most sociable of a few random moves."""
        moves = rng.choices(self.actions(state), k=4)
        return max(moves, key=lambda move: _contact(state, move))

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
        cells = [[marks.get(_square(x, y), ".") for x in range(SIDE)] for y in rows]
        return f"{grid(cells, rows, COLUMNS)}\nRounds played: {state.ply // 2} of {LAST_PLY // 2}"


def _moves(state: PiranhasPosition) -> Iterator[Move]:
    own, other = state.fish[state.ply % 2], state.fish[1 - state.ply % 2]
    for start in members(own):
        for line, rays in zip(LINES[start], RAYS[start], strict=True):
            distance = ((own | other) & line).bit_count()
            for ray in rays:
                if distance > len(ray) or holds(own | state.krakens, end := ray[distance - 1]):
                    continue
                if not other & line or not any(holds(other, s) for s in ray[: distance - 1]):
                    yield start, end


def _is_called(state: PiranhasPosition) -> bool:
    return state.ply % 2 == RED and (state.ply == LAST_PLY or any(map(_is_united, state.fish)))


def _swarm_sizes(fish: int) -> Iterator[int]:
    while fish:
        swarm = members(fish & -fish)
        fish &= fish - 1  # all but that lowest one
        for square in swarm:  # grows as it is read
            swarm += members(TOUCHING[square] & fish)
            fish &= ~TOUCHING[square]
        yield len(swarm)


def _largest_swarm(fish: int) -> int:
    return max(_swarm_sizes(fish), default=0)


def _is_united(fish: int) -> bool:
    return next(_swarm_sizes(fish), 0) == fish.bit_count()


def _scatter(fish: int) -> float:
    """The mean distance of the fish from their centre."""
    places = [complex(*divmod(square, SIDE)) for square in members(fish)] or [0j]
    centre = sum(places) / len(places)
    return sum(abs(place - centre) for place in places) / len(places)


def _contact(state: PiranhasPosition, move: Move) -> int:
    """How many more friends a fish touches after its move."""
    start, end = move
    friends = state.fish[state.ply % 2] & ~(1 << start)
    return (TOUCHING[end] & friends).bit_count() - (TOUCHING[start] & friends).bit_count()
