"""Stratopolis (Gigamic).

Each player has a shuffled deck of twenty L-shaped tiles, and plays the one that is face up. A tile
lies on the table, edge to edge with another, or level on top of at least two tiles. Red never
covers green, nor green red. A score is the area of the player's largest region, seen from above,
times its greatest height; among equal areas the highest counts. Ties go to the next regions.

Squares are numbered row by row from the top, inside a border. A move is a square, a tile and its
quarter turns as digits. Chance turns up a tile with a move whose square is 0.
"""

from plywise.engine.games.rules.common import (
    EMPTY_KEY,
    NOBODY,
    drop_ranks,
    insert_ranked,
    mixed,
    reward,
)
from plywise.engine.jit import I16, U8, Array, array, grid, inline, kernel, struct, table
from plywise.engine.jit.random import random_below
from plywise.engine.strategies.game import CHANCE
from plywise.engine.strategies.kernels.scratch import GameScratch, utility_of

GREEN, RED, BLACK = 0, 1, 2
LEFT, TOP, RIGHT, BOTTOM = 0, 1, 2, 3
SIDE, STRIDE, SQUARES = 26, 28, 28 * 28
KINDS, COPIES, NO_TILE = 10, 2, -1  # of tile, for each player
TILE_SQUARES, TURNS, BASE = 3, 4, 32
MOST_REGIONS, AREA = 64, 32  # a region is its area in this unit, plus its height
MOVES_SEARCHED, MOVES_SAMPLED = 16, 4

# Red's tiles, then Green's: the origin, the square to its right and the square below it.
FACES = "RBB BBR BRB RBR BRR RRB RGR GRR RRG RRR GBB BBG BGB GBG BGG GGB GRG RGG GGR GGG"
COLORS = grid((map("GRB".index, face) for face in FACES.split()), U8)
FIRST_TILE = table([KINDS, 0])  # by player
BESIDE = table([1, STRIDE, -1, -STRIDE])  # clockwise
OFFSETS = grid([0, BESIDE[turns], BESIDE[(turns + 1) % TURNS]] for turns in range(TURNS))
IS_ON_TABLE = table(
    (0 < s % STRIDE <= SIDE and 0 < s // STRIDE <= SIDE for s in range(SQUARES)), U8
)


@struct
class StratopolisBoard:
    heights: Array[U8] = array(SQUARES)
    colors: Array[U8] = array(SQUARES)  # on top; black on the bare table
    owners: Array[U8] = array(SQUARES)  # the number of the tile on top
    decks: Array[U8] = array(2 * KINDS)  # how many of each tile are face down
    face_up: Array[int] = array(2)
    bounds: Array[int] = array(4)  # of all tiles, from LEFT to BOTTOM
    placed: int
    # Scratch for scoring.
    is_counted: Array[U8] = array(SQUARES)
    waiting: Array[I16] = array(SQUARES)
    regions: Array[Array[int]] = array(2, MOST_REGIONS)


@inline
def mover(board: StratopolisBoard) -> int:
    return CHANCE if drawer(board) != NOBODY else board.placed % 2


@inline
def drawer(board: StratopolisBoard) -> int:
    """The player whose next tile is to be turned up. The last two moves leave none."""
    if board.placed > 2 * KINDS * COPIES - 2:
        return NOBODY
    if board.face_up[GREEN] == NO_TILE:
        return GREEN
    return RED if board.face_up[RED] == NO_TILE else NOBODY


@inline
def is_over(board: StratopolisBoard) -> bool:
    return board.placed == 2 * KINDS * COPIES


@kernel
def list_moves(board: StratopolisBoard, moves: Array[int]) -> int:
    count, player, tile = 0, drawer(board), board.face_up[board.placed % 2]
    if player != NOBODY:
        for drawn in range(FIRST_TILE[player], FIRST_TILE[player] + KINDS):
            for _ in range(board.decks[drawn]):
                moves[count] = drawn * TURNS
                count += 1
    elif tile != NO_TILE:
        for row in range(reach(board, TOP), reach(board, BOTTOM) + 1):
            for column in range(reach(board, LEFT), reach(board, RIGHT) + 1):
                for turns in range(TURNS):
                    moves[count] = move_of(row * STRIDE + column, tile, turns)
                    count += fits(board, moves[count])
    return count


@kernel
def random_move(board: StratopolisBoard, scratch: GameScratch) -> int:
    """About one random placing in five is legal, so trying is quicker than listing."""
    if drawer(board) != NOBODY:
        return scratch.moves[random_below(scratch.random, list_moves(board, scratch.moves))]
    left, top, tile = reach(board, LEFT), reach(board, TOP), board.face_up[board.placed % 2]
    while True:
        column = left + random_below(scratch.random, reach(board, RIGHT) + 1 - left)
        row = top + random_below(scratch.random, reach(board, BOTTOM) + 1 - top)
        move = move_of(row * STRIDE + column, tile, random_below(scratch.random, TURNS))
        if fits(board, move):
            return move


@kernel
def fits(board: StratopolisBoard, move: int) -> bool:
    height, owner = board.heights[square_of(move, 0)], board.owners[square_of(move, 0)]
    is_joined = False
    for part in range(TILE_SQUARES):
        square = square_of(move, part)
        clashes = board.colors[square] + color_of(move, part) == GREEN + RED
        if board.heights[square] != height or clashes or not IS_ON_TABLE[square]:
            return False
        if height:
            is_joined |= board.owners[square] != owner
        else:
            across = board.heights[square - 1] | board.heights[square + 1]
            down = board.heights[square - STRIDE] | board.heights[square + STRIDE]
            is_joined |= across | down != 0
    return is_joined


@kernel
def play(board: StratopolisBoard, move: int) -> None:
    if drawer(board) != NOBODY:
        board.decks[move // TURNS] -= 1
        board.face_up[drawer(board)] = move // TURNS
        return
    board.face_up[board.placed % 2] = NO_TILE
    board.placed += 1
    for part in range(TILE_SQUARES):
        square = square_of(move, part)
        board.heights[square] += 1
        board.colors[square] = color_of(move, part)
        board.owners[square] = board.placed
        bounds, row, column = board.bounds, square // STRIDE, square % STRIDE
        bounds[LEFT], bounds[RIGHT] = min(bounds[LEFT], column), max(bounds[RIGHT], column)
        bounds[TOP], bounds[BOTTOM] = min(bounds[TOP], row), max(bounds[BOTTOM], row)


@kernel
def utility(board: StratopolisBoard, player: int) -> float:
    find_regions(board)
    for rank in range(MOST_REGIONS):
        lead = worth(board.regions[GREEN][rank]) - worth(board.regions[RED][rank])
        if lead:
            return reward(GREEN if lead > 0 else RED, player)
    return reward(NOBODY, player)


@kernel
def find_regions(board: StratopolisBoard) -> None:
    """List each colour's regions in `board.regions`: the largest first, then zeros."""
    first, last = board.bounds[TOP] * STRIDE, (board.bounds[BOTTOM] + 1) * STRIDE
    for square in range(first, last):
        board.is_counted[square] = 0
    for rank in range(MOST_REGIONS):
        board.regions[GREEN][rank] = board.regions[RED][rank] = 0
    for square in range(first, last):
        if board.colors[square] != BLACK and not board.is_counted[square]:
            regions, region = board.regions[board.colors[square]], region_at(board, square)
            rank = 0
            while region:
                smaller = min(region, regions[rank])
                regions[rank] = max(region, regions[rank])
                region, rank = smaller, rank + 1


@inline
def region_at(board: StratopolisBoard, start: int) -> int:
    board.waiting[0], board.is_counted[start] = start, 1
    done, area, height = 0, 1, 0
    while done < area:
        square = board.waiting[done]
        done, height = done + 1, max(height, board.heights[square])
        for side in range(len(BESIDE)):
            beside = square + BESIDE[side]
            if board.colors[beside] == board.colors[start] and not board.is_counted[beside]:
                board.waiting[area], board.is_counted[beside] = beside, 1
                area += 1
    return area * AREA + height


@inline
def worth(region: int) -> int:
    return region // AREA * (region % AREA)


@kernel
def key_of(board: StratopolisBoard) -> int:
    key = mixed(mixed(mixed(EMPTY_KEY, board.placed), board.face_up[GREEN]), board.face_up[RED])
    for tile in range(2 * KINDS):
        key = mixed(key, board.decks[tile])
    for square in range(board.bounds[TOP] * STRIDE, (board.bounds[BOTTOM] + 1) * STRIDE):
        if board.heights[square]:
            layer = board.heights[square] * TURNS + board.colors[square]
            key = mixed(mixed(key, square * SQUARES + layer), board.owners[square])
    return key


@inline
def evaluate(board: StratopolisBoard, player: int) -> float:
    find_regions(board)
    return utility_of((worth(board.regions[player][0]) - worth(board.regions[1 - player][0])) / 16)


@kernel
def list_features(board: StratopolisBoard, features: Array[int]) -> int:
    """Each player's score, and the area of the region that makes it."""
    find_regions(board)
    for player in range(2):
        features[2 * player] = worth(board.regions[player][0])
        features[2 * player + 1] = board.regions[player][0] // AREA
    return 4


@kernel
def promising_moves(board: StratopolisBoard, moves: Array[int]) -> int:
    """Only the few that do most for the mover's regions, and most against the other's."""
    count = list_moves(board, moves)
    for index in range(count):
        insert_ranked(
            moves, min(index, MOVES_SEARCHED), moves[index], priority(board, moves[index])
        )
    return drop_ranks(moves, min(count, MOVES_SEARCHED))


@kernel
def playout_move(board: StratopolisBoard, scratch: GameScratch) -> int:
    """The best of a few random moves."""
    best, highest = 0, -1
    for _ in range(MOVES_SAMPLED):
        move = random_move(board, scratch)
        promise = priority(board, move)
        if promise > highest:
            best, highest = move, promise
    return best


@kernel
def priority(board: StratopolisBoard, move: int) -> int:
    """A square gains by the neighbours of its colour and by its height, and one covered loses."""
    total, player = SQUARES, board.placed % 2
    for part in range(TILE_SQUARES):
        square = square_of(move, part)
        total += standing(board, square, color_of(move, part), board.heights[square] + 1, player)
        total -= standing(board, square, board.colors[square], board.heights[square], player)
    return max(total, 0)


@inline
def standing(board: StratopolisBoard, square: int, color: int, height: int, player: int) -> int:
    if color == BLACK:
        return 0
    friends = 0
    for side in range(len(BESIDE)):
        friends += board.colors[square + BESIDE[side]] == color
    value = 2 * friends + height * height if friends else 0
    return value if color == player else -value


@inline
def reach(board: StratopolisBoard, side: int) -> int:
    """How far out on one side of `bounds` a tile's origin can lie."""
    if side <= TOP:
        return max(board.bounds[side] - 2, 1)
    return min(board.bounds[side] + 2, SIDE)


@inline
def move_of(origin: int, tile: int, turns: int) -> int:
    return (origin * BASE + tile) * TURNS + turns


@inline
def square_of(move: int, part: int) -> int:
    return move // TURNS // BASE + OFFSETS[move % TURNS][part]


@inline
def color_of(move: int, part: int) -> int:
    return COLORS[move // TURNS % BASE][part]
