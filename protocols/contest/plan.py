"""What decides how a match's games go, and what comes of each."""

import itertools
import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    game: str
    entrants: tuple[str, ...]
    seed: int
    random_plies: int = 0
    seconds: float | None = None  # for a move
    margin: float = 0.5  # by which another process may overrun them

    def count_tables(self, players: int) -> int:
        return math.comb(len(self.entrants), players)

    def seating(self, number: int, players: int) -> tuple[int, list[int]]:
        """A game's opening, and the entrant in each seat.

        Every group of entrants plays once before any plays again, and a group takes the seats in
        turn on one opening. So more games can be added to a match without changing the first.
        """
        turn, table = divmod(number, self.count_tables(players))
        groups = itertools.combinations(range(len(self.entrants)), players)
        group = next(itertools.islice(groups, table, None))
        opening, shift = divmod(turn, players)
        return opening, [group[(seat - shift) % players] for seat in range(players)]


@dataclass(frozen=True)
class Forfeit:
    seat: int
    fault: str
    deed: str  # completes a sentence that starts with the entrant's name
    traceback: str  # the end of what the entrant wrote to standard error
    position: str  # as people see it


@dataclass(frozen=True)
class Bout:
    """One finished game."""

    number: int
    seats: list[int]  # entrants
    moves: list[str]
    utilities: list[float]  # by seat
    forfeit: Forfeit | None = None
