"""Judgements and annotations, from scores and lines that are given."""

import dataclasses
import io
import itertools

import chess
import chess.pgn
import pytest

from plywise.engine import Limits, Result
from plywise.engine.analysis.annotation import annotate
from plywise.engine.analysis.comments import clock_of
from plywise.engine.analysis.judging import judge, mean_accuracy, mixedness, phase_of, sharpness
from plywise.engine.analysis.review import Review
from plywise.engine.analysis.reviewing import review_move
from plywise.engine.files.pgn import pgn_text

from support.reviews import line, reviewed, score


@pytest.mark.parametrize(
    ("before", "after", "judgement"),
    [
        (0, -54, None),
        (0, -55, "inaccuracy"),
        (0, -111, "mistake"),
        (0, -169, "blunder"),
        ("#3", 1000, "inaccuracy"),
        ("#3", 999, "mistake"),
        ("#3", 700, "blunder"),
        ("#3", "#-2", "blunder"),
        ("#3", "#7", None),
        ("#1", "#4", None),
        (2000, 780, "inaccuracy"),  # not capped at 1,000
        (1000, 780, None),
        (-1000, "#-2", "inaccuracy"),
        (-701, "#-2", "mistake"),
        (-700, "#-2", "blunder"),
        ("#-9", "#-1", None),
    ],
)
def test_the_rules_for_marks(before, after, judgement):
    assert judge(score(before), score(after)) == judgement


def test_giving_another_mate_in_one_is_no_fault():
    assert judge(score("#1"), -score("#0")) is None


def test_scores_are_judged_on_stockfishs_scale():
    marks = [
        reviewed(chess.Board(), "a3", "e4", 0, "e5", -45, each).judgement for each in (1, 1.35)
    ]
    assert marks == [None, "inaccuracy"]


def test_a_missed_mate_costs_accuracy():
    board = chess.Board("6k1/5ppp/8/7n/8/8/Q4PPP/R5K1 w - - 0 1")
    move = reviewed(board, "h3", "Qa8#", "#1", "h6", 1500)
    assert move.judgement == "inaccuracy" and round(move.accuracy) == 81
    assert move.explanation.sentence == "h3 misses a back-rank mate in 1 with Qa8#."


@pytest.mark.parametrize(
    ("fen", "san", "best", "before", "after"),
    [
        ("8/6pp/8/8/1R6/R5P1/5P1P/2k3K1 b", "g6", "Kd2", -1600, "#-4"),
        ("7R/7P/5k2/8/8/8/5P1K/8 w", "Rf8+", "Re8", "#4", 2800),
        ("6k1/5ppp/8/7n/8/8/Q4PPP/R5K1 b", "Nf6", "h6", -1500, "#-7"),
    ],
)
def test_no_mark_where_mate_comes_anyway(fen, san, best, before, after):
    move = reviewed(chess.Board(fen), san, best, before, "", after)
    assert move.judgement is None and move.accuracy == 100


class Attacker:
    """Sees White's mate only when White is to move, and Black's best move is always h6."""

    def __init__(self, mates_after):
        self.mates_after = mates_after

    def new_game(self):
        pass

    def analyse(self, board, limits):
        if board.turn == chess.BLACK:
            return Result(lines=(dataclasses.replace(line(board, "h6", -800), depth=9),))
        is_mate = board.move_stack and board.peek().uci() in self.mates_after
        return Result(lines=(line(board, "", "#3" if is_mate else 800),))


@pytest.mark.parametrize(("mates_after", "mark"), [({"h5f6"}, "mistake"), ({"h5f6", "h7h6"}, None)])
def test_a_move_allows_mate_only_if_the_better_one_does_not(mates_after, mark):
    board = chess.Board("6k1/5ppp/8/7n/8/8/Q4PPP/R5K1 b")
    move = review_move(board, board.parse_san("Nf6"), Attacker(mates_after), Limits(nodes=1))
    assert move.judgement == mark


def test_marks_and_accuracies_agree():
    values = [*range(-2400, 2401, 150), 40, -70, "#1", "#6", "#-1", "#-6"]
    least = {None: 80.8, "inaccuracy": 64.5, "mistake": 51.5, "blunder": 0}
    most = {None: 100, "inaccuracy": 80.9, "mistake": 64.6, "blunder": 51.6}
    for best, before, after in itertools.product(("a3", "e4"), values, values):
        move = reviewed(chess.Board(), "a3", best, before, "", after)
        assert least[move.judgement] <= move.accuracy <= most[move.judgement]


def test_a_games_accuracy_weighs_its_sharp_moves():
    assert sharpness([50, 50, 60, 10]) == [0.5, 5, 12]
    weights = sharpness([50] * 30 + [80])  # a window of three
    assert weights == [0.5] * 29 + [12]
    assert mean_accuracy([100, 50], [1, 3]) == pytest.approx((62.5 + 200 / 3) / 2)


def test_phases():
    developed = "r4rk1/ppqnbppp/2pbpn2/8/8/2NBPN2/PPQB1PPP/R4RK1 w"
    boards = map(chess.Board, (chess.STARTING_FEN, developed, "r3k3/pp6/8/8/8/8/PP6/R3K3 w"))
    assert list(map(phase_of, boards)) == ["opening", "middlegame", "endgame"]


def test_the_middlegame_begins_when_the_armies_mix():
    board = chess.Board("r1bqk2r/1p2n1b1/p1n1p1p1/2PpPpNp/1P1P1P1P/P1N5/6P1/R1BQKB1R w")
    assert mixedness(chess.Board()) == 0 and mixedness(board) > 150
    assert phase_of(board) == "middlegame"


def annotated(text, is_bad):
    """A game that begins 1. f3 e5, with the first move judged as told."""
    game, second = chess.pgn.read_game(io.StringIO(text)), chess.Board()
    second.push_san("f3")
    first = reviewed(chess.Board(), "f3", "e4 e5", 0, "d5 d4", -300 if is_bad else 0)
    annotate(game, Review((first, reviewed(second, "e5", "e5", 0, "e4", 0))), "Plywise")
    return " ".join(pgn_text(game).partition("\n\n")[2].split())


@pytest.mark.parametrize(
    "game",
    [
        "1. f3 e5 *",
        "1. f3 $4 { Blunder. d4 was best. } ( 1. d4 d5 ) 1... e5 ( 1... c5 ) *",
        "1. f3 $6 { Mine. } ( 1. e4 { Also mine. } ) 1... e5 *",
    ],
)
def test_a_new_review_replaces_ours_and_keeps_other_peoples(game):
    harsh = annotated(game, True)
    assert "uncastled king." in harsh and "d5 2. d4" in harsh
    assert annotated(harsh, True) == harsh
    assert annotated(harsh, False) == annotated(game, False)
    assert "uncastled" not in annotated(harsh.replace("} {", ""), False)  # as some programs join


def test_a_line_of_ours_that_someone_has_worked_on_stays():
    edited = annotated("1. f3 e5 *", True).replace("( 1. e4", "( 1. e4 $1")
    assert "( 1. e4 $1" in annotated(edited, False)


@pytest.mark.parametrize("is_harsh", [False, True])
def test_a_note_that_is_only_worded_like_ours_stays(is_harsh):
    theirs = "1. f3 $2 { Mistake. Nf3 was better. } ( 1. Nf3 Nc6 ) 1... e5 *"
    text = annotated(annotated(theirs, is_harsh), is_harsh)
    assert all(each in text for each in ("f3 $2", "Mistake. Nf3 was better.", "( 1. Nf3 Nc6 )"))


@pytest.mark.parametrize("value", ["0.17", "+0.17", "#-3", "17,22", "-.5,9", " 0.2 ", "\n1", "M3"])
def test_another_programs_score_is_replaced(value):
    text = annotated(f"1. f3 {{ [%eval {value}] [%clk 1:00] good }} e5 *", False)
    assert text.count("%eval") == 2 and "[%clk 1:00] good" in text


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("1:02:03", 3723), ("2:03.5", 123.5), ("59", 59), ("0:0:1.2.3", None), ("9" * 400, None)],
)
def test_clocks_in_comments(text, seconds):
    game = chess.pgn.read_game(io.StringIO(f"1. e4 {{ [%clk {text}] }} *"))
    assert clock_of(game.next()) == seconds
