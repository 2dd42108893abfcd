"""Games and matches between strategies."""

import itertools
import statistics
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

from plywise.engine.strategies.game import CHANCE, MAX_PLIES, AnyGame, Strategy, Utilities, require

SAMPLE_GAMES, OPENING_SHARE = 15, 4


class Transition(NamedTuple):
    before: Any
    action: Any
    after: Any


class RandomPlayer:
    def __init__(self, game: AnyGame, rng: Random) -> None:
        self.game, self.rng = game, rng

    def choose(self, state: Any) -> Any:
        return self.rng.choice(self.game.actions(state))


def state_after(game: AnyGame, moves: str) -> Any:
    return reached(game, read_moves(game, moves))


def read_moves(game: AnyGame, moves: str, earlier: Sequence[Transition] = ()) -> list[Transition]:
    """The earlier steps, then named moves."""
    return [*earlier, *steps_from(game, reached(game, earlier), moves)]


def steps_from(game: AnyGame, state: Any, moves: str) -> list[Transition]:
    """One-character moves need no spaces between them."""
    steps: list[Transition] = []
    words = moves.split()[::-1]
    while words:
        word = words.pop()
        names = [] if game.is_terminal(state) else action_names(game, state)
        if "," in word and word not in names:  # a name such as (1,2) keeps its comma
            words += filter(None, reversed(word.split(",")))
            continue
        for text in word if all(len(name) == 1 for name in names) else [word]:
            require(not game.is_terminal(state), f"the game is over before {word[:40]!r}")
            action = game.parse_action(state, text)
            steps.append(Transition(state, action, game.result(state, action)))
            state = steps[-1].after
    return steps


def move_names(game: AnyGame, steps: Sequence[Transition]) -> list[str]:
    return [game.action_name(step.before, step.action) for step in steps]


def action_names(game: AnyGame, state: Any) -> list[str]:
    return [game.action_name(state, action) for action in game.actions(state)]


def after_chance(game: AnyGame, state: Any, rng: Random) -> Any:
    """The state once chance has had its say."""
    while not game.is_terminal(state) and game.to_move(state) == CHANCE:
        state = game.result(state, game.roll(state, rng))
    return state


def play(game: AnyGame, state: Any, seats: Sequence[Strategy], rng: Random) -> Iterator[Transition]:
    """The turns of one game, chance's included."""
    for _ in range(MAX_PLIES):
        if game.is_terminal(state):
            return
        player = game.to_move(state)
        action = game.roll(state, rng) if player == CHANCE else seats[player].choose(state)
        turn = Transition(state, action, game.result(state, action))
        yield turn
        state = turn.after


def outcome(game: AnyGame, state: Any) -> Utilities:
    """The result where play stopped: a draw if it went on too long."""
    return game.utilities(state) if game.is_terminal(state) else game.drawn()


def winners(utilities: Utilities) -> list[int]:
    """The players who share the best result."""
    return [player for player, utility in enumerate(utilities) if utility == max(utilities)]


def opening(game: AnyGame, plies: int, rng: Random) -> list[Transition]:
    """The set-up, so many random moves, and whatever chance does after them."""
    steps: list[Transition] = []
    for step in play(game, game.initial_state(), [RandomPlayer(game, rng)] * game.players, rng):
        if game.to_move(step.before) != CHANCE and (plies := plies - 1) < 0:
            break
        steps.append(step)
    return steps


def opening_length(game: AnyGame, most: int) -> int:
    """Up to a quarter of a usual game. More random moves would decide a short one by themselves."""
    lengths = []
    for rng in map(Random, range(SAMPLE_GAMES)):
        steps = play(game, game.initial_state(), [RandomPlayer(game, rng)] * game.players, rng)
        moves = (step for step in steps if game.to_move(step.before) != CHANCE)
        lengths.append(len(list(itertools.islice(moves, OPENING_SHARE * most))))
    return statistics.median_high(lengths) // OPENING_SHARE


def reached(game: AnyGame, steps: Sequence[Transition]) -> Any:
    return steps[-1].after if steps else game.initial_state()


def share_of(utilities: Utilities, player: int) -> float:
    """1 for a win, a half for a shared first place, and 0 otherwise."""
    best = winners(utilities)
    return 1.0 if best == [player] else 0.5 if player in best else 0.0


def mean_score(game: AnyGame, first: Strategy, others: Strategy, games: int, plies: int) -> float:
    """Of one strategy that takes each seat in turn, after the same openings on every call."""
    total = 0.0
    for number in range(games):
        cycle, seat = divmod(number, game.players)
        seats = [first if each == seat else others for each in range(game.players)]
        steps = opening(game, plies, Random(cycle))
        steps += play(game, reached(game, steps), seats, Random(f"dice {number}"))
        total += share_of(outcome(game, reached(game, steps)), seat)
    return total / games
