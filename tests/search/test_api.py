"""`Engine` as Python programs use it: beside python-chess, and in other processes."""

import multiprocessing
import os
import subprocess
import sys

import chess
import chess.engine
import chess.pgn
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plywise.engine import Clock, Engine, Limits, PlywiseError, Score, rules

from support.conversation import PATIENCE

QUEENS = "qqqqkqqq/qqqqqqqq/8/8/8/8/QQQQQQQQ/QQQQKQQQ w - - 0 1"
SCORES = st.builds(Score, centipawns=st.integers(-900, 900)) | st.integers(-9, 9).map(
    lambda moves: Score(centipawns=32000 - moves if moves > 0 else -32000 - moves, mate=moves)
)


def test_a_limit_of_python_chess_is_understood():
    board = chess.Board()
    assert Engine(hash_mb=1).play(board, chess.engine.Limit(depth=3, time=PATIENCE)).depth == 3
    clocks = chess.engine.Limit(white_clock=9, black_clock=5, black_inc=1, remaining_moves=7)
    assert Limits.from_python_chess(clocks, chess.WHITE) == Limits(clock=Clock(9, 0, 7))
    assert Limits.from_python_chess(clocks, chess.BLACK) == Limits(clock=Clock(5, 1, 7))


@pytest.mark.parametrize("name", ["depth", "nodes", "mate"])
def test_a_negative_count_is_refused(name):
    with pytest.raises(PlywiseError, match=f"{name} must not be negative"):
        Limits(**{name: -1})


@given(st.lists(SCORES | SCORES.map(Score.__neg__)))
def test_scores_sort_and_negate_as_those_of_python_chess_do(scores):
    theirs = [score.for_mover(chess.WHITE).white() for score in scores]
    assert [score.for_mover(chess.WHITE).white() for score in sorted(scores)] == sorted(theirs)
    assert [(-score).for_mover(chess.BLACK).white() for score in scores] == theirs


def test_a_score_annotates_a_game():
    node = chess.pgn.Game().add_variation(chess.Move.from_uci("e2e4"))
    node.set_eval(Score(centipawns=-30).for_mover(node.turn()))
    assert node.comments == ["[%eval 0.30]"]


@pytest.mark.parametrize("level", [0, 20])
def test_a_board_is_checked_once_for_a_move(monkeypatch, level):
    engine, checked = Engine(hash_mb=1, level=level, level_seed=3), []
    for module in list(sys.modules.values()):
        if module is not rules and vars(module).get("check_playable") is rules.check_playable:
            monkeypatch.setattr(module, "check_playable", checked.append)
    engine.play(chess.Board(), Limits(depth=2))
    assert checked == [chess.Board()]


@pytest.mark.parametrize("limits", [Limits(nodes=5000), Limits(seconds=0.01)])
def test_limits_bound_even_the_first_depth(limits):
    board = chess.Board(QUEENS)
    result = Engine(hash_mb=1, evaluation="linear").play(board, limits)
    assert board.is_legal(result.move)
    assert result.nodes < (5100 if limits.nodes else 10**7)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="cores cannot be chosen here")
def test_no_more_threads_search_than_there_are_cores():
    cores, board, limits = os.sched_getaffinity(0), chess.Board(), Limits(nodes=5000)
    os.sched_setaffinity(0, [min(cores)])
    try:
        crowded = Engine(hash_mb=1, threads=64).play(board, limits)
    finally:
        os.sched_setaffinity(0, cores)
    assert crowded.lines == Engine(hash_mb=1).play(board, limits).lines


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_an_engine_that_has_searched_works_in_a_forked_child():
    engine, forking = Engine(hash_mb=1, threads=2), multiprocessing.get_context("fork")
    engine.play(chess.Board(), Limits(depth=3))
    child = forking.Process(
        target=lambda: sys.exit(engine.play(chess.Board(), Limits(depth=4)).depth), daemon=True
    )
    child.start()
    child.join(PATIENCE)
    assert child.exitcode == 4


def test_an_old_python_chess_is_named_in_one_sentence():
    program = "import chess; chess.__version__ = '1.11.2'; from plywise.cli import main; main()"
    result = subprocess.run([sys.executable, "-c", program], input=b"uci\n", capture_output=True)
    (line,) = result.stderr.decode().splitlines()
    assert "needs python-chess 2.0 or later, and 1.11.2 is installed" in line
