"""Judging every move of a game by the winning chances that it gives away.

The formulas for winning chances and for a move's accuracy are those that Lichess publishes.
"""

import enum
import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass

import chess
import chess.pgn

from plywise.engine.analysis.analyst import DRAWN, Analyst, for_white
from plywise.engine.results import Line, Score
from plywise.engine.rules import draw_to_claim
from plywise.engine.search.limits import Limits

DECISIVE_CENTIPAWNS = 1000
LOGITS_PER_CENTIPAWN = 0.00368208
ACCURACY_SCALE, ACCURACY_DECAY = 103.1668, 0.04354
LEAST_ACCURACY = 10  # in the harmonic mean, which one move at zero would wipe out
BETTER_LINE_PLIES = 8


class Judgement(enum.StrEnum):
    INACCURACY = "inaccuracy"
    MISTAKE = "mistake"
    BLUNDER = "blunder"


LEAST_CHANCES_LOST = {Judgement.BLUNDER: 15, Judgement.MISTAKE: 10, Judgement.INACCURACY: 5}


@dataclass(frozen=True, kw_only=True)
class ReviewedMove:
    """Both scores are from White's side."""

    move: chess.Move
    color: chess.Color
    number: int
    san: str
    before: Score
    after: Score
    better: tuple[chess.Move, ...]
    """The engine's line, if it starts with another move."""
    better_san: str | None

    @property
    def chances_lost(self) -> float:
        """In percentage points."""
        return self._loss(winning_chances)

    @property
    def centipawns_lost(self) -> float:
        return self._loss(capped_centipawns)

    @property
    def judgement(self) -> Judgement | None:
        lost = self.chances_lost
        return next((each for each, least in LEAST_CHANCES_LOST.items() if lost >= least), None)

    @property
    def accuracy(self) -> float:
        return max(100 - ACCURACY_SCALE * (1 - math.exp(-ACCURACY_DECAY * self.chances_lost)), 0)

    def _loss(self, measure: Callable[[Score], float]) -> float:
        whites_loss = measure(self.before) - measure(self.after)
        return max(whites_loss if self.color else -whites_loss, 0) if self.better else 0


@dataclass(frozen=True)
class Performance:
    """How one side played. The averages are None if it made no move."""

    accuracy: float | None
    average_loss: float | None
    counts: dict[Judgement, int]


@dataclass(frozen=True)
class Review:
    moves: tuple[ReviewedMove, ...]
    """The main line, null moves included."""

    def performance(self, color: chess.Color) -> Performance:
        moves = [each for each in self.moves if each.color == color and each.move]
        counts = {kind: sum(each.judgement is kind for each in moves) for kind in Judgement}
        if not moves:
            return Performance(None, None, counts)
        # The harmonic mean keeps many easy moves from hiding a few bad ones.
        plain = statistics.fmean(each.accuracy for each in moves)
        harmonic = statistics.harmonic_mean([max(each.accuracy, LEAST_ACCURACY) for each in moves])
        average_loss = statistics.fmean(each.centipawns_lost for each in moves)
        return Performance((plain + harmonic) / 2, average_loss, counts)


def capped_centipawns(score: Score) -> int:
    return min(max(score.centipawns, -DECISIVE_CENTIPAWNS), DECISIVE_CENTIPAWNS)


def winning_chances(score: Score) -> float:
    """From 0 to 100, in games between people.

    >>> round(winning_chances(Score(centipawns=0))), round(winning_chances(Score(centipawns=300)))
    (50, 75)
    """
    return 100 / (1 + math.exp(-LOGITS_PER_CENTIPAWN * capped_centipawns(score)))


def review_game(
    game: chess.pgn.Game,
    analyst: Analyst,
    limits: Limits,
    on_position: Callable[[int], object] = lambda _: None,
) -> Review:
    """Review the main line. `on_position` is told how many moves are left to review.

    It goes backwards, so that each search gains from what the later ones left in the hash table.
    """
    board = game.end().board()
    if not board.move_stack:
        return Review(())
    analyst.new_game()
    moves = []
    last = DRAWN if draw_to_claim(board) else _best_line(board, analyst, limits, DRAWN).score
    after = for_white(last, board.turn)
    while board.move_stack:
        on_position(len(board.move_stack))
        move = board.pop()
        line = _best_line(board, analyst, limits, for_white(after, board.turn))
        is_rival = bool(move) and line.moves[:1] != (move,)
        better = line.moves[:BETTER_LINE_PLIES] if is_rival else ()
        before = for_white(line.score, board.turn)
        moves.append(
            ReviewedMove(
                move=move,
                color=board.turn,
                number=board.fullmove_number,
                san=board.san(move),
                before=before,
                after=after,
                better=better,
                better_san=board.san(better[0]) if better else None,
            )
        )
        after = before
    return Review(tuple(reversed(moves)))


def _best_line(board: chess.Board, analyst: Analyst, limits: Limits, otherwise: Score) -> Line:
    """A null move out of check leaves a position that cannot be searched: it scores `otherwise`."""
    if board.was_into_check() or board.kings.bit_count() < len(chess.COLORS):
        return Line(moves=(), score=otherwise)
    return analyst.analyse(board, limits).lines[0]
