"""Telling an exercise in PGN, a FEN with its solution, from a game that began at a FEN."""

import chess
import chess.pgn

from plywise.engine.analysis.analyst import Analyst
from plywise.engine.analysis.comments import clock_of
from plywise.engine.analysis.judging import Judgement, judge, rescaled
from plywise.engine.analysis.puzzles.answers import solution_line
from plywise.engine.analysis.reviewing import moves_backwards, scale_of
from plywise.engine.limits import Limits
from plywise.engine.results import Line

LONGEST_SOLUTION = 31  # plies
HOME_PAWNS = chess.BB_RANK_2 | chess.BB_RANK_7


def looks_like_an_exercise(game: chess.pgn.Game) -> bool:
    """A few moves from a set position, with no clock running."""
    nodes = list(game.mainline())
    return (
        game.board().pawns != HOME_PAWNS
        and 0 < len(nodes) <= LONGEST_SOLUTION + 1
        and all(node.move and clock_of(node) is None for node in nodes)
    )


def solution_of(game: chess.pgn.Game) -> tuple[chess.Move, ...]:
    """The main line, up to the first mover's last move."""
    moves = tuple(game.mainline_moves())
    return moves if len(moves) % 2 else moves[:-1]


def sound_line(game: chess.pgn.Game, analyst: Analyst, limits: Limits) -> Line | None:
    """The solution with its score, or None if the solver goes wrong in it, as players do.

    A move that the engine dislikes is let off if the line's end bears it out.
    """
    board, solution, scale = game.board(), solution_of(game), scale_of(analyst)
    line, end = solution_line(board, solution, analyst, limits), board.copy()
    for each in solution:
        end.push(each)
    for move in moves_backwards(end, analyst, limits):
        if move.color == board.turn and move.judgement:
            scores = (rescaled(score, scale) for score in (move.best.score, line.score))
            if judge(*scores) in (Judgement.MISTAKE, Judgement.BLUNDER):
                return None
    return line


def name_of(game: chess.pgn.Game, number: int) -> str:
    tags = {name: value.strip("? ") for name, value in game.headers.items()}
    players = " - ".join(filter(None, (tags["White"], tags["Black"])))
    return tags.get("ChapterName") or players or f"{tags['Event'] or 'Exercise'} {number}"
