"""Plays random games, and names each contract of `Game` that the game breaks on the way."""

import copy
import dataclasses
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from numbers import Integral, Real
from random import Random
from typing import Any, NamedTuple

from plywise.engine.strategies.authors.keys import SeenKeys
from plywise.engine.strategies.authors.loading import described
from plywise.engine.strategies.game import CHANCE, LOSS, MAX_PLIES, WIN, AnyGame, GameError

TOLERANCE = 1e-6
PARSED_NAMES = 3  # in each state


class Violation(NamedTuple):
    contract: str
    evidence: str
    moves: list[str]  # that lead to the state which shows it
    is_fatal: bool  # no strategy can play such a game

    def __str__(self) -> str:
        shown = self.moves if len(self.moves) < MAX_PLIES else [*self.moves[:10], "..."]
        return f"{self.contract}, but {self.evidence}, {_place(shown)}"


class BrokenError(Exception):
    """Ends one of the checks of a state."""

    def __init__(self, contract: str, evidence: str) -> None:
        self.contract, self.evidence = contract, evidence


class ContractChecker:
    def __init__(self, game: AnyGame, rng: Random) -> None:
        self.game, self.rng = game, rng
        self.games = self.states = 0
        self._found: dict[str, Violation] = {}
        self._moves: list[str] = []
        self._has_begun = False  # whether a player has moved in this game
        self._widths: set[int] = set()
        self._keys = SeenKeys(game)

    @property
    def violations(self) -> list[Violation]:
        """Each with the fewest moves that have shown it, the fatal ones first."""
        return sorted(self._found.values(), key=lambda violation: not violation.is_fatal)

    def run(self, games: int, seconds: float = math.inf) -> Iterator[int]:
        """Yields the number of games played after each."""
        deadline = time.perf_counter() + seconds
        while self.games < games and time.perf_counter() < deadline:
            self._moves, self._has_begun = [], False
            self._passes(True, self._play, deadline)
            self.games += 1
            yield self.games

    def _play(self, deadline: float) -> None:
        _check_declarations(self.game)
        state = self._ask("initial_state")
        while time.perf_counter() < deadline:
            if len(self._moves) >= MAX_PLIES:
                self._note("a game must end", f"a random one goes on for {MAX_PLIES:,} moves")
                return
            self.states += 1
            self._passes(True, _check_hashable, "a state", state)
            self._passes(False, self._check_picture, state)
            if self._ask("is_terminal", state):
                self._check_values("utilities", self._ask("utilities", state))
                self._passes(False, self._check_key, state)
                return
            mover, actions = self._check_turn(state)
            self._passes(False, self._check_key, state)
            action = self.rng.choice(actions)
            self._passes(False, self._check_names, state, actions, action)
            if mover == CHANCE:
                self._passes(True, self._check_chances, state, actions)
            else:
                self._check_knowledge(state, mover, actions)
            name = self._name(state, action)
            state = self._check_result(state, action, name)
            self._moves.append(name)

    def _passes(self, is_fatal: bool, check: Callable[..., object], *arguments: object) -> None:
        try:
            check(*arguments)
        except BrokenError as broken:
            self._note(broken.contract, broken.evidence, is_fatal)
        except Exception as error:  # from comparing or showing what the user's code gave
            contract = "states and actions must be plain values, such as tuples"
            self._note(contract, f"using one raises {described(error)}", is_fatal)

    def _note(self, contract: str, evidence: str, is_fatal: bool = False) -> None:
        known = self._found.get(contract)
        if known is None or len(self._moves) < len(known.moves):
            self._found[contract] = Violation(contract, evidence, list(self._moves), is_fatal)

    def _ask(self, method: str, *arguments: object) -> Any:
        try:
            return getattr(self.game, method)(*arguments)
        except Exception as error:  # the user's code may raise anything
            raise BrokenError(f"{method} must not fail", f"it raises {described(error)}") from None

    def _name(self, state: Any, action: Any) -> str:
        try:
            return str(self._ask("action_name", state, action))
        except BrokenError:
            return repr(action)

    def _check_picture(self, state: Any) -> None:
        picture = self._ask("render", state)
        _need(isinstance(picture, str), "render must return text", f"it gives {picture!r:.40}")

    def _check_key(self, state: Any) -> None:
        if (other := self._keys.clash(state, self._moves)) is not None:
            contract = "different states must not share a key or compare equal"
            raise BrokenError(contract, f"the one {_place(other)} is taken for another")

    def _check_turn(self, state: Any) -> tuple[int, list[Any]]:
        mover, actions = self._ask("to_move", state), self._ask("actions", state)
        last = self.game.players - 1
        is_player = isinstance(mover, Integral) and CHANCE <= int(mover) <= last
        _need(is_player, f"to_move must give 0 to {last}, or CHANCE", f"it gives {mover!r:.40}")
        _need(_is_row(actions), "actions must give a list", f"it gives a {type(actions).__name__}")
        _need(len(actions) > 0, "a state that is not terminal must have actions", "it has none")
        actions = list(actions)
        _check_hashable("an action", tuple(actions), actions[0])
        if len(set(actions)) < len(actions):
            self._note("each action must be listed once", "one is listed twice")
        if list(self._ask("actions", state)) != actions:
            self._note("actions must always come in one order", "two calls differ")
        if mover == CHANCE and self._has_begun and not self.game.has_chance:
            self._note("a game with CHANCE must set has_chance = True", "it does not")
        self._has_begun |= mover != CHANCE
        return mover, actions

    def _check_result(self, state: Any, action: Any, name: str) -> Any:
        before, text, turn = _copy_of(state), repr(state), self._turn_in(state)
        is_value = before == state
        if not is_value:
            self._note("equal states must compare equal", "a copy of one does not; use a tuple")
        after = self._ask("result", state, action)
        _need(after is not None, "result must return the new state", f"{name} gives None")
        is_intact = before == state if is_value else after is not state and repr(state) == text
        _need(is_intact, "result must not change the state it is given", f"{name} changes it")
        if self._turn_in(state) != turn:
            contract = "whatever changes must be kept in the state, not in the game"
            self._note(contract, f"{name} changes the mover or actions of the state before it")
        if is_value and self._ask("result", state, action) != after:
            self._note("only CHANCE may decide at random", f"{name} gives two different results")
        return after

    def _turn_in(self, state: Any) -> tuple[int, set[Any]]:
        return self._ask("to_move", state), set(self._ask("actions", state))

    def _check_names(self, state: Any, actions: list[Any], chosen: Any) -> None:
        contract = "each action's name must be one word that parses back to it"
        names = [self._ask("action_name", state, action) for action in actions]
        for name in names:
            is_word = isinstance(name, str) and name.split() == [name]
            _need(is_word, contract, f"one is {name!r:.40}")
        if len(set(names)) < len(names):
            raise BrokenError(contract, f"two are called {max(names, key=names.count)!r}")
        for action in chosen, *actions[: PARSED_NAMES - 1]:
            name = names[actions.index(action)]
            try:
                parsed = self._ask("parse_action", state, name)
            except BrokenError as broken:
                raise BrokenError(contract, f"for {name!r} {broken.evidence}") from None
            _need(parsed == action, contract, f"{name!r} gives {parsed!r:.40}, not {action!r:.40}")

    def _check_chances(self, state: Any, actions: list[Any]) -> None:
        contract = "probabilities must be one for each outcome, none negative, and sum to 1"
        chances = self._ask("probabilities", state)
        fits = _are_numbers(chances, len(actions)) and min(chances) >= 0
        _need(fits, contract, f"for {len(actions)} outcomes they are {chances!r:.80}")
        _need(abs(sum(chances) - 1) < TOLERANCE, contract, f"they sum to {sum(chances):g}")

    def _check_values(self, method: str, values: Any) -> None:
        shown, players = f"it gives {values!r:.60}", self.game.players
        _need(_are_numbers(values, players), f"{method} must give {players} numbers", shown)
        if method == "evaluate" and not all(LOSS < value < WIN for value in values):
            self._note("evaluate must stay strictly between -1 and 1", shown)
        elif not all(LOSS <= value <= WIN for value in values):
            self._note("utilities must lie from -1 to 1", shown)
        if players == 2 and abs(sum(values)) > TOLERANCE:
            self._note(f"with two players, {method} must sum to 0", shown)

    def _check_knowledge(self, state: Any, mover: int, actions: list[Any]) -> None:
        checks: dict[str, Callable[[], object]] = {
            "evaluate": lambda: self._check_values("evaluate", self._ask("evaluate", state)),
            "is_quiet": lambda: self._ask("is_quiet", state),
            "features": lambda: _check_hashable("features", self._ask("features", state)),
            "inputs": lambda: self._check_inputs(self._ask("inputs", state, mover)),
            "promising_actions": lambda: _check_among(
                "promising_actions", self._ask("promising_actions", state), actions
            ),
            "playout_action": lambda: _check_among(
                "playout_action", [self._ask("playout_action", state, self.rng)], actions
            ),
        }
        for method, check in checks.items():
            if self.game.provides(method):
                self._passes(False, check)
        if self.game.has_secrets:
            self._passes(True, self._check_secrets, state, mover, actions)

    def _check_inputs(self, inputs: Any) -> None:
        contract = "inputs must give equally many finite numbers for every state"
        _need(_are_numbers(inputs, None), contract, f"it gives {inputs!r:.60}")
        self._widths.add(len(inputs))
        _need(len(self._widths) == 1, contract, f"it gives {sorted(self._widths)} of them")

    def _check_secrets(self, state: Any, mover: int, actions: list[Any]) -> None:
        view = self._ask("observe", state, mover)
        _check_hashable("a view", view)
        guess = self._ask("imagine", view, self.rng)
        contract = "a player must not be able to tell an imagined state from the real one"
        _need(self._ask("observe", guess, mover) == view, contract, "it looks different")
        _need(not self._ask("is_terminal", guess), contract, "it is terminal")
        _need(self._ask("to_move", guess) == mover, contract, "another player is to move")
        _need(set(self._ask("actions", guess)) == set(actions), contract, "its actions differ")


def refuse_fatal(violations: Sequence[Violation]) -> None:
    for violation in violations:
        if violation.is_fatal:
            raise GameError(str(violation))


def _place(moves: list[str]) -> str:
    return f"after the moves {' '.join(moves)}" if moves else "in the initial state"


def _need(condition: object, contract: str, evidence: str) -> None:
    if not condition:
        raise BrokenError(contract, evidence)


def _check_declarations(game: AnyGame) -> None:
    players, names = game.players, game.player_names
    is_count = isinstance(players, Integral) and players >= 1
    _need(is_count, "players must be how many there are", f"it is {players!r:.40}")
    are_named = not names or (isinstance(names, Sequence) and len(names) >= players)
    _need(are_named, f"player_names must name all {players} players", f"it is {names!r:.40}")
    if game.has_secrets:
        for method in "observe", "imagine":
            contract = "a game with has_secrets must have observe and imagine"
            _need(game.provides(method), contract, f"it has no {method}")


def _check_hashable(what: str, value: object, example: object = None) -> None:
    try:
        hash(value)
    except TypeError as error:
        remedy = "@dataclass(frozen=True)" if dataclasses.is_dataclass(value) else "tuples"
        evidence = f"{value if example is None else example!r:.60} is not ({error}; use {remedy})"
        raise BrokenError(f"{what} must be hashable", evidence) from None


def _check_among(method: str, chosen: Any, actions: list[Any]) -> None:
    is_legal = isinstance(chosen, Sequence) and chosen and all(a in actions for a in chosen)
    _need(is_legal, f"{method} must choose among the actions", f"it gives {chosen!r:.60}")


def _is_row(value: object) -> bool:
    """A list, a tuple, a NumPy array or the like."""
    is_indexed = hasattr(value, "__getitem__") and hasattr(value, "__len__")
    return is_indexed and not isinstance(value, Mapping)


def _are_numbers(values: Any, count: int | None) -> bool:
    if not _is_row(values):
        return False
    are_finite = all(isinstance(value, Real) and math.isfinite(value) for value in values)
    return are_finite and count in (None, len(values))


def _copy_of(state: Any) -> Any:
    try:
        return copy.deepcopy(state)
    except Exception:  # it holds something that cannot be copied, so changes go unseen
        return state
