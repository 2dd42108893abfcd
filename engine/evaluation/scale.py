"""What an evaluation means.

Inside the engine a score is the log-odds of the game's outcome, times `SCORE_PER_LOGIT`. Users
see centipawns, scaled so that 100 wins half of the engine's games against itself.
"""

import math
from dataclasses import dataclass

SCORE_PER_LOGIT = 400
# How a label in centipawns is read as log-odds, unless training is told otherwise.
CENTIPAWNS_PER_LOGIT = 160
PER_MILLE = 1000


@dataclass(frozen=True)
class Calibration:
    """The chance of a win is the logistic function of (score - even_odds) / spread."""

    even_odds: float = 100 * SCORE_PER_LOGIT / CENTIPAWNS_PER_LOGIT
    spread: float = 100.0
    stockfish_centipawns: float = 135.0
    """What Stockfish scores where these weights score 100. Reviews judge moves on its scale."""

    def with_odds_of(self, other: "Calibration") -> "Calibration":
        """For the same weights, so a score stays worth as much on Stockfish's scale.

        >>> Calibration(200, 100, 120).with_odds_of(Calibration(300, 150))
        Calibration(even_odds=300, spread=150, stockfish_centipawns=180.0)
        """
        stockfish = self.stockfish_centipawns * other.even_odds / self.even_odds
        return Calibration(other.even_odds, other.spread, stockfish)

    def centipawns(self, score: int) -> int:
        return round(100 * score / self.even_odds)

    def win_draw_loss(self, score: int) -> tuple[int, int, int]:
        wins, losses = (round(PER_MILLE * self._win_chance(s)) for s in (score, -score))
        return wins, PER_MILLE - wins - losses, losses

    def _win_chance(self, score: int) -> float:
        return (1 + math.tanh((score - self.even_odds) / self.spread / 2)) / 2
