"""A user's agent: a class with `__init__(self, game, rng)` and `choose(state)`."""

import inspect
from collections.abc import Mapping
from random import Random
from typing import Any

from plywise.engine.strategies.authors.loading import described, find_named
from plywise.engine.strategies.game import AnyGame, GameError, Strategy, require
from plywise.engine.strategies.specs import read_settings


class AgentCrashError(GameError):
    """An agent raised the exception that is this one's cause."""


class IllegalChoiceError(GameError):
    def __init__(self, message: str, choice: str = "") -> None:
        super().__init__(message)
        self.choice = choice


def agent_class(reference: str) -> Any:
    kind = find_named(reference)
    module, _, name = reference.rpartition(":")
    require(isinstance(kind, type), f"{module} has no class called {name!r}")
    require(callable(getattr(kind, "choose", None)), f"{name} needs a method choose(self, state)")
    try:
        inspect.signature(kind).bind_partial("game", "rng")  # type: ignore[arg-type]
    except TypeError:
        raise GameError(f"{name} needs a method __init__(self, game, rng)") from None
    return kind


class CheckedAgent:
    """Says what an agent did wrong, before its choice can confuse the game."""

    def __init__(
        self, game: AnyGame, rng: Random, reference: str, texts: Mapping[str, str]
    ) -> None:
        self.game, self.reference = game, reference
        kind = agent_class(reference)
        settings = read_settings(reference, kind, texts)
        try:
            self.strategy: Strategy = kind(game, rng, **settings)
        except (Exception, SystemExit) as error:
            raise self._crash(error) from error

    def choose(self, state: Any) -> Any:
        legal = list(self.game.actions(state))
        try:
            action = self.strategy.choose(state)
            if action in legal:
                return legal[legal.index(action)]
        except (Exception, SystemExit) as error:
            raise self._crash(error) from error
        choice = f"{action!r:.60}"
        complaint = f"{self.reference} chose {choice}, which is not one of game.actions(state)"
        raise IllegalChoiceError(f"{complaint}: {legal!r:.200}", choice)

    def _crash(self, error: BaseException) -> AgentCrashError:
        """The traceback is cut to begin in the agent's own code."""
        error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
        return AgentCrashError(f"{self.reference} raised {described(error)}")
