"""Who meets whom and with which color, without playing: results are drawn by lot."""

import collections
import itertools
from random import Random

import pytest

from plywise.protocols.arena.any_game.settings import AnyGameMatch, AnyGameResult
from plywise.protocols.arena.standings import Standings
from plywise.protocols.arena.swiss import BYE, PairingHistory, cheapest_matching, swiss_schedule


def tournament(count, **settings):
    return AnyGameMatch("any", ["random"] * count, 1, **settings)


def played_out(match, seed=0, earlier=()):
    """The games in order: those of `earlier` keys, and then the ones that were missing."""
    standings, keys = Standings(match), []

    def add(key):
        keys.append(key)
        lead = Random(f"{seed} {key}").choice([-1, 0, 1])
        standings.add(AnyGameResult(len(keys), key[0], key[1:], [], [lead, -lead]))

    for key in earlier:
        add(key)
    openings = match.draw_openings()
    if match.swiss:
        fixtures = swiss_schedule(standings, openings)
    else:
        fixtures = match.schedule(openings, standings.results)
    for fixture in fixtures:
        if fixture.key not in standings.results:
            add(fixture.key)
    assert len(keys) == match.total_games
    return keys, standings


def colors_in(keys):
    colors = collections.defaultdict(str)
    for _, white, black in keys:
        colors[white] += "W"
        colors[black] += "B"
    return colors.values()


def matchings(vertices):
    """Every way to pair them all."""
    if not vertices:
        yield []
    for other in vertices[1:]:
        for rest in matchings([each for each in vertices[1:] if each != other]):
            yield [(vertices[0], other), *rest]


@pytest.mark.parametrize("gauntlet", [False, True])
@pytest.mark.parametrize("games", [1, 2, 3])
def test_colors_differ_by_at_most_one_and_never_run_to_three(gauntlet, games):
    for count in range(2, 10):
        for colors in colors_in(played_out(tournament(count, games=games, gauntlet=gauntlet))[0]):
            assert abs(colors.count("W") - colors.count("B")) <= 1
            assert "WWW" not in colors and "BBB" not in colors


def test_the_matching_is_the_cheapest_of_all():
    for seed in range(60):
        rng = Random(seed)
        count = rng.choice([2, 4, 6, 8])
        edges = itertools.combinations(range(count), 2)
        costs = {edge: (rng.randrange(2), rng.randrange(3), rng.randrange(99)) for edge in edges}

        def total(pairs, costs=costs):
            return [sum(terms) for terms in zip(*map(costs.get, pairs), strict=True)]

        every, found = list(matchings([*range(count)])), cheapest_matching(count, costs)
        assert found in every and total(found) == min(map(total, every))


def test_a_round_has_as_few_rematches_and_second_byes_as_any():
    for seed in range(60):
        rng = Random(seed)
        scores = {engine: rng.randrange(5) for engine in range(rng.randrange(3, 9))}
        field = [*scores, *[BYE] * (len(scores) % 2)]
        met = {frozenset(pair) for pair in itertools.combinations(field, 2) if rng.random() < 0.6}
        colors = {engine: tuple(rng.choices([1, -1], k=2)) for engine in scores}
        found = PairingHistory(frozenset(met), colors, 1).paired(scores)
        fewest = min(len(met & set(map(frozenset, each))) for each in matchings(field))
        assert sorted(itertools.chain(*found)) == sorted(field)
        assert len(met & set(map(frozenset, found))) == fewest


@pytest.mark.parametrize("count", range(3, 11))
def test_a_swiss_tournament_has_no_rematch_second_bye_or_third_color_running(count):
    most = count - 1 + count % 2
    for seed, (rounds, games) in enumerate([(most, 1)] * 3 + [(most - 2, 1), (most, 2), (most, 3)]):
        keys, standings = played_out(tournament(count, games=games, swiss=rounds), seed)
        assert {record.games for record in standings.pairings.values()} == {games}
        assert list(standings.byes.values()) == [1] * (count % 2 * rounds)
        for colors in colors_in(keys):
            assert "WWW" not in colors and "BBB" not in colors
            assert abs(colors.count("W") - colors.count("B")) <= 2


def test_a_swiss_tournament_stopped_after_any_game_is_paired_as_it_was():
    match = tournament(7, games=1, swiss=6)
    whole = played_out(match)[0]
    assert all(played_out(match, earlier=whole[:done])[0] == whole for done in range(len(whole)))


@pytest.mark.parametrize(
    ("settings", "earlier"),
    [
        ({"gauntlet": True, "games": 1}, [(1, 0, 1), (1, 0, 2), (1, 0, 4)]),
        ({"swiss": 3, "games": 1}, [(1, 0, 3), (1, 4, 1), (2, 0, 4)]),
        ({"swiss": 2, "games": 3}, [(1, 3, 0), (1, 0, 3), (2, 3, 0)]),
    ],
)
def test_games_that_were_paired_in_another_way_stand(settings, earlier):
    keys, standings = played_out(tournament(5, **settings), earlier=earlier)
    assert keys[: len(earlier)] == earlier
    assert {record.games for record in standings.pairings.values()} == {settings["games"]}
