"""Learning from the engine's own games how likely each score is to win."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from plywise.engine.errors import PlywiseError
from plywise.engine.evaluation.scale import CENTIPAWNS_PER_LOGIT, SCORE_PER_LOGIT, Calibration
from plywise.engine.learning.data.samples import DRAW, LOSS, MAX_LABEL
from plywise.engine.learning.data.shards import read_shard

OUTCOMES = 3
SPREADS = range(20, 600, 2)
EVEN_ODDS = range(20, 1000, 2)
SCORES_PER_BIN = 8


def calibrate(shards: Iterable[Path]) -> Calibration:
    """The calibration under which the games' results are likeliest."""
    bins = 2 * MAX_LABEL // SCORES_PER_BIN + 1
    counts = np.zeros((OUTCOMES, bins))
    for path in shards:
        origin, samples = read_shard(path)
        if "teacher" in origin:
            raise PlywiseError(f"{path} holds a teacher's games, and calibration needs self-play")
        places = np.rint(
            (samples["score"].clip(-MAX_LABEL, MAX_LABEL) + MAX_LABEL) / SCORES_PER_BIN
        )
        np.add.at(counts, (samples["result"] - LOSS, places.astype(int)), 1)
    wins_or_losses = counts.sum() - counts[DRAW - LOSS].sum()
    if not wins_or_losses:
        raise PlywiseError("calibration needs self-play games that were won, and there are none")
    met = counts.any(axis=0)
    centipawns = (np.arange(bins) * SCORES_PER_BIN - MAX_LABEL)[met]
    scores, counts = centipawns * SCORE_PER_LOGIT / CENTIPAWNS_PER_LOGIT, counts[:, met]
    even_odds = np.array(EVEN_ODDS)[:, None]

    def best_for(spread: int) -> tuple[float, int, int]:
        wins, losses = ((1 + np.tanh((s - even_odds) / spread / 2)) / 2 for s in (scores, -scores))
        chances = np.stack([losses, 1 - wins - losses, wins], axis=1).clip(1e-12)
        likelihoods = (np.log(chances) * counts).sum(axis=(1, 2))
        return likelihoods.max(), EVEN_ODDS[likelihoods.argmax()], spread

    _, best_even_odds, best_spread = max(map(best_for, SPREADS))
    return Calibration(best_even_odds, best_spread)
