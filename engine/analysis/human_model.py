"""What the human policy says of a game: the rating it was played at, and who would find a move."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import chess
import numpy as np
from numpy.typing import NDArray

from plywise.engine.errors import PositionError
from plywise.engine.playing.human.policy import shipped_policy
from plywise.engine.playing.human.prediction import PolicyPredictor
from plywise.engine.playing.preparation import LEVELS, loads
from plywise.engine.rules import check_playable

GRID_POINTS = 15
USUAL_RATING, USUAL_SPREAD = 1700, 500  # what is believed of a player before any move
# A game's moves are not independent, so each counts for less than a whole piece of evidence.
WEIGHT_OF_A_MOVE = 0.6
# What the estimate is too high by for a player of the usual rating, who plays better given time.
BIAS, BIAS_WHEN_SLOW, SLOW_GAME_SECONDS = 40, 190, 1200
LEAST_MOVES = 10
ROUNDED_TO = 50


@dataclass(frozen=True)
class PlayedAt:
    rating: int
    error: int
    """One standard deviation."""

    def __str__(self) -> str:
        """A range, since one game is too little for a single figure."""
        return f"{self.rating - self.error} to {self.rating + self.error}"


@dataclass(frozen=True)
class Findability:
    """How many of the people of a rating would play a move.

    >>> Findability(1500, 0.316).sentence("Nf3")
    'About 32% of players rated 1500 would find Nf3.'
    """

    rating: int
    chance: float

    def sentence(self, san: str) -> str:
        percent = round(100 * self.chance)
        share = "Under 1" if percent < 1 else "Over 99" if percent > 99 else f"About {percent}"
        return f"{share}% of players rated {self.rating} would find {san}."


class HumanModel:
    """For one thread at a time. Each board brings the moves that led to it."""

    def __init__(self) -> None:
        loads(LEVELS, None)
        self._predictor = PolicyPredictor(shipped_policy())
        self.ratings = np.linspace(*self._predictor.policy.ratings, GRID_POINTS)

    def finding(self, board: chess.Board, move: chess.Move, rating: float) -> Findability:
        """`board` must be playable."""
        rounded = _rounded(float(np.clip(rating, self.ratings[0], self.ratings[-1])))
        return Findability(rounded, round(self._predictor.chances(board, rounded)[move], 4))

    def played_at(
        self, choices: Iterable[tuple[chess.Board, chess.Move]], game_seconds: float | None = None
    ) -> PlayedAt | None:
        """The rating of whoever made these moves in that much time. None if they are too few."""
        evidence = []
        for board, move in choices:
            try:
                check_playable(board)
            except PositionError:  # after a null move
                continue
            moves, chances = self._predictor.table(board, self.ratings.tolist())
            if move in moves:
                evidence.append(np.log(chances[:, moves.index(move)]))
        bias = BIAS_WHEN_SLOW if (game_seconds or 0) >= SLOW_GAME_SECONDS else BIAS
        return self._believed(np.sum(evidence, 0), bias) if len(evidence) >= LEAST_MOVES else None

    def _believed(self, log_likelihoods: NDArray[np.float64], bias: int) -> PlayedAt:
        """The mean and the spread of the rating, by Bayes's rule."""
        prior = -(((self.ratings - USUAL_RATING) / USUAL_SPREAD) ** 2) / 2
        logarithms = prior + WEIGHT_OF_A_MOVE * log_likelihoods
        beliefs = np.exp(logarithms - logarithms.max())
        mean = float(np.average(self.ratings, weights=beliefs))
        spread = math.sqrt(np.average((self.ratings - mean) ** 2, weights=beliefs))
        return PlayedAt(_rounded(mean - bias), max(_rounded(spread), ROUNDED_TO))


def _rounded(rating: float) -> int:
    return round(rating / ROUNDED_TO) * ROUNDED_TO
