"""What alpha-beta keeps while it searches."""

from plywise.engine.jit import I16, I32, Array, Atomic, array, struct
from plywise.engine.strategies.kernels.scratch import MOST_MOVES

# Ordering knows a move by its remainder, its slot. Moves that share one only spoil the order.
SLOTS = 4093
NO_SLOT = 0
LONGEST_LINE = 256


@struct
class TableEntry:
    """What a search to `depth` found: the score lies between `lower` and `upper`."""

    key: int
    lower: float
    upper: float
    best: I32  # a slot
    depth: I16
    is_proven: bool  # the bounds rest on no evaluation, so they hold for deeper searches too


@struct
class PlyMoves:
    """One ply of the line that is being searched."""

    moves: Array[int] = array(MOST_MOVES)


@struct
class SearchInfo:
    me: int  # the player at the root
    last_depth: int  # 0, or less to search on to quiet positions
    shuffles_root: bool
    uses_table: bool
    uses_killers: bool
    uses_history: bool
    is_proving: bool  # a proof may rest on a deeper search than it would have made itself
    salt: int  # changes every key, which empties the table
    stop: Atomic
    nodes: int
    leaves: int
    evaluations: int  # how often the evaluation stood in for the truth
    best_move: int
    history: Array[Array[int]] = array(2, SLOTS + 1)  # by side: how much refuting a move has done
    killers: Array[int] = array(LONGEST_LINE)  # by ply: the slot that last refuted a line
    older_killers: Array[int] = array(LONGEST_LINE)
    table: Array[TableEntry]  # a power of two of them
    frames: Array[PlyMoves]
