"""Weighing a solver's move against the solution."""

import dataclasses
from collections.abc import Sequence

import chess

from plywise.engine.analysis.analyst import Analyst, mate_score, plies_to_mate
from plywise.engine.analysis.game_search import final_line
from plywise.engine.analysis.judging import mates, rescaled
from plywise.engine.analysis.review import ReviewedMove
from plywise.engine.analysis.reviewing import review_move
from plywise.engine.limits import Limits
from plywise.engine.results import Line

LONGEST_MATE = 3  # moves that a position from a game asks for
EQUAL_CENTIPAWNS, EQUAL_SHARE, WON_CENTIPAWNS = 30, 0.1, 300


def solution_line(
    board: chess.Board, solution: Sequence[chess.Move], analyst: Analyst, limits: Limits
) -> Line:
    """Scored at its end, where even a deep sacrifice has paid, and continued by the engine."""
    end = board.copy()
    for move in solution:
        end.push(move)
    rest = final_line(end, analyst, limits)
    score = -rest.score
    if mates(score):
        score = mate_score((score.mate or 0) + (len(solution) + 1) // 2)
    return Line(moves=(*solution, *rest.moves), score=score)


def weighed(
    board: chess.Board, move: chess.Move, solution: Line, analyst: Analyst, limits: Limits
) -> ReviewedMove:
    """The move, reviewed as if the solution were the engine's own line."""
    return dataclasses.replace(review_move(board, move, analyst, limits), best=solution)


def moves_to_mate(attempt: ReviewedMove) -> int | None:
    """Counting the attempt itself. None unless it forces mate."""
    score = -attempt.reply.score
    return (score.mate or 0) + 1 if mates(score) else None


def is_as_good(attempt: ReviewedMove, mates_only: bool = False) -> bool:
    """Far above a solution that does not win is no proof: the engine may have missed its point."""
    solution, mate = attempt.best.score, moves_to_mate(attempt)
    if mates(solution):
        return mate is not None and mate <= (solution.mate or 0)
    if mate or mates_only:
        return bool(mate)
    wanted, got = (
        rescaled(each, attempt.scale).centipawns for each in (solution, -attempt.reply.score)
    )
    margin = max(EQUAL_CENTIPAWNS, EQUAL_SHARE * abs(wanted))
    return abs(got - wanted) <= margin or got >= max(wanted, WON_CENTIPAWNS)


def objection(attempt: ReviewedMove) -> str:
    """Why a move is not accepted, without giving the solution away."""
    solution, mate = attempt.best.score, moves_to_mate(attempt)
    if mate and mates(solution):
        return f"{attempt.san} mates too, but there is a quicker mate, in {solution.mate}."
    if warning := attempt.warning:
        return warning
    before, after = (rescaled(each, attempt.scale) for each in (solution, -attempt.reply.score))
    if after.centipawns >= before.centipawns:
        return f"{attempt.san} may be playable, but the puzzle asks for another move."
    kept = "still wins" if after.centipawns >= WON_CENTIPAWNS else "spoils little"
    return f"{attempt.san} {kept}, but there is something stronger."


def whole_mate(line: Line) -> tuple[chess.Move, ...]:
    """The line, if it goes all the way to its mate."""
    is_whole = mates(line.score) and len(line.moves) == plies_to_mate(line.score.mate or 0)
    return line.moves if is_whole else ()


def is_short_mate(line: Line) -> bool:
    return 0 < (line.score.mate or 0) <= LONGEST_MATE


def moves_to_ask(line: Line) -> tuple[chess.Move, ...]:
    """A short mate is played out. Otherwise the first move will do."""
    return (is_short_mate(line) and whole_mate(line)) or line.moves[:1]
