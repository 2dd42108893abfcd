"""A player of any game, as a host sees it: a built-in strategy, or another process."""

import abc
import contextlib
import math
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from plywise.engine.errors import PlywiseError
from plywise.engine.strategies.catalogue import make_strategy, unwrapped
from plywise.engine.strategies.game import AnyGame, GameError
from plywise.engine.strategies.matches import Transition
from plywise.engine.strategies.specs import split_spec
from plywise.protocols.arena.players.faults import Fault, ForfeitError
from plywise.protocols.arena.players.process import EngineProcess

SECONDS_TO_START = 60.0
UNTIMED_PATIENCE = 60.0  # seconds for a move, in a match with no limit


class ResignationError(PlywiseError):
    """A program gives up its game, which is no fault."""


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


class ProcessPlayer(GamePlayer):
    """It is started when first needed, and again after a fault or `close`."""

    usual_seconds: float | None = None  # that another program gets, in a match with no limit

    def __init__(
        self,
        game: AnyGame,
        label: str,
        command: Sequence[str],
        seconds: float | None,
        margin: float,
    ) -> None:
        self.game, self.label, self.command, self.seconds = game, label, command, seconds
        self._patience = seconds + margin if seconds else UNTIMED_PATIENCE
        self._process: EngineProcess | None = None
        self._steps: list[Transition] = []

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.quit()

    def _start(self) -> bool:
        """Whether it had to be started."""
        if is_new := self._process is None:
            self._process = EngineProcess(self.label, self.command, None, {})
        return is_new

    @contextlib.contextmanager
    def _talking(self) -> Iterator[EngineProcess]:
        """If the block fails, the process is ended, and its standard error is its last words."""
        process = self._process
        assert process
        try:
            yield process
        except BaseException:
            process.kill()
            self._process, self.last_words = None, process.errors
            raise

    def _legal_action(self, state: Any, name: str) -> Any:
        try:
            return self.game.parse_action(state, name)
        except GameError:
            deed = f"plays {name[:80] or 'nothing'}, which is not legal"
            raise ForfeitError(self.label, Fault.ILLEGAL_MOVE, deed) from None
