"""`plywise check`, `perft --engine`, and forfeits that replay."""

import json
import shlex

import chess
import pytest
from click.testing import CliRunner

from plywise.cli import main
from plywise.protocols.arena.checking import play_checks, probe
from plywise.protocols.arena.players.mistakes import info_mistake, move_mistake

from support import installed_program
from support.arena import flawed, mock, openings_file

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def outcomes(*arguments):
    result = run("check", *arguments, "--json")
    report = json.loads(result.stdout)
    assert result.exit_code == (not report["passed"])
    return {each["name"]: each for each in report["checks"]}


def test_a_sound_engine_passes_every_check():
    found = outcomes(flawed())
    assert {name: it["outcome"] for name, it in found.items() if it["outcome"] != "passed"} == {
        "Chess960 castling": "skipped",
        "lichess-bot's options": "advice",
    }


@pytest.mark.parametrize(
    ("flaw", "check", "detail", "line"),
    [
        ("rook-stays", "castling", "illegal move", "moves e1g1 c8b7"),
        ("always-queens", "promotion", "illegal move", "moves e7e8n"),
        ("pawn-stays", "en passant", "illegal move", "e5d6"),
        ("twice", "one bestmove for each go", "second bestmove", "< bestmove"),
        ("bare-score", "info lines", "score needs cp or mate", "score 0.25"),
        ("illegal-line", "legal lines", "illegal line", "< info"),
        ("mate-in-plies", "mate scores", "says mate -2 for mate -1", "> position fen"),
        ("ends-infinite", "go infinite, then stop", "before 'stop'", "> go infinite"),
        ("ends-ponder", "pondering", "before 'ponderhit'", "> go ponder"),
        ("fussy", "unknown and idle commands", "status 1", "! unknown command"),
        ("only-utf-8", "Latin-1 input", "UnicodeDecodeError", "René"),
        ("deaf", "stop straight after go", "no 'bestmove'", "> stop"),
        ("stays", "quit during a search", "still running", "> quit"),
    ],
)
def test_a_flaw_fails_its_check_with_the_lines_that_show_it(monkeypatch, flaw, check, detail, line):
    if flaw in ("deaf", "stays"):
        monkeypatch.setattr(probe, "PATIENCE", 0.6)
    found = outcomes(flawed(flaw), "--only", check)[check]
    assert (found["outcome"], detail in found["detail"]) == ("failed", True), found
    assert any(line in each for each in found["lines"])


def test_time_that_is_not_there_yet_must_not_be_spent(monkeypatch):
    monkeypatch.setattr(play_checks, "TRIES", 1)
    result = run("check", flawed("spends-increment"), "--only", "increment")
    assert "FAILED   an increment above the time left: it loses on time" in result.stdout
    assert "Breaks Cute Chess, fastchess." in result.stdout


def test_what_costs_no_game_is_only_advice():
    result = run("check", flawed("restless"), "--only", "same search")
    assert (result.exit_code, "advice   the same search" in result.stdout) == (0, True)
    assert "no check has 'zzz'" in run("check", mock("proto=uci"), "--only", "zzz").stderr


def test_an_xboard_engine_is_checked_in_its_own_protocol():
    only = ["--only", "ping", "--only", "quit", "--only", "castling"]
    assert {it["outcome"] for it in outcomes(installed_program("fairymax"), *only).values()} == {
        "passed"
    }
    assert outcomes(mock("xboard:1"), *only)["castling"]["outcome"] == "failed"


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ("no-uciok", "never says 'uciok'"),
        ("no-flush", "does not flush its output"),
        ("no-newline", "without a line break"),
    ],
)
def test_a_failed_handshake_is_named(mistake, words):
    result = run("match", mock(f"mistake:{mistake}", "proto=uci"), mock(), "--timeout", 1.5)
    assert words in result.stderr


@pytest.mark.parametrize(
    ("word", "mistake"),
    [
        ("O-O", "that is SAN, and UCI needs e1g1"),
        ("a7a8", "a promotion names its piece, as in a7a8q"),
        ("e7e6", "that piece is Black's"),
        ("e2d3", "it leaves the king in check"),
        ("h1g3", None),
        ("a1a1", None),
    ],
)
def test_an_illegal_move_is_explained(word, mistake):
    assert move_mistake(chess.Board("4k3/P3r3/8/8/8/8/4B3/4K2R w K - 0 1"), word) == mistake


@pytest.mark.parametrize(
    ("line", "is_sound"),
    [
        ("info depth 6 multipv 1 score cp -21 lowerbound wdl 1 2 3 time 0 pv e7e8q e2e4", True),
        ("info depth 0 score mate 0 pv", True),
        ("info string depth is score", True),
        ("info depth 3 time 0.25 score cp 1", False),
        ("info depth 3 score cp", False),
        ("info depth 3 score cp 3 pv Nf3", False),
    ],
)
def test_info_lines_are_judged(line, is_sound):
    assert (info_mistake(line) is None) == is_sound


def forfeit_of(tmp_path, engine, *flags):
    arguments = ["--games", 1, "--openings", openings_file(tmp_path), *flags]
    return run("match", engine, mock("proto=uci", "margin=60"), *arguments)


@pytest.mark.parametrize(
    ("words", "flags", "fault"),
    [
        (["fail:crash", "proto=uci"], ["--depth", 1], "exits with status 1: out of cheese"),
        (["fail:san", "proto=uci"], ["--depth", 1], "Ng1 (that is SAN, and UCI needs f3g1)"),
        (["fail:illegal", "xboard:1"], ["--depth", 1], "makes an illegal move: a1a8"),
        (["fail:late", "from:0", "proto=uci"], ["--tc", 0.3], "loses on time"),
    ],
)
def test_a_forfeit_replays_from_the_line_that_it_prints(tmp_path, words, flags, fault):
    report = forfeit_of(tmp_path, mock(*words), *flags).stderr
    assert fault in report
    _, *command = shlex.split(report.partition("Replay: ")[2].splitlines()[0])
    again = run(*command)
    assert (again.exit_code, fault in again.stdout.partition("Now: ")[2]) == (1, True)
    if fault != "loses on time":
        mended = run("check", mock(*words[1:]), *command[2:])
        assert (mended.exit_code, mended.stdout.splitlines()[-1]) == (0, "Now: it does not fail")


@pytest.mark.parametrize("limit", [["--depth", 1], ["--tc", 600]])
@pytest.mark.parametrize(
    ("word", "warning"),
    [("mistake:twice", "second bestmove"), ("info:info score cp 0.5", "malformed info")],
)
def test_mistakes_that_cost_no_game_are_named_once(tmp_path, limit, word, warning):
    result = forfeit_of(tmp_path, mock(word, "proto=uci"), *limit)
    assert result.stderr.count(f"Warning, Mock: {warning}") == 1
    assert "threefold" in result.stderr and f"Warnings for Mock: {warning}" in result.stdout


@pytest.mark.parametrize(
    ("flaw", "fen", "findings"),
    [
        ("no-en-passant", KIWIPETE, ["moves a2a4", "Missing: b4a3 (bxa3, en passant)"]),
        ("only-queens", "7k/P7/8/8/8/8/8/K7 b", ["Missing: a7a8n (a8=N, a promotion)"]),
        ("ignores-pins", "4r2k/8/8/8/8/8/4N3/4K3 w", ["Extra: e2c3 (it leaves the king in check)"]),
        ("miscounts", "7k/8/8/8/8/8/8/K7 w", ["how it takes moves back"]),
    ],
)
def test_perft_descends_to_the_wrong_move(flaw, fen, findings):
    result = run("perft", 2, "--fen", fen, "--engine", flawed(flaw))
    assert result.exit_code == 1
    assert all(finding in result.stdout for finding in findings), result.stdout


def test_perft_tells_a_wrongly_made_move_from_a_wrongly_listed_one():
    result = run("perft", 3, "--fen", "k7/8/8/8/8/8/8/4K2R w K", "--engine", flawed("rook-stays"))
    assert "moves e1g1" in result.stdout and "how it makes those moves" in result.stdout


@pytest.mark.parametrize("fen", ["8/8/8/8/k2Pp2R/8/8/3K4 b - d3", "8/8/8/8/k3p2R/8/3P4/3K4 w"])
def test_perft_keeps_an_en_passant_square_that_is_the_trap(fen):
    said = run("perft", 2, "--fen", fen, "--engine", flawed("pinned-en-passant")).stdout
    assert "differs in 8/8/8/8/k2Pp2R/8/8/3K4 b - d3" in said and "Extra: e4d3" in said
    assert "how it makes" not in said


def test_perft_takes_a_suite(tmp_path):
    (suite := tmp_path / "a.epd").write_text(
        f"{chess.STARTING_FEN} ;D1 20 ;D2 400 ;D3 8902\n{KIWIPETE} ;D1 48 ;D2 2,039\n"
    )
    assert run("perft", 2, "--suite", suite, "--engine", flawed()).exit_code == 0
    result = run("perft", 2, "--suite", suite, "--engine", flawed("no-en-passant"))
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (1, "1 of 2 positions agree.")
    suite.write_text(f"{chess.STARTING_FEN} ;D1 20 ;D2 401")
    assert "has 401 at depth 2, and the count is 400" in run("perft", 5, "--suite", suite).stdout
    assert "does not answer `go perft 1`" in run("perft", 2, "--engine", mock("proto=uci")).stderr
