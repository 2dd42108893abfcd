"""A match's results, in the terms of the statistics that chess matches use."""

from collections import Counter
from collections.abc import Iterable, Sequence

from plywise.engine.strategies.matches import share_of
from plywise.protocols.arena.ratings import RatingList, rate
from plywise.protocols.contest.plan import Bout


class Results:
    """Counts are of losses, draws and wins."""

    def __init__(self, entrants: Sequence[str], bouts: Iterable[Bout] = ()) -> None:
        self.names = _told_apart(entrants)
        self.counts = [[0, 0, 0] for _ in entrants]
        self.forfeits = [Counter[str]() for _ in entrants]
        self.played = 0
        self._meetings: dict[tuple[str, str], list[int]] = {}
        self._distinct: set[int] = set()
        for bout in bouts:
            self.add(bout)

    @property
    def distinct(self) -> int:
        return len(self._distinct)

    def add(self, bout: Bout) -> None:
        outcomes = [int(2 * share_of(bout.utilities, seat)) for seat in range(len(bout.seats))]
        for entrant, outcome in zip(bout.seats, outcomes, strict=True):
            self.counts[entrant][outcome] += 1
        if len(bout.seats) == 2:
            first, second = (self.names[entrant] for entrant in bout.seats)
            self._meetings.setdefault((first, second), [0, 0, 0])[outcomes[0]] += 1
        if bout.forfeit:
            self.forfeits[bout.seats[bout.forfeit.seat]][bout.forfeit.fault] += 1
        self._distinct.add(hash((*bout.seats, *bout.moves)))
        self.played += 1

    def ratings(self) -> RatingList:
        return rate(self._meetings)


def _told_apart(entrants: Sequence[str]) -> list[str]:
    return [
        f"{name} ({entrants[: index + 1].count(name)})" if entrants.count(name) > 1 else name
        for index, name in enumerate(entrants)
    ]
