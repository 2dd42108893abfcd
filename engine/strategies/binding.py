"""Brings an algorithm's kernels and a game together: compiled if both can be, else interpreted."""

import ctypes
import functools
from collections.abc import Sequence
from random import Random
from types import ModuleType, SimpleNamespace
from typing import Any, Protocol, TypeVar, cast

from plywise.engine.jit import Array, new, new_array, wrap
from plywise.engine.jit.memory import fields_of
from plywise.engine.jit.specialising import interpreted, load_here, specialised
from plywise.engine.strategies.compiled import SEED_BITS, CompiledGame, with_defaults
from plywise.engine.strategies.game import AnyGame, Evaluation
from plywise.engine.strategies.kernels import rules
from plywise.engine.strategies.kernels.scratch import MOST_MOVES, GameScratch
from plywise.engine.strategies.learners.model import LearnedEvaluation

T = TypeVar("T")


class Binding(Protocol):
    scratch: GameScratch

    def entry(self, module: ModuleType, name: str) -> Any:
        """An algorithm's entry for this game, ready to run."""

    def source(self, module: ModuleType) -> ModuleType:
        """The same algorithm as plain functions, which work on the same memory."""

    def new(self, struct: type[T]) -> T: ...

    def new_array(self, struct: type[T], length: int) -> Array[T]: ...

    def new_boards(self, count: int) -> Array[Any]: ...

    def load_state(self, state: Any, boards: Array[Any]) -> int:
        """Put a state on the first board, ready for a search. Returns its key."""

    def known_key(self, state: Any) -> int | None:
        """The key by which a search has known this state, if it can have."""

    def moves_of(self, state: Any, actions: Sequence[Any]) -> list[int]: ...

    def action_of(self, move: int) -> Any: ...


def bind(
    game: AnyGame,
    evaluation: Evaluation[Any] | None,
    rng: Random,
    states: int,
    is_ordered: bool = True,
) -> Binding:
    """`states` is how many the algorithm needs to tell apart at one time.

    Unless `is_ordered`, its promising moves are all the moves, as the rules list them.
    """
    if isinstance(game, CompiledGame) and not game.is_altered:
        if evaluation is None:
            return CompiledBinding(game, None, rng, is_ordered)
        if isinstance(evaluation, LearnedEvaluation) and game.provides("inputs"):
            return CompiledBinding(game, evaluation, rng, is_ordered)
    return InterpretedBinding(rules.GameAdapter(game, evaluation, rng, states, is_ordered))


class CompiledBinding:
    def __init__(
        self,
        game: CompiledGame[Any, Any],
        learned: LearnedEvaluation | None,
        rng: Random,
        is_ordered: bool,
    ) -> None:
        self.game, self.rng = game, rng
        whole = with_defaults(game.rules, learned is not None)
        self.rules = whole if is_ordered else _unordered(whole)
        self.scratch = new(GameScratch)
        self.scratch.players = game.players
        self._board: Any = None
        if learned:
            network = self.scratch.network
            network.width = learned.width
            network.weights, network.outputs = wrap(learned.weights), wrap(learned.outputs)

    def entry(self, module: ModuleType, name: str) -> Any:
        function = getattr(specialised(module, rules=self.rules), name)
        load_here(function)
        return function

    def source(self, module: ModuleType) -> ModuleType:
        return interpreted(specialised(module, rules=self.rules))

    def new(self, struct: type[T]) -> T:
        return new(struct)

    def new_array(self, struct: type[T], length: int) -> Array[T]:
        return new_array(struct, length)

    def new_boards(self, count: int) -> Array[Any]:
        return new_array(self.rules.Board, count)

    def load_state(self, state: Any, boards: Array[Any]) -> int:
        boards[0] = self._board = self.game.board_of(state)  # kept, as it may point to more
        self.scratch.random.seed, self.scratch.random.drawn = self.rng.getrandbits(SEED_BITS), 0
        return self.game.cached(state).summary.key

    def known_key(self, state: Any) -> int | None:
        return self.game.cached(state).summary.key

    def moves_of(self, state: Any, actions: Sequence[Any]) -> list[int]:
        return [self.game.move_of(state, action) for action in actions]

    def action_of(self, move: int) -> Any:
        return self.game.action_of(move)


class InterpretedBinding:
    """Structs are stood in for by plain objects, which the interpreter reads faster."""

    def __init__(self, adapter: rules.GameAdapter) -> None:
        self.adapter = adapter
        self.scratch = self.new(GameScratch)
        self.scratch.players = adapter.game.players

    def entry(self, module: ModuleType, name: str) -> Any:
        return getattr(self.source(module), name)

    def source(self, module: ModuleType) -> ModuleType:
        return interpreted(module)

    def new(self, struct: type[T]) -> T:
        return cast(T, _plain(struct))

    def new_array(self, struct: type[T], length: int) -> Array[T]:
        return [self.new(struct) for _ in range(length)]

    def new_boards(self, count: int) -> Array[Any]:
        return [rules.Board(self.adapter, None) for _ in range(count)]

    def load_state(self, state: Any, boards: Array[Any]) -> int:
        boards[0].state = state
        cast(Any, self.scratch).utilities = [0.0] * self.scratch.players
        return self.adapter.key_of(state)

    def known_key(self, state: Any) -> int | None:
        return self.adapter.keys.get(state)

    def moves_of(self, state: Any, actions: Sequence[Any]) -> list[int]:
        return [self.adapter.move_of(action) for action in actions]

    def action_of(self, move: int) -> Any:
        return self.adapter.actions[move]


@functools.cache
def _unordered(kernels: ModuleType) -> ModuleType:
    twin = ModuleType(f"{kernels.__name__} unordered")
    vars(twin).update(vars(kernels), __name__=twin.__name__, promising_moves=kernels.list_moves)
    return twin


def _plain(ctype: Any) -> Any:
    """A zeroed value of this type in objects and lists. Rows of moves start empty."""
    if issubclass(ctype, ctypes.Structure):
        fields = fields_of(ctype).items()
        inside = {name: field for name, field in fields if field.storage in ("inside", "atomic")}
        return SimpleNamespace(**{name: _plain(field.ctype) for name, field in inside.items()})
    if not issubclass(ctype, ctypes.Array):
        return 0
    length, item = cast(Any, ctype)._length_, cast(Any, ctype)._type_
    if issubclass(item, ctypes.Array):
        return [_plain(item) for _ in range(length)]
    return [] if length == MOST_MOVES else [0] * length
