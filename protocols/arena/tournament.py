"""What a match is at any game: who meets whom, in which seats, and what comes of a game."""

import abc
import itertools
import math
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol, Self

from plywise.engine.errors import PlywiseError
from plywise.protocols.arena.statistics import Sprt

DEFAULT_GAMES = 20
MOST_GAMES = 10_000_000
MOST_ENGINES = 256

Seats = tuple[int, ...]
"""Engines by their place in the match, in order of play: in chess, White and Black."""
GameKey = tuple[int, ...]
"""A game's round and then its seats, which stay the same when a match gains games or engines."""


@dataclass(frozen=True)
class Fixture:
    """A game to be played."""

    round: int
    seats: Seats
    opening: Any  # one of the match's `draw_openings`
    options: Mapping[int, Mapping[str, str]] = field(default_factory=dict)  # for this game
    number: int = 0  # from 1, given as it starts

    @property
    def key(self) -> GameKey:
        return self.round, *self.seats


class FinishedGame(Protocol):
    """What the standings need to know of a game."""

    @property
    def number(self) -> int: ...
    @property
    def key(self) -> GameKey: ...
    @property
    def fault(self) -> str | None: ...  # a Fault
    @property
    def culprit(self) -> int | None: ...
    @property
    def digest(self) -> object: ...  # equal for two games with the same players and moves
    @property
    def warnings(self) -> Sequence[tuple[int, str]]: ...
    def half_points(self, engine: int) -> int: ...


class Entrant(NamedTuple):
    """An engine as it was found on starting it."""

    name: str  # its own in the match
    build: str
    protocol: str | None = None
    is_timed: bool = False  # it thinks for a time of its own
    skipped_options: tuple[str, ...] = ()  # which it does not have

    def __repr__(self) -> str:
        return self.build or self.name


class Tournament(abc.ABC):
    """The settings that every game shares. A subclass is a dataclass that adds one game's own."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    JOURNALS: ClassVar[str]  # their folder, in the data folder

    engines: Sequence[Any]
    games: int  # for each pairing
    gauntlet: bool  # the first engine against each other one, not all against all
    swiss: int | None  # rounds, in each of which an engine has one pairing
    sprt: Sprt | None
    seed: int
    players: int = 2  # in one game
    seeds: int = 1  # of a gauntlet: the first engines, each of which plays every other one
    paired: bool = True  # each opening is played from every seat, not just once
    swaps: bool = True  # otherwise the engines of a pairing keep their seats
    is_reversed: bool = False  # they begin in each other's seats
    trinomial: bool = False  # the SPRT counts single games, even if they are paired
    strict: bool = False  # whether all that the engines report is checked

    def __post_init__(self) -> None:
        count = len(self.engines)
        if not self.players <= count <= MOST_ENGINES:
            raise PlywiseError(f"a match needs at least two engines, and at most {MOST_ENGINES}")
        if not 1 <= self.games <= MOST_GAMES:
            raise PlywiseError(f"the number of games must be from 1 to {MOST_GAMES:,}")
        if self.players != 2 and (self.sprt or self.swiss):
            raise PlywiseError(f"{'SPRT' if self.sprt else 'a Swiss round'} needs a game for two")
        if self.sprt and count > 2:
            raise PlywiseError("SPRT compares exactly two entrants")
        if self.swiss is not None and (self.gauntlet or self.sprt):
            raise PlywiseError("a Swiss tournament cannot be a gauntlet or an SPRT")
        if not 1 <= self.seeds < max(count, 2):
            raise PlywiseError(f"a gauntlet of {count} engines has from 1 to {count - 1} seeds")
        if self.paired and not self.swaps:
            raise PlywiseError("games cannot be paired unless the engines swap colors")
        if self.swiss and self.is_reversed:
            raise PlywiseError("a Swiss tournament decides the colors itself")
        if self.swiss and not self.paired:
            raise PlywiseError("a Swiss tournament plays each opening with both colors")
        most_rounds = count - 1 + count % 2
        if self.swiss is not None and not 1 <= self.swiss <= most_rounds:
            raise PlywiseError(f"{count} engines can play from 1 to {most_rounds} Swiss rounds")

    @property
    @abc.abstractmethod
    def names(self) -> list[str]:
        """What reports call the engines."""

    @abc.abstractmethod
    def draw_openings(self) -> Iterator[Any]:
        """One for each round, without end, as the seed decides."""

    def entered(self, entrants: Sequence[Entrant]) -> Self:
        """The match with what was learned on starting its engines."""
        return self

    @property
    def counts_pairs(self) -> bool:
        return self.paired and not self.trinomial

    @property
    def cores_per_game(self) -> int:
        return 1

    @property
    def pairings(self) -> Iterator[Seats]:
        """Of a round robin or a gauntlet. A pairing has as many engines as a game has players."""
        groups = itertools.combinations(range(len(self.engines)), self.players)
        return itertools.takewhile(lambda group: group[0] < self.seeds or not self.gauntlet, groups)

    @property
    def total_games(self) -> int:
        count = len(self.engines)
        if self.swiss:
            return self.games * self.swiss * (count // 2)
        unseeded = math.comb(count - self.seeds, self.players) if self.gauntlet else 0
        return self.games * (math.comb(count, self.players) - unseeded)

    def schedule(
        self, openings: Iterator[Any], played: Container[GameKey] = ()
    ) -> Iterator[Fixture]:
        """Of a round robin or a gauntlet."""
        for number, opening, games in self.rounds(openings, itertools.count(1)):
            for group in self.pairings:
                # Each engine begins in another seat against its next opponent.
                turns = sum(group) - sum(range(self.players))
                turns += 0 if self.paired else number - 1
                seats = rotated(group, turns * self.swaps + self.is_reversed)
                yield from seatings(number, seats, opening, games, played)

    def rounds(
        self, openings: Iterator[Any], numbers: Iterator[int]
    ) -> Iterator[tuple[int, Any, int]]:
        """A pairing's games, by opening: the round's number, its opening and how many games."""
        in_a_round = self.players if self.paired else 1
        for left in range(self.games, 0, -in_a_round):
            yield next(numbers), next(openings), min(left, in_a_round)


def seatings(
    number: int, seats: Seats, opening: Any, games: int, played: Container[GameKey]
) -> list[Fixture]:
    """The engines take the seats in turn. A game that was `played` stands, in whichever seats."""
    turns = [Fixture(number, rotated(seats, turn), opening) for turn in range(len(seats))]
    if games < len(turns):
        turns.sort(key=lambda fixture: fixture.key not in played)
    return turns[:games]


def rotated(seats: Seats, turns: int) -> Seats:
    return tuple(seats[(seat - turns) % len(seats)] for seat in range(len(seats)))


def told_apart(name: str, taken: Iterable[str]) -> str:
    """
    >>> told_apart("A", ["A", "B", "A (2)"])
    'A (3)'
    """
    names = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
    return next(itertools.filterfalse(set(taken).__contains__, names))
