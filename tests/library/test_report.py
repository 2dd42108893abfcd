"""A report says what the games support, and no more."""

import json
import random

import chess
import pytest

from plywise.books.library.analyses import analysed_games
from plywise.books.library.games import StoredGame
from plywise.books.library.report import facts
from plywise.books.library.report.facts import Mistake, SideFacts
from plywise.books.library.report.parts import AnalysedGame
from plywise.books.library.report.topics import report_on
from plywise.books.library.store import open_library
from plywise.engine import Engine

from support.library import game

MARKUP = "<script>[bold]"
FOOLS_MATE = "1. f3 {[%clk 0:00:09]} e5 2. g4 {[%clk 0:00:05]} Qh4#"


def mistake(**fields):
    usual = {"ply": 3, "fen": chess.STARTING_FEN, "move": "2. g4??", "played": "g2g4"}
    usual |= {"better": "e2e4", "better_san": "e4", "reason": "", "chances_lost": 20}
    usual |= {"cause": "unclear", "phase": "opening", "clock": None, "hurry": None}
    return Mistake(**usual | fields)


def analysed(number, result="1-0", opening="", mistakes=(), other=1500, **fields):
    stored = StoredGame(
        *(number, None, b"", "Anna", "Ben", 1500, other, result, 20240101 + 10_000 * number),
        *("", "", opening, False, None),
    )
    usual = {"accuracy": 80, "phases": {"opening": 20, "endgame": 20}, "clocks": {}}
    usual |= {"winning_from": None, "address": "", "mistakes": list(mistakes)}
    return AnalysedGame(stored, chess.WHITE, SideFacts(**usual | fields))


def findings(games, topic=None):
    found = report_on("Anna", games).as_json()["findings"]
    assert all(each["positions"] for each in found)
    return [(f["name"], f["count"], f["out_of"]) for f in found if topic in (None, f["topic"])]


def test_a_few_games_support_nothing():
    blunders = [mistake(cause="hanging", clock="under 10 s", hurry="time_trouble")] * 9
    games = [analysed(n, "0-1", "French Defense", blunders, winning_from=0) for n in range(4)]
    assert findings(games) == []
    assert "openings, causes, phases, clock" in report_on("Anna", games).unsupported


def test_an_opening_costs_points_only_against_what_was_to_be_expected():
    games = [analysed(n, "1-0" if n % 4 else "0-1", "Italian Game") for n in range(20)]
    games += [analysed(n, "0-1", "Ruy Lopez", other=2200) for n in range(20, 28)]
    games += [analysed(n, "0-1", f"French Defense: Line {n}") for n in range(28, 36)]
    assert findings(games) == [("White, French Defense", 8, 36)]


def test_a_cause_must_recur_in_several_games():
    games = [analysed(n, mistakes=[mistake(cause="hanging"), mistake()]) for n in range(5)]
    games.append(analysed(5, mistakes=[mistake(cause="threat")] * 9))
    assert findings(games, "causes") == [("hanging", 5, 19)]


def test_phases_and_clocks_are_compared_by_rates():
    late = mistake(phase="endgame", clock="under 10 s", hurry="time_trouble")
    early = mistake(clock="2 to 10 min")
    moves = {
        "phases": {"opening": 90, "endgame": 10},
        "clocks": {"2 to 10 min": 90, late.clock: 10},
    }
    games = [analysed(n, mistakes=[late] * 2 + [early] * 3, **moves) for n in range(10)]
    assert findings(games) == [
        ("endgame", 20, 100),
        ("under 10 s", 20, 100),
        ("time_trouble", 20, 50),
    ]


def test_conversion_counts_finished_games_that_were_won_on_the_board():
    results = ["1-0", "1-0", "1-0", "0-1", "1/2-1/2", "*"]
    games = [analysed(n, result, winning_from=0) for n, result in enumerate(results)]
    assert findings([*games, analysed(9)]) == [("converted", 3, 5)]


def test_progress_is_found_and_chance_seldom_is():
    rng = random.Random(1)

    def career(gain):
        return [
            analysed(n, mistakes=[mistake()], accuracy=rng.gauss(70 + gain * n, 8))
            for n in range(40)
        ]

    (finding,) = report_on("Anna", career(0.6)).topics[-1].findings
    assert finding.text.startswith("Improving. Accuracy")
    assert sum(bool(findings(career(0), "progress")) for _ in range(100)) <= 10


@pytest.fixture
def mated(add, run):
    tags = {"TimeControl": "180+0", "Black": MARKUP, "Site": "javascript:alert(1)"}
    add(*(game(FOOLS_MATE, "0-1", Round=n, **tags) for n in range(6)), game("", Round=9))
    run("profile", "--name", "Anna")


def test_games_are_searched_once(mated, run, monkeypatch):
    first = run("library", "report", "--json", "--nodes", 500, "--last", 2)
    assert json.loads(first.stdout)["games"] == 2
    whole = run("library", "report", "--json", "--nodes", 500)
    assert "once: 4" in whole.stderr
    report = json.loads(whole.stdout)
    mates = next(each for each in report["findings"] if each["name"] == "mated")
    assert (report["games"], report["losses"], mates["count"]) == (6, 6, 6)
    assert {(each["ply"], each["move"]) for each in mates["positions"]} == {(3, "2. g4??")}
    assert "time_trouble" in [each["name"] for each in report["findings"]]

    monkeypatch.setattr(Engine, "analyse", pytest.fail)
    assert run("library", "report", "--json").stdout == whole.stdout
    monkeypatch.setattr(facts, "VERSION", "a later release")
    assert run("library", "report", "--json").stdout == whole.stdout
    scouted = json.loads(run("library", "report", "--json", "--player", MARKUP).stdout)
    assert (scouted["player"], scouted["wins"], scouted["mistakes"]) == (MARKUP, 6, 0)


def test_an_interrupted_report_keeps_the_games_that_it_finished(mated, run, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("plywise.cli.support.progress.Progress.advance", interrupt)
    assert "are kept" in run("library", "report", "--nodes", 100, status=130).output
    with open_library() as library:
        assert list(analysed_games(library).values()) == [100]


def test_the_screen_and_the_page_keep_names_as_text(mated, run, tmp_path):
    page = tmp_path / "report.html"
    for _ in range(2):  # its own page may be replaced
        output = run("library", "report", "--nodes", 500, "--html", page).stdout
    assert f"2. g4?? against {MARKUP}" in output
    assert max(map(len, output.splitlines())) <= 80
    html = page.read_text(encoding="utf-8")
    assert "&lt;script&gt;[bold]" in html
    assert MARKUP not in html
    assert "javascript:" not in html
    link = output.split("plywise ")[1].split()[:4]
    assert "Blunder" in run(*link, stdin="quit\n").output


def test_a_page_is_brought_up_to_date_but_not_replaced_by_another_report(add, run, tmp_path):
    add(game(FOOLS_MATE, "0-1"))
    command = ["library", "report", "--nodes", 100, "--html", page := tmp_path / "report.html"]
    run(*command, "--player", "Anna", "--last", 1)
    add(game())
    run(*command, "--player", "Anna")
    before = page.read_bytes()
    assert "player was Anna, and is Ben" in run(*command, "--player", "Ben", status=1).output
    assert "rating" in run(*command, "--player", "Anna", "--rating", 1500, status=1).output
    assert page.read_bytes() == before


def test_a_link_opens_on_the_verdict_alone(add, run):
    add(game(FOOLS_MATE, "0-1"))
    run("library", "report", "--nodes", 100, "--player", "Anna")
    output = run("library", "open", 1, 3).output
    assert "g4??" in output
    assert "The scores are" not in output
