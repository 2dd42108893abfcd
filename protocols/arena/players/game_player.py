"""A player of any game, as a host sees it, and a built-in strategy as one."""

import abc
import math
from random import Random
from typing import Any

from plywise.engine.strategies.catalogue import make_strategy, unwrapped
from plywise.engine.strategies.game import AnyGame
from plywise.engine.strategies.matches import Transition
from plywise.engine.strategies.specs import split_spec


class GamePlayer(abc.ABC):
    """`new_game` and `choose` may raise `ForfeitError`. The player can still play the next game."""

    is_timed = False  # whether it thinks for a time of its own
    last_words = ""  # what may explain a forfeit

    @abc.abstractmethod
    def new_game(self, seed: int, steps: list[Transition]) -> None:
        """`steps` grows as the game goes on."""

    @abc.abstractmethod
    def choose(self, state: Any) -> Any:
        """A legal action."""

    def close(self) -> None:  # noqa: B027 (only another process needs it)
        """End whatever it has started."""


class StrategyPlayer(GamePlayer):
    """A built-in strategy, in this process."""

    def __init__(self, game: AnyGame, spec: str, seconds: float | None) -> None:
        self._rng = Random(0)
        self._strategy = make_strategy(game, spec, self._rng)
        chooser = unwrapped(self._strategy)
        if seconds and hasattr(chooser, "seconds") and "seconds" not in split_spec(spec)[1]:
            chooser.seconds = seconds
        self.is_timed = getattr(chooser, "seconds", math.inf) < math.inf

    def new_game(self, seed: int, steps: list[Transition]) -> None:
        self._rng.seed(seed)
        getattr(unwrapped(self._strategy), "forget", lambda: None)()

    def choose(self, state: Any) -> Any:
        return self._strategy.choose(state)
