"""Making the review of a game, or of one move."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence

import chess
import chess.pgn

from plywise.engine.analysis.analyst import Analyst
from plywise.engine.analysis.game_search import GameSearch
from plywise.engine.analysis.human_model import USUAL_RATING, HumanModel
from plywise.engine.analysis.review import Review, ReviewedMove
from plywise.engine.analysis.time_use import game_seconds, move_times
from plywise.engine.engine import Engine
from plywise.engine.limits import Limits
from plywise.engine.playing.human.policy import rating_in
from plywise.engine.playing.human.recent_moves import RECENT_PLIES


def scale_of(analyst: Analyst) -> float:
    """Another program's centipawns are taken to be Stockfish's."""
    return analyst.calibration.stockfish_centipawns / 100 if isinstance(analyst, Engine) else 1.0


def review_game(
    game: chess.pgn.Game,
    analyst: Analyst,
    limits: Limits,
    on_position: Callable[[int], object] = lambda _: None,
    scale: float | None = None,
) -> Review:
    """Review the main line. `on_position` is told how many moves are left to review.

    `scale` is for an analyst that stands in for another, whose `scale_of` it is.
    """
    board, moves = game.end().board(), []
    plies = len(board.move_stack)
    for move in moves_backwards(board, analyst, limits, scale):
        moves.append(move)
        on_position(plies - len(moves))
    return review_of(moves[::-1], game)


def review_of(moves: Sequence[ReviewedMove], game: chess.pgn.Game) -> Review:
    """Adds the clock, and what the human policy knows. An unrated player is taken as they play."""
    timed = zip(moves, move_times(game), strict=False)  # the game may have grown meanwhile
    moves, tags = [dataclasses.replace(move, time=time) for move, time in timed], game.headers
    people, reviewed, played_at = HumanModel(), list(moves), {}
    boards = [move.board for move in moves[:1]]
    for move in moves[:-1]:
        boards.append(boards[-1].copy(stack=RECENT_PLIES))
        boards[-1].push(move.move)
    for color in chess.COLORS:
        plies = [ply for ply, move in enumerate(moves) if move.color == color]
        choices = ((boards[n], moves[n].move) for n in plies)
        played = played_at[color] = people.played_at(choices, game_seconds(tags))
        rating = rating_in(tags, color) or (played.rating if played else USUAL_RATING)
        for ply in (ply for ply in plies if moves[ply].judgement):
            findability = people.finding(boards[ply], moves[ply].better[0], rating)
            reviewed[ply] = dataclasses.replace(moves[ply], findability=findability)
    return Review(tuple(reviewed), played_at)


def moves_backwards(
    end: chess.Board, analyst: Analyst, limits: Limits, scale: float | None = None
) -> Iterator[ReviewedMove]:
    """The last move first, so that each search gains from what the later ones left in the table."""
    return GameSearch(end, analyst, limits, scale or scale_of(analyst)).back_to(0)


def review_move(
    board: chess.Board, move: chess.Move, analyst: Analyst, limits: Limits
) -> ReviewedMove:
    end = board.copy()
    end.push(move)
    return next(GameSearch(end, analyst, limits, scale_of(analyst)).back_to(len(board.move_stack)))
