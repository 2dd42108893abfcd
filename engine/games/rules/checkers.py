"""English checkers (American checkers, draughts).

Captures are compulsory, though any may be chosen, and go on while they can. Men move and capture
forwards only, kings one step either way, and crowning ends the move. A player who cannot move
loses. A third repetition draws, and so do 40 moves each without a capture or a man's move.

Squares have their standard numbers, 1 to 32 from Black's side, which is drawn at the top. A move
is the squares that the piece stands on, as the digits of a number, the first one lowest.
"""

import math

from plywise.engine.games.boards import point_set
from plywise.engine.games.rules.common import EMPTY_KEY, NOBODY, has, is_third_time, mixed, reward
from plywise.engine.jit import (
    F32,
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
    shr,
    struct,
    table,
    without_lowest_bit,
)
from plywise.engine.jit.random import random_below
from plywise.engine.strategies.kernels.scratch import GameScratch, utility_of

BLACK, WHITE, KING = 0, 1, 2  # the three kinds of piece, by how they move
SQUARES, WAYS = 32, 4
QUIET_PLIES = 80
KING_WORTH = 1.4  # men
BASE = 64  # of a move's digits
SIDE_INPUTS, PLANES = 13, 4

SQUARE_AT = {(n // 4, n % 4 * 2 + (n // 4 + 1) % 2): n + 1 for n in range(SQUARES)}
_PLACES = [(-9, -9), *SQUARE_AT]
_WAYS = [(down, right) for down in (1, -1) for right in (-1, 1)]


def _reached(steps: int) -> list[list[int]]:
    """For each square and way, the square so many steps off, or 0."""
    return [
        [SQUARE_AT.get((row + steps * down, column + steps * right), 0) for down, right in _WAYS]
        for row, column in _PLACES
    ]


def _rows(*rows: int) -> list[int]:
    """The squares of these rows, as Black counts them from home and as White does."""
    return [
        point_set(square for (row, _), square in SQUARE_AT.items() if abs(home - row) in rows)
        for home in (0, 7)
    ]


NEXT, BEYOND = grid(_reached(1), U8), grid(_reached(2), U8)
FIRST_WAY, LAST_WAY = table([0, 2, 0]), table([2, 4, 4])  # by kind
STEPS = grid(
    [point_set(filter(None, ways[FIRST_WAY[kind] : LAST_WAY[kind]])) for ways in _reached(1)]
    for kind in (BLACK, WHITE, KING)
)
JUMPED = grid(
    (
        [dict(zip(far, near, strict=True)).get(to, 0) if to else 0 for to in range(SQUARES + 1)]
        for near, far in zip(_reached(1), _reached(2), strict=True)
    ),
    U8,
)
HOME_ROW, CROWN_ROW = table(_rows(0)), table(_rows(7))
MIDDLE_ROWS, FAR_ROWS = table(_rows(3, 4)), table(_rows(5, 6))
BRIDGE = table([point_set([1, 3]), point_set([30, 32])])
CENTRE = point_set([10, 11, 14, 15, 18, 19, 22, 23])
EDGES = point_set(square for (_, column), square in SQUARE_AT.items() if column in (0, 7))
ROW_OF, COLUMN_OF = (table(place[axis] for place in _PLACES) for axis in (0, 1))


@struct
class Pieces:
    sides: Array[int] = array(2)
    kings: int
    player: int


@struct
class Checkerboard:
    now: Pieces
    quiet_plies: int  # since the last capture or man's move
    earlier: Array[int] = array(QUIET_PLIES)  # `kings_of` the positions since then


@inline
def mover(board: Checkerboard) -> int:
    return board.now.player


@inline
def is_over(board: Checkerboard) -> bool:
    if board.quiet_plies >= QUIET_PLIES or is_stuck(board.now):
        return True
    return is_third_time(kings_of(board.now), board.earlier, board.quiet_plies)


@kernel
def list_moves(board: Checkerboard, moves: Array[int]) -> int:
    now = board.now
    pieces, count = now.sides[now.player], 0
    while pieces:
        square, pieces = lowest_bit(pieces), without_lowest_bit(pieces)
        prey, kind = now.sides[1 - now.player], kind_at(now, square, now.player)
        if STEPS[kind][square] & prey:
            empty = empty_squares(now) | bit(square)
            count = add_jumps(moves, count, square, BASE, square, kind, prey, empty)
    pieces = 0 if count else now.sides[now.player]
    while pieces:
        square, pieces = lowest_bit(pieces), without_lowest_bit(pieces)
        kind = kind_at(now, square, now.player)
        for way in range(FIRST_WAY[kind], LAST_WAY[kind]):
            moves[count] = square + BASE * NEXT[square][way]
            count += has(empty_squares(now), NEXT[square][way])
    return count


@kernel
def add_jumps(
    moves: Array[int], count: int, path: int, unit: int, at: int, kind: int, prey: int, empty: int
) -> int:
    """Add every way to go on jumping from `at` until no jump is left; returns the new count.

    `path` is the move so far, and `unit` the worth of its next digit.
    """
    before = count
    for way in range(FIRST_WAY[kind], LAST_WAY[kind]):
        over, to = NEXT[at][way], BEYOND[at][way]
        if has(prey, over) and has(empty, to):
            longer, left = path + to * unit, prey ^ bit(over)
            count = add_jumps(moves, count, longer, unit * BASE, to, kind, left, empty)
    if count == before and unit > BASE:
        moves[count] = path
        count += 1
    return count


@inline
def play(board: Checkerboard, move: int) -> None:
    if has(board.now.kings, move % BASE) and not is_capture(move):
        board.earlier[min(board.quiet_plies, QUIET_PLIES - 1)] = kings_of(board.now)
        board.quiet_plies = min(board.quiet_plies + 1, QUIET_PLIES)
    else:
        board.quiet_plies = 0
    move_piece(board.now, move)


@kernel
def move_piece(now: Pieces, move: int) -> None:
    start, taken = bit(move % BASE), 0
    while move >= BASE:
        taken |= bit(JUMPED[move % BASE][move // BASE % BASE])
        move //= BASE
    end = bit(move)
    crowned = end if start & now.kings else end & CROWN_ROW[now.player]
    now.sides[now.player] = now.sides[now.player] & ~start | end
    now.sides[1 - now.player] &= ~taken
    now.kings = now.kings & ~start & ~taken | crowned
    now.player = 1 - now.player


@inline
def utility(board: Checkerboard, player: int) -> float:
    return reward(1 - board.now.player if is_stuck(board.now) else NOBODY, player)


@inline
def key_of(board: Checkerboard) -> int:
    now = board.now
    key = mixed(mixed(EMPTY_KEY, now.player), now.kings)
    key = mixed(mixed(key, now.sides[BLACK]), now.sides[WHITE])
    for ply in range(board.quiet_plies):
        key = mixed(key, board.earlier[ply])
    return key


@inline
def evaluate(board: Checkerboard, player: int) -> float:
    """Material, which counts for more as the board empties, so that the leader trades."""
    own, other = material(board.now, player), material(board.now, 1 - player)
    return utility_of(8 * (own - other) / (own + other))


@inline
def is_quiet(board: Checkerboard) -> bool:
    return not can_capture(board.now, board.now.player)


@kernel
def list_features(board: Checkerboard, features: Array[int]) -> int:
    """Whose turn it is, whether it cannot capture, and Black's lead in men and in kings."""
    black, white, kings = board.now.sides[BLACK], board.now.sides[WHITE], board.now.kings
    features[0] = board.now.player
    features[1] = is_quiet(board)
    features[2] = popcount(black & ~kings) - popcount(white & ~kings)
    features[3] = popcount(black & kings) - popcount(white & kings)
    return 4


@kernel
def list_inputs(board: Checkerboard, player: int, inputs: Array[F32]) -> int:
    """For this player and then the other: material, where the pieces stand, and their freedom."""
    now = board.now
    total = material(now, BLACK) + material(now, WHITE)
    for turn in range(2):
        side, at = (player + turn) % 2, turn * SIDE_INPUTS
        men, kings = now.sides[side] & ~now.kings, now.sides[side] & now.kings
        has_rival_men = now.sides[1 - side] & ~now.kings != 0
        inputs[at] = popcount(men)
        inputs[at + 1] = popcount(kings)
        inputs[at + 2] = 8 * material(now, side) / total
        inputs[at + 3] = popcount(men & HOME_ROW[side]) if has_rival_men else 0
        inputs[at + 4] = men & BRIDGE[side] == BRIDGE[side]
        inputs[at + 5] = popcount(men & MIDDLE_ROWS[side])
        inputs[at + 6] = popcount(men & FAR_ROWS[side])
        inputs[at + 7] = popcount(men & CENTRE)
        inputs[at + 8] = popcount(men & EDGES)
        inputs[at + 9] = popcount(kings & CENTRE)
        inputs[at + 10] = popcount(reach(now, side) & empty_squares(now))
        inputs[at + 11] = kings != 0
        is_ahead = 2 * material(now, side) > total
        inputs[at + 12] = chase(kings, now.sides[1 - side]) if is_ahead else 0.0
    return 2 * SIDE_INPUTS


@kernel
def list_planes(board: Checkerboard, scratch: GameScratch, planes: Array[F32]) -> int:
    """The mover's men and kings, the other's, the lead, and how near a draw by quiet moves is.

    White sees the board turned round, which is this game's one symmetry.
    """
    now = board.now
    own, rival = now.sides[now.player], now.sides[1 - now.player]
    for at in range(SQUARES):
        square = at + 1 if now.player == BLACK else SQUARES - at
        planes[at] = has(own & ~now.kings, square)
        planes[at + SQUARES] = has(own & now.kings, square)
        planes[at + 2 * SQUARES] = has(rival & ~now.kings, square)
        planes[at + 3 * SQUARES] = has(rival & now.kings, square)
    planes[PLANES * SQUARES] = math.tanh((popcount(own) - popcount(rival)) / 2)
    planes[PLANES * SQUARES + 1] = board.quiet_plies / QUIET_PLIES
    return PLANES * SQUARES + 2


@inline
def policy_index(board: Checkerboard, move: int) -> int:
    """The square that it starts from, and the way of its first step, as the mover sees them."""
    start, end = move % BASE, move // BASE % BASE
    way = 2 * (ROW_OF[end] < ROW_OF[start]) + (COLUMN_OF[end] > COLUMN_OF[start])
    index = (start - 1) * WAYS + way
    return index if board.now.player == BLACK else SQUARES * WAYS - 1 - index


@inline
def chase(kings: int, prey: int) -> float:
    """How near the kings are to one of the enemy's pieces: from 0 to 1 for each."""
    nearness, target = 0.0, lowest_bit(prey | bit(SQUARES))
    while kings:
        square, kings = lowest_bit(kings), without_lowest_bit(kings)
        rows, columns = ROW_OF[square] - ROW_OF[target], COLUMN_OF[square] - COLUMN_OF[target]
        nearness += 1 - max(abs(rows), abs(columns)) / 8
    return nearness


@kernel
def promising_moves(board: Checkerboard, moves: Array[int]) -> int:
    """The longest captures first."""
    count = list_moves(board, moves)
    for index in range(1, count):
        move, place = moves[index], index
        while place > 0 and digits(moves[place - 1]) < digits(move):
            moves[place] = moves[place - 1]
            place -= 1
        moves[place] = move
    return count


@kernel
def playout_move(board: Checkerboard, scratch: GameScratch) -> int:
    """Take the most; otherwise prefer a move that offers no capture."""
    left, best, now = list_moves(board, scratch.moves), 0, board.now
    black, white, kings, player = now.sides[BLACK], now.sides[WHITE], now.kings, now.player
    while left > 0:
        index, left = random_below(scratch.random, left), left - 1
        move = scratch.moves[index]
        scratch.moves[index] = scratch.moves[left]
        if digits(move) > digits(best):
            best = move
        if not is_capture(move):
            move_piece(now, move)
            is_safe = not can_capture(now, now.player)
            now.sides[BLACK], now.sides[WHITE], now.kings, now.player = black, white, kings, player
            if is_safe:
                return move
    return best


@inline
def digits(move: int) -> int:
    count = 0
    while move:
        move, count = move // BASE, count + 1
    return count


@inline
def is_capture(move: int) -> bool:
    return JUMPED[move % BASE][move // BASE % BASE] != 0


@inline
def kind_at(now: Pieces, square: int, player: int) -> int:
    return KING if has(now.kings, square) else player


@inline
def empty_squares(now: Pieces) -> int:
    return (bit(SQUARES + 1) - 2) & ~(now.sides[BLACK] | now.sides[WHITE])


@inline
def kings_of(now: Pieces) -> int:
    """Both sides' kings in one word. While only kings move, it tells positions apart."""
    return shr(now.sides[BLACK] & now.kings, 1) | shl(now.sides[WHITE] & now.kings, SQUARES - 1)


@inline
def material(now: Pieces, player: int) -> float:
    return popcount(now.sides[player]) + (KING_WORTH - 1) * popcount(now.sides[player] & now.kings)


@kernel
def reach(now: Pieces, player: int) -> int:
    """The squares next to the player's pieces, in the ways that they move."""
    pieces, squares = now.sides[player], 0
    while pieces:
        square, pieces = lowest_bit(pieces), without_lowest_bit(pieces)
        squares |= STEPS[kind_at(now, square, player)][square]
    return squares


@kernel
def can_capture(now: Pieces, player: int) -> bool:
    pieces, prey = now.sides[player], now.sides[1 - player]
    while pieces:
        square, pieces = lowest_bit(pieces), without_lowest_bit(pieces)
        kind = kind_at(now, square, player)
        if STEPS[kind][square] & prey:
            for way in range(FIRST_WAY[kind], LAST_WAY[kind]):
                if has(prey, NEXT[square][way]) and has(empty_squares(now), BEYOND[square][way]):
                    return True
    return False


@inline
def is_stuck(now: Pieces) -> bool:
    return not reach(now, now.player) & empty_squares(now) and not can_capture(now, now.player)
