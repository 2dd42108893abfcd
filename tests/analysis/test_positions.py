import json

import chess
import pytest
from click.testing import CliRunner

from plywise.cli import main
from plywise.engine import Engine, Line, Result, Score
from plywise.engine.analysis.analyst import mate_score
from plywise.engine.analysis.suite import Attempt
from plywise.engine.files.epd import EpdPosition

from support import installed_program, reference_files

BACK_RANK = "6k1/5ppp/8/8/8/8/5PPP/R5K1 w - -"
BLACK_MATES = "r5k1/5ppp/8/8/8/8/5PPP/6K1 b - - 0 1"
SUITE = f"""
{BACK_RANK} bm Ra8#; id "right\x1b[2J";
{BACK_RANK} bm h3; id "wrong";
{BACK_RANK} am Ra8#; id "avoid";
{BACK_RANK} dm 1;
{BACK_RANK} dm -3; id "other sign";
{BACK_RANK} c8 "10 4"; c9 "h2h3 a1a8"; id "points";
{BACK_RANK} bm Qh5;
{BACK_RANK}
"""


def analyse(*arguments):
    return CliRunner().invoke(main, ["analyse", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def suite(tmp_path):
    path = tmp_path / "suite.txt"
    path.write_text(SUITE)
    return path


def test_a_position_gets_lines_in_san_from_whites_side():
    rows = analyse(*BLACK_MATES.split(), "--depth", 3, "--lines", 2).stdout.splitlines()
    assert rows[4].split() == ["#-1", "1...", "Ra1#"]
    assert rows[5].split()[0].startswith("-")
    assert "Best move: Ra1#" in rows
    assert float(next(row for row in rows if "Material" in row).split()[1]) < -1


def test_a_position_as_json():
    document = json.loads(analyse("--moves", "1. f3 e5 2. g4", "--depth", 2, "--json").stdout)
    assert document["move"] == "d8h4"
    assert document["lines"][0]["san"] == ["Qh4#"] and document["lines"][0]["score"]["mate"] == -1
    assert "Material" in document["evaluation"]["terms"]


def test_ctrl_c_answers_with_the_lines_so_far(monkeypatch):
    def interrupted(engine, board, limits, on_progress):
        on_progress(
            Result(lines=(Line(moves=(board.parse_san("b3"),), score=Score(centipawns=5)),))
        )
        raise KeyboardInterrupt

    monkeypatch.setattr(Engine, "analyse", interrupted)
    assert "Best move: b3" in analyse().stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--moves", "f3 e5 g4 Qh4"], "Checkmate."),
        (["7k/5Q2/6K1/8/8/8/8/8 b - -"], "Stalemate."),
        (["8/8/8/8/8/8/8/K7 w - -"], "Black has no kings"),
        (["rnbqkbnr/pppppppp/8/8 w"], "cannot read the FEN"),
        (["missing.pgn"], "neither a FEN nor a file"),
        ([__file__], "neither PGN games nor EPD positions"),
        (["--time", "nan"], "not a time"),
        (["--first", "1"], "does not apply to a position"),
        (["--engine", "no-such-engine"], "cannot find the engine"),
        (["--engine", "plywise", "--lines", "2"], "there is one line"),
    ],
)
def test_odd_requests_get_a_plain_answer(arguments, words):
    assert words in analyse(*arguments).output


@pytest.mark.parametrize("judge", [None, "stockfish"])
def test_a_suite_is_scored(suite, judge):
    flags = ["--engine", installed_program(judge), "--hash", 1] if judge else []
    document = json.loads(analyse(suite, "--depth", 4, "--json", *flags).stdout)
    solved = [each.get("solved", "unreadable") for each in document["positions"]]
    assert solved == [True, False, False, True, False, False, "unreadable", None]
    summary = document["summary"]
    assert (summary["solved"], summary["scored"], summary["unreadable"]) == (2, 6, 1)
    assert (summary["points"], summary["most_points"]) == (4, 10)
    assert (summary["mates"]["exact"], summary["mates"]["false"]) == (1, 1)


def test_a_suites_report(suite):
    result = analyse(suite, "--nodes", 500)
    for words in ("Solved: 2 of 6", "Points: 4 of 10", "dm -3 FALSE MATE", "False mates: 1"):
        assert words in result.stdout
    assert "line 8: illegal move" in result.stderr and "\x1b" not in result.output
    assert "Solved: 0 of 2" in analyse(suite, "--depth", 2, "--skip", 1, "--first", 2).stdout
    assert analyse(suite, "--depth", 1, "--skip", 99).exit_code == 1


def attempt(known, claimed, moves="a1a8"):
    position = EpdPosition(1, chess.Board(BACK_RANK), {}, (), (), known, {})
    score = Score(centipawns=0) if claimed is None else mate_score(claimed)
    line = Line(moves=tuple(map(chess.Move.from_uci, moves.split())), score=score)
    return Attempt(position, Result(lines=(line,)))


@pytest.mark.parametrize(
    ("known", "claimed", "verdict", "solved"),
    [
        (3, 3, "exact", True),
        (-3, -2, "shorter", True),
        (3, 4, "longer", False),
        (-3, -4, "longer", False),
        (3, None, "missed", False),
        (3, -3, "false", False),
        (-3, 1, "false", False),
        (0, 5, "false", False),
        (0, None, "exact", True),
    ],
)
def test_mate_claims_are_compared_with_dm(known, claimed, verdict, solved):
    tried = attempt(known, claimed)
    assert (tried.mate_verdict, tried.is_solved) == (verdict, solved)


@pytest.mark.parametrize(
    ("claimed", "moves", "is_broken"),
    [
        (1, "a1a8", False),
        (2, "a1a7", False),
        (1, "a1a7", True),
        (2, "a1a8", True),
        (2, "a1b2", True),
    ],
)
def test_a_mating_line_must_bear_out_its_claim(claimed, moves, is_broken):
    assert attempt(None, claimed, moves).has_broken_line == is_broken


def test_every_reference_suite_runs():
    for path in reference_files("suites"):
        summary = json.loads(analyse(path, "--depth", 1, "--first", 5, "--json").stdout)["summary"]
        assert (summary["positions"], summary["unreadable"]) == (5, 0), path.name
