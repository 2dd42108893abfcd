"""Reviewed moves from lines and scores that are given, so that no network has a say."""

from plywise.engine import Line, Score
from plywise.engine.analysis.analyst import mate_score
from plywise.engine.analysis.review import ReviewedMove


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
