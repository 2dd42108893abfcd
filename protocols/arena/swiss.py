"""Swiss pairings: in each round, engines meet others with as many points, and none twice.

A round is the cheapest complete matching of the engines. One that looks good can leave a later
round no way to avoid a rematch or a color three times running, so those rounds are tried out first.
"""

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from plywise.protocols.arena.standings import Standings
from plywise.protocols.arena.tournament import Fixture, seatings

BYE = -1  # the opponent of an engine that has none
WHITE, BLACK = 1, -1
LARGEST_IMBALANCE = 2  # between an engine's games with each color
HORIZON = 6  # rounds that are tried out
TRIES, TRIES_OF_ONE_ROUND = 120, 4

Pair = tuple[int, int]  # White in the first game, then Black; a bye comes second
Round = list[Pair]
Cost = tuple[int, ...]  # its terms, the weightiest first


def swiss_schedule(standings: Standings, openings: Iterator[Any]) -> Iterator[Fixture | None]:
    """Every round's games, and None for as long as the next round must wait for results.

    A round follows from the results before it alone, so a resumed match is paired as it was.
    """
    match, results = standings.match, standings.results
    half_points = dict.fromkeys(range(len(match.engines)), 0)
    history = PairingHistory(frozenset(), dict.fromkeys(half_points, ()), match.games)
    numbers, plan = itertools.count(1), list[Round]()
    for left in range(match.swiss or 0, 0, -1):
        rounds = list(match.rounds(openings, numbers))
        pairs, *plan = planned(history, half_points, left, plan)
        numbered = range(rounds[0][0], rounds[-1][0] + 1)
        begun = {frozenset(key[1:]): (key[1], key[2]) for key in results if key[0] in numbered}
        if not begun.keys() <= set(
            map(frozenset, pairs)
        ):  # by another release, or for fewer rounds
            busy = set(itertools.chain(*begun))
            free = {engine: score for engine, score in half_points.items() if engine not in busy}
            pairs = [*begun.values(), *history.paired(free)]
        if match.games == 1:
            pairs = [begun.get(frozenset(pair), pair) for pair in pairs]
        history = history.after(pairs)
        for engine in (engine for engine, opponent in pairs if opponent == BYE):
            standings.byes[engine] += 1
            half_points[engine] += 2 * match.games
        fixtures = [
            fixture
            for number, opening, games in rounds
            for pair in pairs
            if BYE not in pair
            for fixture in seatings(number, pair, opening, games, results)
        ]
        yield from fixtures
        for fixture in fixtures:
            while (for_white := results.get(fixture.key)) is None:
                yield None
            half_points[fixture.seats[0]] += for_white
            half_points[fixture.seats[1]] += 2 - for_white


def planned(
    history: "PairingHistory", scores: Mapping[int, int], rounds: int, last_plan: list[Round]
) -> list[Round]:
    """The next round, and after it a way to go on without a fault, if one is found."""
    best = first = history.paired(scores)
    rng, shunned = Random(rounds), list[frozenset[int]]()
    for attempt in range(1, TRIES + 1):
        plan, after = [first], history
        while after.allows(plan[-1]):
            if len(plan) == min(rounds, HORIZON):
                return plan
            after = after.after(plan[-1])
            plan.append(after.paired(dict.fromkeys(rng.sample(list(scores), len(scores)), 0)))
        if attempt % TRIES_OF_ONE_ROUND == 0:
            shunned = [*shunned[-len(first) :], frozenset(rng.choice(first))]
            first = history.paired(scores, shunned)
    return last_plan if last_plan and history.allows(last_plan[0]) else [best]


@dataclass(frozen=True)
class PairingHistory:
    """Who has met whom, and each engine's colors in order."""

    met: frozenset[frozenset[int]]
    colors: Mapping[int, tuple[int, ...]]
    games: int  # of a pairing, in alternate colors

    def after(self, pairs: Round) -> "PairingHistory":
        colors = dict(self.colors)
        for white, black in pairs:
            if black != BYE:
                colors[white] += self._in_turn(WHITE)
                colors[black] += self._in_turn(BLACK)
        return PairingHistory(self.met.union(map(frozenset, pairs)), colors, self.games)

    def allows(self, pairs: Round) -> bool:
        return not any(frozenset(pair) in self.met or self._colors_cost(pair)[0] for pair in pairs)

    def paired(self, scores: Mapping[int, int], shunned: Collection[frozenset[int]] = ()) -> Round:
        """The best round for the engines in `scores`, where the earlier of two equals ranks higher.

        >>> PairingHistory(frozenset({frozenset({2, 3})}), {0: (), 1: (), 2: (), 3: ()}, 2).paired(
        ...     {0: 0, 1: 0, 2: 0, 3: 0}
        ... )
        [(0, 2), (1, 3)]
        """
        ranked = sorted(scores, key=lambda engine: -scores[engine]) + [BYE] * (len(scores) % 2)
        levels = {score: level for level, score in enumerate(sorted(set(scores.values())))}
        pairs, costs = {}, {}
        for (i, high), (j, low) in itertools.combinations(enumerate(ranked), 2):
            if low == BYE:
                pair, gaps = (high, low), (j - i, 0, 0, 0)
            else:
                pair = min((high, low), (low, high), key=self._colors_cost)
                score_gap = levels[scores[high]] - levels[scores[low]]
                gaps = (0, score_gap**2, self._colors_cost(pair)[1], (j - i) ** 2)
            faults = frozenset(pair) in self.met, self._colors_cost(pair)[0]
            pairs[i, j], costs[i, j] = pair, (*faults, frozenset(pair) in shunned, *gaps)
        return [pairs[edge] for edge in cheapest_matching(len(ranked), costs)]

    def _in_turn(self, first: int) -> tuple[int, ...]:
        """Two games more or fewer change neither the balance nor the last two colors."""
        return (first, -first, first)[: 1 if self.games == 1 else 2 + self.games % 2]

    def _colors_cost(self, pair: Pair) -> Cost:
        """Of the two, how many must not have their color, have had more of it, and had it last."""
        faults = overdue = repeats = 0
        if BYE not in pair and self.games % 2:
            for engine, color in zip(pair, (WHITE, BLACK), strict=True):
                surplus, last = color * sum(self.colors[engine]), self.colors[engine][-2:]
                faults += surplus >= LARGEST_IMBALANCE or last == (color, color)
                overdue += surplus > 0
                repeats += last[-1:] == (color,)
        return faults, overdue, repeats


def cheapest_matching(count: int, costs: Mapping[Pair, Sequence[int]]) -> list[Pair]:
    """Of all `count` vertices. A term of the costs counts only between sums that tie before it."""
    import rustworkx  # only a Swiss tournament needs it

    totals = [0] * len(costs)
    for terms in zip(*costs.values(), strict=True):
        base = count * max(terms) + 1
        totals = [total * base + term for total, term in zip(totals, terms, strict=True)]
    graph, dearest = rustworkx.PyGraph[int, int](), max(totals, default=0) + 1
    graph.add_nodes_from(range(count))
    graph.add_edges_from([(*edge, dearest - it) for edge, it in zip(costs, totals, strict=True)])
    matching = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return sorted((min(edge), max(edge)) for edge in matching)
