"""What puzzles and retry accept, and what they say of an answer."""

import chess
import pytest

from plywise.engine import Line, Score
from plywise.engine.analysis.analyst import mate_score
from plywise.engine.analysis.puzzles.answers import is_as_good, objection
from plywise.engine.analysis.review import ReviewedMove

from support.terminal import piped

EXERCISES = """[White "Exercise 1"]
[FEN "2r3k1/5ppp/8/8/8/8/4RPPP/4R1K1 w - - 0 1"]

1. Re8+ Rxe8 2. Rxe8# *

[FEN "r3k3/6pp/8/3N4/8/8/3B1PPP/4K3 w - - 0 1"]

1. Nc7+ Kd7 2. Nxa8 Kc6 *
"""
MISSED_MATE = """[FEN "2r3k1/5ppp/8/8/8/7n/4RP1P/Q3RK2 w - - 0 30"]

30. Qa3 { [%eval 15.0] } h6 { [%eval 15.0] } 31. Qa8 { [%eval 0.0] } Rxa8 { [%eval 0.0] } *
"""


def puzzles(folder, text, lines):
    (folder / "puzzles").write_text(text)
    return piped("puzzles", folder / "puzzles", lines=lines)


def test_a_mate_as_quick_is_right_and_a_slower_one_is_told_so(tmp_path):
    output = puzzles(tmp_path, "7k/8/8/8/8/8/R7/1R4K1 w - - bm Ra7;", "Rb6\nRb7")
    assert "Rb6 mates too, but there is a quicker mate, in 2. Try again." in output
    assert "Rb7 is good. So is Ra7." in output and "mate in 2 with Ra7 Kg8 Rb8#" in output


def test_exercises_are_played_out_and_explained_and_come_once(tmp_path):
    output = puzzles(tmp_path, EXERCISES, "Re8\nRxe8\n\nNc7\nNxa8\n\n")
    assert "Exercise 1" in output and "Exercise 2" in output and "solved 2 of 2" in output
    assert "back-rank mate in 2" in output and "forking the king and the rook" in output
    assert "no new puzzle" in puzzles(tmp_path, EXERCISES, "")


def test_a_game_from_a_fen_is_no_exercise_and_its_missed_mate_is_asked(tmp_path):
    output = puzzles(tmp_path, MISSED_MATE, "Qa3\nRe8\nRxe8")
    # Which is said depends on whether the search sees the long mate after Qa3.
    objections = ("misses a mate", "mates too, but there is a quicker mate, in 2")
    assert "move 30" in output and any(f"Qa3 {each}. Try again." in output for each in objections)
    assert "Rxe8# is right" in output


def test_retry_asks_a_missed_mate_beside_the_blunders(tmp_path):
    (tmp_path / "game.pgn").write_text(MISSED_MATE)
    output = piped("review", tmp_path / "game.pgn", lines="retry white\nRe8\nRxe8")
    assert "Mistake 1 of 2" in output and "played 30. Qa3?! here. Find the mate." in output
    assert "Rxe8# is right" in output and "mate in 2 with Re8+" in output.split("is right")[-1]


@pytest.mark.parametrize(
    ("solution", "answer", "words"),
    [
        (50, 30, None),
        (800, 740, None),
        (200, 500, None),
        (200, mate_score(9), None),
        (50, 10, "spoils little"),
        (900, 780, "still wins"),
        (-200, 0, "asks for another move"),
    ],
)
def test_an_answer_is_weighed_against_the_solution(solution, answer, words):
    score = answer if isinstance(answer, Score) else Score(centipawns=answer)
    attempt = ReviewedMove(
        board=chess.Board(),
        move=chess.Move.from_uci("d2d4"),
        best=Line(moves=(chess.Move.from_uci("e2e4"),), score=Score(centipawns=solution)),
        reply=Line(moves=(), score=-score),
    )
    assert is_as_good(attempt) == (not words) and (not words or words in objection(attempt))
    assert is_as_good(attempt, mates_only=True) == bool(score.mate)
