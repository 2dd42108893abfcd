"""Alpha-beta: minimax's answer, without looking at lines that cannot change it.

Values are always those of the player at the root, and everyone else tries to lower them. With
two players that is simply the truth. With more it is paranoid search: the others are taken for
one coalition, which keeps the pruning that a search for each player's own best would lose.
"""

import math
from collections.abc import Sequence
from random import Random
from typing import Generic, NamedTuple

from plywise.engine.strategies.deepening import DeepeningSearch
from plywise.engine.strategies.game import LOSS, WIN, Action, Evaluation, Game, State

MAX_EXTENSION = 16  # plies past the horizon spent waiting for a quiet position
TABLE_ENTRIES = 500_000


class Memo(NamedTuple, Generic[Action]):
    """What a search to `depth` found: the value lies between `lower` and `upper`."""

    depth: int
    lower: float
    upper: float
    proven: bool  # the bounds rest on no guess, so they hold for deeper searches too
    best: Action


class AlphaBeta(DeepeningSearch[State, Action]):
    """With a hash table, move ordering, and a search on to quiet positions. No chance."""

    def __init__(
        self,
        game: Game[State, Action],
        rng: Random | None = None,
        evaluation: Evaluation[State] | None = None,
        *,
        depth: int | None = None,
        seconds: float | None = None,
        quiescence: bool = True,
    ) -> None:
        super().__init__(game, rng, evaluation, depth=depth, seconds=seconds)
        self.last_depth = -MAX_EXTENSION if quiescence else 0
        self.table: dict[State, Memo[Action]] = {}
        self.root: State | None = None
        self.me = 0

    def search(self, state: State, depth: int) -> tuple[float, Action]:
        if state != self.root:
            self.table.clear()
            self.root, self.me = state, self.game.to_move(state)
        self.visit()
        return self._best(state, depth, LOSS, WIN)

    def value(self, state: State, depth: int, alpha: float, beta: float) -> float:
        """The minimax value if it lies between alpha and beta; otherwise a bound beyond them."""
        self.visit()
        game = self.game
        if game.is_terminal(state):
            return game.utilities(state)[self.me]
        if depth <= self.last_depth or (depth <= 0 and game.is_quiet(state)):
            return self.guess(state)[self.me]
        known = self._recall(state, depth, alpha, beta)
        return self._best(state, depth, alpha, beta)[0] if known is None else known

    def ordered_actions(self, state: State, depth: int) -> Sequence[Action]:
        """The best action of the last search first, then the game's own order."""
        actions = list(self.game.promising_actions(state))
        if self.rng and state is self.root:
            self.rng.shuffle(actions)
        if entry := self.table.get(state):
            actions.remove(entry.best)
            actions.insert(0, entry.best)
        return actions

    def remember(self, state: State, entry: Memo[Action]) -> None:
        if len(self.table) >= TABLE_ENTRIES:
            self.table.clear()
        self.table[state] = entry

    def _best(self, state: State, depth: int, alpha: float, beta: float) -> tuple[float, Action]:
        maximising = self.game.to_move(state) == self.me
        actions = self.ordered_actions(state, depth)
        best, best_action = -math.inf if maximising else math.inf, actions[0]
        low, high, guesses = alpha, beta, self.guesses
        for action in actions:
            value = self.value(self.game.result(state, action), depth - 1, low, high)
            if maximising and value > best:
                best, best_action, low = value, action, max(low, value)
            elif not maximising and value < best:
                best, best_action, high = value, action, min(high, value)
            if low >= high:
                break  # the other side has a better choice earlier, and will not come here
        lower = best if best > alpha else LOSS
        upper = best if best < beta else WIN
        proven = self.guesses == guesses or lower == WIN or upper == LOSS
        self.remember(state, Memo(depth, lower, upper, proven, best_action))
        return best, best_action

    def _recall(self, state: State, depth: int, alpha: float, beta: float) -> float | None:
        """What the table says, if that settles the matter.

        Deeper results are not used, so a win is first seen at the depth that it really takes.
        """
        entry = self.table.get(state)
        if entry is None or not (entry.depth == depth or (entry.proven and entry.depth < depth)):
            return None
        if entry.lower >= beta or entry.lower == entry.upper:
            value = entry.lower
        elif entry.upper <= alpha:
            value = entry.upper
        else:
            return None
        self.guesses += not entry.proven
        return value
