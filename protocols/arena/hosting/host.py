"""What the arena asks of a game: to start a match's engines and to play one of its games."""

import abc
import contextlib
import gc
import sys
from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar

from plywise.protocols.arena.tournament import Entrant, FinishedGame, Fixture, Tournament

SWITCH_SECONDS = 0.0002

M = TypeVar("M", bound=Tournament)
G = TypeVar("G", bound=FinishedGame)


class Host(abc.ABC, Generic[M, G]):
    """Plays one match's games on one machine, keeping its engines running between them.

    `play` may be called from several threads at once, and `close` from yet another.
    """

    def __init__(self, identity: str) -> None:
        self.identity = identity
        self.on_move: Callable[[Any], object] = lambda game: None
        """Called with a running game, in its thread, before each move, if the game can be shown."""

    @abc.abstractmethod
    def check(self, match: M) -> list[Entrant]:
        """Find every engine, or raise `PlywiseError`."""

    @abc.abstractmethod
    def play(self, match: M, fixture: Fixture) -> G:
        """An engine that fails loses the game."""

    @abc.abstractmethod
    def close(self) -> None:
        """End every engine."""

    def dismiss_idle(self) -> None:
        """Between games: end the engines that run, so that the next game starts its own."""


@contextlib.contextmanager
def prompt_threads() -> Iterator[None]:
    """Keep the interpreter from delaying the threads that note when a move arrives.

    Left alone, it makes a thread wait 5 ms for a busy one, and stops them all while it searches
    every imported module for garbage.
    """
    interval = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(interval)
