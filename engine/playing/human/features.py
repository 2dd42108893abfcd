"""The policy's inputs. A feature is a small table of cases, with weights for each case.

The board is always seen from the mover's side. Changing a feature needs a new version of `POLICY`.
"""

import math

from plywise.engine.board.pieces import PIECE_TYPES, PIECES
from plywise.engine.board.squares import FILES, RANKS, SQUARES
from plywise.engine.jit import U16, Array, array, inline, struct, table
from plywise.engine.playing.human.recent_moves import RECENT_PLIES

Feature = Array[int]
MOST_ACTIVE = 128

YES_OR_NO, TYPE, TYPE_OR_NONE, DISTANCE = 2, PIECE_TYPES, PIECE_TYPES + 1, FILES
GRADES = 32  # of a score
PAWNS = 10  # of material at stake, from 0
FEW = 4  # a count: 0, 1, 2 or more
PHASES = 4
OFFSETS = 2 * FILES - 1


class FeatureLayout:
    """Gives each case of each feature a row of weights."""

    def __init__(self) -> None:
        self.rows = 0

    def feature(self, first: int, second: int, third: int = 1) -> Feature:
        start, self.rows = self.rows, self.rows + first * second * third
        return table([start, first, second, third])


OF_MOVE, OF_POSITION = FeatureLayout(), FeatureLayout()

# Where the piece goes.
ORIGIN = OF_MOVE.feature(TYPE, SQUARES)
TARGET = OF_MOVE.feature(TYPE, SQUARES)
STRIDE = OF_MOVE.feature(TYPE, FILES, OFFSETS)  # files crossed, ranks gained
KIND = OF_MOVE.feature(8, PHASES)
ADVANCE = OF_MOVE.feature(TYPE, RANKS, PHASES)
TO_THEIR_KING = OF_MOVE.feature(TYPE, DISTANCE, 3)  # further, as near, nearer
TO_OUR_KING = OF_MOVE.feature(TYPE, DISTANCE, 3)
PAWNS_ON_FILE = OF_MOVE.feature(
    TYPE, 4, 4
)  # none, ours, theirs or both; at the origin and the target
PAWNS_AHEAD = OF_MOVE.feature(TYPE, RANKS, FEW)  # theirs, on the target's file and those beside it
MOBILITY = OF_MOVE.feature(TYPE, 6, 6)  # before and after

# What it takes, risks and threatens.
CAPTURE = OF_MOVE.feature(TYPE, TYPE_OR_NONE, YES_OR_NO)  # and whether it can be taken back
EXCHANGE = OF_MOVE.feature(2 * PAWNS, YES_OR_NO)
GUARDS_AT_ORIGIN = OF_MOVE.feature(TYPE, TYPE_OR_NONE, TYPE_OR_NONE)  # their cheapest, and ours
GUARDS_AT_TARGET = OF_MOVE.feature(TYPE, TYPE_OR_NONE, TYPE_OR_NONE)
CROWD_AT_TARGET = OF_MOVE.feature(FEW, FEW, YES_OR_NO)
CHECK = OF_MOVE.feature(
    TYPE, 4, YES_OR_NO
)  # none, direct, discovered or double; whether it is safe
ATTACKS = OF_MOVE.feature(
    TYPE, TYPE, 3
)  # a piece: defended, or not, or one that it attacked before
PROTECTS = OF_MOVE.feature(TYPE, TYPE, 3)  # a piece: at peace, attacked, or in danger
ABANDONS = OF_MOVE.feature(TYPE, TYPE, YES_OR_NO)  # and whether that is then in danger
PINS = OF_MOVE.feature(3, PIECES, TYPE)  # the slider, the piece in front, and theirs behind it
AT_RISK = OF_MOVE.feature(PAWNS, PAWNS, YES_OR_NO)  # before and after; whether the mover was
THREATENED = OF_MOVE.feature(PAWNS, PAWNS)  # before and after
NEWLY_THREATENED = OF_MOVE.feature(FEW, FEW)  # their pieces, and ours
KING_PRESSURE = OF_MOVE.feature(TYPE, FEW, FEW)  # squares by their king: attacked, and with support
KING_RELIEF = OF_MOVE.feature(FEW, FEW)  # squares by ours that only it guards, before and after
SPACE = OF_MOVE.feature(9, 9)  # the change in squares that we attack, and that they do

# How it scores.
LINEAR = OF_MOVE.feature(GRADES, YES_OR_NO)  # each also by whether it captures
STATIC = OF_MOVE.feature(GRADES, YES_OR_NO)
ONE_PLY = OF_MOVE.feature(GRADES, YES_OR_NO)
TWO_PLIES = OF_MOVE.feature(GRADES, YES_OR_NO)
OVER_PASSING = OF_MOVE.feature(GRADES, YES_OR_NO)
GAIN_BY_DEPTH = OF_MOVE.feature(GRADES, YES_OR_NO)
THREAT = OF_MOVE.feature(GRADES, YES_OR_NO)
RANK = OF_MOVE.feature(12, 3)  # and whether it mates, is mated, or neither
REPLY = OF_MOVE.feature(
    TYPE_OR_NONE, TYPE_OR_NONE, 3
)  # by what, of what; new, the threat, or at us
REPLY_STRIDE = OF_MOVE.feature(DISTANCE, 3, FEW)  # back, sideways or forward; how much it hurts

# What went before.
NEAR_THEIR_MOVE = OF_MOVE.feature(DISTANCE + 1, DISTANCE, YES_OR_NO)  # the target, and the origin
NEAR_OUR_MOVE = OF_MOVE.feature(DISTANCE + 1, DISTANCE)
ANSWER = OF_MOVE.feature(
    TYPE, 4, 3
)  # attacks the piece that moved, flees it; takes it, or takes back
LAST_MOVED = OF_MOVE.feature(TYPE, RECENT_PLIES // 2 + 1, YES_OR_NO)  # and whether it goes back
DECLINED = OF_MOVE.feature(
    RECENT_PLIES // 2 + 1, TYPE_OR_NONE, 3
)  # for how long; the victim; what changed
REPEATS = OF_MOVE.feature(YES_OR_NO, GRADES // 4)

# The position, whichever move is rated.
PIECE = OF_POSITION.feature(PIECES, SQUARES)
BEST_SCORE = OF_POSITION.feature(GRADES, 1)
LEAD_OF_BEST = OF_POSITION.feature(GRADES, 1)
URGENCY = OF_POSITION.feature(GRADES, YES_OR_NO)  # what passing would lose; whether it is check
BALANCE = OF_POSITION.feature(2 * PAWNS, PHASES)
CASTLING_RIGHTS = OF_POSITION.feature(3, 3, YES_OR_NO)  # ours, theirs, and the mover's color
THEIR_MOVE = OF_POSITION.feature(TYPE_OR_NONE, SQUARES)
THEIR_CAPTURE = OF_POSITION.feature(TYPE_OR_NONE, TYPE_OR_NONE)  # and ours before it


@struct
class ActiveFeatures:
    """The rows of the cases that hold."""

    count: int
    rows: Array[U16] = array(MOST_ACTIVE)


@inline
def add(active: ActiveFeatures, feature: Feature, first: int, second: int, third: int) -> None:
    """A value beyond the feature's cases counts as the nearest one."""
    case = _within(first, feature[1]) * feature[2] + _within(second, feature[2])
    active.rows[active.count] = feature[0] + case * feature[3] + _within(third, feature[3])
    active.count += 1


@inline
def add_pair(active: ActiveFeatures, feature: Feature, first: int, second: int) -> None:
    add(active, feature, first, second, 0)


@inline
def _within(value: int, cases: int) -> int:
    return min(max(value, 0), cases - 1)


@inline
def grade(centipawns: int) -> int:
    """Of an amount from 0 up. Small ones are told apart finely."""
    return int(math.sqrt(max(centipawns, 0)))


@inline
def signed_grade(centipawns: int) -> int:
    size = (grade(abs(centipawns)) + 1) // 2
    return GRADES // 2 + (size if centipawns > 0 else -size)


@inline
def comparison(one: int, other: int) -> int:
    """0, 1 or 2: less, equal or more."""
    return int(one >= other) + int(one > other)
