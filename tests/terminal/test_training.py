"""`plywise puzzles` and `plywise endgame drill`."""

import gzip
import random

import chess
import pytest

from plywise.engine.analysis.puzzles.log import PuzzleLog
from plywise.engine.analysis.puzzles.puzzle import Puzzle
from plywise.engine.endgame.dtm.endings import ending_named
from plywise.engine.endgame.dtm.library import Library
from plywise.protocols.terminal.training.drill import DrillSession

from support.terminal import piped, type_line, typing_into

HEADER = "PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes,GameUrl,OpeningTags\n"
FORK = "fork1,r3k3/8/8/3N4/8/8/7P/4K3 b - - 0 1,a8a6 d5c7 e8d7 c7a6,1500,80,90,9,fork short,,\n"
MATE = "mate1,r5k1/5ppp/8/8/8/8/5PPP/2RR2K1 b - - 0 1,a8a2 d1d8,900,80,90,9,mateIn1,,\n"
BAD = "bad,8/8/8/8/8/8/8/K6k w - - 0 1,a1a5 h1h2,1500,80,90,9,fork,,\nshort,line\n"


@pytest.fixture
def puzzles(tmp_path):
    path = tmp_path / "puzzles.csv.gz"
    path.write_bytes(gzip.compress((HEADER + FORK + MATE + BAD).encode()))
    return path


def log_in(tmp_path, warn=pytest.fail):
    return PuzzleLog(tmp_path / "data" / "puzzles.jsonl", warn)


def test_solving_raises_the_rating_and_no_puzzle_comes_twice(puzzles, tmp_path):
    output = piped("puzzles", puzzles, "--seed", 1, lines="Nc7\nNxa6\n\nRc8\n\n")
    for words in ("Black has played Ra6", "The reply is Kd7", "Rc8# is right", "solved 2 of 2"):
        assert words in output
    assert "line 4: illegal" in output and "line 5: it lacks" in output
    assert "fork" not in output[: output.index("Nc7+ is right")].replace("fork1", "")
    assert log_in(tmp_path).rating > 1600
    assert "no new puzzle" in piped("puzzles", puzzles)


def test_a_failed_puzzle_comes_back_until_it_is_solved_and_is_rated_once(puzzles, tmp_path):
    output = piped("puzzles", puzzles, "--theme", "MateIn1", lines="h3\nhint\nsolution\n\nquit")
    assert "Try again" in output and "rook on d1" in output and "failed before" in output
    rating = log_in(tmp_path).rating
    assert "failed before" not in piped("puzzles", puzzles, "--theme", "fork")
    assert "solved 1 of 1" in piped("puzzles", lines="Rd8\nreview\ndone")
    assert log_in(tmp_path).rating == rating < 1500 and not log_in(tmp_path).failed


def test_filtering_by_rating_in_a_list_without_a_header(tmp_path):
    path = tmp_path / "old.csv"
    path.write_text((FORK + MATE).replace(",", ";"))
    assert "Puzzle mate1" in piped("puzzles", path, "--rating", "800-1000")
    assert "no new puzzle of the themes and ratings" in piped("puzzles", path, "--rating", "2000")
    assert "such as 1200-1600" in piped("puzzles", path, "--rating", "1000-800")


def test_a_list_as_a_spreadsheet_saves_it(tmp_path):
    (path := tmp_path / "club.csv").write_text(
        'Club night\n\nRating;Moves;FEN;Puzzle Id\n"1 250";a8a2 d1d8;' + MATE.split(",")[1] + ";A"
    )
    output = piped("puzzles", path, lines="Rd8")
    assert all(words in output for words in ("Puzzle A", "Rated 1250", "Rd8# is right"))
    assert "Skipped" not in output


def test_the_rating_follows_glicko(tmp_path):
    puzzle = Puzzle(name="", board=chess.Board(), solution=(), rating=1500)
    log_in(tmp_path).record(puzzle, "", True)
    assert log_in(tmp_path).rating == pytest.approx(1675, abs=0.5)


def test_a_damaged_log_costs_only_its_bad_lines(puzzles, tmp_path):
    piped("puzzles", puzzles, "--theme", "fork", lines="solution")
    path, warnings = tmp_path / "data" / "puzzles.jsonl", []
    good = path.read_text().strip()
    path.write_text(f'{good}\n[1]\n{good.replace("d5c7", "a1a8")}\n{{"version": 1, "ke')
    piped("puzzles", puzzles, "--theme", "mateIn1", lines="Rd8")
    log = log_in(tmp_path, warnings.append)
    assert (len(warnings), len(log.seen), len(log.failed)) == (2, 2, 1)
    path.write_text('{"version": 2}')
    assert "newer" in piped("puzzles")


def test_a_suite_takes_any_best_move_and_works_out_mates(tmp_path):
    path = tmp_path / "suite.epd"
    path.write_text(
        '4k3/8/8/8/8/8/8/R3K3 w - - id "no demand";\n'
        "4k3/8/8/8/8/8/8/R3K3 b - - bm Kd7 Ke7;\n"
        "7k/8/8/8/8/8/R7/1R4K1 w - - dm 2;\n"
    )
    output = piped("puzzles", path, lines="Ke7\n\nRb7\nRa8\n")
    assert "Skipped no demand" in output and "solved 2 of 2" in output


def test_with_no_file_they_come_from_saved_games():
    assert "lichess_db_puzzle" in piped("puzzles")
    fen = "6k1/5ppp/8/8/8/8/r4PPP/3R2K1 w - - 0 1"
    piped("play", "--two-players", "--fen", fen, lines="Rf1\ng6")
    output = piped("puzzles", lines="Rd8\n\n")
    assert "Rd8# is right" in output and "backRankMate" in output and "no other puzzle" in output


def test_a_blunder_with_many_cures_is_asked_as_its_refutation(tmp_path):
    games = tmp_path / "games.pgn"
    games.write_text("1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0")
    output = piped("puzzles", str(games), "--theme", "mateIn1", lines="Qxf7\n\n")
    assert "Black has played Nf6" in output and "Qxf7# is right" in output


def drill(name, fen=None):
    ending, library = ending_named(name), Library([], pytest.fail)
    library.open([ending, *ending.successors])
    session = DrillSession(ending, library, random.Random(1))
    if fen:
        session.board.set_fen(fen)
    return session


@pytest.mark.parametrize("name", ["KRvK", "KPvK"])
def test_the_defence_holds_out_exactly_as_long_as_the_tables_say(name):
    session = drill(name)
    while not session.board.is_checkmate():
        words = type_line(session, type_line(session, "hint").split()[1])
    assert "Perfect!" in words


def test_a_move_that_throws_the_win_away_is_named_and_taken_back():
    output = typing_into(drill("KQvK", "7k/8/8/8/8/8/8/K5Q1 w - - 0 1"), "Qg7\nQg6\nQb1\nundo\nfen")
    assert "Qg7+ throws the win away: after Kxg7 it is a draw" in output
    assert "it is a draw by stalemate" in output and "later than the best" in output
    assert "K5Q1 w" in output


def test_an_ending_that_cannot_be_won():
    assert "KBvK has no win" in piped("endgame", "drill", "KBvK")
