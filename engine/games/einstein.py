"""EinStein würfelt nicht!, by Ingo Althöfer.

Each side's six numbered stones start in its corner, in random order. Roll a die and move that
stone one step towards the far corner; if it is gone, move the next higher or next lower one. Any
stone on the target square is removed. Reach the far corner, or remove every enemy stone, to win.
"""

from itertools import permutations
from random import Random
from typing import NamedTuple

from plywise.engine.games.boards import grid
from plywise.engine.strategies.game import CHANCE, Game, Utilities, from_lead

RED, BLUE = 0, 1
SIDE, GONE, UNROLLED = 5, -1, 0
FACES = range(1, 7)

# Squares are numbered row by row from the top left, which is Red's corner.
HOMES = ((0, 1, 2, 5, 6, 10), (24, 23, 22, 19, 18, 14))
GOALS = (HOMES[BLUE][0], HOMES[RED][0])

# A set-up lists the stones on the home squares, a roll is (face,), and a move is (from, to).
Action = tuple[int, ...]
Stones = tuple[int, ...]  # where stones 1 to 6 stand
SET_UPS: list[Action] = list(permutations(FACES))
ROLLS: list[Action] = [(face,) for face in FACES]


class EinsteinPosition(NamedTuple):
    stones: tuple[Stones, ...] = ()  # of the sides that are set up so far
    player: int = RED
    die: int = UNROLLED


class Einstein(Game[EinsteinPosition, Action]):
    """EinStein würfelt nicht: a race in which a die says which stone moves."""

    player_names = ("Red (r)", "Blue (b)")
    has_chance = True
    state_count = 1e15

    def initial_state(self) -> EinsteinPosition:
        return EinsteinPosition()

    def to_move(self, state: EinsteinPosition) -> int:
        return CHANCE if state.die == UNROLLED else state.player

    def actions(self, state: EinsteinPosition) -> list[Action]:
        if state.die == UNROLLED:
            return ROLLS if _is_set_up(state) else SET_UPS
        starts = _movable(state.stones[state.player], state.die)
        return [(start, end) for start in starts for end in _targets(start, state.player)]

    def result(self, state: EinsteinPosition, action: Action) -> EinsteinPosition:
        if not _is_set_up(state):
            home = HOMES[len(state.stones)]
            return EinsteinPosition(
                (*state.stones, tuple(home[action.index(face)] for face in FACES))
            )
        if state.die == UNROLLED:
            return EinsteinPosition(state.stones, state.player, action[0])
        start, end = action
        changes = {start: end, end: GONE}
        stones = tuple(tuple([changes.get(at, at) for at in side]) for side in state.stones)
        return EinsteinPosition(stones, 1 - state.player)

    def is_terminal(self, state: EinsteinPosition) -> bool:
        if not _is_set_up(state):
            return False
        mover = 1 - state.player
        return GOALS[mover] in state.stones[mover] or max(state.stones[state.player]) == GONE

    def utilities(self, state: EinsteinPosition) -> Utilities:
        return self.won_by(1 - state.player)

    def evaluate(self, state: EinsteinPosition) -> Utilities:
        """Over the six rolls, how near its goal the stone that could move is."""
        red, blue = (
            sum(
                0.5 ** min(_distance(square, player) for square in _movable(stones, face))
                for face in FACES
            )
            for player, stones in enumerate(state.stones)
        )
        return from_lead(red - blue)

    def features(self, state: EinsteinPosition) -> tuple[int, ...]:
        features = [state.player]
        for player, stones in enumerate(state.stones):
            distances = [_distance(square, player) for square in stones if square != GONE]
            features += len(distances), min(distances)
        return tuple(features)

    def playout_action(self, state: EinsteinPosition, rng: Random) -> Action:
        """Get as near the goal as possible."""
        moves = self.actions(state)
        return min(moves, key=lambda move: _distance(move[1], state.player) + rng.random())

    def action_name(self, state: EinsteinPosition, action: Action) -> str:
        if state.die == UNROLLED:
            return "".join(map(str, action))
        return "-".join(f"{'abcde'[square % SIDE]}{SIDE - square // SIDE}" for square in action)

    def render(self, state: EinsteinPosition) -> str:
        marks = {
            square: f"{letter}{face}"
            for letter, stones in zip("rb", state.stones, strict=False)
            for face, square in zip(FACES, stones, strict=True)
        }
        rows = [[marks.get(row * SIDE + x, ".") for x in range(SIDE)] for row in range(SIDE)]
        board = grid(rows, range(SIDE, 0, -1), [f" {letter}" for letter in "abcde"])
        return board if state.die == UNROLLED else f"{board}\nThe die shows {state.die}"


def _is_set_up(state: EinsteinPosition) -> bool:
    return len(state.stones) == len(HOMES)


def _movable(stones: Stones, die: int) -> list[int]:
    if stones[die - 1] != GONE:
        return [stones[die - 1]]
    lower = [square for square in stones[:die] if square != GONE]
    higher = [square for square in stones[die:] if square != GONE]
    return lower[-1:] + higher[:1]


def _targets(square: int, player: int) -> list[int]:
    row, column = divmod(square, SIDE)
    step = 1 if player == RED else -1
    places = ((row + step, column + step), (row + step, column), (row, column + step))
    return [y * SIDE + x for y, x in places if 0 <= y < SIDE and 0 <= x < SIDE]


def _distance(square: int, player: int) -> int:
    """Moves to the goal."""
    return max(divmod(abs(GOALS[player] - square), SIDE))
