"""Finds different states with one key, which a search would take for each other."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from plywise.engine.strategies.compiled import CompiledGame
from plywise.engine.strategies.game import AnyGame

MOST_KEYS = 100_000  # later states are still compared with these


class Occurrence(NamedTuple):
    fingerprint: int  # only different states have different ones
    moves: list[str]  # of the game in which it came, shared by all of that game's states
    ply: int


class SeenKeys:
    """A compiled game's key is its kernel's hash. A state in Python is its own key, by `==`."""

    def __init__(self, game: AnyGame) -> None:
        self.game = game
        self._first: dict[Hashable, Occurrence] = {}

    def clash(self, state: Any, moves: list[str]) -> list[str] | None:
        """The moves to another state with this one's key, if one has been seen."""
        key, fingerprint = self._identify(state)
        first = self._first.get(key)
        if first is None and len(self._first) < MOST_KEYS:
            self._first[key] = Occurrence(fingerprint, moves, len(moves))
        return first.moves[: first.ply] if first and first.fingerprint != fingerprint else None

    def _identify(self, state: Any) -> tuple[Hashable, int]:
        game = self.game
        if isinstance(game, CompiledGame) and not game.is_altered:
            return game.cached(state).summary.key, hash(state)
        if game.is_terminal(state):
            return state, hash(repr([float(each) for each in game.utilities(state)]))
        return state, hash((game.to_move(state), frozenset(game.actions(state))))
