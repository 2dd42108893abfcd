"""Finite ratings for players whose results set no bound, such as one who won every game.

The prior is one more game for each of them: a draw, shared among its opponents as its games are.
No other rating moves for it, so those stay the likeliest ones.
"""

import collections
from collections.abc import Container, Iterator, Mapping, Sequence

import numpy as np

from plywise.protocols.arena.ratings.fit import Evidence

PRIOR_DRAWS = 1

Rows = Mapping[tuple[str, str], Sequence[int]]


def attached(meetings: Rows, groups: Sequence[Sequence[str]]) -> list[list[str]]:
    """For each group, the players outside all groups whom games link to it and to no earlier one.

    Those who are linked to no group follow, in lists of their own.
    """
    opponents = collections.defaultdict(list)
    for first, second in meetings:
        opponents[first].append(second)
        opponents[second].append(first)
    seen = {name for group in groups for name in group}

    def reached_from(names: Sequence[str]) -> list[str]:
        queue = list(names)
        for name in queue:
            queue += (new := [each for each in dict.fromkeys(opponents[name]) if each not in seen])
            seen.update(new)
        return queue[len(names) :]

    joined, apart = list(map(reached_from, groups)), []
    for name in sorted(opponents):
        if name not in seen:
            seen.add(name)
            apart.append([name, *reached_from([name])])
    return joined + sorted(apart, key=len, reverse=True)


def fitted_with_prior(
    rows: Rows, games: Mapping[str, int], known: Mapping[str, float], advantage: float
) -> Iterator[tuple[str, float, float]]:
    """Each player of `games` with a strength and its variance, in logits.

    `rows` are their games with each other and with `known`. Without those, they average 0.
    """
    names = list(dict.fromkeys(name for pair in rows for name in pair))
    places = {name: place for place, name in enumerate(names)}
    outcomes = np.array(list(rows.values()), float)
    fewest = [min(games[name] for name in pair if name in games) for pair in rows]
    outcomes[:, 1] += PRIOR_DRAWS * outcomes.sum(axis=1) / fewest
    fixed = [known[name] for name in names if name not in games]
    usual = sum(fixed) / len(fixed) if fixed else 0.0
    start = np.array([*(usual if name in games else known[name] for name in names), advantage])
    is_free = np.array([*(name in games for name in names), False])
    if not fixed:
        is_free[0] = False  # one player holds the scale still
    first, second = (np.array([places[pair[side]] for pair in rows]) for side in (0, 1))
    evidence = Evidence(first, second, outcomes, is_free)
    strengths = evidence.likeliest(start)
    variances = evidence.variances(strengths, np.arange(len(names)), about_mean=not fixed)
    origin = 0 if fixed else strengths[:-1].mean()
    for name in games:
        yield name, float(strengths[places[name]] - origin), float(variances[places[name]])


def shift_to_anchors(
    rows: Rows, anchors: Container[str], strengths: Mapping[str, float], advantage: float
) -> tuple[float, float]:
    """What to add to a group's strengths, and its variance, from its games with `anchors`.

    Each anchor is rated on the group's scale, with the prior, and weighs as its precision does.
    """
    games = collections.Counter[str]()
    for pair, outcomes in rows.items():
        games.update({name: sum(outcomes) for name in pair if name in anchors})
    total = precision = 0.0
    for name, strength, variance in fitted_with_prior(rows, games, strengths, advantage):
        total += (strengths[name] - strength) / variance
        precision += 1 / variance
    return total / precision, 1 / precision
