"""A match's results, in the terms of the statistics that chess matches use."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from plywise.engine.strategies.matches import share_of
from plywise.protocols.arena.players.faults import Fault
from plywise.protocols.arena.standings import Record
from plywise.protocols.arena.statistics import Sprt
from plywise.protocols.contest.plan import Bout, Plan


class Results:
    """An outcome is 0 for a loss, 1 for a draw and 2 for a win. `sprt` tests the first entrant."""

    def __init__(self, plan: Plan, bouts: Iterable[Bout] = (), sprt: Sprt | None = None) -> None:
        self.plan, self.sprt = plan, sprt
        self.names = _told_apart(plan.entrants)
        self.records = [Record() for _ in plan.entrants]
        self.played = 0
        self.meetings: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0, 0])
        self._unpaired: dict[tuple[int, int, int], int] = {}  # by opening, entrant and opponent
        self._distinct: set[int] = set()
        for bout in bouts:
            self.add(bout)

    @property
    def distinct(self) -> int:
        return len(self._distinct)

    @property
    def verdict(self) -> str | None:
        return self.sprt.verdict(self.records[0].pentanomial) if self.sprt else None

    def add(self, bout: Bout) -> None:
        outcomes = [int(2 * share_of(bout.utilities, seat)) for seat in range(len(bout.seats))]
        for entrant, outcome in zip(bout.seats, outcomes, strict=True):
            self.records[entrant].outcomes[outcome] += 1
        if len(bout.seats) == 2:
            first, second = bout.seats
            self.meetings[self.names[first], self.names[second]][outcomes[0]] += 1
            opening, _ = self.plan.seating(bout.number, 2)
            self._pair(opening, first, second, outcomes[0])
            self._pair(opening, second, first, outcomes[1])
        if bout.forfeit:
            self.records[bout.seats[bout.forfeit.seat]].faults[Fault(bout.forfeit.fault)] += 1
        self._distinct.add(hash((*bout.seats, *bout.moves)))
        self.played += 1

    def _pair(self, opening: int, entrant: int, opponent: int, outcome: int) -> None:
        key = opening, entrant, opponent
        if key in self._unpaired:
            self.records[entrant].pentanomial[self._unpaired.pop(key) + outcome] += 1
        else:
            self._unpaired[key] = outcome


def _told_apart(entrants: Sequence[str]) -> list[str]:
    return [
        f"{name} ({entrants[: index + 1].count(name)})" if entrants.count(name) > 1 else name
        for index, name in enumerate(entrants)
    ]
