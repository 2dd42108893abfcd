"""Nine Men's Morris.

Each player places nine men, then slides them along the lines, and with three left may fly to any
point. Closing a mill (or two at once) removes one enemy man, from a mill only if all are in mills.
A player with two men, or with no move, loses. A third repetition draws, and so do 50 moves each
without a mill.

A move's three digits are its start, its end and the man removed, with NOWHERE for those it lacks.
"""

from itertools import pairwise

from plywise.engine.games.boards import point_set
from plywise.engine.games.rules.common import (
    EMPTY_KEY,
    NOBODY,
    drop_ranks,
    has,
    insert_ranked,
    is_third_time,
    mixed,
    nth_bit,
    reward,
)
from plywise.engine.jit import (
    U8,
    Array,
    array,
    bit,
    grid,
    inline,
    kernel,
    lowest_bit,
    popcount,
    shl,
    struct,
    table,
    without_lowest_bit,
)
from plywise.engine.jit.random import random_below
from plywise.engine.strategies.kernels.scratch import GameScratch, utility_of

WHITE, BLACK = 0, 1
MEN, FLYING_MEN = 9, 3
QUIET_PLIES = 100
POINTS, NOWHERE, BASE = 24, 24, 32
BYTE = 256
BUCKETS = 509

NAMES = "a7 d7 g7 b6 d6 f6 c5 d5 e5 a4 b4 c4 e4 f4 g4 c3 d3 e3 b2 d2 f2 a1 d1 g1".split()  # noqa: SIM905
# Read along the rows or down the columns, every three points in turn make a line.
_LINES = [
    order[start : start + 3]
    for order in (list(range(POINTS)), sorted(range(POINTS), key=NAMES.__getitem__))
    for start in range(0, POINTS, 3)
]
# There are just 64 slides, so a set of them is one word.
_SLIDES = sorted(link[::way] for line in _LINES for link in pairwise(line) for way in (1, -1))
ALL_POINTS = point_set(range(POINTS))
MILLS = table(map(point_set, _LINES))
MILLS_THROUGH = grid(
    [point_set(line) for line in _LINES if point in line] for point in range(POINTS)
)
SLIDES = table(start + BASE * end for start, end in _SLIDES)


def _slides_by_byte(side: int) -> Array[int]:
    """For each byte of a set of points, the slides that start (side 0) or end (side 1) in it."""
    rows = [[0], [0], [0]]
    for point in range(POINTS):
        slides = point_set(n for n, slide in enumerate(_SLIDES) if slide[side] == point)
        rows[point // 8] += [each | slides for each in rows[point // 8]]
    return table(slides for row in rows for slides in row)


STARTING, ENDING = _slides_by_byte(0), _slides_by_byte(1)


@struct
class MorrisBoard:
    men: Array[int] = array(2)
    unplaced: int  # of both players together
    player: int
    quiet_plies: int  # since the last placement or mill
    earlier: Array[int] = array(QUIET_PLIES)  # `men_of` the positions since then
    tallies: Array[U8] = array(BUCKETS)  # of `earlier`, by remainder: a quick test for repetition


@inline
def mover(board: MorrisBoard) -> int:
    return board.player


@inline
def is_over(board: MorrisBoard) -> bool:
    if board.quiet_plies >= QUIET_PLIES or has_lost(board):
        return True
    may_repeat = board.tallies[men_of(board) % BUCKETS] >= 2
    return may_repeat and is_third_time(men_of(board), board.earlier, board.quiet_plies)


@kernel
def list_moves(board: MorrisBoard, moves: Array[int]) -> int:
    count = 0
    if is_sliding(board):
        slides = slides_of(board, board.player)
        while slides:
            count = add_moves(board, moves, count, SLIDES[lowest_bit(slides)])
            slides = without_lowest_bit(slides)
        return count
    starts = bit(NOWHERE) if board.unplaced else board.men[board.player]
    while starts:
        ends = empty_points(board)
        while ends:
            count = add_moves(board, moves, count, lowest_bit(starts) + BASE * lowest_bit(ends))
            ends = without_lowest_bit(ends)
        starts = without_lowest_bit(starts)
    return count


@inline
def add_moves(board: MorrisBoard, moves: Array[int], count: int, path: int) -> int:
    victims = victims_of(board, path)
    while victims:
        moves[count] = path + BASE * BASE * lowest_bit(victims)
        count, victims = count + 1, without_lowest_bit(victims)
    return count


@inline
def random_move(board: MorrisBoard, scratch: GameScratch) -> int:
    """A random path, and then a random victim if it closes a mill. No list is made."""
    if is_sliding(board):
        path = SLIDES[random_member(slides_of(board, board.player), scratch)]
    else:
        start = NOWHERE if board.unplaced else random_member(board.men[board.player], scratch)
        path = start + BASE * random_member(empty_points(board), scratch)
    victims = victims_of(board, path)
    return path + BASE * BASE * (
        NOWHERE if has(victims, NOWHERE) else random_member(victims, scratch)
    )


@inline
def play(board: MorrisBoard, move: int) -> None:
    if board.unplaced or removes(move):
        for ply in range(board.quiet_plies):
            board.tallies[board.earlier[ply] % BUCKETS] = 0
        board.quiet_plies = 0
    else:
        board.tallies[men_of(board) % BUCKETS] += 1
        board.earlier[min(board.quiet_plies, QUIET_PLIES - 1)] = men_of(board)
        board.quiet_plies = min(board.quiet_plies + 1, QUIET_PLIES)
    board.men[board.player] = men_after(board, move)
    board.player = 1 - board.player
    board.men[board.player] &= ~bit(move // BASE // BASE)
    board.unplaced = max(board.unplaced - 1, 0)


@inline
def utility(board: MorrisBoard, player: int) -> float:
    return reward(1 - board.player if has_lost(board) else NOBODY, player)


@inline
def key_of(board: MorrisBoard) -> int:
    key = mixed(mixed(mixed(EMPTY_KEY, board.player), board.unplaced), men_of(board))
    for ply in range(board.quiet_plies):
        key = mixed(key, board.earlier[ply])
    return key


@inline
def evaluate(board: MorrisBoard, player: int) -> float:
    """Men, then room to move."""
    men = strength(board, player) - strength(board, 1 - player)
    room = popcount(slides_of(board, player)) - popcount(slides_of(board, 1 - player))
    return utility_of((men + room / 16) / 2)


@kernel
def list_features(board: MorrisBoard, features: Array[int]) -> int:
    """Whose turn it is, whether men are being placed, whether a mill can be closed, and the men."""
    can_close = False
    for index in range(len(MILLS)):
        own, gap = board.men[board.player], MILLS[index] & empty_points(board)
        if gap and popcount(MILLS[index] & own) == 2:
            slides = slides_by(STARTING, own & ~MILLS[index]) & slides_by(ENDING, gap)
            can_close = can_close or slides != 0 or not is_sliding(board)
    features[0] = board.player
    features[1] = board.unplaced > 0
    features[2] = can_close
    features[3] = strength(board, WHITE)
    features[4] = strength(board, BLACK)
    return 5


@kernel
def promising_moves(board: MorrisBoard, moves: Array[int]) -> int:
    """Those that close a mill first."""
    count = list_moves(board, moves)
    for index in range(count):
        insert_ranked(moves, index, moves[index], int(removes(moves[index])))
    return drop_ranks(moves, count)


@kernel
def playout_move(board: MorrisBoard, scratch: GameScratch) -> int:
    """Close a mill if possible."""
    count, closing = list_moves(board, scratch.moves), 0
    for index in range(count):
        if removes(scratch.moves[index]):
            scratch.moves[closing] = scratch.moves[index]
            closing += 1
    return scratch.moves[random_below(scratch.random, closing or count)]


@inline
def removes(move: int) -> bool:
    return move // BASE // BASE != NOWHERE


@inline
def men_of(board: MorrisBoard) -> int:
    return board.men[WHITE] | shl(board.men[BLACK], POINTS)


@inline
def men_after(board: MorrisBoard, path: int) -> int:
    return board.men[board.player] & ~bit(path % BASE) | bit(path // BASE % BASE)


@inline
def empty_points(board: MorrisBoard) -> int:
    return ALL_POINTS & ~(board.men[WHITE] | board.men[BLACK])


@inline
def strength(board: MorrisBoard, player: int) -> int:
    return popcount(board.men[player]) + (board.unplaced + player) // 2


@inline
def is_sliding(board: MorrisBoard) -> bool:
    return board.unplaced == 0 and popcount(board.men[board.player]) != FLYING_MEN


@inline
def has_lost(board: MorrisBoard) -> bool:
    is_blocked = is_sliding(board) and slides_of(board, board.player) == 0
    return is_blocked or strength(board, board.player) < FLYING_MEN


@inline
def slides_of(board: MorrisBoard, player: int) -> int:
    return slides_by(STARTING, board.men[player]) & slides_by(ENDING, empty_points(board))


@inline
def slides_by(by_byte: Array[int], points: int) -> int:
    first, second, third = points % BYTE, points // BYTE % BYTE, points // BYTE // BYTE
    return by_byte[first] | by_byte[BYTE + second] | by_byte[2 * BYTE + third]


@inline
def victims_of(board: MorrisBoard, path: int) -> int:
    """The men that a path may remove, or else NOWHERE."""
    men, mills = men_after(board, path), MILLS_THROUGH[path // BASE]
    if men & mills[0] != mills[0] and men & mills[1] != mills[1]:
        return bit(NOWHERE)
    return removable(board.men[1 - board.player])


@kernel
def removable(men: int) -> int:
    loose = men
    for index in range(len(MILLS)):
        if men & MILLS[index] == MILLS[index]:
            loose &= ~MILLS[index]
    return loose or men


@inline
def random_member(bits: int, scratch: GameScratch) -> int:
    return nth_bit(bits, random_below(scratch.random, popcount(bits)))
