"""A rating list from the results of any game for two players.

>>> fitted = rate({("Ann", "Bob"): (10, 0, 30), ("Bob", "Ann"): (30, 0, 10)}, {"Bob": 1500})
>>> [(player.name, player.rating_text) for player in fitted.players]
[('Ann', '1690.8 ± 87.9'), ('Bob', '1500.0')]
"""

import collections
import dataclasses
import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np

from plywise.engine.errors import PlywiseError
from plywise.protocols.arena.ratings.components import linked_both_ways
from plywise.protocols.arena.ratings.fit import Evidence, Vector
from plywise.protocols.arena.ratings.prior import attached, fitted_with_prior, shift_to_anchors
from plywise.protocols.arena.statistics import Z_95

ELO_PER_LOGIT = 400 / math.log(10)
WIDEST_ADVANTAGE_ERROR = 500  # Elo; past it, the games are taken to say nothing of the advantage
LARGEST_ANCHOR = 10_000  # Elo

Meetings = Mapping[tuple[str, str], Sequence[int]]
"""For a first mover and a second, the first's losses, draws and wins."""


@dataclass
class RatedPlayer:
    name: str
    losses: int = 0
    draws: int = 0
    wins: int = 0
    group: int | None = None
    """Ratings compare only within a group. Group 1 has the anchors, or else is the largest."""
    in_group: float | None = None
    """The rating on the group's own scale, whose mean is 0 unless it has an anchor."""
    error: float | None = None  # half the 95% interval of `in_group`
    is_anchor: bool = False
    has_prior: bool = False  # the results alone set no bound to its strength

    @property
    def rating(self) -> float | None:
        return self.in_group if self.group == 1 else None

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def points(self) -> float:
        return self.wins + self.draws / 2

    @property
    def note(self) -> str | None:
        """Why the player's rating needs the prior, or is not on the list's scale."""
        if not self.has_prior:
            return None if self.group == 1 else f"in group {self.group}"
        if self.games in (self.wins, self.losses):
            return "won all" if self.wins else "lost all"
        return "no close opponent"

    @property
    def rating_text(self) -> str:
        error = " ± ?" if self.error is None else f" ± {self.error:.1f}"
        note = f" ({self.note})" if self.has_prior else ""
        return f"{self.in_group:z.1f}" + ("" if self.is_anchor else error) + note


@dataclass(frozen=True)
class RatingList:
    players: list[RatedPlayer]  # by group and rating
    advantage: float | None  # of moving first, in Elo; None if the games cannot tell it
    advantage_error: float | None
    places: Mapping[str, int] = field(default_factory=dict)  # in `covariance`
    covariance: Vector | None = None  # of the first group that is not all anchors

    def superiority(self, one: RatedPlayer, other: RatedPlayer) -> float | None:
        """The likelihood that `one` is the stronger, if the games tell."""
        errors = [0 if player.is_anchor else player.error for player in (one, other)]
        if one.group != other.group or None in errors:
            return None
        variance = sum(((error or 0) / Z_95) ** 2 for error in errors)
        if self.covariance is not None and one.name in self.places and other.name in self.places:
            a, b = self.places[one.name], self.places[other.name]
            variance = self.covariance[a, a] + self.covariance[b, b] - 2 * self.covariance[a, b]
        if one is other or variance <= 0:
            return None
        return NormalDist(0, math.sqrt(variance)).cdf((one.in_group or 0) - (other.in_group or 0))


def rate(meetings: Meetings, anchors: Mapping[str, float] | None = None) -> RatingList:
    """The ratings that make the results likeliest, with those of `anchors` fixed."""
    meetings = {pair: n for pair, n in meetings.items() if any(n) and pair[0] != pair[1]}
    anchors = anchors or {}
    players = _players(meetings, anchors)
    groups = _groups(meetings, players, anchors)
    for number, group in enumerate(groups, 1):
        for name in group:
            players[name].group = number
    # A game between two groups was won by a side that is infinitely stronger, and tells no more.
    close = {
        (first, second): outcomes
        for (first, second), outcomes in meetings.items()
        if players[first].group and players[first].group == players[second].group
    }
    for name, rating in anchors.items():
        players[name].in_group = rating
    fitted = _fit(close, groups, players, anchors) if close else RatingList([], None, None)
    bridges = _join_by_anchors(meetings, close, groups, players, fitted.advantage or 0)
    _rate_the_rest(meetings, groups, players, fitted.advantage or 0)
    for name in bridges:
        players[name].has_prior = True
    ranked = sorted(
        players.values(),
        key=lambda p: (
            p.group or math.inf,
            -round(p.in_group or 0, 6),
            -p.points / p.games,
            p.name,
        ),
    )
    return dataclasses.replace(fitted, players=ranked)


def _join_by_anchors(
    meetings: Meetings,
    close: Meetings,
    groups: list[list[str]],
    players: Mapping[str, RatedPlayer],
    advantage: float,
) -> set[str]:
    """Bring whole groups onto the scale of anchors that have no close opponent; return those."""
    anchors = {name for name, player in players.items() if player.is_anchor}
    anchors -= {name for pair in close if not anchors.issuperset(pair) for name in pair}
    strengths = {name: (each.in_group or 0) / ELO_PER_LOGIT for name, each in players.items()}
    rows: dict[int, dict[tuple[str, str], Sequence[int]]] = collections.defaultdict(dict)
    for pair, outcomes in meetings.items():
        number = max(players[name].group or 0 for name in pair)
        if number > 1 and not anchors.isdisjoint(pair):
            rows[number][pair] = outcomes
    for number in sorted(rows, reverse=True):
        shift, variance = shift_to_anchors(
            rows[number], anchors, strengths, advantage / ELO_PER_LOGIT
        )
        groups[0] += (group := groups.pop(number - 1))
        for player in map(players.__getitem__, group):
            player.in_group = (strengths[player.name] + shift) * ELO_PER_LOGIT
            player.error = player.error and math.hypot(player.error, _error(variance))
    for number, group in enumerate(groups, 1):
        for name in group:
            players[name].group = number
    return {name for games in rows.values() for pair in games for name in pair} & anchors


def _rate_the_rest(
    meetings: Meetings,
    groups: list[list[str]],
    players: Mapping[str, RatedPlayer],
    advantage: float,
) -> None:
    known = {name: (players[name].in_group or 0) / ELO_PER_LOGIT for g in groups for name in g}
    joined = attached(meetings, groups)
    for number, names in enumerate(joined, 1):
        for name in names:
            players[name].group, players[name].has_prior = number, True
    rows: dict[int | None, dict[tuple[str, str], Sequence[int]]] = collections.defaultdict(dict)
    for pair, outcomes in meetings.items():
        first, second = (players[name] for name in pair)
        if first.group == second.group and (first.has_prior or second.has_prior):
            rows[first.group][pair] = outcomes
    for games in rows.values():
        counts = collections.Counter[str]()
        for pair, outcomes in games.items():
            counts.update({name: sum(outcomes) for name in pair if name not in known})
        for name, strength, variance in fitted_with_prior(
            games, counts, known, advantage / ELO_PER_LOGIT
        ):
            players[name].in_group, players[name].error = strength * ELO_PER_LOGIT, _error(variance)


def _players(meetings: Meetings, anchors: Mapping[str, float]) -> dict[str, RatedPlayer]:
    players = {name: RatedPlayer(name) for pair in meetings for name in pair}
    for (first, second), outcomes in meetings.items():
        for name, (losses, draws, wins) in ((first, outcomes), (second, outcomes[::-1])):
            players[name].losses += losses
            players[name].draws += draws
            players[name].wins += wins
    for name, rating in anchors.items():
        if name not in players:
            raise PlywiseError(f"the anchor {name!r} played none of the games")
        if not abs(rating) <= LARGEST_ANCHOR:
            raise PlywiseError(f"an anchor's rating must be within {LARGEST_ANCHOR:,} of zero")
        players[name].is_anchor = True
    return players


def _groups(
    meetings: Meetings, players: Mapping[str, RatedPlayer], anchors: Mapping[str, float]
) -> list[list[str]]:
    """Two ratings are a finite way apart only if chains of wins or draws lead both ways."""
    links = [*itertools.pairwise(anchors), *itertools.pairwise(reversed(list(anchors)))]
    for (first, second), (losses, draws, wins) in meetings.items():
        if wins or draws:
            links.append((first, second))
        if losses or draws:
            links.append((second, first))
    groups = [each for each in linked_both_ways(players, links) if each[1:] or each[0] in anchors]
    return sorted(
        groups,
        key=lambda group: (
            anchors.keys().isdisjoint(group),
            -len(group),
            -sum(players[name].games for name in group),
            min(group),
        ),
    )


def _fit(
    meetings: Meetings,
    groups: list[list[str]],
    players: Mapping[str, RatedPlayer],
    anchors: Mapping[str, float],
) -> RatingList:
    """Give the groups' players their ratings, and return all else that a list has."""
    names = [name for group in groups for name in group]
    places = {name: place for place, name in enumerate(names)}
    start, is_free = np.zeros(len(names) + 1), np.ones(len(names) + 1, bool)
    if anchors:
        start[: len(groups[0])] = sum(anchors.values()) / len(anchors) / ELO_PER_LOGIT
    for name, rating in anchors.items():
        start[places[name]], is_free[places[name]] = rating / ELO_PER_LOGIT, False
    for group in groups[1:] if anchors else groups:  # one player holds each other scale still
        is_free[places[max(group, key=lambda name: players[name].games)]] = False
    first, second = (np.array([places[pair[side]] for pair in meetings]) for side in (0, 1))
    evidence = Evidence(first, second, np.array(list(meetings.values()), float), is_free)

    strengths = evidence.likeliest(start)
    advantage_variance = evidence.advantage_variance(strengths)
    if not (tells_advantage := 0 < _error(advantage_variance) <= WIDEST_ADVANTAGE_ERROR):
        evidence = dataclasses.replace(evidence, is_free=np.append(is_free[:-1], False))
        strengths = evidence.likeliest(start)
    dispersion = evidence.dispersion(strengths)

    for group in groups:
        members = np.arange(len(group)) + places[group[0]]
        about_mean = anchors.keys().isdisjoint(group)
        ratings = (
            strengths[members] - (strengths[members].mean() if about_mean else 0)
        ) * ELO_PER_LOGIT
        variances = evidence.variances(strengths, members, about_mean)
        for name, rating, variance in zip(group, ratings, variances, strict=True):
            players[name].in_group = anchors.get(name, float(rating))
            if dispersion and name not in anchors:
                players[name].error = _error(variance * dispersion)
    advantage = advantage_error = None
    if tells_advantage:
        advantage = float(strengths[-1]) * ELO_PER_LOGIT
        advantage_error = _error(advantage_variance * dispersion) if dispersion else None
    leaders = next((group for group in groups if set(group) - anchors.keys()), groups[0])
    covariance = evidence.covariance(strengths, np.arange(len(leaders)) + places[leaders[0]])
    if covariance is not None:
        covariance = covariance * (dispersion or 0) * ELO_PER_LOGIT**2
    leading = {name: place for place, name in enumerate(leaders)}
    return RatingList([], advantage, advantage_error, leading, covariance)


def _error(variance: float) -> float:
    return Z_95 * ELO_PER_LOGIT * math.sqrt(max(variance, 0))
