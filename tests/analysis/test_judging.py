"""Judgements, explanations and annotations, from scores and lines that are given."""

import io

import chess
import chess.pgn
import pytest

from plywise.engine import Line, Score
from plywise.engine.analysis.analyst import mate_score
from plywise.engine.analysis.annotation import annotate
from plywise.engine.analysis.comments import clock_of
from plywise.engine.analysis.explanation import explain
from plywise.engine.analysis.judging import judge, mean_accuracy, phase_of, sharpness
from plywise.engine.analysis.review import Review, ReviewedMove
from plywise.engine.files.pgn import pgn_text


def score(value):
    return mate_score(int(value[1:])) if isinstance(value, str) else Score(centipawns=value)


def line(board, moves, value):
    after = board.copy()
    return Line(moves=tuple(map(after.push_san, moves.split())), score=score(value))


def reviewed(board, san, best, before, reply, after, scale=1.0):
    """Both scores are the mover's."""
    later = board.copy()
    move = later.push_san(san)
    answer = line(later, reply, after)
    answer = Line(moves=answer.moves, score=-answer.score)
    best = line(board, best, before)
    return ReviewedMove(board=board, move=move, best=best, reply=answer, scale=scale)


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
        ("#1", "#4", "inaccuracy"),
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
    board = chess.Board("6k1/5ppp/8/8/8/8/Q4PPP/R5K1 w - - 0 1")
    move = reviewed(board, "h3", "Qa8#", "#1", "h6", 1500)
    assert move.judgement == "inaccuracy" and round(move.accuracy) == 81
    assert move.explanation.sentence == "h3 misses a back-rank mate in 1 with Qa8#."


def test_a_games_accuracy_weighs_its_sharp_moves():
    assert sharpness([50, 50, 60, 10]) == [0.5, 5, 12]
    weights = sharpness([50] * 30 + [80])  # a window of three
    assert weights == [0.5] * 29 + [12]
    assert mean_accuracy([100, 50], [1, 3]) == pytest.approx((62.5 + 200 / 3) / 2)


def test_phases():
    developed = "r4rk1/ppqnbppp/2pbpn2/8/8/2NBPN2/PPQB1PPP/R4RK1 w"
    boards = map(chess.Board, (chess.STARTING_FEN, developed, "r3k3/pp6/8/8/8/8/PP6/R3K3 w"))
    assert list(map(phase_of, boards)) == ["opening", "middlegame", "endgame"]


@pytest.mark.parametrize(
    ("fen", "san", "reply", "after", "words", "themes"),
    [
        ("r3k3/8/8/3N4/8/8/7P/4K3 b", "Ra6", "Nc7+ Kd7 Nxa6 Kd6", -400,
         "allows Nc7+, forking the king and the rook", "fork"),
        ("4k3/8/2n5/8/8/8/7P/3RK3 b", "Nd4", "Rxd4 Ke7", -500,
         "allows Rxd4, taking the undefended knight on d4", "hangingPiece"),
        ("q7/8/3k4/8/8/7B/7P/4K3 b", "Kd5", "Bg2+ Kd4 Bxa8 Ke5", -400,
         "allows Bg2+, skewering the king and the queen", "skewer"),
        ("4k3/3q4/8/8/8/8/5K1P/R2B3R b", "Qe7", "Re1 Kd7 Rxe7+ Kxe7", -700,
         "allows Re1, pinning the queen on e7 to the king", "pin"),
        ("6k1/5r2/4B3/q7/8/8/5P1P/6K1 b", "Qg5+", "Kh1 Qe7 Bxf7+ Kxf7", -400,
         "allows Kh1 Qe7 Bxf7+, as the rook on f7 is pinned to the king", "pin"),
        ("6k1/q4pp1/8/8/8/3B4/7P/3R3K b", "Qd7", "Bh7+ Kxh7 Rxd7 f6", -400,
         "allows Bh7+, uncovering the rook's attack on the queen", "discoveredAttack"),
        ("r5k1/5ppp/8/8/8/8/5PPP/3R2K1 b", "Ra2", "Rd8#", "#-1",
         "allows a back-rank mate in 1 with Rd8#", "backRankMate"),
        ("4k3/8/3b4/8/8/8/5PPP/5K2 b", "Bxh2", "g3 Kd7 Kg2 Bxg3 Kxg3 Ke6", -400,
         "allows g3 Kd7 Kg2, leaving the bishop on h2 no safe square", "trappedPiece"),
        ("r3k3/8/8/8/8/2P5/1P6/2B1K3 b", "Ra3", "bxa3 Kd7", -600,
         "allows bxa3, taking the undefended rook on a3", "hangingPiece"),
        ("r3k3/8/8/8/1p6/8/8/2B1K3 b", "Ra3", "Bxa3 bxa3 Kd1", -50,
         "allows Bxa3, winning a rook for a bishop", ""),
        # A trade that the defender begins later takes nothing back.
        ("3rk3/8/2p5/1n6/P7/8/8/3RK3 b", "Ke7", "axb5 cxb5 Ke2 Rxd1 Kxd1 Kd6", -400,
         "allows axb5, winning a knight for a pawn", ""),
        # A trade wins nothing, and hangs nothing.
        ("4k3/8/8/8/1b6/2N5/1P6/6K1 b", "Bxc3", "bxc3 Kd7", -150,
         "leaves White clearly better after bxc3", ""),
        # Nor does a capture count that is answered just past the end of the line.
        ("4k3/8/4p3/3p4/8/8/8/3RK3 b", "Ke7", "Rxd5", -400, "leaves White winning after Rxd5", ""),
        ("4k3/8/8/7r/n7/8/K7/3R3B b", "Ke7", "Rd4 Kf6 Rxa4", -400,
         "leaves White winning after Rd4, attacking the knight", ""),  # by the rook on h5
        # With nothing won yet, the reply's threat is told, if its piece is free to carry it out.
        ("5rk1/5ppp/8/8/8/3B4/8/3Q3K b", "Rb8", "Qh5", -150,
         "leaves White clearly better after Qh5", ""),
        ("5rk1/5ppp/8/8/8/3B4/8/3Q3K b", "Kh8", "Qh5", -150,
         "leaves White clearly better after Qh5, threatening Qxh7#", ""),
        ("4k3/8/2n2n2/8/4P3/8/8/4K3 b", "Nd4", "e5", -150,
         "leaves White clearly better after e5, attacking the f6 knight", ""),
        ("4r2k/8/2n2n2/8/4P3/3P4/8/3RK3 b", "Kh7", "e5", -150,
         "leaves White clearly better after e5", ""),
        # The score does not bear out a gain that lies far down the line.
        ("4k3/8/3b4/8/8/8/5PPP/5K2 b", "Bxh2", "g3 Kd7 Kg2 Bxg3 Kxg3 Ke6", -80,
         "leaves White slightly better after g3", ""),
        ("8/8/8/8/3q4/8/8/K5k1 b", "Qe3", "Kb2", -10,
         "makes life easier for White: the game is about equal after Kb2", ""),
        ("8/8/8/8/8/3q4/8/K5k1 b", "Qc2", "", 0, "gives stalemate", ""),
    ],
)  # fmt: skip
def test_a_mistake_is_explained(fen, san, reply, after, words, themes):
    move = reviewed(chess.Board(fen), san, "", 0, reply, after)
    explanation = explain(move.board, move.move, move.best, move.reply)
    assert explanation.sentence == f"{san} {words}."
    assert " ".join(explanation.themes) == themes


def test_a_missed_tactic_is_told_but_is_no_theme():
    move = reviewed(
        chess.Board("r3k3/8/8/3N4/8/8/7P/4K3 w"), "h3", "Nc7+ Kd7 Nxa8", 400, "Kd7", -90
    )
    assert move.explanation.sentence == "h3 misses Nc7+, forking the king and the rook."
    assert move.explanation.themes == ()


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
    assert (
        "Blunder. f3 leaves Black winning after d5. e4 was better." in harsh and "d5 2. d4" in harsh
    )
    assert annotated(harsh, True) == harsh
    assert annotated(harsh, False) == annotated(game, False)
    assert "Black winning" not in annotated(
        harsh.replace("} {", ""), False
    )  # as some programs join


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
