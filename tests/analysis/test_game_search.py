"""Which positions a review searches again, and what it does with the answers."""

import chess
import pytest

from plywise.engine import Limits, Line, Result, Score
from plywise.engine.analysis.reviewing import moves_backwards

GAME = "e4 e5 d4 d5 c4 c5"


class SecondThoughts:
    """White's score by ply, which a harder search revises. It always wants the a-pawn moved."""

    def __init__(self, first, second, depth=5):
        self.first, self.second, self.depth, self.harder = first, second, depth, []

    def new_game(self):
        pass

    def analyse(self, board, limits):
        ply, scores = board.ply(), self.first
        if limits.nodes > 100:
            self.harder.append(ply)
            scores = self.second
        moves = tuple(board.generate_legal_moves(board.pawns, chess.BB_A3 | chess.BB_A6))
        score = Score(centipawns=scores[min(ply, len(scores) - 1)] * (1 if board.turn else -1))
        return Result(lines=(Line(moves=moves, score=score, depth=self.depth),))


def reviewed_by(analyst):
    board = chess.Board()
    for san in GAME.split():
        board.push_san(san)
    return list(moves_backwards(board, analyst, Limits(nodes=100)))[::-1]


@pytest.mark.parametrize(
    ("second", "marks", "harder"),
    [
        ([0, 0, 0, -120], {2: "mistake"}, [3, 2]),
        ([0, 0, 0, -50], {}, [3]),
        # The reply that was played turns out to have missed something.
        ([0, 0, 0, -200, -70], {2: "blunder", 3: "mistake"}, [3, 2, 4]),
    ],
)
def test_a_harder_search_decides_a_mark(second, marks, harder):
    analyst = SecondThoughts([0, 0, 0, -70], second)
    moves = reviewed_by(analyst)
    assert {ply: move.judgement for ply, move in enumerate(moves) if move.judgement} == marks
    assert analyst.harder == harder
    assert [move.after for move in moves[:-1]] == [move.before for move in moves[1:]]


def test_a_saved_score_is_not_searched_again():
    analyst = SecondThoughts([0, 0, 0, -70], [0], depth=0)
    assert reviewed_by(analyst)[2].judgement == "inaccuracy" and not analyst.harder


def test_a_short_line_is_searched_on_from_its_end():
    marked = reviewed_by(SecondThoughts([0, 0, 0, -70], [0, 0, 0, -70]))[2]
    assert [move.uci() for move in marked.reply.moves] == ["a7a6", "a2a3"]
