"""Iterative deepening, shared by the searches that look a fixed number of plies ahead."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from random import Random
from typing import Generic, NamedTuple

from plywise.engine.strategies.game import (
    LOSS,
    WIN,
    Action,
    Evaluation,
    Game,
    State,
    Utilities,
    require,
)

MAX_DEPTH = 200  # well inside Python's limit on recursion
DEFAULT_SECONDS = 1.0


class OutOfTimeError(Exception):
    """Unwinds a search whose time is up."""


class DepthResult(NamedTuple, Generic[Action]):
    value: float  # for the player to move
    action: Action
    depth: int
    proven: bool  # no deeper search can change the value


def time_allowed(seconds: float | None, other_limit: int | None) -> float:
    """The seconds a move may take: as asked, or a default if nothing else limits it."""
    require(seconds is None or seconds > 0, "seconds must be more than 0")
    return seconds or (DEFAULT_SECONDS if other_limit is None else math.inf)


class DeepeningSearch(ABC, Generic[State, Action]):
    """Searches one ply deeper each time, so that an answer is ready when time runs out."""

    def __init__(
        self,
        game: Game[State, Action],
        rng: Random | None = None,
        evaluation: Evaluation[State] | None = None,
        *,
        depth: int | None = None,
        seconds: float | None = None,
    ) -> None:
        require(depth is None or 1 <= depth <= MAX_DEPTH, f"depth must be from 1 to {MAX_DEPTH}")
        self.game = game
        self.rng = None if game.is_diagram else rng  # breaks ties between the best actions
        self.evaluation = evaluation or game.evaluate
        self.max_depth = depth or MAX_DEPTH
        self.seconds = time_allowed(seconds, self.max_depth if game.is_diagram else depth)
        self.started = math.inf  # while it is infinite, no clock runs
        self.nodes = 0
        self.evaluations = 0  # how often the evaluation stood in for the truth

    @property
    def deadline(self) -> float:
        """Another thread may bring it forward, by lowering `seconds`."""
        return self.started + self.seconds

    @abstractmethod
    def search(self, state: State, depth: int) -> tuple[float, Action]:
        """The value for the player to move, and the best action, `depth` plies ahead."""

    def deepen(self, state: State) -> Iterator[DepthResult[Action]]:
        """The result at each depth, until one is proven or a limit is reached."""
        started = time.perf_counter()
        for depth in range(1, self.max_depth + 1):
            self.started = started if depth > 1 else math.inf
            evaluations = self.evaluations
            try:
                value, action = self.search(state, depth)
            except OutOfTimeError:
                return
            finally:
                self.started = math.inf
            proven = self.evaluations == evaluations or value in (WIN, LOSS)
            yield DepthResult(value, action, depth, proven)
            if proven:
                return

    def choose(self, state: State) -> Action:
        actions = self.game.actions(state)
        if len(actions) == 1:
            return actions[0]
        results = list(self.deepen(state))
        # When every action loses, the last one that seemed to hold resists the longest.
        hopeful = [result for result in results if result.value > LOSS]
        return (hopeful or results)[-1].action

    def shuffled_actions(self, state: State) -> list[Action]:
        actions = list(self.game.actions(state))
        if self.rng:
            self.rng.shuffle(actions)
        return actions

    def visit(self) -> None:
        self.nodes += 1
        if time.perf_counter() > self.deadline:
            raise OutOfTimeError

    def leaf_value(self, state: State) -> Utilities:
        self.evaluations += 1
        return self.evaluation(state)
