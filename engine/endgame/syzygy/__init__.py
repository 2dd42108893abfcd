"""Ronald de Man's Syzygy tables, for up to seven men.

`collection` finds the files, and `header` reads one when it is first needed. The rest are kernels:
`probing` settles what the tables leave out, `indexing` turns a position into a number, and
`decoding` finds that number's value. They are compiled apart from the search, which calls a hook.
"""

from plywise.engine.endgame.syzygy.collection import Syzygy
from plywise.engine.endgame.syzygy.layout import (
    BLESSED_LOSS,
    CURSED_WIN,
    DRAW,
    LOSS,
    NO_ANSWER,
    WIN,
    Wdl,
)

__all__ = ["BLESSED_LOSS", "CURSED_WIN", "DRAW", "LOSS", "NO_ANSWER", "WIN", "Syzygy", "Wdl"]
