"""A position with the last few moves that led to it, which is where people look first."""

from plywise.engine.board.making import make_move
from plywise.engine.board.moves import NO_MOVE, Move
from plywise.engine.board.position import Position
from plywise.engine.jit import U16, Array, array, copy_struct, inline, kernel, struct

RECENT_PLIES = 8  # plies
SLOTS = RECENT_PLIES + 1


@struct
class RecentMoves:
    plies: int  # since its start
    known: int  # how many of the last plies may be asked about
    positions: Array[Position] = array(SLOTS)  # a ring
    moves: Array[U16] = array(SLOTS)  # the one played from each


@kernel
def replay(recent: RecentMoves, start: Position, moves: Array[U16], plies: int) -> None:
    copy_struct(recent.positions[0], start)
    for ply in range(plies):
        recent.moves[ply % SLOTS] = moves[ply]
        make_move(recent.positions[ply % SLOTS], moves[ply], recent.positions[(ply + 1) % SLOTS])
    recent.plies, recent.known = plies, min(plies, RECENT_PLIES)


@inline
def position_ago(recent: RecentMoves, plies: int) -> Position:
    """`plies` is at most `recent.known`."""
    return recent.positions[(recent.plies - plies) % SLOTS]


@inline
def move_ago(recent: RecentMoves, plies: int) -> Move:
    """1 is the opponent's last move. NO_MOVE if it is not known."""
    return recent.moves[(recent.plies - plies) % SLOTS] if plies <= recent.known else NO_MOVE
