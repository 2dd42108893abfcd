"""All that the policy may notice. A cue is a small table of cases, with weights for each case.

The board is always seen from the mover's side. Changing a cue needs a new version of `POLICY`.
"""

import math

from plywise.engine.board.pieces import PIECE_TYPES, PIECES
from plywise.engine.board.squares import FILES, RANKS, SQUARES
from plywise.engine.jit import U16, Array, array, inline, struct, table
from plywise.engine.playing.human.recent_moves import MEMORY

Cue = Array[int]
MOST_NOTED = 128

YES_OR_NO, TYPE, TYPE_OR_NONE, DISTANCE = 2, PIECE_TYPES, PIECE_TYPES + 1, FILES
GRADES = 32  # of a score
PAWNS = 10  # of material at stake, from 0
FEW = 4  # a count: 0, 1, 2 or more
PHASES = 4
OFFSETS = 2 * FILES - 1


class Layout:
    """Gives each case of each cue a row of weights."""

    def __init__(self) -> None:
        self.rows = 0

    def cue(self, first: int, second: int, third: int = 1) -> Cue:
        start, self.rows = self.rows, self.rows + first * second * third
        return table([start, first, second, third])


OF_MOVE, OF_POSITION = Layout(), Layout()

# Where the piece goes.
ORIGIN = OF_MOVE.cue(TYPE, SQUARES)
TARGET = OF_MOVE.cue(TYPE, SQUARES)
STRIDE = OF_MOVE.cue(TYPE, FILES, OFFSETS)  # files crossed, ranks gained
KIND = OF_MOVE.cue(8, PHASES)
ADVANCE = OF_MOVE.cue(TYPE, RANKS, PHASES)
TO_THEIR_KING = OF_MOVE.cue(TYPE, DISTANCE, 3)  # further, as near, nearer
TO_OUR_KING = OF_MOVE.cue(TYPE, DISTANCE, 3)
PAWNS_ON_FILE = OF_MOVE.cue(TYPE, 4, 4)  # none, ours, theirs or both; at the origin and the target
PAWNS_AHEAD = OF_MOVE.cue(TYPE, RANKS, FEW)  # theirs, on the target's file and those beside it
MOBILITY = OF_MOVE.cue(TYPE, 6, 6)  # before and after

# What it takes, risks and threatens.
CAPTURE = OF_MOVE.cue(TYPE, TYPE_OR_NONE, YES_OR_NO)  # and whether it can be taken back
EXCHANGE = OF_MOVE.cue(2 * PAWNS, YES_OR_NO)
GUARDS_AT_ORIGIN = OF_MOVE.cue(TYPE, TYPE_OR_NONE, TYPE_OR_NONE)  # their cheapest, and ours
GUARDS_AT_TARGET = OF_MOVE.cue(TYPE, TYPE_OR_NONE, TYPE_OR_NONE)
CROWD_AT_TARGET = OF_MOVE.cue(FEW, FEW, YES_OR_NO)
CHECK = OF_MOVE.cue(TYPE, 4, YES_OR_NO)  # none, direct, discovered or double; whether it is safe
ATTACKS = OF_MOVE.cue(TYPE, TYPE, 3)  # a piece: defended, or not, or one that it attacked before
PROTECTS = OF_MOVE.cue(TYPE, TYPE, 3)  # a piece: at peace, attacked, or in danger
ABANDONS = OF_MOVE.cue(TYPE, TYPE, YES_OR_NO)  # and whether that is then in danger
PINS = OF_MOVE.cue(3, PIECES, TYPE)  # the slider, the piece in front, and theirs behind it
AT_RISK = OF_MOVE.cue(PAWNS, PAWNS, YES_OR_NO)  # before and after; whether the mover was
THREATENED = OF_MOVE.cue(PAWNS, PAWNS)  # before and after
NEWLY_THREATENED = OF_MOVE.cue(FEW, FEW)  # their pieces, and ours
KING_PRESSURE = OF_MOVE.cue(TYPE, FEW, FEW)  # squares by their king: attacked, and with support
KING_RELIEF = OF_MOVE.cue(FEW, FEW)  # squares by ours that only it guards, before and after
SPACE = OF_MOVE.cue(9, 9)  # the change in squares that we attack, and that they do

# How it scores.
GLANCE = OF_MOVE.cue(GRADES, YES_OR_NO)  # each also by whether it captures
STATIC = OF_MOVE.cue(GRADES, YES_OR_NO)
ONE_PLY = OF_MOVE.cue(GRADES, YES_OR_NO)
TWO_PLIES = OF_MOVE.cue(GRADES, YES_OR_NO)
OVER_PASSING = OF_MOVE.cue(GRADES, YES_OR_NO)
SECOND_THOUGHTS = OF_MOVE.cue(GRADES, YES_OR_NO)
THREAT = OF_MOVE.cue(GRADES, YES_OR_NO)
RANK = OF_MOVE.cue(12, 3)  # and whether it mates, is mated, or neither
REPLY = OF_MOVE.cue(TYPE_OR_NONE, TYPE_OR_NONE, 3)  # by what, of what; new, the threat, or at us
REPLY_STRIDE = OF_MOVE.cue(DISTANCE, 3, FEW)  # back, sideways or forward; how much it hurts

# What went before.
NEAR_THEIR_MOVE = OF_MOVE.cue(DISTANCE + 1, DISTANCE, YES_OR_NO)  # the target, and the origin
NEAR_OUR_MOVE = OF_MOVE.cue(DISTANCE + 1, DISTANCE)
ANSWER = OF_MOVE.cue(TYPE, 4, 3)  # attacks the piece that moved, flees it; takes it, or takes back
LAST_MOVED = OF_MOVE.cue(TYPE, MEMORY // 2 + 1, YES_OR_NO)  # and whether it goes back
DECLINED = OF_MOVE.cue(MEMORY // 2 + 1, TYPE_OR_NONE, 3)  # for how long; the victim; what changed
REPEATS = OF_MOVE.cue(YES_OR_NO, GRADES // 4)

# The position, whichever move is weighed.
PIECE = OF_POSITION.cue(PIECES, SQUARES)
BEST_SCORE = OF_POSITION.cue(GRADES, 1)
LEAD_OF_BEST = OF_POSITION.cue(GRADES, 1)
URGENCY = OF_POSITION.cue(GRADES, YES_OR_NO)  # what passing would lose; whether it is check
BALANCE = OF_POSITION.cue(2 * PAWNS, PHASES)
CASTLING_RIGHTS = OF_POSITION.cue(3, 3, YES_OR_NO)  # ours, theirs, and the mover's color
THEIR_MOVE = OF_POSITION.cue(TYPE_OR_NONE, SQUARES)
THEIR_CAPTURE = OF_POSITION.cue(TYPE_OR_NONE, TYPE_OR_NONE)  # and ours before it


@struct
class Noted:
    """The rows of the cases that hold."""

    count: int
    rows: Array[U16] = array(MOST_NOTED)


@inline
def note(noted: Noted, cue: Cue, first: int, second: int, third: int) -> None:
    """A value beyond the cue's cases counts as the nearest one."""
    case = _within(first, cue[1]) * cue[2] + _within(second, cue[2])
    noted.rows[noted.count] = cue[0] + case * cue[3] + _within(third, cue[3])
    noted.count += 1


@inline
def note_pair(noted: Noted, cue: Cue, first: int, second: int) -> None:
    note(noted, cue, first, second, 0)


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
