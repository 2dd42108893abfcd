"""A position with the last few moves that led to it, which is where people look first."""

from plywise.engine.board.making import make_move
from plywise.engine.board.moves import NO_MOVE, Move
from plywise.engine.board.position import Position
from plywise.engine.jit import U16, Array, array, copy_struct, inline, kernel, struct

MEMORY = 8  # plies
SLOTS = MEMORY + 1


@struct
class Story:
    plies: int  # since its start
    known: int  # how many of the last plies may be asked about
    positions: Array[Position] = array(SLOTS)  # a ring
    moves: Array[U16] = array(SLOTS)  # the one played from each


@kernel
def retell(story: Story, start: Position, moves: Array[U16], plies: int) -> None:
    copy_struct(story.positions[0], start)
    for ply in range(plies):
        story.moves[ply % SLOTS] = moves[ply]
        make_move(story.positions[ply % SLOTS], moves[ply], story.positions[(ply + 1) % SLOTS])
    story.plies, story.known = plies, min(plies, MEMORY)


@inline
def position_ago(story: Story, plies: int) -> Position:
    """`plies` is at most `story.known`."""
    return story.positions[(story.plies - plies) % SLOTS]


@inline
def move_ago(story: Story, plies: int) -> Move:
    """1 is the opponent's last move. NO_MOVE if it is not known."""
    return story.moves[(story.plies - plies) % SLOTS] if plies <= story.known else NO_MOVE
