"""What is said about a move, from lines and scores that are given."""

import csv
import random
import re
from pathlib import Path

import chess
import pytest

from plywise.engine import Line
from plywise.engine.analysis.explanation import MistakeCause, explain, what_it_does, why_it_fails

from support.reviews import line, reviewed, score

ROOT = Path(__file__).parents[2]
CLUB_MISTAKES = Path(__file__).with_name("club_mistakes.tsv").read_text().splitlines()
SAN = r"(?:[KQRBN]?[a-h]?[1-8]?x?[a-h][1-8](?:=[QRBN])?|O-O(?:-O)?)[+#]?"


def evidence(board, played, after, better="", before=0):
    """Both scores are the mover's."""
    san, _, reply = played.partition(" ")
    move = reviewed(board, san, better, before, reply, after)
    return board, move.move, move.best, move.reply


@pytest.mark.parametrize(
    ("fen", "played", "after", "words", "cause", "themes"),
    [
        ("r3k3/8/8/3N4/8/8/7P/4K3 b", "Ra6 Nc7+ Kd7 Nxa6 Kd6", -400,
         "allows Nc7+, forking the king and the rook. White wins a rook", "tactic", "fork"),
        ("4k3/8/2n5/8/8/8/7P/3RK3 b", "Nd4 Rxd4 Ke7", -500,
         "allows Rxd4, taking the undefended knight on d4", "hanging", "hangingPiece"),
        ("q7/8/3k4/8/8/7B/7P/4K3 b", "Kd5 Bg2+ Kd4 Bxa8 Ke5", -400,
         "allows Bg2+, skewering the king and the queen. White wins the queen", "tactic", "skewer"),
        ("4k3/3q4/8/8/8/8/5K1P/R2B3R b", "Qe7 Re1 Kd7 Rxe7+ Kxe7", -700,
         "allows Re1, pinning the queen on e7 to the king. White wins the queen for a rook",
         "tactic", "pin"),
        ("6k1/q4pp1/8/8/8/3B4/7P/3R3K b", "Qd7 Bh7+ Kxh7 Rxd7 f6", -400,
         "allows Bh7+, uncovering the rook's attack on the queen. "
         "White wins the queen for a bishop", "tactic", "discoveredAttack"),
        ("r5k1/5ppp/8/8/8/8/5PPP/3R2K1 b", "Ra2 Rd8#", "#-1",
         "allows a back-rank mate in 1 with Rd8#", "mated", "backRankMate"),
        ("r5k1/5ppp/8/8/8/8/5PPP/3R2K1 b", "h6 Rd7", "#-9",
         "allows a forced mate, starting with Rd7", "mated", ""),
        ("4k3/8/3b4/8/8/8/5PPP/5K2 b", "Bxh2 g3 Kd7 Kg2 Bxg3 Kxg3 Ke6", -400,
         "allows g3 Kd7 Kg2, leaving the bishop on h2 no safe square. "
         "White wins a bishop for two pawns", "tactic", "trappedPiece"),
        ("r3k3/8/8/8/1p6/8/8/2B1K3 b", "Ra3 Bxa3 bxa3 Kd1", -150,
         "allows Bxa3, winning a rook for a bishop", "hanging", ""),
        ("3rk3/8/8/3n4/8/8/7P/3RK3 b", "Ra8 Rxd5 Ke7", -400,
         "takes a defender from the knight on d5: Rxd5 wins a knight", "hanging", "hangingPiece"),
        # A trade that the defender begins later takes nothing back.
        ("3rk3/8/2p5/1n6/P7/8/8/3RK3 b", "Ke7 axb5 cxb5 Ke2 Rxd1 Kxd1 Kd6", -400,
         "ignores the threat of axb5, winning a knight for a pawn", "threat", ""),
        # A trade wins nothing, and hangs nothing.
        ("4k3/8/8/8/1b6/2N5/1P6/6K1 b", "Bxc3 bxc3 Kd7", -150,
         "loses ground. For one thing, it trades pieces while White is ahead in material",
         "trade", ""),
        ("5rk1/5ppp/8/8/8/3B4/8/3Q3K b", "Kh8 Qh5", -150,
         "allows Qh5, threatening Qxh7#", "threat", ""),
        ("4k3/8/2n2n2/8/4P3/8/8/4K3 b", "Nd4 e5 Nd5", -150,
         "allows e5, attacking the f6 knight with gain of time", "initiative", ""),
        ("8/8/8/8/8/3q4/8/K5k1 b", "Qc2", 0, "gives stalemate", "stalemate", ""),
        ("6k1/5pp1/7p/8/8/1R5P/r4PP1/3R2K1 w - - 99 80", "Rb7", 0,
         "draws by the fifty-move rule", "fifty", ""),
        ("6k1/5pp1/7p/8/8/1R5P/r4PP1/3R2K1 w - - 98 80", "Rb7 Ra3", 0,
         "allows Ra3, with a draw by the fifty-move rule", "fifty", ""),
        ("7k/6p1/8/8/8/rq6/6PP/4Q1K1 b", "Ra2 Qe8+ Kh7 Qh5+ Kg8 Qe8+ Kh7", 0,
         "allows a draw by repetition through perpetual check, starting with Qe8+",
         "repetition", ""),
        ("r1bqk2r/pppp1ppp/2n2n2/2b1p3/2B1P3/5N2/PPPP1PPP/RNBQ1RK1 w", "g4 d6", -100,
         "loses ground. For one thing, it weakens the pawn cover of White's king", "king", ""),
        (chess.STARTING_FEN, "a3 a6", -60,
         "loses ground for a reason too deep to put simply: Black is slightly better after a6",
         "unclear", ""),
    ],
)  # fmt: skip
def test_a_mistake_is_explained(fen, played, after, words, cause, themes):
    found = explain(*evidence(chess.Board(fen), played, after))
    assert found.sentence == f"{played.split()[0]} {words}."
    assert (found.cause, " ".join(found.themes)) == (cause, themes)


@pytest.mark.parametrize("row", list(csv.DictReader(CLUB_MISTAKES, delimiter="\t")))
def test_club_players_mistakes(row):
    lines = row["played"], int(row["after"]), row["better"], int(row["before"])
    found = explain(*evidence(chess.Board(row["fen"]), *lines))
    assert (found.sentence, found.cause) == (row["sentence"], row["cause"])


@pytest.mark.parametrize(
    ("fen", "played", "after"),
    [
        ("4k3/8/4p3/3p4/8/8/8/3RK3 b", "Ke7 Rxd5", -400),  # answered just past the line's end
        ("4k3/8/8/7r/n7/8/K7/3R3B b", "Ke7 Rd4 Kf6 Rxa4 Rxh1", -400),
        ("4k3/8/3b4/8/8/8/5PPP/5K2 b", "Bxh2 g3 Kd7 Kg2 Bxg3 Kxg3 Ke6", -80),  # the score says no
        # The pawn can be taken back, though this line puts that off.
        ("rnbqkb1r/pppppppp/5n2/8/2PP4/8/PP2PPPP/RNBQKBNR b", "d5 cxd5 c6 Nc3 e6 a3", -60),
    ],
)
def test_no_gain_is_told_that_does_not_hold(fen, played, after):
    sentence = explain(*evidence(chess.Board(fen), played, after)).sentence
    assert not re.search(r"\bwins |winning (a|the|two) ", sentence)


def test_what_both_lines_lose_is_not_the_reason():
    board = chess.Board("r1b2rk1/ppN2ppp/3pqb2/1P2p3/P3P3/3Q1N2/2P2PPP/R4RK1 b")
    found = explain(*evidence(board, "Qg4 Nxa8 d5 Nd2", -425, "Qe7 Nxa8 Be6 Rfd1", -283))
    assert "rook" not in found.sentence


@pytest.mark.parametrize(
    ("fen", "played", "after", "better", "before", "sentence"),
    [
        # Black may keep the knight, or go on to take the rook.
        ("r1bqk2r/pppp1ppp/2n2n2/4p3/1b2P3/2NP1N2/P1P2PPP/R1BQKB1R w KQkq",
         "a3 Bxc3+ Bd2 Bxa1 Qxa1 d6 Be2", -600, "Bd2 d5", -220,
         "a3 allows Bxc3+, forking the king and the rook. Black wins material."),
        ("r1bqkb1r/p2p1ppp/2p2n2/2p1N3/4P3/8/PPPP1PPP/RNBQ1RK1 b kq",
         "Nxe4 Re1 d6 Nf3 f5 d3 d5 Nc3 Be7 dxe4 fxe4 Nd2 O-O", -380,
         "Be7 d3 Qc7 Ng4 d5 Nxf6+ Bxf6 Nc3 O-O Re1", -130,
         "Nxe4 allows Re1, attacking the knight. In the end White wins material."),
        ("4rk2/p4np1/1p1pB2p/2pP4/2P2p2/P2P3P/4RKP1/8 w",
         "Bxf7 Rxe2+ Kxe2 Kxf7 Kf3 g5", -330, "Kf3 g5 a4 Kg7", -160,
         "Bxf7 allows Rxe2+ Kxe2 Kxf7, and the pawn ending suits Black."),
        # Nobody gives up a rook to double pawns.
        ("2r5/8/R1P1b2p/1rBpkpp1/1P6/5P1P/3R2P1/6K1 w",
         "c7 Rxc5 bxc5 Bf7 Rc6 d4", 500, "Re2+ Kf6 c7 Rxc7", 730,
         "c7 loses ground for a reason too deep to put simply: White is winning after Rxc5."),
    ],
)  # fmt: skip
def test_no_more_is_said_than_the_lines_show(fen, played, after, better, before, sentence):
    assert explain(*evidence(chess.Board(fen), played, after, better, before)).sentence == sentence


def test_a_mate_in_a_lost_position_says_so_but_not_to_a_solver():
    lines = evidence(chess.Board("2K5/3P3r/6k1/5p2/8/4R3/8/8 b"), "Rxd7 Kxd7", "#-18", "f4", -660)
    words = "allows a forced mate, starting with Kxd7."
    assert explain(*lines).sentence == f"Rxd7, in a position already lost, {words}"
    assert why_it_fails(*lines) == f"Rxd7 {words}"


def test_a_repetition_is_named():
    board = chess.Board("6k1/5pp1/7p/8/8/1R5P/r4PP1/3R2K1 w - - 0 30")
    for san in ["Rb8+", "Kh7", "Rb3", "Kg8"] * 2:
        board.push_san(san)
    found = explain(*evidence(board, "Rb8+", 0, "Rb7", 450))
    assert (found.sentence, found.cause) == ("Rb8+ draws by threefold repetition.", "repetition")


def test_a_won_ending_made_drawn():
    found = explain(*evidence(chess.Board("8/8/4k3/8/8/4K3/4P3/8 w"), "Kd3 Kd5", 0, "Ke4", 700))
    assert (found.sentence, found.cause) == ("Kd3 turns a won ending into a draw.", "ending")


def test_a_missed_tactic_is_told_but_is_no_theme_and_no_hint():
    lines = evidence(chess.Board("r3k3/8/8/3N4/8/8/7P/4K3 w"), "h3 Kd7", -90, "Nc7+ Kd7 Nxa8", 400)
    found = explain(*lines)
    assert found.sentence == "h3 misses Nc7+, forking the king and the rook. White wins a rook."
    assert (found.cause, found.themes) == ("missed", ())
    assert why_it_fails(*lines) == "h3 misses a chance to win material."


def test_an_ignored_threat_is_told_with_its_cure_but_not_to_a_solver():
    board = chess.Board("r2qk1nr/p1p3pp/2n2p2/1Q2p3/2Bp4/7P/PPP2PP1/RNB1K2R b KQkq")
    lines = evidence(board, "Rb8 Qxc6+ Qd7 Qxd7+ Kxd7 O-O", -570, "Ne7 Nd2 Rb8 Qc5", -280)
    fault = "Rb8 ignores the threat of Qxc6+, winning a knight."
    assert explain(*lines).sentence == f"{fault} Instead, Ne7 defends the knight on c6."
    assert why_it_fails(*lines) == fault


@pytest.mark.parametrize(
    ("fen", "moves", "value", "sentence"),
    [
        ("6k1/5ppp/8/8/8/8/8/R5K1 w", "Ra8#", "#1", "It is a back-rank mate in 1 with Ra8#."),
        ("r3k3/8/8/3N4/8/8/7P/4K3 w", "Nc7+ Kd7 Nxa8", 400,
         "The point is Nc7+, forking the king and the rook. White wins a rook."),
        ("4k3/8/2p5/1n6/P7/8/8/4K3 b", "Nd6 Kd2", 300, "Nd6 moves the knight to safety."),
        ("r1bqkbnr/pppp1ppp/2n5/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR b", "g6 Qf3", 30, "g6 stops Qxf7#."),
        (chess.STARTING_FEN, "", 0, None),
    ],
)  # fmt: skip
def test_what_a_good_move_does(fen, moves, value, sentence):
    board = chess.Board(fen)
    assert what_it_does(board, line(board, moves, value)) == sentence


def wander(board, plies, rng):
    board, moves = board.copy(), []
    while len(moves) < plies and (legal := list(board.legal_moves)):
        moves.append(rng.choice(legal + 5 * list(board.generate_legal_captures())))
        board.push(moves[-1])
    return board, tuple(moves)


def test_any_lines_get_one_or_two_short_sentences():
    rng, causes = random.Random(1), set()
    for _ in range(40):
        start = chess.Board.from_chess960_pos(rng.randrange(960))
        board, _ = wander(start, rng.randrange(70), rng)
        if board.is_game_over():
            continue
        played, better = (wander(board, rng.randint(n, 10), rng)[1] for n in (1, 0))
        before = rng.randrange(-400, 400)
        best = Line(moves=better, score=score(before))
        reply = Line(moves=played[1:], score=score(rng.choice((60, 150, 400)) - before))
        found = explain(board, played[0], best, reply)
        causes.add(found.cause)
        assert found.sentence.startswith(board.san(played[0]))
        for said in found.sentence, why_it_fails(board, played[0], best, reply):
            assert said.endswith(".") and said.count(".") <= 2 and len(said) < 170
            assert not re.search(rf"(?:{SAN} ){{4}}{SAN}", said)
        assert (what_it_does(board, best) or ".").endswith(".")
    assert len(causes) > 5


def test_every_cause_is_in_the_manual():
    manual = (ROOT / "docs" / "explanations.md").read_text(encoding="utf-8")
    assert re.findall(r"^\| `([a-z]+)` \| [A-Z]", manual, re.MULTILINE) == list(MistakeCause)
