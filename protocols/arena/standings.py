"""A match's results so far, for each engine and each pairing."""

import collections
from dataclasses import dataclass, field
from typing import Literal

from plywise.protocols.arena.game import GameResult
from plywise.protocols.arena.settings import Match
from plywise.protocols.arena.statistics import Estimate, estimate
from plywise.protocols.players.faults import Fault

LEAST_PAIRED_SHARE = 0.9


@dataclass
class Record:
    """One engine's results against one or more opponents."""

    outcomes: list[int] = field(default_factory=lambda: [0] * 3)  # losses, draws, wins
    pentanomial: list[int] = field(default_factory=lambda: [0] * 5)  # pairs scoring 0 to 2
    faults: collections.Counter[Fault] = field(default_factory=collections.Counter)
    warnings: collections.Counter[str] = field(default_factory=collections.Counter)  # by kind

    @property
    def losses(self) -> int:
        return self.outcomes[0]

    @property
    def draws(self) -> int:
        return self.outcomes[1]

    @property
    def wins(self) -> int:
        return self.outcomes[2]

    @property
    def games(self) -> int:
        return sum(self.outcomes)

    @property
    def score(self) -> float | None:
        return (self.wins + self.draws / 2) / self.games if self.games else None

    @property
    def estimate(self) -> Estimate:
        """From pairs, which cancel their opening's bias, unless that leaves out too many games."""
        paired = 2 * sum(self.pentanomial) >= LEAST_PAIRED_SHARE * self.games
        return estimate(self.pentanomial if paired else self.outcomes)


class Standings:
    def __init__(self, match: Match) -> None:
        self.match = match
        self.names = [engine.label for engine in match.engines]
        self.engines = [Record() for _ in match.engines]
        self.pairings = {
            pairing: Record() for pairing in match.pairings
        }  # for the first of the two
        self.played: set[int] = set()  # the games' numbers
        self._digests: set[str] = set()
        self._unpaired: dict[tuple[int, int, int], GameResult] = {}

    def add(self, game: GameResult) -> None:
        self.played.add(game.number)
        self._digests.add(game.digest)
        first, second = sorted((game.white, game.black))
        twin = self._unpaired.pop((game.round, first, second), None)
        if not twin:
            self._unpaired[game.round, first, second] = game
        for engine, record in (
            (first, self.engines[first]),
            (second, self.engines[second]),
            (first, self.pairings[first, second]),
        ):
            record.outcomes[game.half_points(engine)] += 1
            if twin:
                record.pentanomial[game.half_points(engine) + twin.half_points(engine)] += 1
            if game.fault and game.culprit == engine:
                record.faults[Fault(game.fault)] += 1
            record.warnings.update(
                text.partition(":")[0] for who, text in game.warnings if who == engine
            )

    @property
    def duplicates(self) -> int:
        """Games that repeat an earlier one move for move, and so add no evidence."""
        return len(self.played) - len(self._digests)

    @property
    def llr(self) -> float | None:
        return self.match.sprt.llr(self.engines[0].pentanomial) if self.match.sprt else None

    @property
    def verdict(self) -> Literal["H0", "H1"] | None:
        return self.match.sprt.verdict(self.engines[0].pentanomial) if self.match.sprt else None

    @property
    def is_complete(self) -> bool:
        return len(self.played) >= self.match.total_games or self.verdict is not None
