"""EinStein würfelt nicht! `rules.einstein` has the rules, and the numbers of the squares."""

from typing import Any, NamedTuple, cast

from plywise.engine.games.boards import grid
from plywise.engine.games.rules import einstein
from plywise.engine.games.rules.einstein import (
    BASE,
    GONE,
    RED,
    ROLL,
    SET_UPS,
    SIDE,
    STEP,
    UNROLLED,
    EinsteinBoard,
)
from plywise.engine.strategies.compiled import CompiledGame

FACES = range(1, einstein.FACES + 1)

# A set-up lists the stones on the home squares, a roll is (face,), and a move is (from, to).
Action = tuple[int, ...]
Stones = tuple[int, ...]  # where stones 1 to 6 stand


class EinsteinPosition(NamedTuple):
    stones: tuple[Stones, ...] = ()  # of the sides that are set up so far
    player: int = RED
    die: int = UNROLLED


class Einstein(CompiledGame[EinsteinPosition, Action]):
    """EinStein würfelt nicht: a race in which a die says which stone moves."""

    rules = einstein
    opponent = "mcts"
    player_names = ("Red (r)", "Blue (b)")
    has_chance = True
    state_count = 1e15

    def initial_state(self) -> EinsteinPosition:
        return EinsteinPosition()

    def board_of(self, state: EinsteinPosition) -> EinsteinBoard:
        board: Any = EinsteinBoard()
        for side, stones in enumerate(state.stones):
            board.squares[side][1:] = stones
            board.stones_left[side] = len(stones) - stones.count(GONE)
            for face, square in zip(FACES, stones, strict=True):
                if square != GONE:
                    board.occupants[square] = side * FACES.stop + face
        board.sides_set_up, board.player, board.die = len(state.stones), state.player, state.die
        return cast(EinsteinBoard, board)

    def state_of(self, board: Any, before: EinsteinPosition) -> EinsteinPosition:
        stones = tuple([tuple(board.squares[side][1:]) for side in range(board.sides_set_up)])
        return EinsteinPosition(stones, board.player, board.die)

    def action_of(self, move: int) -> Action:
        if move >= STEP:
            return divmod(move - STEP, BASE)
        return (move - ROLL,) if move > ROLL else tuple(cast(Any, SET_UPS[move]))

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
