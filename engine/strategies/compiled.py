"""A `Game` whose rules are kernels. Its methods only carry states and actions to and fro."""

import ctypes
import functools
import inspect
from abc import abstractmethod
from collections.abc import Hashable, Sequence
from random import Random
from types import ModuleType
from typing import Any, Generic, cast

import numpy as np

from plywise.engine.jit import wrap
from plywise.engine.jit.specialising import load_here, specialised
from plywise.engine.strategies.game import (
    CHANCE,
    Action,
    Game,
    GameError,
    State,
    Utilities,
)
from plywise.engine.strategies.kernels import defaults, entries
from plywise.engine.strategies.kernels.scratch import (
    MOST_COMPILED_PLANES,
    MOST_INPUTS,
    MOST_MOVES,
    GameScratch,
    StateSummary,
)

CACHED_STATES = 256  # more than a search has on its path
SEED_BITS = 63
KERNELS = {
    "evaluate": "evaluate",
    "is_quiet": "is_quiet",
    "promising_actions": "promising_moves",
    "playout_action": "playout_move",
    "features": "list_features",
    "inputs": "list_inputs",
    "estimate_actions": "estimate_moves",
    "simulate": "simulate",
}
REQUIRED = ("to_move", "actions", "result", "is_terminal", "utilities", "probabilities", "roll")
FOR_ALPHAZERO = ("planes", "policy_index")  # their kernels are compiled only when it asks

MoveRow = ctypes.c_int64 * MOST_MOVES


class CompiledGame(Game[State, Action]):
    """`rules` is a module of kernels like `kernels.rules`. Its `play` names the board's struct."""

    rules: ModuleType

    @abstractmethod
    def board_of(self, state: State) -> Any:
        """A new struct that holds the state."""

    @abstractmethod
    def state_of(self, board: Any, before: State) -> State:
        """The state in a struct, which one move has led to from `before`."""

    def action_of(self, move: int) -> Action:
        """The action that the kernels know by this number: by default, the number itself."""
        return cast(Action, move)

    def to_move(self, state: State) -> int:
        return self.cached(state).summary.mover

    def actions(self, state: State) -> list[Action]:
        return list(self.cached(state).moves)

    def result(self, state: State, action: Action) -> State:
        board = self._copied_board(state)
        self._entries.play(board, self.move_of(state, action))
        return self.state_of(board, state)

    def is_terminal(self, state: State) -> bool:
        return self.cached(state).summary.is_over

    def utilities(self, state: State) -> Utilities:
        board = self.cached(state).board
        return tuple(self._entries.utility(board, player) for player in range(self.players))

    def probabilities(self, state: State) -> Sequence[float]:
        cached = self.cached(state)
        return [cached.listed.count(move) / len(cached.listed) for move in cached.moves.values()]

    def roll(self, state: State, rng: Random) -> Action:
        listed = self.cached(state).listed
        return self.action_of(rng.choices(listed)[0])

    def evaluate(self, state: State) -> Utilities:
        board = self.cached(state).board
        if self.players == 2:
            value = self._entries.evaluate(board, 0)
            return value, -value
        return tuple(self._entries.evaluate(board, player) for player in range(self.players))

    def is_quiet(self, state: State) -> bool:
        return bool(self._entries.is_quiet(self.cached(state).board))

    def promising_actions(self, state: State) -> Sequence[Action]:
        if self.to_move(state) == CHANCE:
            return self.actions(state)
        moves = MoveRow()
        count = self._entries.promising_moves(self.cached(state).board, moves)
        return [self.action_of(move) for move in moves[:count]]

    def playout_action(self, state: State, rng: Random) -> Action:
        if self.to_move(state) == CHANCE:
            return self.roll(state, rng)
        return self.action_of(
            self._entries.playout_move(self._copied_board(state), self.scratch(rng))
        )

    def features(self, state: State) -> Hashable:
        return self.numbered_features(state)

    def numbered_features(self, state: State) -> tuple[int, ...]:
        if not self._has_kernel_for("features"):
            return ()
        features = (ctypes.c_int64 * MOST_INPUTS)()
        return tuple(features[: self._entries.list_features(self.cached(state).board, features)])

    def inputs(self, state: State, player: int) -> Sequence[float]:
        if not self._has_kernel_for("inputs"):
            return super().inputs(state, player)
        inputs = (ctypes.c_float * MOST_INPUTS)()
        return inputs[: self._entries.list_inputs(self.cached(state).board, player, inputs)]

    def planes(self, state: State) -> Sequence[float]:
        if not hasattr(self.rules, "list_planes"):
            return super().planes(state)
        planes = np.empty(MOST_COMPILED_PLANES, np.float32)
        count = self._entries.list_planes(self.cached(state).board, GameScratch(), wrap(planes))
        return cast(Sequence[float], planes[:count].copy())

    def policy_index(self, state: State, action: Action) -> int:
        move = self.move_of(state, action)
        return int(self._entries.policy_index(self.cached(state).board, move))

    def estimate_actions(self, state: State, actions: Sequence[Action]) -> Sequence[float]:
        if not self._has_kernel_for("estimate_actions"):
            return super().estimate_actions(state, actions)
        scratch: Any = self.scratch(Random(0))
        scratch.moves[: len(actions)] = [self.move_of(state, action) for action in actions]
        boards = self._copied_board(state), self._copied_board(state)
        self._entries.estimate_moves(*boards, scratch, len(actions))
        return list(scratch.estimates[: len(actions)])

    def simulate(self, state: State, rng: Random, heavy: bool) -> Utilities:
        if self.is_altered:
            return super().simulate(state, rng, heavy)
        return tuple(self.run_playout(state, rng, heavy).utilities[: self.players])

    def provides(self, method: str) -> bool:
        is_own = getattr(type(self), method) is not getattr(CompiledGame, method)
        is_own |= method == "planes" and hasattr(self.rules, "list_planes")
        is_passed_over = method == "simulate" and self.is_altered
        return is_own or (self._has_kernel_for(method) and not is_passed_over)

    def prepare(self) -> None:
        wanted = [KERNELS[method] for method in KERNELS if self._has_kernel_for(method)]
        for name in {"summarise", "play", "utility", "simulate", *wanted}:
            load_here(getattr(self._entries, name))

    @property
    def is_altered(self) -> bool:
        """Whether a user's subclass has methods of its own, which the kernels would pass over."""
        own = next(kind for kind in type(self).__mro__ if "board_of" in vars(kind))
        return any(
            name in vars(self) or getattr(type(self), name) is not getattr(own, name)
            for name in (*REQUIRED, *KERNELS, *FOR_ALPHAZERO)
        )

    def move_of(self, state: State, action: Action) -> int:
        """Kernels check nothing, so an action is looked up among the legal ones."""
        try:
            return self.cached(state).moves[action]
        except (KeyError, TypeError):
            raise GameError(f"{action!r:.60} is not a legal action here") from None

    def scratch(self, rng: Random) -> Any:
        scratch = GameScratch()
        scratch.players, scratch.random.seed = self.players, rng.getrandbits(SEED_BITS)
        return scratch

    def run_playout(self, state: State, rng: Random, heavy: bool) -> Any:
        scratch = self.scratch(rng)
        self._entries.simulate(self._copied_board(state), scratch, heavy)
        return scratch

    @functools.cached_property
    def cached(self) -> "functools._lru_cache_wrapper[CachedState[State, Action]]":
        """Callers ask several questions about one state, and come back to it."""
        return functools.lru_cache(CACHED_STATES)(functools.partial(CachedState, self))

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in UNSAVED}

    @functools.cached_property
    def _entries(self) -> ModuleType:
        return specialised(entries, rules=with_defaults(self.rules, False))

    def _copied_board(self, state: State) -> Any:
        original = self.cached(state).board
        board = type(original).from_buffer_copy(original)
        board.original = original  # keeps alive whatever the struct points to
        return board

    def _has_kernel_for(self, method: str) -> bool:
        return hasattr(self.rules, KERNELS.get(method, "-"))


UNSAVED = ("cached", "_entries")


class CachedState(Generic[State, Action]):
    """A state's board, which is never changed, and what the rules say about it."""

    def __init__(self, game: CompiledGame[State, Action], state: State) -> None:
        self.board, self.summary, moves = game.board_of(state), StateSummary(), MoveRow()
        self.listed: list[int] = moves[: game._entries.summarise(self.board, self.summary, moves)]
        self._action_of = game.action_of

    @functools.cached_property
    def moves(self) -> dict[Action, int]:
        return {self._action_of(move): move for move in self.listed}


@functools.cache
def with_defaults(rules: ModuleType, is_learned: bool) -> ModuleType:
    """A game's kernels with the defaults that it lacks, and with one of the two evaluations."""
    whole: Any = ModuleType(rules.__name__ + (" learned" if is_learned else ""))
    play = getattr(rules.play, "function", rules.play)
    whole.Board = inspect.get_annotations(play)["board"]
    supplied = vars(specialised(defaults, rules=whole)) | vars(rules)
    vars(whole).update({name: each for name, each in supplied.items() if name[0] != "_"})
    if is_learned:
        whole.leaf_value = whole.learned_leaf_value
    return cast(ModuleType, whole)
