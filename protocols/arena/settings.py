"""What a match is, and the games that it consists of."""

import dataclasses
import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from plywise.engine.errors import PlywiseError
from plywise.protocols.arena.adjudication import Adjudication
from plywise.protocols.arena.openings import Opening, Openings
from plywise.protocols.arena.statistics import Sprt
from plywise.protocols.players.clock import MoveLimits, TimeControl
from plywise.protocols.players.engine_spec import EngineSpec
from plywise.protocols.players.player import DEFAULT_TIMEOUT

DEFAULT_LIMITS = MoveLimits(TimeControl(10, 0.1))
DEFAULT_GAMES = 20
MOST_GAMES = 10_000_000
MOST_ENGINES = 256


@dataclass(frozen=True)
class Match:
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

    def __post_init__(self) -> None:
        if not 2 <= len(self.engines) <= MOST_ENGINES:
            raise PlywiseError(f"a match needs at least two engines, and at most {MOST_ENGINES}")
        if not 1 <= self.games <= MOST_GAMES:
            raise PlywiseError(f"the number of games must be from 1 to {MOST_GAMES:,}")
        if self.sprt and len(self.engines) > 2:
            raise PlywiseError("SPRT compares exactly two engines")
        if not self.timeout > 0 or not (self.margin or 0) >= 0:
            raise PlywiseError("the time-out must be above zero, and the margin at least zero")

    @property
    def pairings(self) -> list[tuple[int, int]]:
        pairs = itertools.combinations(range(len(self.engines)), 2)
        return [pair for pair in pairs if pair[0] == 0 or not self.gauntlet]

    @property
    def total_games(self) -> int:
        return self.games * len(self.pairings)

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
        """In each round, every pairing plays one opening with both colours.

        A game keeps its number if `games` is raised, so that a finished match can be extended.
        """
        numbers = itertools.count(1)
        for played, opening in zip(range(0, self.games, 2), openings, strict=False):
            for first, second in self.pairings:
                yield Fixture(next(numbers), played // 2 + 1, first, second, opening)
                return_game = Fixture(next(numbers), played // 2 + 1, second, first, opening)
                if played + 1 < self.games:
                    yield return_game


@dataclass(frozen=True)
class Fixture:
    """A game to be played. Engines are given by their place in the match."""

    number: int
    round: int
    white: int
    black: int
    opening: Opening
