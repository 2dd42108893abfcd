"""Playing below full strength, with the kinds of mistake that people make.

A weak player looks only a little way ahead, misjudges the moves that it does consider, and now and
then plays what looks best without asking what the reply will be. None of that depends on time, so
a level plays alike on every machine. Importing this loads no kernel.
"""

import bisect
import dataclasses
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import chess

from plywise.engine.playing.guess import CENTIPAWNS
from plywise.engine.results import Line, Result
from plywise.engine.search.limits import Limits
from plywise.engine.settings import FULL_STRENGTH, Settings

WHIM = 0.25  # of the noise, at a glance; with all of it, a careless move would be a random one
DECISIVE = 1000  # centipawns; no blunder counts for more, not even one that allows mate


@dataclass(frozen=True)
class Level:
    nodes: float
    candidates: float
    """How many of the best moves it chooses among."""
    noise: float
    """The standard deviation of its error in judging a move, in centipawns."""
    carelessness: float
    """The chance that it does not look at the opponent's replies."""
    worst_blunder: float
    """A careless move that loses more centipawns than this is noticed in time."""
    book_plies: float


# The levels between these are interpolated.
LANDMARKS = {
    0: Level(50, 8, 150, 0.5, 1000, 2),
    1: Level(70, 8, 135, 0.42, 800, 3),
    5: Level(300, 6, 80, 0.2, 500, 6),
    10: Level(1500, 4, 40, 0.07, 300, 10),
    15: Level(6000, 3, 15, 0.02, 150, 16),
    19: Level(30_000, 2, 5, 0, 0, 24),
}
# Rough: straight lines drawn through the games in docs/levels.md.
RATINGS = {0: 500, 6: 1300, 14: 2000, 19: 2500}

Search = Callable[[Limits, int], Result]
"""Finds so many best lines at full strength."""
Glance = Callable[[chess.Board], int]
"""Judges a position without searching, in centipawns for the side to move."""


def level_of(settings: Settings) -> Level | None:
    """None at full strength."""
    number: float = settings.level
    if settings.limit_strength:
        number = _interpolated(settings.elo, list(RATINGS.values()), list(RATINGS))
    elif number == FULL_STRENGTH:
        return None
    numbers, rows = list(LANDMARKS), map(dataclasses.astuple, LANDMARKS.values())
    nodes, *others = zip(*rows, strict=True)
    doublings = _interpolated(number, numbers, [math.log2(each) for each in nodes])
    return Level(2**doublings, *(_interpolated(number, numbers, column) for column in others))


def play_at(
    level: Level, board: chess.Board, limits: Limits, seed: int, search: Search, glance: Glance
) -> Result:
    """A result whose only line is the move chosen. A `seed` of 0 chooses afresh each time."""
    chance = random.Random(f"{seed} {board.fen()}" if seed else None)
    nodes = round(min(level.nodes, math.inf if limits.nodes is None else limits.nodes))
    limits = dataclasses.replace(limits, nodes=nodes)
    result = search(limits, round(level.candidates))
    chosen = best = result.lines[0]
    if len(result.lines) > 1 and (best.score.mate or 0) <= 0:
        chosen = max(result.lines, key=lambda line: chance.gauss(_worth(line), level.noise))
        if chance.random() < level.carelessness:
            moves = limits.moves_in(board)
            if chance.random() >= level.carelessness:  # a recapture is the easiest reply to see
                moves = [move for move in moves if not _takes_bait(board, move)] or moves
            move = _best_at_a_glance(board, moves, level.noise * WHIM, chance, glance)
            check = search(dataclasses.replace(limits, moves=[move], depth=best.depth), 1)
            result = dataclasses.replace(
                result, nodes=result.nodes + check.nodes, seconds=check.seconds
            )
            if _loss(best, check.lines[0]) <= level.worst_blunder:
                chosen = check.lines[0]
    return dataclasses.replace(result, lines=(chosen,))


def _worth(line: Line) -> int:
    return line.score.centipawns


def _loss(best: Line, line: Line) -> int:
    return min(_worth(best) - _worth(line), DECISIVE)


def _takes_bait(board: chess.Board, move: chess.Move) -> bool:
    """Whether it captures a defended piece with a dearer one."""
    mover, victim = board.piece_type_at(move.from_square), board.piece_type_at(move.to_square)
    if not mover or not victim or CENTIPAWNS[mover] <= CENTIPAWNS[victim]:
        return False
    return board.is_attacked_by(not board.turn, move.to_square)


def _best_at_a_glance(
    board: chess.Board,
    moves: Sequence[chess.Move],
    noise: float,
    chance: random.Random,
    glance: Glance,
) -> chess.Move:
    def appeal(move: chess.Move) -> float:
        after = board.copy(stack=False)
        after.push(move)
        return chance.gauss(-glance(after), noise)

    return max(moves, key=appeal)


def _interpolated(x: float, xs: Sequence[float], ys: Sequence[float]) -> float:
    """On the straight lines through the points, and level beyond the first and the last."""
    x = min(max(x, xs[0]), xs[-1])
    right = max(bisect.bisect_left(xs, x), 1)
    share = (x - xs[right - 1]) / (xs[right] - xs[right - 1])
    return ys[right - 1] + share * (ys[right] - ys[right - 1])
