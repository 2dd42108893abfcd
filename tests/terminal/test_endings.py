"""Endings to win and to hold: the positions, the opponent and the verdict."""

import contextlib
import dataclasses
import random
import types

import chess
import chess.engine
import chess.syzygy
import pytest

from plywise.books.practice.endings import ENDINGS, position_of, result_by_material
from plywise.engine import Engine, Line, Result, Score
from plywise.engine.endgame.dtm.drills import drawn_position, keeping_moves, won_position
from plywise.engine.endgame.dtm.endings import ending_named
from plywise.engine.endgame.dtm.library import Library
from plywise.protocols.terminal.practice.ending import EndingExercise
from plywise.protocols.terminal.practice.exercise import ExerciseFrame

from support import installed_program, reference_data
from support.terminal import piped, type_line

CARDS = {card.key.removeprefix("ending "): card for card in ENDINGS}


@pytest.fixture
def tables():
    library = Library([], pytest.fail)
    library.open_for(chess.Board("k7/8/8/8/8/8/P7/K7 w"))
    return library


def exercise(card, tables, engine=None, seed=1):
    grades = []
    frame = ExerciseFrame("1 of 1", lambda _, is_solved: grades.append(is_solved))
    return EndingExercise(card, frame, engine, tables, random.Random(seed)), grades


@pytest.mark.parametrize("choose", [won_position, drawn_position])
def test_in_a_pawn_drill_few_moves_keep_the_result_and_the_pawn_cannot_just_run(choose, tables):
    for seed in range(8):
        board = choose(ending_named("KPvK"), tables, random.Random(seed))
        moves = keeping_moves(tables, board)
        assert 1 <= len(moves) <= 2 and 2 * len(moves) < board.legal_moves.count()
        assert not any(map(board.is_zeroing, moves))


def test_a_drill_to_hold():
    assert "Black to move and hold" in piped("endgame", "drill", "KPvK", "--hold")
    assert "no draw that is hard" in piped("endgame", "drill", "KQvK", "--hold")


@pytest.mark.parametrize("card", [card for card in ENDINGS if card.tables], ids=lambda c: c.key)
def test_syzygy_agrees_with_the_goal(card):
    with chess.syzygy.open_tablebase(reference_data("syzygy")) as oracle:
        for seed in range(16):
            board = position_of(card, random.Random(seed))
            assert board.is_valid() and oracle.probe_wdl(board) == (0 if card.holds else 2)


@pytest.mark.parametrize("name", ["Lucena position win", "Philidor position hold"])
def test_stockfish_agrees_with_the_goal(name):
    with contextlib.closing(
        chess.engine.SimpleEngine.popen_uci(installed_program("stockfish"))
    ) as oracle:
        for fen in CARDS[name].fens:
            found = oracle.analyse(chess.Board(fen), chess.engine.Limit(nodes=100_000))
            score = found["score"].white().score(mate_score=10_000)
            assert abs(score) < 50 if CARDS[name].holds else score > 200


@pytest.mark.parametrize("name", ["Opposition win", "Opposition hold"])
def test_one_move_keeps_the_opposition_and_good_play_passes(name, tables):
    for seed, fen in enumerate(CARDS[name].fens):
        card = dataclasses.replace(CARDS[name], fens=(fen,))
        session, grades = exercise(card, tables, seed=seed)
        board = session.board
        assert len(keeping_moves(tables, board)) == 1
        while not session.is_over:
            best = max(list(board.legal_moves), key=lambda move: tables.value_of_move(board, move))
            words = type_line(session, best.uci())
        assert "Well done" in words and grades == [True]
        session, grades = exercise(card, tables, seed=seed)
        wrong = set(session.board.legal_moves) - set(keeping_moves(tables, session.board))
        assert "away: after" in type_line(session, wrong.pop().uci())
        assert grades == [False] and not session.board.move_stack


@pytest.mark.parametrize(
    ("name", "moves", "verdict"),
    [
        ("Lucena position win", "Rd1 Ke7 Rd4 Ra1 Kc7 Rc1 Kb6 Rb1 Kc6 Rxb7 Kxb7", "That is won"),
        ("Lucena position win", "Rf2 Rxf2 Ka8 Ra2 Kb8 Rb2 Ka8 Rxb7", "That is a draw"),
        ("Philidor position hold", "Rb3 Rh2 Rb4 Rh8 Rxd4 Kxd4", "That is lost"),
    ],
)
def test_without_tables_the_play_decides(name, moves, verdict, tables):
    card = dataclasses.replace(CARDS[name], fens=CARDS[name].fens[-1:])
    moves = iter(moves.split())

    def analyse(board, *_, **__):
        line = Line(moves=(board.parse_san(next(moves)),), score=Score(centipawns=0))
        return Result(lines=(line,))

    opponent = types.SimpleNamespace(analyse=analyse, calibration=Engine(hash_mb=1).calibration)
    session, grades = exercise(card, tables, opponent)
    session.begin(chess.Board(card.fens[0]))
    words = [type_line(session, move) for move in moves][-1]
    assert words.startswith(verdict) and grades == ["won" in verdict]


@pytest.mark.parametrize(
    ("fen", "result"),
    [
        ("7Q/8/8/8/8/8/1r6/k3K3 w - - 3 9", 1),
        ("7Q/8/8/8/8/8/1r6/k3K3 w - - 0 9", None),  # it may be about to be taken
        ("7R/8/8/8/8/8/1r6/k3K3 w - - 3 9", 0),
        ("7R/7P/8/8/8/8/1r6/k3K3 w - - 3 9", None),
        ("8/7P/8/8/8/8/1r6/k3K3 w - - 3 9", None),  # the pawn may yet queen
        ("7R/7P/8/8/8/8/8/k3K3 w - - 3 9", 1),
    ],
)
def test_when_material_decides(fen, result):
    assert result_by_material(chess.Board(fen), chess.WHITE) == result
    assert result_by_material(chess.Board(fen), chess.BLACK) == (result and -result)
