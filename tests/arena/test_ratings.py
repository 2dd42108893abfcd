import collections
import csv
import json
import math
import operator
import random
from statistics import NormalDist

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from plywise.cli import main
from plywise.engine.files.pgn import read_games
from plywise.engine.files.pgn.skimming import read_summaries
from plywise.engine.files.text import TextFile
from plywise.protocols.arena.ratings import fit
from plywise.protocols.arena.ratings.rating_list import rate

TRUTH = {"a": 2600, "b": 2450, "c": 2400, "d": 2150, "e": 2000}
# The best meets only the next best and has mostly Black, so that scores alone mislead.
SCHEDULE = {"ab": 40, "ba": 260, "bc": 200, "cb": 30, "cd": 500, "dc": 500, "de": 150, "eb": 60}
ADVANTAGE = 40


def simulated(seed):
    chance, meetings = np.random.default_rng(seed), {}
    for (white, black), games in SCHEDULE.items():
        expected = 1 / (1 + 10 ** ((TRUTH[black] - TRUTH[white] - ADVANTAGE) / 400))
        draws = 1.8 * expected * (1 - expected)
        chances = [1 - expected - draws / 2, draws, expected - draws / 2]
        meetings[white, black] = chance.multinomial(games, chances).tolist()
    return meetings


def by_name(fitted):
    return {player.name: player for player in fitted.players}


@pytest.mark.parametrize("anchors", [{"e": 2000}, {"e": 2000, "b": 2450}, {}])
def test_known_ratings_are_recovered_within_errors_of_the_right_size(anchors):
    shift, misses = 0 if anchors else np.mean(list(TRUTH.values())), collections.defaultdict(list)
    for seed in range(60):
        fitted = rate(simulated(seed), anchors)
        misses["advantage"].append((fitted.advantage - ADVANTAGE) / fitted.advantage_error)
        for name in TRUTH.keys() - anchors.keys():
            player = by_name(fitted)[name]
            misses[name].append((player.rating + shift - TRUTH[name]) / player.error)
    for name, in_errors in misses.items():
        assert abs(np.mean(in_errors)) < 0.25, name
        assert np.std(in_errors) == pytest.approx(1 / 1.96, rel=0.25), name


def test_results_that_bound_no_rating_are_rated_with_the_prior():
    meetings = {("a", "b"): (1, 1, 2), ("b", "c"): (1, 0, 1), ("x", "y"): (1, 0, 3)}
    meetings |= {("top", "mid"): (0, 0, 2), ("mid", "a"): (0, 0, 1), ("c", "low"): (0, 0, 5)}
    players = by_name(rate(meetings))
    assert {name: each.note for name, each in players.items() if each.note} == {
        "top": "won all",
        "mid": "no close opponent",
        "low": "lost all",
        "x": "in group 2",
        "y": "in group 2",
    }
    assert players["top"].rating > players["mid"].rating > players["a"].rating
    assert (players["low"].rating < players["c"].rating, players["x"].rating) == (True, None)
    without = by_name(rate({pair: meetings[pair] for pair in list(meetings)[:3]}))
    assert all(players[name].rating == pytest.approx(without[name].rating) for name in "abc")
    assert players["x"].in_group == pytest.approx(200 * math.log10(3))
    assert by_name(rate(meetings, {"y": 1000}))["a"].rating is None


def test_the_prior_is_one_draw():
    winner, loser = rate({("a", "b"): (0, 0, 3), ("b", "a"): (2, 0, 0)}).players
    assert winner.rating == pytest.approx(-loser.rating) == pytest.approx(200 * math.log10(11))


def test_superiority_is_right_as_often_as_it_says():
    sure = []
    for seed in range(60):
        players = by_name(fitted := rate(simulated(seed)))
        lead = players["b"].rating - players["c"].rating
        chance = fitted.superiority(players["b"], players["c"])
        sure.append((lead - (TRUTH["b"] - TRUTH["c"])) * NormalDist().inv_cdf(chance) / lead)
    assert np.std(sure) == pytest.approx(1, rel=0.25)


@pytest.mark.parametrize(
    "meetings",
    [{("a", "b"): (10, 0, 30)}, {("a", "b"): (0, 0, 30), ("b", "a"): (0, 0, 10)}],
    ids=["one always moves first", "the first mover always wins"],
)
def test_an_advantage_that_the_games_leave_open_is_left_out(meetings):
    fitted = rate(meetings, {"b": 0})
    assert fitted.advantage is None
    assert fitted.players[0].rating == pytest.approx(400 * math.log10(3))


@settings(max_examples=40)
@given(st.randoms(use_true_random=False), st.booleans())
def test_each_rated_player_is_expected_to_score_what_it_did(chance, anchored):
    meetings = {
        tuple(chance.sample("abcdef", 2)): [chance.choice([0, 0, 1, 2, 5000]) for _ in range(3)]
        for _ in range(8)
    }
    meetings["a", "b"] = (0, 1, 0)
    fitted = rate(meetings, {"a": 3000} if anchored else None)
    players, surplus = by_name(fitted), collections.Counter()
    for (white, black), (losses, draws, wins) in meetings.items():
        if not losses + draws + wins or players[white].has_prior or players[black].has_prior:
            continue
        if players[white].group == players[black].group:
            lead = players[white].in_group - players[black].in_group + (fitted.advantage or 0)
            extra = wins + draws / 2 - (losses + draws + wins) / (1 + 10 ** (-lead / 400))
            surplus.update({white: extra, black: -extra})
    assert max(map(abs, surplus.values())) < 0.02
    assert all(each.error is None or 0 < each.error < math.inf for each in fitted.players)


@pytest.mark.parametrize(("outcomes", "sign"), [((0, 0, 5), -1), ((5, 0, 0), 1)])
def test_an_anchor_with_a_perfect_score_still_sets_the_scale(outcomes, sign):
    others = {("b", "c"): (10, 0, 30), ("c", "b"): (30, 0, 10)}
    fitted, alone = rate({("a", "b"): outcomes, **others}, {"a": 3000}), rate(others)
    a, b, c = map(by_name(fitted).get, "abc")
    assert (a.rating, a.note) == (3000, "lost all" if sign > 0 else "won all")
    assert b.rating == pytest.approx(3000 + sign * 400 * math.log10(5.5 / 0.5))
    assert b.rating - c.rating == pytest.approx(400 * math.log10(3))
    assert b.error > 400
    assert fitted.superiority(b, c) == pytest.approx(alone.superiority(*alone.players), abs=1e-9)


def test_the_errors_of_a_crowd_are_close_to_the_exact_ones(monkeypatch):
    chance = random.Random(1)
    meetings = {tuple(map(str, chance.sample(range(60), 2))): (1, 1, 1) for _ in range(900)}
    exact = by_name(rate(meetings))
    monkeypatch.setattr(fit, "MOST_FOR_EXACT_ERRORS", 10)
    crowd = rate(meetings).players
    assert len(crowd) == 60
    for player in crowd:
        assert player.error == pytest.approx(exact[player.name].error, rel=0.05)


def ratings(*arguments):
    return CliRunner().invoke(main, ["ratings", *map(str, arguments)], catch_exceptions=False)


def game(white, black, result, moves="1. e4 {[%clk 0:01:00]} e5"):
    return f'[White "{white}"]\n[Black "{black}"]\n[Result "{result}"]\n\n{moves} {result}\n\n'


def test_the_command_lists_ratings_and_says_what_it_left_out(tmp_path):
    text = (
        game("Ann", "Bob", "1-0") * 3 + game("Ann", "Bob ", "0-1") + game("Cy\x1b[2J", "Ann", "1-0")
    )
    text += game("Ann", "?", "1-0") + game("Ann", "Bob", "*")
    (path := tmp_path / "a.pgn").write_text(text)
    result = ratings(path, "--anchor", "Bob=2000")
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert lines[2].startswith("2 Ann 2190.8 ± ") and "2 Ann 0/1 - 3/4" in lines
    assert lines[1].startswith("1 Cy [2J 2381.7 ± ") and "(won all) 1 1 0 0 100.0%" in lines[1]
    assert result.stderr == "Games left out: 1 with an unnamed player, 1 with no result.\n"
    players = json.loads(ratings(path, "--anchor", "Bob=2000", "--json").stdout)["players"]
    assert [each["rating"] for each in players] == pytest.approx([2381.7, 2190.85, 2000], abs=0.01)
    assert "played none of the games" in ratings(path, "--anchor", "Di=1").stderr


def test_csv_keeps_names_as_text(tmp_path):
    (path := tmp_path / "a.pgn").write_text(
        PLAYED.replace("Ann", "=1, Ann") + game("Bob", "Cy", "1-0")
    )
    rows = list(csv.DictReader(ratings(path, "--csv").stdout.splitlines()))
    assert {row["name"]: row["note"] for row in rows} == {
        "'=1, Ann": "",
        "Bob": "",
        "Cy": "lost all",
    }
    _, *table = csv.reader(ratings(path, "--csv", "--superiority").stdout.splitlines())
    assert table[1][3] == rows[1]["superiority_over_next"]
    assert float(table[1][3]) + float(table[2][2]) == pytest.approx(100)
    assert "Superiority, %" in ratings(path, "--superiority").stdout


@pytest.mark.parametrize("block", [64, 2**18])
def test_tags_are_skimmed_as_the_whole_reader_reads_them(tmp_path, monkeypatch, block):
    monkeypatch.setattr("plywise.engine.files.text.BLOCK", block)
    kinds = [
        game("a", "b", "1-0"),
        game('say \\"hi\\"', "b", "0-1").replace("\n\n", "\n"),
        game("a", "c", "½-½"),
        game("c", "b", "1-0", moves='1. e4 { see\n\n[White "x"] } e5 (1... c5 0-1)'),
        game("d", "b", "0-1").replace('[Result "0-1"]\n', "").replace("[White", "[white"),
        game("e", "b", "1-0").replace("e5 1-0", "e5 ; so far"),
        game("f", "b", "1/2-1/2", moves=""),
    ]
    (path := tmp_path / "a.pgn").write_text(
        "".join(random.Random(1).choices(kinds, k=300)), "utf-8"
    )
    wanted = operator.itemgetter("White", "Black", "Result")
    expected = [wanted(each.game.headers) for each in read_games(path)]
    assert len(expected) == 300
    summaries = read_summaries(TextFile(path))
    assert [wanted(each.tags | {"Result": each.result}) for each in summaries] == expected


PLAYED = game("Ann", "Bob", "1-0") + game("Bob", "Ann", "1/2-1/2") + game("Bob", "Ann", "1-0")


@pytest.mark.parametrize(
    ("unplayed", "why"),
    [
        *[(game("Ann", name, "1-0", ""), "with a bye") for name in ("bye", "BYE (1)", "spielfrei")],
        *[(game("Ann", "Bob", each, ""), "forfeited") for each in ("+/-", "--+", "1F-0F", "-/-")],
        ('[Termination "Unplayed"]\n' + game("Ann", "Bob", "0-1", ""), "forfeited"),
        (game("Ann", "Bob", "1-0", "{Black did not come, and forfeits}"), "forfeited"),
        (game("Ann", "Bob", "1-0", ""), "with no moves"),
        ('[Termination "Abandoned"]\n' + game("Ann", "Bob", "1-0", "1. e4"), "with no moves"),
    ],
)
def test_games_that_were_not_played_are_not_rated(tmp_path, unplayed, why):
    (played := tmp_path / "played.pgn").write_text(PLAYED)
    (path := tmp_path / "all.pgn").write_text(unplayed + PLAYED)
    result = ratings(path)
    assert result.stdout == ratings(played).stdout
    assert result.stderr.startswith(f"Games left out: 1 {why}")


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (PLAYED.replace("1. e4 {[%clk 0:01:00]} e5", ""), []),
        (PLAYED.replace("1. e4 {[%clk 0:01:00]} e5", "", 1), ["--keep-moveless"]),
        (PLAYED.replace("[Result", '[Termination "Time forfeit"]\n[Result'), []),
        (PLAYED.replace("Bob", "Bye, Ola"), []),
        (PLAYED.replace("Bob", "ANN"), []),
    ],
)
def test_games_that_only_look_unplayed_are_rated(tmp_path, text, flags):
    (path := tmp_path / "a.pgn").write_text(text)
    result = ratings(path, "--json", *flags)
    assert [each["games"] for each in json.loads(result.stdout)["players"]] == [3, 3]
    assert not result.stderr
