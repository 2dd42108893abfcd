"""Playing below full strength, with the kinds of mistake that people make.

A weak player looks only a little way ahead, misjudges the moves that it does consider, and now and
then plays what looks best without asking what the reply will be. None of that depends on time, so
a level plays alike on every machine.
"""

import bisect
import math
import random
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import chess

from plywise.engine.playing.guess import CENTIPAWNS
from plywise.engine.playing.request import Request
from plywise.engine.playing.thinker import Thinker
from plywise.engine.results import Line, Result
from plywise.engine.settings import FULL_STRENGTH, Settings

WHIM = 0.25  # of the noise, at a glance; with all of it, a careless move would be a random one
DECISIVE = 1000  # centipawns; no blunder counts for more, not even one that allows mate


@dataclass(frozen=True)
class Handicap:
    """How one level falls short."""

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
    0: Handicap(50, 8, 150, 0.5, 1000, 2),
    1: Handicap(70, 8, 135, 0.42, 800, 3),
    5: Handicap(300, 6, 80, 0.2, 500, 6),
    10: Handicap(1500, 4, 40, 0.07, 300, 10),
    15: Handicap(6000, 3, 15, 0.02, 150, 16),
    19: Handicap(30_000, 2, 5, 0, 0, 24),
}
# Rough: straight lines drawn through the games in docs/levels.md.
RATINGS = {0: 500, 6: 1300, 14: 2000, 19: 2500}


def handicap_of(settings: Settings) -> Handicap | None:
    """None at full strength."""
    number: float = settings.level
    if settings.limit_strength:
        number = _interpolated(settings.elo, list(RATINGS.values()), list(RATINGS))
    elif number == FULL_STRENGTH:
        return None
    numbers, rows = list(LANDMARKS), map(astuple, LANDMARKS.values())
    nodes, *others = zip(*rows, strict=True)
    doublings = _interpolated(number, numbers, [math.log2(each) for each in nodes])
    return Handicap(2**doublings, *(_interpolated(number, numbers, column) for column in others))


def play_with(handicap: Handicap, request: Request, seed: int, thinker: Thinker) -> Result:
    """A result whose only line is the move chosen. A `seed` of 0 chooses afresh each time."""
    board, limits = request.board, request.limits
    chance = random.Random(f"{seed} {board.fen()}" if seed else None)
    nodes = round(min(handicap.nodes, math.inf if limits.nodes is None else limits.nodes))
    limits = replace(limits, nodes=nodes)
    request = replace(request, limits=limits, threads=1, on_progress=None, on_news=None)
    result = thinker.think(replace(request, lines=round(handicap.candidates)))
    chosen = best = result.lines[0]
    if len(result.lines) > 1 and (best.score.mate or 0) <= 0:
        chosen = max(result.lines, key=lambda line: chance.gauss(_worth(line), handicap.noise))
        if chance.random() < handicap.carelessness:
            moves = request.moves
            if chance.random() >= handicap.carelessness:  # a recapture is the easiest reply to see
                moves = [move for move in moves if not _takes_bait(board, move)] or moves
            move = _best_at_a_glance(board, moves, handicap.noise * WHIM, chance, thinker)
            limits = replace(limits, depth=best.depth)
            check = thinker.think(replace(request, moves=[move], limits=limits, lines=1))
            result = replace(result, nodes=result.nodes + check.nodes, seconds=check.seconds)
            if _loss(best, check.lines[0]) <= handicap.worst_blunder:
                chosen = check.lines[0]
    return replace(result, lines=(chosen,))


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
    thinker: Thinker,
) -> chess.Move:
    def appeal(move: chess.Move) -> float:
        after = board.copy(stack=False)
        after.push(move)
        glance = sum(thinker.linear_terms(after).values())  # the network would see what hangs
        return chance.gauss(-glance, noise)

    return max(moves, key=appeal)


def _interpolated(x: float, xs: Sequence[float], ys: Sequence[float]) -> float:
    """On the straight lines through the points, and level beyond the first and the last."""
    x = min(max(x, xs[0]), xs[-1])
    right = max(bisect.bisect_left(xs, x), 1)
    share = (x - xs[right - 1]) / (xs[right] - xs[right - 1])
    return ys[right - 1] + share * (ys[right] - ys[right - 1])
