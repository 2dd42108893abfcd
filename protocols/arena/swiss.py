"""Swiss pairings: in each round, engines meet others with as many points, and none twice."""

import collections
import itertools
from collections.abc import Iterator, Sequence

from plywise.protocols.arena.openings import Opening
from plywise.protocols.arena.settings import Fixture
from plywise.protocols.arena.standings import Standings

MOST_TRIES = 20_000  # in the search for a round without a rematch

Pair = tuple[int, int]


def swiss_schedule(standings: Standings, openings: Iterator[Opening]) -> Iterator[Fixture | None]:
    """Every round's games, and None for as long as the next round must wait for results.

    A round follows from the results before it alone, so a resumed match is paired as it was.
    """
    match = standings.match
    engines, rounds = range(len(match.engines)), itertools.count(1)
    half_points, whites = collections.Counter[int](), collections.Counter[int]()
    met: set[frozenset[int]] = set()
    for _ in range(match.swiss or 0):
        ranked = sorted(engines, key=lambda engine: -half_points[engine])
        if len(ranked) % 2:
            bye = min(reversed(ranked), key=standings.byes.__getitem__)
            ranked.remove(bye)
            standings.byes[bye] += 1
            half_points[bye] += 2 * match.games
        pairs = [(a, b) if whites[a] <= whites[b] else (b, a) for a, b in paired(ranked, met)]
        met.update(map(frozenset, pairs))
        fixtures = list(match.games_of(pairs, openings, rounds))
        yield from fixtures
        for fixture in fixtures:
            while (for_white := standings.results.get(fixture.key)) is None:
                yield None
            half_points.update({fixture.white: for_white, fixture.black: 2 - for_white})
            whites.update({fixture.white: 1, fixture.black: -1})


def paired(ranked: Sequence[int], met: set[frozenset[int]]) -> list[Pair]:
    """From the top, each with the nearest that it has not met and that leaves the rest a way.

    >>> paired([0, 1, 2, 3], {frozenset({2, 3})})
    [(0, 2), (1, 3)]
    """
    tries = itertools.count()

    def pairs_of(rest: Sequence[int]) -> list[Pair] | None:
        """Pairs of all of `rest` with no rematch, or None if none was found in the tries left."""
        if not rest:
            return []
        for other in rest[1:]:
            if frozenset((rest[0], other)) not in met and next(tries) < MOST_TRIES:
                others = pairs_of([engine for engine in rest[1:] if engine != other])
                if others is not None:
                    return [(rest[0], other), *others]
        return None

    return pairs_of(ranked) or list(zip(ranked[::2], ranked[1::2], strict=True))
