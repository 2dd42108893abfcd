"""Patchwork, by Uwe Rosenberg.

Whoever is behind on the time track moves; on one space, the later to arrive. Either advance past
the other for a button a step, or buy one of the next three patches of the circle, sew it on and
advance by its time. Every sixth space pays the buttons on one's quilt, and the first to five
others sews on a single square. When both are at the end, a score is buttons, 7 for the first full
7 × 7 square, and -2 for each empty square. A tie goes to the first to finish.

Buying and sewing are two moves. Chance deals the circle one patch at a time.
"""

from plywise.engine.games.rules.common import (
    EMPTY_KEY,
    NOBODY,
    drop_ranks,
    has,
    insert_ranked,
    mixed,
    reward,
)
from plywise.engine.games.rules.patches import (
    AREA,
    COST,
    FIRST_SHAPE,
    INCOME,
    LEATHER,
    PATCHES,
    SHAPE_HEIGHT,
    SHAPE_ROWS,
    SHAPE_WIDTH,
    SMALLEST,
    TIME,
)
from plywise.engine.jit import U8, U16, Array, array, bit, inline, kernel, popcount, struct, table
from plywise.engine.jit.random import random_below
from plywise.engine.strategies.game import CHANCE
from plywise.engine.strategies.kernels.scratch import GameScratch, utility_of

SIDE, LAST_SPACE, OFFERED, NO_PATCH = 9, 53, 3, -1
FIRST_BUTTONS, BONUS, BONUS_SIDE, EMPTY_COST = 5, 7, 7, 2
PAYDAY_GAP = 6  # the first is at 5
LEATHER_SPACES = table([20, 26, 32, 44, 50])
# A quilt's rows, and each row's bits, are numbered from 1, inside a frame that counts as filled.
FRAME, FULL_ROW = 1 | 1 << SIDE + 1, (1 << SIDE + 2) - 1
# A move is ADVANCE; DEAL or BUY and a patch; or SEW and the digits column, row and shape.
ADVANCE, DEAL, BUY, SEW, BASE = 0, 64, 128, 256, 16
SEWINGS_SEARCHED = 3
SPACE_WORTH = 1.9  # points that a player typically makes of one space on the track


@struct
class PlayerBoard:
    rows: Array[U16] = array(SIDE + 2)
    buttons: int
    income: int
    space: int


@struct
class PatchworkBoard:
    sides: Array[PlayerBoard] = array(2)
    circle: Array[U8] = array(PATCHES)  # from the token on
    circle_size: int
    undealt: int  # a bit for each patch
    player: int
    in_hand: int  # the patch that has been bought and is to be sewn on
    leathers_due: int
    bonus_holder: int
    first_home: int


@inline
def mover(board: PatchworkBoard) -> int:
    return CHANCE if board.undealt else board.player


@inline
def is_over(board: PatchworkBoard) -> bool:
    return board.sides[board.player].space == LAST_SPACE and board.leathers_due == 0


@kernel
def list_moves(board: PatchworkBoard, moves: Array[int]) -> int:
    side, count = board.sides[board.player], 0
    if board.undealt:
        for patch in range(PATCHES):
            moves[count] = DEAL + patch
            count += has(board.undealt, patch)
        return count
    if is_sewing(board):
        return add_sewings(side, LEATHER if board.leathers_due else board.in_hand, moves, 0, False)
    for place in range(min(OFFERED, board.circle_size)):
        patch = board.circle[place]
        if COST[patch] <= side.buttons and add_sewings(side, patch, moves, count, True) > count:
            moves[count] = BUY + patch
            count += 1
    moves[count] = ADVANCE
    return count + 1


@kernel
def add_sewings(
    side: PlayerBoard, patch: int, moves: Array[int], count: int, just_one: bool
) -> int:
    for shape in range(FIRST_SHAPE[patch], FIRST_SHAPE[patch + 1]):
        for row in range(1, SIDE + 2 - SHAPE_HEIGHT[shape]):
            for column in range(1, SIDE + 2 - SHAPE_WIDTH[shape]):
                if overlap(side, shape, column, row) == 0:
                    moves[count] = SEW + column + BASE * (row + BASE * shape)
                    count += 1
                    if just_one:
                        return count
    return count


@inline
def overlap(side: PlayerBoard, shape: int, column: int, row: int) -> int:
    """How many filled squares a shape would cover."""
    squares = 0
    for down in range(SHAPE_HEIGHT[shape]):
        squares += popcount(side.rows[row + down] & SHAPE_ROWS[shape][down] << column)
    return squares


@kernel
def play(board: PatchworkBoard, move: int) -> None:
    side, rival = board.sides[board.player], board.sides[1 - board.player]
    if move >= SEW:
        sew(board, side, move - SEW)
    elif move >= BUY:
        buy(board, side, move - BUY)
    elif move >= DEAL:
        board.undealt ^= bit(move - DEAL)
        board.circle[board.circle_size] = move - DEAL
        board.circle[board.circle_size + 1] = SMALLEST  # the token stands just after it
        board.circle_size += 1 if board.undealt else 2
    else:
        steps = min(rival.space + 1, LAST_SPACE) - side.space
        side.buttons += steps
        advance(board, steps)
    board.leathers_due = min(board.leathers_due, empty_squares(side))
    if not is_sewing(board) and side.space > rival.space:
        board.player = 1 - board.player


@inline
def buy(board: PatchworkBoard, side: PlayerBoard, patch: int) -> None:
    """The patches that the token passes over go to the back."""
    side.buttons -= COST[patch]
    board.in_hand, front = patch, NO_PATCH
    while front != patch:
        front = board.circle[0]
        for place in range(1, board.circle_size):
            board.circle[place - 1] = board.circle[place]
        board.circle[board.circle_size - 1] = front
    board.circle_size -= 1


@inline
def sew(board: PatchworkBoard, side: PlayerBoard, sewing: int) -> None:
    shape, row = sewing // BASE // BASE, sewing // BASE % BASE
    for down in range(SHAPE_HEIGHT[shape]):
        side.rows[row + down] |= SHAPE_ROWS[shape][down] << sewing % BASE
    if board.bonus_holder == NOBODY and has_bonus_square(side):
        board.bonus_holder = board.player
    if board.leathers_due:
        board.leathers_due -= 1
    else:
        patch, board.in_hand = board.in_hand, NO_PATCH
        side.income += INCOME[patch]
        advance(board, TIME[patch])


@kernel
def advance(board: PatchworkBoard, steps: int) -> None:
    side = board.sides[board.player]
    furthest = max(side.space, board.sides[1 - board.player].space)
    paydays = paydays_left(side)
    side.space = min(side.space + steps, LAST_SPACE)
    side.buttons += side.income * (paydays - paydays_left(side))
    for index in range(len(LEATHER_SPACES)):
        board.leathers_due += furthest < LEATHER_SPACES[index] <= side.space
    if side.space == LAST_SPACE and board.first_home == NOBODY:
        board.first_home = board.player


@inline
def has_bonus_square(side: PlayerBoard) -> bool:
    for top in range(1, SIDE + 2 - BONUS_SIDE):
        filled = FULL_ROW
        for row in range(top, top + BONUS_SIDE):
            filled &= side.rows[row]
        for left in range(1, SIDE + 2 - BONUS_SIDE):
            if popcount(filled & (bit(BONUS_SIDE) - 1) << left) == BONUS_SIDE:
                return True
    return False


@inline
def utility(board: PatchworkBoard, player: int) -> float:
    lead = score(board, 0) - score(board, 1)
    return reward(0 if lead > 0 else 1 if lead < 0 else board.first_home, player)


@kernel
def score(board: PatchworkBoard, player: int) -> int:
    side, bonus = board.sides[player], BONUS if board.bonus_holder == player else 0
    return side.buttons + bonus - EMPTY_COST * empty_squares(side)


@kernel
def key_of(board: PatchworkBoard) -> int:
    key = mixed(mixed(mixed(EMPTY_KEY, board.player), board.in_hand), board.leathers_due)
    key = mixed(mixed(key, board.bonus_holder), board.first_home)
    for place in range(board.circle_size):
        key = mixed(key, board.circle[place])
    for player in range(2):
        side = board.sides[player]
        key = mixed(mixed(mixed(key, side.buttons), side.income), side.space)
        for row in range(1, SIDE + 1):
            key = mixed(key, side.rows[row])
    return key


@kernel
def evaluate(board: PatchworkBoard, player: int) -> float:
    """The score, the buttons still to be paid, and the time left."""
    lead = 0.0
    for each in range(2):
        side = board.sides[each]
        prospects = side.income * paydays_left(side) + SPACE_WORTH * (LAST_SPACE - side.space)
        lead += (score(board, each) + prospects) * (1 if each == player else -1)
    return utility_of(lead / 10)


@inline
def is_quiet(board: PatchworkBoard) -> bool:
    return not is_sewing(board)


@kernel
def list_features(board: PatchworkBoard, features: Array[int]) -> int:
    """The first player's lead in buttons, in buttons to come, in empty squares and in time."""
    first, second = board.sides[0], board.sides[1]
    features[0] = first.buttons - second.buttons
    features[1] = first.income * paydays_left(first) - second.income * paydays_left(second)
    features[2] = empty_squares(first) - empty_squares(second)
    features[3] = first.space - second.space
    return 4


@kernel
def promising_moves(board: PatchworkBoard, moves: Array[int]) -> int:
    """The bargains first. Of the ways to sew a patch on, only the few snuggest."""
    side, count = board.sides[board.player], list_moves(board, moves)
    most = SEWINGS_SEARCHED if is_sewing(board) else count
    for index in range(count):
        move = moves[index]
        priority = snugness(side, move - SEW) if move >= SEW else bargain(side, move)
        insert_ranked(moves, min(index, most), move, priority)
    return drop_ranks(moves, min(count, most))


@inline
def playout_move(board: PatchworkBoard, scratch: GameScratch) -> int:
    """The likelier of two random promising moves."""
    count = promising_moves(board, scratch.moves)
    return scratch.moves[
        min(random_below(scratch.random, count), random_below(scratch.random, count))
    ]


@inline
def snugness(side: PlayerBoard, sewing: int) -> int:
    """The edges that would touch filled squares or the frame; then nearness to one corner."""
    column, row, shape = sewing % BASE, sewing // BASE % BASE, sewing // BASE // BASE
    edges = overlap(side, shape, column - 1, row) + overlap(side, shape, column + 1, row)
    edges += overlap(side, shape, column, row - 1) + overlap(side, shape, column, row + 1)
    return edges * SIDE + 2 * SIDE - column - row


@inline
def bargain(side: PlayerBoard, move: int) -> int:
    """Tenths of a point for each space that the move takes. Advancing earns a button a space."""
    if move == ADVANCE:
        return 10
    patch = move - BUY
    gain = EMPTY_COST * AREA[patch] + INCOME[patch] * paydays_left(side) - COST[patch]
    return max(10 * gain // max(min(TIME[patch], LAST_SPACE - side.space), 1), 0)


@inline
def is_sewing(board: PatchworkBoard) -> bool:
    return board.in_hand != NO_PATCH or board.leathers_due > 0


@inline
def paydays_left(side: PlayerBoard) -> int:
    return (LAST_SPACE + 1) // PAYDAY_GAP - (side.space + 1) // PAYDAY_GAP


@kernel
def empty_squares(side: PlayerBoard) -> int:
    count = 0
    for row in range(1, SIDE + 1):
        count += popcount(side.rows[row] ^ FULL_ROW)
    return count
