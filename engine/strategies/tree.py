"""The tree that Monte Carlo tree search grows: what is known about each action so far."""

from collections.abc import Iterator, Sequence
from typing import Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywise.engine.strategies.game import CHANCE, DRAW, LOSS, WIN, Action, State, Utilities

Numbers = NDArray[np.float64]


class Proof(NamedTuple, Generic[Action]):
    """The outcome under best play, and a line that reaches it."""

    utilities: Utilities
    line: tuple[Action, ...]


class TreeNode(Generic[State, Action]):
    """An unfinished state. Actions are known by their index in `actions`.

    The statistics of a child are kept here in its parent, so a child can be dropped to save
    memory without the parent forgetting how good it was.
    """

    __slots__ = (
        "actions",
        "children",
        "counts",
        "credit",
        "estimated",
        "keys",
        "player",
        "prior",
        "proof",
        "proofs",
        "state",
        "totals",
        "visits",
    )

    def __init__(self, state: State, player: int, actions: Sequence[Action]) -> None:
        self.state = state
        self.player = player
        self.actions = actions
        self.visits = 0
        self.prior = 0.0  # imagined visits per action, included in `counts`
        self.estimated = 0.0  # the part of all `totals` that those visits gave
        self.counts = np.zeros(len(actions))
        self.totals = np.zeros(len(actions))  # of `player`'s utility
        self.children: dict[int, TreeNode[State, Action]] = {}
        self.proofs: dict[int, Proof[Action]] = {}
        self.proof: Proof[Action] | None = None
        # For RAVE: the actions as an array, and the sum of `Simulation.credit` for them.
        self.keys: NDArray[np.intp] | None = None
        self.credit: Numbers | None = None

    def start_from(self, estimates: Sequence[float], prior: float) -> None:
        """Act as if each action had been tried `prior` times, with the estimated result."""
        self.prior = prior
        self.counts += prior
        self.totals += np.multiply(estimates, prior)
        self.estimated = sum(estimates) * prior

    def record(self, index: int, utilities: Utilities) -> None:
        self.visits += 1
        self.counts[index] += 1
        if self.player != CHANCE:
            self.totals[index] += utilities[self.player]

    def add_credit(self, credit: Numbers) -> None:
        if self.keys is None or self.credit is None:
            self.keys = np.array(self.actions, np.intp)
            self.credit = np.zeros((2, len(self.actions)))
        self.credit += credit.take(self.keys, axis=1)

    def prove(self, index: int, proof: Proof[Action]) -> None:
        """Note an action's certain outcome. One win, or all outcomes, prove this node too."""
        self.proofs[index] = proof
        if self.player == CHANCE:
            return
        if proof.utilities[self.player] == WIN or len(self.proofs) == len(self.actions):
            best = max(self.proofs, key=self._standing)
            utilities, line = self.proofs[best]
            self.proof = Proof(utilities, (self.actions[best], *line))

    def mean(self, index: int) -> float:
        """What an action seems to be worth to the player to move."""
        if index in self.proofs:
            return self.proofs[index].utilities[self.player]
        return float(self.totals[index] / self.counts[index]) if self.counts[index] else DRAW

    def average(self) -> float:
        """The mean result of the real visits, whichever action they took."""
        return float(self.totals.sum() - self.estimated) / max(self.visits, 1)

    def ranking(self) -> list[int]:
        """The actions, best first: proven wins, then the most visited, then proven losses."""
        return sorted(range(len(self.actions)), key=self._standing, reverse=True)

    def line(self, index: int) -> list[Action]:
        """The play that is expected to follow from an action, itself included."""
        node, line = self, [self.actions[index]]
        while index not in node.proofs and index in node.children:
            node = node.children[index]
            index = node.ranking()[0]
            line.append(node.actions[index])
        return [*line, *node.proofs[index].line] if index in node.proofs else line

    def walk(self) -> Iterator["TreeNode[State, Action]"]:
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(node.children.values())

    def _standing(self, index: int) -> tuple[float, float, float]:
        value = self.mean(index)
        if index in self.proofs:
            if value in (WIN, LOSS):  # win soon, lose late
                return value, -value * len(self.proofs[index].line), value
            if len(self.proofs) == len(self.actions):
                return value, 0, value
        return DRAW, self.counts[index], value
