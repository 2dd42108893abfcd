"""Flat Monte Carlo: search a shallow tree, and value its leaves by playing them out."""

import contextlib
import itertools
import time
from random import Random

from plywise.engine.strategies.algorithms.deepening import OutOfTimeError, time_allowed
from plywise.engine.strategies.algorithms.expectiminimax import Expectiminimax, expectation
from plywise.engine.strategies.algorithms.playouts import Playouts, resolve_playouts
from plywise.engine.strategies.game import Action, Game, State, Utilities, require

MAX_DEPTH = 4


class FlatMonteCarlo(Expectiminimax[State, Action]):
    """Every leaf gets the same number of playouts, however poor it looks: one more each round."""

    def __init__(
        self,
        game: Game[State, Action],
        rng: Random,
        *,
        depth: int = 1,
        simulations: int | None = None,
        seconds: float | None = None,
        playouts: Playouts | None = None,
    ) -> None:
        require(1 <= depth <= MAX_DEPTH, f"depth must be from 1 to {MAX_DEPTH}")
        require(simulations is None or simulations >= 1, "simulations must be at least 1")
        require(playouts != "none", "flat Monte Carlo needs light or heavy playouts")
        super().__init__(game, rng, depth=depth, seconds=time_allowed(seconds, simulations))
        self.playout_rng = rng
        self.simulations = simulations
        self.heavy = resolve_playouts(game, playouts) == "heavy"
        self.means: dict[State, tuple[int, Utilities]] = {}

    def choose(self, state: State) -> Action:
        self.means.clear()
        actions = self.shuffled_actions(state)
        best = actions[0]
        if len(actions) > 1:
            self.started = time.perf_counter()
            with contextlib.suppress(OutOfTimeError):
                for _ in itertools.islice(itertools.count(), self.simulations):
                    _, best = self.search(state, self.max_depth)
        return best

    def leaf_value(self, state: State) -> Utilities:
        count, mean = self.means.get(state, (0, self.game.drawn()))
        latest = self.game.simulate(state, self.playout_rng, self.heavy)
        share = 1 / (count + 1)
        mean = expectation([1 - share, share], [mean, latest])
        self.means[state] = count + 1, mean
        return mean
