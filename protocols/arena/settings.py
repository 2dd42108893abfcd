"""What a match is, and the games that it consists of."""

import dataclasses
import itertools
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from plywise.engine.errors import PlywiseError
from plywise.protocols.arena.adjudication import Adjudication
from plywise.protocols.arena.clock import MoveLimits, TimeControl
from plywise.protocols.arena.comments import FACTS
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.openings import Opening, Openings
from plywise.protocols.arena.players.player import DEFAULT_TIMEOUT
from plywise.protocols.arena.statistics import Sprt

DEFAULT_LIMITS = MoveLimits(TimeControl(10, 0.1))
DEFAULT_GAMES = 20
MOST_GAMES = 10_000_000
MOST_ENGINES = 256


@dataclass(frozen=True)
class Match:
    SHELF: ClassVar[str] = "matches"  # the folder of its journals

    engines: Sequence[EngineSpec]
    games: int = DEFAULT_GAMES  # for each pairing
    limits: MoveLimits = field(default_factory=MoveLimits)  # under each engine's own
    margin: float | None = None  # seconds by which a move may be late; None for the default
    ponder: bool = False
    chess960: bool = False
    gauntlet: bool = False  # the first engine against each other one, not all against all
    openings: Openings = field(default_factory=Openings)
    seed: int = field(default_factory=lambda: random.randrange(1_000_000))
    adjudication: Adjudication = field(default_factory=Adjudication)
    sprt: Sprt | None = None
    timeout: float = DEFAULT_TIMEOUT
    event: str = "Plywise match"
    strict: bool = False  # check every line that the engines report
    swiss: int | None = None  # rounds, in each of which an engine has one pairing
    comments: Sequence[str] = ()  # which of `FACTS` the PGN gives for each move
    keeps_moves: bool = True  # whether a game's result comes with its PGN

    def __post_init__(self) -> None:
        if not 2 <= len(self.engines) <= MOST_ENGINES:
            raise PlywiseError(f"a match needs at least two engines, and at most {MOST_ENGINES}")
        if not 1 <= self.games <= MOST_GAMES:
            raise PlywiseError(f"the number of games must be from 1 to {MOST_GAMES:,}")
        if self.sprt and len(self.engines) > 2:
            raise PlywiseError("SPRT compares exactly two engines")
        if self.swiss is not None and (self.gauntlet or self.sprt):
            raise PlywiseError("a Swiss tournament cannot be a gauntlet or an SPRT")
        most_rounds = len(self.engines) - 1 + len(self.engines) % 2
        if self.swiss is not None and not 1 <= self.swiss <= most_rounds:
            raise PlywiseError(
                f"{len(self.engines)} engines can play from 1 to {most_rounds} Swiss rounds"
            )
        if unknown := [name for name in self.comments if name not in FACTS]:
            raise PlywiseError(
                f"a comment cannot give {unknown[0]!r}: choose from {', '.join(FACTS)}"
            )
        if not self.timeout > 0 or not (self.margin or 0) >= 0:
            raise PlywiseError("the time-out must be above zero, and the margin at least zero")

    @property
    def pairings(self) -> list[tuple[int, int]]:
        pairs = itertools.combinations(range(len(self.engines)), 2)
        return [pair for pair in pairs if pair[0] == 0 or not self.gauntlet]

    @property
    def total_games(self) -> int:
        pairings = self.swiss * (len(self.engines) // 2) if self.swiss else len(self.pairings)
        return self.games * pairings

    def engine(self, index: int) -> EngineSpec:
        """An engine with the match's settings where it has none of its own."""
        spec = self.engines[index]
        limits = spec.limits.over(self.limits)
        return dataclasses.replace(
            spec,
            limits=DEFAULT_LIMITS if limits == MoveLimits() else limits,
            ponder=self.ponder if spec.ponder is None else spec.ponder,
        )

    def schedule(self, openings: Iterator[Opening]) -> Iterator["Fixture"]:
        """Of a round robin or a gauntlet."""
        return self.games_of(self.pairings, openings, itertools.count(1))

    def games_of(
        self, pairings: list[tuple[int, int]], openings: Iterator[Opening], rounds: Iterator[int]
    ) -> Iterator["Fixture"]:
        """In each round, every pairing plays one opening with both colours."""
        for played, opening, number in zip(range(0, self.games, 2), openings, rounds, strict=False):
            for first, second in pairings:
                yield Fixture(number, first, second, opening)
                if played + 1 < self.games:
                    yield Fixture(number, second, first, opening)


@dataclass(frozen=True)
class Fixture:
    """A game to be played. Engines are given by their place in the match."""

    round: int
    white: int
    black: int
    opening: Opening
    options: Mapping[int, Mapping[str, str]] = field(default_factory=dict)  # for this game
    number: int = 0  # given as it starts

    @property
    def key(self) -> tuple[int, int, int]:
        """Stays the same when a match gains games or engines."""
        return self.round, self.white, self.black
