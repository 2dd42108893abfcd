"""A match's results so far, for each engine and each pairing."""

import collections
from dataclasses import dataclass, field
from typing import Literal

from plywise.protocols.arena.players.faults import Fault
from plywise.protocols.arena.ratings.rating_list import Meetings
from plywise.protocols.arena.statistics import Estimate, estimate
from plywise.protocols.arena.tournament import FinishedGame, GameKey, Tournament

LEAST_PAIRED_SHARE = 0.9


@dataclass
class Record:
    """One engine's results against one or more opponents."""

    outcomes: list[int] = field(default_factory=lambda: [0] * 3)  # losses, draws, wins
    pentanomial: list[int] = field(default_factory=lambda: [0] * 5)  # pairs scoring 0 to 2
    drawn_pairs: int = 0  # of two draws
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
    def __init__(self, match: Tournament) -> None:
        self.match = match
        self.names = match.names
        self.engines = [Record() for _ in match.engines]
        pairings = match.pairings if match.players == 2 and not match.swiss else ()
        # For the first of the two. Those of a Swiss tournament appear as they are played.
        self.pairings = {pairing: Record() for pairing in pairings}
        self.played: set[int] = set()  # the games' numbers
        self.results: dict[GameKey, int] = {}  # the half points of the first to move
        self.pairs: list[tuple[int, int]] = []  # as they ended: the round, the first's half points
        self.byes = collections.Counter[int]()
        self._digests: set[object] = set()

    def add(self, game: FinishedGame) -> None:
        round_number, *seats = game.key
        self.played.add(game.number)
        self._digests.add(game.digest)
        self.results[game.key] = game.half_points(seats[0])
        records, in_pair = [(engine, self.engines[engine]) for engine in seats], {}
        if len(seats) == 2:
            (white, black), first = seats, min(seats)
            records.append((first, self.pairings.setdefault((first, max(seats)), Record())))
            if (in_twin := self.results.get((round_number, black, white))) is not None:
                for_black = game.half_points(black) + in_twin
                in_pair = {black: for_black, white: 4 - for_black}
                self.pairs.append((round_number, in_pair[first]))
        for engine, record in records:
            record.outcomes[game.half_points(engine)] += 1
            if in_pair:
                record.pentanomial[in_pair[engine]] += 1
                record.drawn_pairs += in_pair[engine] == 2 and game.half_points(engine) == 1
            if game.fault and game.culprit == engine:
                record.faults[Fault(game.fault)] += 1
            record.warnings.update(
                text.partition(":")[0] for who, text in game.warnings if who == engine
            )

    def points(self, engine: int) -> float:
        """A bye in a Swiss round counts as winning all of its games."""
        record = self.engines[engine]
        return record.wins + record.draws / 2 + self.byes[engine] * self.match.games

    @property
    def meetings(self) -> Meetings:
        """None in a game that is not for two."""
        meetings: dict[tuple[str, str], list[int]] = collections.defaultdict(lambda: [0] * 3)
        for (_, white, black), half_points in self.results.items() if self.pairings else ():
            meetings[self.names[white], self.names[black]][half_points] += 1
        return dict(sorted(meetings.items()))  # so that no rating depends on the games' order

    @property
    def duplicates(self) -> int:
        """Games that repeat an earlier one move for move, and so add no evidence."""
        return len(self.played) - len(self._digests)

    @property
    def counts(self) -> list[int]:
        """The first engine's results, as the SPRT takes them."""
        first = self.engines[0]
        return first.pentanomial if self.match.counts_pairs else first.outcomes

    @property
    def llr(self) -> float | None:
        return self.match.sprt.llr(self.counts) if self.match.sprt else None

    @property
    def verdict(self) -> Literal["H0", "H1"] | None:
        return self.match.sprt.verdict(self.counts) if self.match.sprt else None

    @property
    def is_complete(self) -> bool:
        return len(self.played) >= self.match.total_games or self.verdict is not None
