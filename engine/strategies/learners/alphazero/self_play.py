"""The games that a network's search plays against itself, and the examples that they leave."""

import functools
import time
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

import numpy as np

from plywise.engine.strategies.algorithms.mcts_tree import NodeView
from plywise.engine.strategies.algorithms.puct import PuctSearch
from plywise.engine.strategies.game import LOSS, MAX_PLIES, AnyGame
from plywise.engine.strategies.learners.alphazero.network import (
    ILLEGAL,
    PolicyValueNetwork,
    SelfPlayExamples,
    planes_of,
)
from plywise.engine.strategies.learners.model import Numbers
from plywise.engine.strategies.matches import after_chance, outcome

NOISE_SHARE = 0.25  # of the root's policy
NOISE_CONCENTRATION = 8.0  # Dirichlet's alpha, times the number of moves
MOST_RANDOM_PLIES = 6  # that open a game; they are searched too, and learned from
SAMPLED_PLIES = 12  # until then moves are drawn by their visits; later the best is played
RESULT_SHARE = 0.5  # of a value's target. The rest is what the search made of the state


@dataclass(frozen=True)
class SelfPlayJob:
    """All that another process needs, to play games with the network as it is now."""

    load_game: Callable[[str], AnyGame]
    spec: str
    units: int
    scales: Numbers
    parameters: Numbers
    iterations: int
    seed: int
    episodes: int
    deadline: float  # by time.time. A game that it cuts short is dropped


class SearchedState(NamedTuple):
    player: int
    planes: Numbers
    policy: Numbers
    value: float
    is_random: bool  # the move that was then played


def play_games(job: SelfPlayJob) -> list[SelfPlayExamples]:
    """The examples of each game."""
    search, rng = _search_for(job.load_game, job.spec, job.units, len(job.scales))
    search.network.scales[:], search.network.parameters[:] = job.scales, job.parameters
    rng.seed(job.seed)
    games = (play_game(search, job.iterations, rng, job.deadline) for _ in range(job.episodes))
    return [examples for examples in games if examples]


@functools.lru_cache(1)
def _search_for(
    load_game: Callable[[str], AnyGame], spec: str, units: int, inputs: int
) -> tuple[PuctSearch[Any, Any], Random]:
    game, rng = load_game(spec), Random()
    return PuctSearch(game, rng, PolicyValueNetwork(game, units, np.ones(inputs, np.float32))), rng


def play_game(
    search: PuctSearch[Any, Any], iterations: int, rng: Random, deadline: float
) -> SelfPlayExamples | None:
    game, random_plies = search.game, rng.randint(0, MOST_RANDOM_PLIES)
    state, decisions = after_chance(game, game.initial_state(), rng), list[SearchedState]()
    while not game.is_terminal(state) and len(decisions) < MAX_PLIES:
        if time.time() > deadline:
            return None
        search.forget()
        root = search.set_root(state)
        search.add_noise(_dirichlet(len(root.actions), rng), NOISE_SHARE)
        search.iterate(iterations)
        shares = _shares(root)
        best = shares.index(max(shares))
        policy = np.full(game.policy_size, ILLEGAL, np.float32)
        for action, share in zip(root.actions, shares, strict=True):
            index = game.policy_index(state, action)
            policy[index] = max(policy[index], 0) + share
        is_random = len(decisions) < random_plies
        planes = planes_of(game, state)
        decisions.append(SearchedState(root.player, planes, policy, root.mean(best), is_random))
        if is_random:
            action = rng.choice(game.actions(state))
        elif len(decisions) <= SAMPLED_PLIES:
            action = rng.choices(root.actions, shares)[0]
        else:
            action = root.actions[best]
        state = after_chance(game, game.result(state, action), rng)
    result = outcome(game, state)
    # The result says little about a state in which a random move was played.
    values = [
        each.value + (0 if each.is_random else RESULT_SHARE) * (result[each.player] - each.value)
        for each in decisions
    ]
    return SelfPlayExamples(
        np.array([each.planes for each in decisions]).reshape(-1, len(search.network.scales)),
        np.array([each.policy for each in decisions]).reshape(-1, game.policy_size),
        np.array(values, np.float32),
    )


def _dirichlet(count: int, rng: Random) -> list[float]:
    draws = [rng.gammavariate(NOISE_CONCENTRATION / count, 1) for _ in range(count)]
    total = sum(draws)
    return [draw / total for draw in draws]


def _shares(root: NodeView[Any]) -> list[float]:
    """Of the visits. A proof ends them, so a proven best move gets all and a proven loss none."""
    counts = [0 if root.mean(n) == LOSS else count for n, count in enumerate(root.counts)]
    if root.proof or not any(counts):
        best = root.ranking()[0]
        counts = [int(index == best) for index in range(len(counts))]
    total = sum(counts)
    return [count / total for count in counts]
