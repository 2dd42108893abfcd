"""What a game's record holds already: scores, verdicts and clocks."""

import io
import json
import re

import chess.pgn
import pytest
from click.testing import CliRunner

from plywise.cli import main
from plywise.engine import Engine
from plywise.engine.analysis.analyst import mate_score
from plywise.engine.analysis.annotation import remarks
from plywise.engine.analysis.human_model import HumanModel
from plywise.engine.analysis.stored.saved_analysis import saved_analysis
from plywise.engine.analysis.time_use import move_times

from support.terminal import piped

# No engine would give these scores, so they show whose are used.
LICHESS = """[TimeControl "300+2"]
[Annotator "lichess.org"]

1. e4 { [%eval 0.18] [%clk 0:05:00] } 1... e5 { [%eval 0.4] [%clk 0:05:00] }
2. Bc4? { (0.40 → -0.90) Mistake. Nf3 was best. } { Mine } { [%eval -0.9] [%clk 0:05:01] }
(2. Nf3 Nc6 3. Bb5) 2... Nc6 { [%eval -0.77] [%clk 0:04:00] } 3. Qh5 { [%eval -0.8] [%clk 0:04:31] }
3... Nf6?? { (-0.80 → Mate in 1) Checkmate is now unavoidable. g6 was best. }
{ [%eval #1] [%clk 0:00:21] } (3... g6 4. Qf3) 4. Qxf7# { [%clk 0:04:30] } 1-0
"""


@pytest.fixture
def pgn(tmp_path, monkeypatch):
    monkeypatch.setattr("plywise.cli.analyse.command.DEFAULT_SECONDS", {"pgn": 0.005})
    (tmp_path / "game.pgn").write_text(LICHESS, encoding="utf-8")
    return tmp_path / "game.pgn"


def analyse(*arguments):
    words = ["analyse", *map(str, arguments), "--json"]
    return json.loads(CliRunner().invoke(main, words, catch_exceptions=False).stdout)["games"]


def game_of(text):
    return chess.pgn.read_game(io.StringIO(text))


def test_lichess_scores_and_lines_are_used_unless_a_search_is_asked_for(pgn):
    (game,) = analyse(pgn)
    moves = game["moves"]
    assert [move["score"]["centipawns"] for move in moves[:5]] == [18, 40, -90, -77, -80]
    marks = {move["san"]: move["judgement"] for move in moves if move["judgement"]}
    assert marks == {"Bc4": "mistake", "Nf6": "blunder"}
    assert moves[2]["better_line"][:3] == ["g1f3", "b8c6", "f1b5"] and game["saved_scores"]
    assert moves[1]["accuracy"] < 95 and game["black"]["average_loss"] > (1000 + 80) / 3
    assert moves[2]["time"] == {"left": 301, "spent": 1, "hurry": "haste"}
    for flags in (["--depth", 1], ["--afresh"], ["--evaluation", "linear"]):
        assert not analyse(pgn, *flags)[0]["saved_scores"]


@pytest.mark.parametrize("flags", [[], ["--depth", 3]])
def test_a_move_keeps_one_verdict_and_nobodys_notes_are_lost(pgn, tmp_path, flags):
    once, twice = tmp_path / "once.pgn", tmp_path / "twice.pgn"
    analyse(pgn, *flags, "-o", once)
    analyse(once, *flags, "-o", twice)
    for path in (once, twice):
        nodes = list(game_of(path.read_text(encoding="utf-8")).mainline())
        for node in (nodes[2], nodes[5]):
            text = " ".join(" ".join(node.comments).split())
            assert len(re.findall("was best|was better", text)) == len(node.nags) == 1
        assert text.count("Reason: Nf6 allows mate") == 1 and "time trouble, with 0:21" in text
        assert remarks(nodes[2]) == "Mine" and nodes[5].clock() == 21


def test_a_copy_says_that_its_scores_were_not_searched(pgn, tmp_path):
    analyse(pgn, "-o", output := tmp_path / "out.pgn")
    before = output.read_bytes()
    assert b"scores saved" in before and analyse(pgn, "-o", output)
    result = CliRunner().invoke(main, ["analyse", str(pgn), "--time", "0.005", "-o", str(output)])
    assert result.exit_code == 1 and output.read_bytes() == before
    assert analyse(output)[0]["black"] == analyse(pgn)[0]["black"]


def test_our_own_review_comes_back_whole_without_its_searches(pgn, tmp_path, monkeypatch):
    pgn.write_text("1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0")
    (first,) = analyse(pgn, "--depth", 3, "-o", output := tmp_path / "out.pgn")
    assert not analyse(output, "--depth", 2)[0]["saved_scores"]
    monkeypatch.delattr(Engine, "analyse")
    for flags in ([], ["--depth", 3]):
        (again,) = analyse(output, *flags)
        for name in ("judgement", "better", "accuracy", "score"):
            assert [move[name] for move in again["moves"]] == [m[name] for m in first["moves"]]
        assert again["moves"][5]["explanation"] == first["moves"][5]["explanation"]


def test_the_review_board_uses_them_and_shows_the_clock(pgn):
    output = " ".join(piped("review", pgn, lines="goto 2\ngoto 3").split())
    assert "+0.40 to -0.90" in output and "Played in haste: in 1 s, with 5:01 left." in output
    assert "Clock: 4:31 left, took 32 s" in output and "Mine" in output
    assert "was best" not in output and "The best move" not in output


@pytest.mark.parametrize(
    "text",
    [
        "1. e4 { [%eval 25,18] } e5 { [%eval 31,20] }",
        "1. e4 { [%eval 0.2] } e5 2. Nf3",
        '[Annotator "Plywise 1.0.0"]\n\n1. e4 { [%eval 0.2] }',
        "{ [%plywise 1 scale 0.0] } 1. e4 { [%eval 0.2] }",
        "1. e4 { [%eval nan] }",
    ],
)
def test_scores_that_are_few_or_on_an_unknown_scale_are_not_used(text):
    assert saved_analysis(game_of(text)) is None


def test_a_saved_mate_scores_as_a_searched_one():
    saved = saved_analysis(game_of("1. e4 { [%eval #3] } e5 { [%eval #3] }"))
    assert [line.score for line in saved.lines.values()][1:] == [mate_score(-3), mate_score(3)]


def test_a_damaged_line_costs_only_itself():
    saved = saved_analysis(game_of("1. e4 { [%eval #-2,30] [%plywise 1 pv a1a8] }"))
    assert [(line.moves, line.score.mate) for line in saved.lines.values()] == [((), None), ((), 2)]


@pytest.mark.parametrize(
    ("control", "clocks", "spent", "hurry"),
    [
        ("600+0", "10:00 9:58", 2, "haste"),
        ("600+0", "10:00 9:50", 10, None),
        ("600+0", "10:00 0:59", 541, "time_trouble"),
        ("60+0", "1:00 0:59", 1, None),
        ("180+2", "1:30 1:27", 3, None),  # berserk
        ("90+30", "1:30:30 1:30:50", 10, "haste"),
        ("2/7200:3600", "2:00:00 2:50:00", None, None),
        ("1/86400", "24:00:00 0:01:00", None, None),
        ("?", "5:00 5:02", None, None),
        ("?", "5:00 4:59,5", 0.5, "haste"),
    ],
)
def test_haste_and_time_trouble(control, clocks, spent, hurry):
    first, second = clocks.split()
    moves = f"1. e4 {{ [%clk {first}] }} e5 2. d4 {{ [%clk {second}] }} d5 {{ [%emt 0:01:05] }}"
    _, unknown, time, elapsed = move_times(game_of(f'[TimeControl "{control}"]\n\n{moves}'))
    assert (time.spent, time.hurry, unknown, str(elapsed)) == (spent, hurry, None, "took 1:05")


def test_the_same_moves_are_worth_a_lower_rating_in_a_slow_game():
    game = game_of("e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1 b5")
    choices = [(node.parent.board(), node.move) for node in game.mainline()]
    quick, slow = (HumanModel().played_at(choices, seconds) for seconds in (300, 6600))
    assert quick.rating - slow.rating == 150
    assert str(slow) == f"{slow.rating - slow.error} to {slow.rating + slow.error}"
