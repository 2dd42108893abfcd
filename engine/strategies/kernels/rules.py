"""What the algorithms ask of a game, answered here for any `Game` written in Python.

A compiled game's module has kernels of the same names, over a struct of its own for `Board`.
`defaults` supplies those that it leaves out. A move is a number, and a board changes in place.
"""

import itertools
from collections.abc import Iterable
from random import Random
from typing import Any

from plywise.engine.jit import F32, Array, view
from plywise.engine.strategies.game import LOSS, WIN, AnyGame, Evaluation, GameError
from plywise.engine.strategies.kernels.scratch import GameScratch
from plywise.engine.strategies.learners.alphazero.network import planes_of


class GameAdapter:
    """Gives a Python game's states and actions the numbers that the algorithms know them by."""

    def __init__(
        self,
        game: AnyGame,
        evaluation: Evaluation[Any] | None,
        rng: Random,
        most_states: int,
        is_ordered: bool,
    ) -> None:
        self.game, self.rng, self.most_states = game, rng, most_states
        self.evaluation = evaluation or game.evaluate
        self.promising_actions = game.promising_actions if is_ordered else game.actions
        self.actions: list[Any] = []
        self._moves: dict[Any, int] = {}
        self.keys: dict[Any, int] = {}
        self._unused_keys = itertools.count(1)

    def move_of(self, action: Any) -> int:
        move = self._moves.setdefault(action, len(self.actions))
        if move == len(self.actions):
            self.actions.append(action)
        return move

    def key_of(self, state: Any) -> int:
        """Never the same for two states. A state that was forgotten gets a new one."""
        if len(self.keys) >= self.most_states:
            self.keys.clear()
        return self.keys.setdefault(state, next(self._unused_keys))


class Board:
    __slots__ = ("adapter", "game", "state")

    def __init__(self, adapter: GameAdapter, state: Any) -> None:
        self.adapter, self.game, self.state = adapter, adapter.game, state


# Every compiled game has these.


def mover(board: Board) -> int:
    return board.game.to_move(board.state)


def is_over(board: Board) -> bool:
    return board.game.is_terminal(board.state)


def list_moves(board: Board, moves: Array[int]) -> int:
    """Returns how many. Chance's are equally likely, so a compiled game repeats a likelier one."""
    return _listed(board, board.game.actions(board.state), moves)


def play(board: Board, move: int) -> None:
    board.state = board.game.result(board.state, board.adapter.actions[move])


def utility(board: Board, player: int) -> float:
    return board.game.utilities(board.state)[player]


def key_of(board: Board) -> int:
    """A hash of the whole state, with well-mixed low bits."""
    return board.adapter.key_of(board.state)


# These have defaults.


def evaluate(board: Board, player: int) -> float:
    return board.game.evaluate(board.state)[player]


def is_quiet(board: Board) -> bool:
    return board.game.is_quiet(board.state)


def promising_moves(board: Board, moves: Array[int]) -> int:
    game, state = board.game, board.state
    actions = board.adapter.promising_actions(state)
    if len(actions) == 0 and len(game.actions(state)) > 0:
        raise GameError(f"promising_actions must give an action, but gives none for {state}")
    return _listed(board, actions, moves)


def least_plies(board: Board, for_mover: bool, enough: int) -> int:
    """The mover, or else its opponent, cannot force a win in fewer. Only `enough` are of use."""
    return 1


def estimate_moves(board: Board, spare: Board, scratch: GameScratch, count: int) -> None:
    """Fill `scratch.estimates` with what each of `scratch.moves` seems worth to the mover."""
    game, adapter, mine = board.game, board.adapter, mover(board)
    actions = [adapter.actions[scratch.moves[index]] for index in range(count)]
    if adapter.evaluation == game.evaluate:
        _fill(scratch.estimates, game.estimate_actions(board.state, actions))
    else:
        ahead = [Board(adapter, game.result(board.state, action)) for action in actions]
        values = (utility(b, mine) if is_over(b) else leaf_value(b, scratch, mine) for b in ahead)
        _fill(scratch.estimates, values)


def simulate(board: Board, scratch: GameScratch, heavy: bool) -> None:
    """Play to the end, and fill `scratch.utilities`. The board is of no use afterwards."""
    _fill(scratch.utilities, board.game.simulate(board.state, board.adapter.rng, heavy))


def random_move(board: Board, scratch: GameScratch) -> int:
    """Chance's move, or a light playout's."""
    return board.adapter.move_of(board.game.roll(board.state, board.adapter.rng))


def playout_move(board: Board, scratch: GameScratch) -> int:
    return board.adapter.move_of(board.game.playout_action(board.state, board.adapter.rng))


def list_planes(board: Board, scratch: GameScratch, planes: Array[F32]) -> int:
    """Returns how many. They are as the mover sees the board."""
    found = planes_of(board.game, board.state)
    if len(found) != len(planes):
        raise GameError(f"every state needs as many inputs, not {len(planes)} or {len(found)}")
    view(planes)[:] = found
    return len(found)


def policy_index(board: Board, move: int) -> int:
    game, action = board.game, board.adapter.actions[move]
    index = game.policy_index(board.state, action)
    if index not in range(game.policy_size):
        raise GameError(f"policy_index must be from 0 to policy_size - 1, not {index!r:.40}")
    return int(index)


def list_features(board: Board, features: Array[int]) -> int:
    """Only a compiled game's methods ask for these, and for the next."""
    raise NotImplementedError


def list_inputs(board: Board, player: int, inputs: Array[F32]) -> int:
    raise NotImplementedError


# No game has its own version of these.


def copy(target: Board, source: Board) -> None:
    target.state = source.state


def shuffle(board: Board, scratch: GameScratch, moves: Any, count: int) -> None:
    del moves[count:]
    board.adapter.rng.shuffle(moves)


def leaf_value(board: Board, scratch: GameScratch, player: int) -> float:
    """By the evaluation that the strategy was given, which may be a learned one."""
    value = board.adapter.evaluation(board.state)[player]
    if not LOSS <= value <= WIN:
        raise GameError(f"evaluate must stay between -1 and 1, but gives {value} for {board.state}")
    return value


def leaf_values(board: Board, scratch: GameScratch) -> None:
    _fill(scratch.utilities, board.adapter.evaluation(board.state))


def _listed(board: Board, actions: Iterable[Any], moves: Array[int]) -> int:
    _fill(moves, map(board.adapter.move_of, actions))
    if not moves:
        raise GameError(
            f"a state that is not terminal must have actions, but {board.state} has none"
        )
    return len(moves)


def _fill(row: Any, values: Iterable[Any]) -> None:
    """In the interpreter a row is a list, so a game may have any number of moves and players."""
    row[:] = values
