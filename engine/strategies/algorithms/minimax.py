"""Minimax: take the action that is best against the opponent's best reply."""

from plywise.engine.strategies.algorithms.deepening import DeepeningSearch
from plywise.engine.strategies.game import Action, State


class Minimax(DeepeningSearch[State, Action]):
    """Visits every node. For two players and no chance."""

    def search(self, state: State, depth: int) -> tuple[float, Action]:
        self.visit()
        me = self.game.to_move(state)
        values = {
            action: self.value(self.game.result(state, action), depth - 1, me)
            for action in self.shuffled_actions(state)
        }
        best = max(values, key=values.__getitem__)
        return values[best], best

    def value(self, state: State, depth: int, me: int) -> float:
        """What `state` is worth to `me` under best play, evaluated `depth` plies from here."""
        self.visit()
        game = self.game
        if game.is_terminal(state):
            return game.utilities(state)[me]
        if depth == 0:
            return self.leaf_value(state)[me]
        values = [
            self.value(game.result(state, each), depth - 1, me) for each in game.actions(state)
        ]
        return max(values) if game.to_move(state) == me else min(values)
