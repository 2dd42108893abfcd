"""Which set of hidden weights a side uses, by where its own king stands."""

import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.squares import RANKS

# Files a to d of each rank, from the king's own back rank; the last given goes for all beyond.
LAYOUTS = {
    1: ["0000"],
    2: ["0000", "1111"],
    4: ["0011", "2222", "3333"],
    8: ["0123", "4455", "6666", "6666", "7777"],
    16: ["0123", "4567", "89ab", "ccdd", "ccdd", "eeff"],
}


def king_buckets_of(count: int) -> NDArray[np.uint8]:
    """The bucket of each square, as the king's side sees it. Files e to h repeat d to a."""
    ranks = [LAYOUTS[count][min(rank, len(LAYOUTS[count]) - 1)] for rank in range(RANKS)]
    return np.array([int(digit, 16) for half in ranks for digit in half + half[::-1]], np.uint8)
