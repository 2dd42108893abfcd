"""Tuning an engine's options: a match against itself, with other values in each pair of games."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from plywise.engine.errors import PlywiseError
from plywise.protocols.arena.openings import Opening
from plywise.protocols.arena.settings import Match
from plywise.protocols.arena.standings import Standings
from plywise.protocols.arena.tournament import Fixture
from plywise.protocols.arena.tuning.spsa import SPREAD, Parameter, Spsa

HIGHEST_RATE = 100
WIDEST_SPREAD = 0.5
EVEN_PAIR = 2  # half points


@dataclass(frozen=True)
class Tune(Match):
    """Its two engines are one, and its `games` are even."""

    JOURNALS = "tunes"

    parameters: Sequence[Parameter] = ()
    rate: float = 1.0  # scales every step
    spread: float = SPREAD

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.parameters:
            raise PlywiseError("there is no parameter to tune")
        if not 0 < self.rate <= HIGHEST_RATE:
            raise PlywiseError(f"the rate must be above 0, and at most {HIGHEST_RATE}")
        if not 0 < self.spread <= WIDEST_SPREAD:
            raise PlywiseError(f"the spread must be above 0, and at most {WIDEST_SPREAD}")


class Tuner:
    """Its state follows from the order of the results alone, so a journal of games restores it.

    `planned` is the number of games that the tune began with, which sets the first steps' size.
    """

    def __init__(self, tune: Tune, planned: int, standings: Standings) -> None:
        self._spsa = Spsa(tune.parameters, planned // 2, tune.seed, tune.rate, tune.spread)
        self._standings = standings

    @property
    def spsa(self) -> Spsa:
        """Having learned from every pair of games so far."""
        for round_number, half_points in self._standings.pairs[self._spsa.trials :]:
            self._spsa.learn(round_number, half_points - EVEN_PAIR)
        return self._spsa

    def schedule(self, openings: Iterator[Opening]) -> Iterator[Fixture]:
        trial, options = 0, []
        for fixture in self._standings.match.schedule(openings):
            if fixture.key not in self._standings.results:
                if trial != fixture.round:
                    trial = fixture.round
                    options = list(map(self._options, self.spsa.contestants(trial)))
                yield dataclasses.replace(fixture, options=dict(enumerate(options)))

    def _options(self, values: list[float]) -> dict[str, str]:
        named = zip(self._spsa.parameters, values, strict=True)
        return {parameter.name: str(value) for parameter, value in named}
