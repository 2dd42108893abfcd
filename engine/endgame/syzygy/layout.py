"""A table as the kernels see it. Its arrays are the mapped file's own, but for the symbols'."""

from plywise.engine.board.pieces import COLORS
from plywise.engine.jit import U8, U16, Array, array, struct

MOST_MEN = 7
LONGEST_CODE = 32  # bits

# Win, draw or loss for the side to move, just after a capture or a pawn move.
Wdl = int
LOSS, BLESSED_LOSS, DRAW, CURSED_WIN, WIN = range(-2, 3)  # the fifty-move rule draws the inner two
RESULTS = 5
# Answers that no distance can equal.
NO_ANSWER, DAMAGED = 2**20, 2**20 + 1

# The men whose squares decide how the board is mirrored, and are indexed together.
LEADING_PAWNS, THREE_UNIQUE_MEN, TWO_KINGS = range(3)


@struct
class Group:
    """Like men. Their placement, numbered, is multiplied by `factor` in the index."""

    piece: int
    factor: int


@struct
class Stream:
    """Compressed values: blocks of Huffman codes, for symbols that stand for runs of values."""

    constant: int  # the only value, if there are no blocks
    block_bytes: int
    blocks: Array[U8]  # up to the end of the file
    last_in_block: Array[U16]  # how many values each block holds, less one
    span: int
    sparse_index: Array[U16]  # in threes: a block's number in two halves, and a place in it
    shortest_code: int
    # By a code's length: the least such code, padded to LONGEST_CODE bits, and its symbol.
    first_code: Array[int] = array(LONGEST_CODE + 1)
    first_symbol: Array[int] = array(LONGEST_CODE + 1)
    # A symbol is a pair of symbols, or else one value, which is then its `left`.
    run_length: Array[U16]
    left: Array[U16]
    right: Array[U16]


@struct
class Scale:
    """How a DTZ file stores the distances of one result."""

    plies_per_unit: int
    distances: Array[U16]  # by stored value; empty if that is the distance itself


@struct
class Part:
    """The positions with one side to move, and with the leading pawn, if any, on one file."""

    is_stored: bool
    leaders: int  # how many of the groups are indexed together
    group_count: int
    groups: Array[Group] = array(MOST_MEN)
    stream: Stream
    scales: Array[Scale] = array(RESULTS)


@struct
class Table:
    is_open: bool
    is_damaged: bool
    material: int  # with White as the file has it
    lead: int
    parts: Array[Part]  # by the leading pawn's file, then by the side to move


PARTS_PER_FILE = COLORS
