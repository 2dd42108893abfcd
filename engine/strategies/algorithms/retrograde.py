"""Retrograde analysis: list every state, then work back from the ends of the game."""

from collections import deque
from collections.abc import Callable
from random import Random
from typing import Generic, NamedTuple

from plywise.engine.strategies.algorithms.expectiminimax import expectation
from plywise.engine.strategies.game import (
    CHANCE,
    DRAW,
    WIN,
    Action,
    AnyGame,
    Game,
    GameError,
    State,
    Utilities,
    require,
)

MAX_STATES = 1_000_000
MAX_SWEEPS = 10_000
TOLERANCE = 1e-12
REPORT_INTERVAL = 4096


class SolvedState(NamedTuple):
    utilities: Utilities
    plies: int | None  # to the end, if the winner hurries and the loser delays; None in a cycle


def is_small(game: AnyGame) -> bool:
    """Whether a table of every state may fit in memory."""
    return (game.state_count or 0) <= MAX_STATES


class Solution(Generic[State, Action]):
    """The outcome, under best play, of every state that can follow `start`."""

    def __init__(
        self,
        game: Game[State, Action],
        start: State,
        report: Callable[[int], None] = lambda states: None,
    ) -> None:
        self.game = game
        self.outcomes: dict[State, SolvedState] = {}
        self._children = self._list_states(start, report)
        self._work_back()
        self._settle_cycles()

    def best_actions(self, state: State) -> list[Action]:
        player = self.game.to_move(state)
        ranks = [_rank(self.outcomes[child], player) for child in self._children[state]]
        best = max(ranks)
        return [a for a, rank in zip(self.game.actions(state), ranks, strict=True) if rank == best]

    def _list_states(self, start: State, report: Callable[[int], None]) -> dict[State, list[State]]:
        game, waiting = self.game, [start]
        shared = {start: start}  # one object for each state, however it is reached
        children: dict[State, list[State]] = {}
        while waiting:
            state = waiting.pop()
            children[state] = []
            for action in () if game.is_terminal(state) else game.actions(state):
                child = game.result(state, action)
                if child not in shared:
                    shared[child] = child
                    waiting.append(child)
                children[state].append(shared[child])
            require(
                len(shared) <= MAX_STATES,
                f"this game has over {MAX_STATES:,} states, too many to solve; mcts can play it",
            )
            if len(children) % REPORT_INTERVAL == 0:
                report(len(children))
        return children

    def _work_back(self) -> None:
        """Nearest the end first: one winning move solves a state, as does its last open one."""
        parents: dict[State, list[State]] = {state: [] for state in self._children}
        for state, children in self._children.items():
            for child in children:
                parents[child].append(state)
        unsolved = {state: len(children) for state, children in self._children.items()}
        queue = deque((state, 0) for state, count in unsolved.items() if not count)
        self.outcomes = {state: SolvedState(self.game.utilities(state), 0) for state, _ in queue}
        while queue:
            state, plies = queue.popleft()
            utilities = self.outcomes[state].utilities
            for parent in parents[state]:
                if parent in self.outcomes:
                    continue
                unsolved[parent] -= 1
                player = self.game.to_move(parent)
                wins = player != CHANCE and utilities[player] == WIN
                if wins or not unsolved[parent]:
                    value = utilities if wins else self._backed_up(parent)
                    self.outcomes[parent] = SolvedState(value, plies + 1)
                    queue.append((parent, plies + 1))

    def _settle_cycles(self) -> None:
        """What is left can go on for ever, which draws. Improve on that until nothing changes."""
        left = [state for state in reversed(self._children) if state not in self.outcomes]
        self.outcomes.update(dict.fromkeys(left, SolvedState(self.game.drawn(), None)))
        for _ in range(MAX_SWEEPS):
            change = 0.0
            for state in left:
                old, new = self.outcomes[state].utilities, self._backed_up(state)
                change = max(change, *(abs(a - b) for a, b in zip(old, new, strict=True)))
                self.outcomes[state] = SolvedState(new, None)
            if change < TOLERANCE:
                return
        raise GameError("the values of this game's cycles do not settle; mcts can play it")

    def _backed_up(self, state: State) -> Utilities:
        player = self.game.to_move(state)
        options = [self.outcomes[child].utilities for child in self._children[state]]
        if player == CHANCE:
            return expectation(self.game.probabilities(state), options)
        return max(options, key=lambda utilities: utilities[player])


class PerfectPlayer(Generic[State, Action]):
    """Solves the game, then looks its moves up."""

    def __init__(self, game: Game[State, Action], rng: Random) -> None:
        self.solution, self.rng = Solution(game, game.initial_state()), rng

    def choose(self, state: State) -> Action:
        return self.rng.choice(self.solution.best_actions(state))


def _rank(outcome: SolvedState, player: int) -> tuple[float, float]:
    value = outcome.utilities[player]
    plies = float("inf") if outcome.plies is None else outcome.plies
    return value, 0 if value == DRAW else -plies if value > DRAW else plies
