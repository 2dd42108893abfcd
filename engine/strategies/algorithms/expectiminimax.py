"""Expectiminimax: minimax in which a chance node is worth the mean of its outcomes."""

from collections.abc import Sequence

from plywise.engine.strategies.algorithms.deepening import DeepeningSearch
from plywise.engine.strategies.game import CHANCE, Action, State, Utilities


class Expectiminimax(DeepeningSearch[State, Action]):
    """Each player takes what is best for itself, which with two players is worst for the other.

    Depth counts the players' moves, not the rolls between them.
    """

    def search(self, state: State, depth: int) -> tuple[float, Action]:
        self.visit()
        me = self.game.to_move(state)
        values = {
            action: self.value(self.game.result(state, action), depth - 1)[me]
            for action in self.shuffled_actions(state)
        }
        best = max(values, key=values.__getitem__)
        return values[best], best

    def value(self, state: State, depth: int) -> Utilities:
        """Each player's expected utility under best play, evaluated `depth` moves from here."""
        self.visit()
        game = self.game
        if game.is_terminal(state):
            return game.utilities(state)
        if depth == 0:
            return self.leaf_value(state)
        player = game.to_move(state)
        results = [game.result(state, action) for action in game.actions(state)]
        if player != CHANCE:
            return max((self.value(each, depth - 1) for each in results), key=lambda u: u[player])
        # A roll that leads to another roll does count, or rolling again might never end.
        outcomes = [self.value(each, depth - self._rolls_again(each)) for each in results]
        return expectation(game.probabilities(state), outcomes)

    def _rolls_again(self, state: State) -> bool:
        return not self.game.is_terminal(state) and self.game.to_move(state) == CHANCE


def expectation(probabilities: Sequence[float], outcomes: Sequence[Utilities]) -> Utilities:
    """Each player's mean utility."""
    return [
        sum(probability * value for probability, value in zip(probabilities, values, strict=True))
        for values in zip(*outcomes, strict=True)
    ]
