"""Games and matches between strategies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple

from plywise.engine.strategies.game import CHANCE, MAX_PLIES, AnyGame, Strategy, Utilities, require


class Step(NamedTuple):
    before: Any
    action: Any
    after: Any


def state_after(game: AnyGame, moves: str) -> Any:
    """The state that named moves lead to. One-character moves need no spaces between them."""
    state = game.initial_state()
    for word in moves.replace(",", " ").split():
        names = [] if game.is_terminal(state) else action_names(game, state)
        for text in word if all(len(name) == 1 for name in names) else [word]:
            require(not game.is_terminal(state), f"the game is over before {word[:40]!r}")
            state = game.result(state, game.parse_action(state, text))
    return state


def action_names(game: AnyGame, state: Any) -> list[str]:
    return [game.action_name(state, action) for action in game.actions(state)]


def after_chance(game: AnyGame, state: Any, rng: Random) -> Any:
    """The state once chance has had its say."""
    while not game.is_terminal(state) and game.to_move(state) == CHANCE:
        state = game.result(state, game.roll(state, rng))
    return state


def play(game: AnyGame, state: Any, seats: Sequence[Strategy], rng: Random) -> Iterator[Step]:
    """The turns of one game, chance's included."""
    for _ in range(MAX_PLIES):
        if game.is_terminal(state):
            return
        player = game.to_move(state)
        action = game.roll(state, rng) if player == CHANCE else seats[player].choose(state)
        turn = Step(state, action, game.result(state, action))
        yield turn
        state = turn.after


def outcome(game: AnyGame, state: Any) -> Utilities:
    """The result where play stopped: a draw if it went on too long."""
    return game.utilities(state) if game.is_terminal(state) else game.drawn()


def winners(utilities: Utilities) -> list[int]:
    """The players who share the best result."""
    return [player for player, utility in enumerate(utilities) if utility == max(utilities)]


@dataclass
class Haul:
    losses: int = 0
    draws: int = 0
    wins: int = 0


@dataclass
class Contest:
    """The strategies take turns at each seat. Every round of seatings has one opening."""

    game: AnyGame
    strategies: Sequence[Strategy]
    seed: int
    random_plies: int = 0
    played: int = 0
    tallies: list[Haul] = field(init=False)
    distinct: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.tallies = [Haul() for _ in self.strategies]

    def play_next(self) -> None:
        round_number, shift = divmod(self.played, self.game.players)
        entrants = [(seat - shift) % self.game.players for seat in range(self.game.players)]
        opening = self._opening(Random(f"{self.seed} opening {round_number}"))
        seats = [self.strategies[entrant] for entrant in entrants]
        turns = list(play(self.game, opening, seats, Random(f"{self.seed} dice {self.played}")))
        state = turns[-1].after if turns else opening
        best = winners(outcome(self.game, state))
        for seat, entrant in enumerate(entrants):
            tally = self.tallies[entrant]
            tally.losses += seat not in best
            tally.wins += best == [seat]
            tally.draws += seat in best and len(best) > 1
        self.distinct.add(hash((shift, opening, *(turn.action for turn in turns))))
        self.played += 1

    def _opening(self, rng: Random) -> Any:
        game = self.game
        state = after_chance(game, game.initial_state(), rng)
        for _ in range(self.random_plies):
            if not game.is_terminal(state):
                state = after_chance(game, game.result(state, rng.choice(game.actions(state))), rng)
        return state
