"""Go, with area scoring, komi and positional superko. Suicide is illegal.

Two passes end the game, and the board is then scored as it stands: dead stones must have been
captured. The board, and the playouts on it, are in `games.go.playouts`.
"""

from plywise.engine.games.go.playouts import board as stones
from plywise.engine.games.go.playouts.board import (
    BORDER,
    EMPTY,
    POINTS,
    SIDES,
    GoBoard,
    liberties_at,
)
from plywise.engine.games.go.playouts.points import BLACK, PASS, WHITE
from plywise.engine.games.go.playouts.priors import estimate_move
from plywise.engine.games.go.playouts.simulator import PlayoutState, run_playouts
from plywise.engine.games.rules.common import EMPTY_KEY, NOBODY, mixed, reward
from plywise.engine.jit import F32, U8, Array, entry, grid, inline, kernel, reference, struct
from plywise.engine.strategies.kernels.scratch import GameScratch

BATCH = 3  # playouts for each leaf
PASS_ESTIMATE = -0.7
SIDE_PLANES, PLANES, MORE_INPUTS = 3, 6, 2

# A board's hash is its stones as one long number, modulo a prime, which Python can take too.
PRIME = 2_251_055_966_768_521_709
POINT_HASHES = grid([pow(2, side * POINTS + p, PRIME) for p in range(POINTS)] for side in range(2))


@struct
class Goban:
    board: GoBoard
    player: int
    passes: int
    board_hash: int
    moves_played: int
    # Shared by all copies, which write only beyond their own `moves_played`.
    earlier: Array[int]  # the hashes before each stone was played
    space: PlayoutState = reference()


@entry
def set_up(goban: Goban, colors: Array[U8], last_move: int, move_before: int, taken: int) -> None:
    """`taken` is the one stone that the last move captured, or PASS."""
    board = goban.board
    for point in range(POINTS):
        board.color[point] = colors[point]
        if colors[point] != BORDER:
            stones.make_empty(board, point)
    for point in range(POINTS):
        if colors[point] < EMPTY:
            stones.play(board, point, colors[point])
    board.last_move, board.move_before = last_move, move_before
    board.ko = taken if taken != PASS and stones.is_lone_stone_in_atari(board, last_move) else PASS


@inline
def mover(goban: Goban) -> int:
    return goban.player


@inline
def is_over(goban: Goban) -> bool:
    return goban.passes >= 2


@inline
def list_moves(goban: Goban, moves: Array[int]) -> int:
    return list_points(goban, moves, True)


@inline
def promising_moves(goban: Goban, moves: Array[int]) -> int:
    """All but filling one's own real eye."""
    return list_points(goban, moves, False)


@kernel
def list_points(goban: Goban, moves: Array[int], with_eyes: bool) -> int:
    board, count = goban.board, 0
    for point in range((goban.space.size + 1) * (goban.space.size + 1)):
        is_legal = stones.is_legal(board, point, goban.player) and not repeats(goban, point)
        if is_legal and (with_eyes or not is_real_eye(board, point, goban.player)):
            moves[count] = point
            count += 1
    moves[count] = PASS
    return count + 1


@inline
def repeats(goban: Goban, point: int) -> bool:
    board_hash, times = hash_after(goban, point), 0
    for move in range(goban.moves_played):
        times += goban.earlier[move] == board_hash
    return times > 0


@kernel
def hash_after(goban: Goban, point: int) -> int:
    board, enemy = goban.board, 1 - goban.player
    board_hash = goban.board_hash + POINT_HASHES[goban.player][point]
    for side in range(SIDES):
        stone = point + board.steps[side]
        is_captured = board.color[stone] == enemy and liberties_at(board, stone) == 1
        if is_captured and stones.is_first_touch(board, point, side):
            for _ in range(board.stones[board.head[stone]]):
                board_hash = (board_hash - POINT_HASHES[enemy][stone]) % PRIME
                stone = board.next_stone[stone]
    return board_hash % PRIME


@inline
def is_real_eye(board: GoBoard, point: int, player: int) -> bool:
    """One chain of the player's is on every side."""
    head = PASS
    for side in range(SIDES):
        beside = point + board.steps[side]
        if board.color[beside] != BORDER:
            if board.color[beside] != player or (head != PASS and board.head[beside] != head):
                return False
            head = board.head[beside]
    return True


@kernel
def play(board: Goban, move: int) -> None:
    if move == PASS:
        board.passes += 1
    else:
        board.earlier[board.moves_played] = board.board_hash
        board.board_hash = hash_after(board, move)
        board.moves_played += 1
        board.passes = 0
    stones.play(board.board, move, board.player)
    board.player = 1 - board.player


@inline
def utility(goban: Goban, player: int) -> float:
    lead = black_lead(goban)
    return reward(BLACK if lead > 0 else WHITE if lead < 0 else NOBODY, player)


@entry
def black_lead(goban: Goban) -> float:
    """Stones, and empty points that reach only one colour, less komi."""
    return reach_of(goban.board, BLACK) - reach_of(goban.board, WHITE) - goban.space.komi


@kernel
def reach_of(board: GoBoard, player: int) -> int:
    """How many points hold the player's stones, or are joined to them by empty ones."""
    stones.start_count(board)
    for point in range(POINTS):
        if board.color[point] == player:
            stones.count_point(board, point)
    done = 0
    while done < board.found_count:
        for side in range(SIDES):
            if board.color[board.found[done] + board.steps[side]] == EMPTY:
                stones.count_point(board, board.found[done] + board.steps[side])
        done += 1
    return done


@inline
def key_of(goban: Goban) -> int:
    key = mixed(mixed(mixed(EMPTY_KEY, goban.player), goban.passes), goban.board_hash)
    for move in range(goban.moves_played):
        key = mixed(key, goban.earlier[move])
    return key


@kernel
def estimate_moves(goban: Goban, spare: Goban, scratch: GameScratch, count: int) -> None:
    board, size, player = goban.board, goban.space.size, goban.player
    for index in range(count):
        if scratch.moves[index] != PASS:
            scratch.estimates[index] = estimate_move(
                board, spare.board, size, scratch.moves[index], player
            )
        else:
            scratch.estimates[index] = utility(goban, player) if goban.passes else PASS_ESTIMATE


@inline
def simulate(goban: Goban, scratch: GameScratch, heavy: bool) -> None:
    run_playouts(goban.space, goban.board, scratch, goban.player, BATCH, heavy)


@kernel
def list_planes(goban: Goban, scratch: GameScratch, planes: Array[F32]) -> int:
    """The mover's stones, and those of them with one liberty and with two; then the other's.

    After them: whether the mover gets komi, and whether a pass would end the game.
    """
    board, size = goban.board, goban.space.size
    area = size * size
    for index in range(PLANES * area):
        planes[index] = 0
    for cell in range(area):
        point = (cell // size + 1) * (size + 1) + cell % size + 1
        if stones.is_stone(board, point):
            first = 0 if board.color[point] == goban.player else SIDE_PLANES
            planes[first * area + cell] = 1
            if liberties_at(board, point) < SIDE_PLANES:
                planes[(first + liberties_at(board, point)) * area + cell] = 1
    planes[PLANES * area], planes[PLANES * area + 1] = goban.player == WHITE, goban.passes
    return PLANES * area + MORE_INPUTS


@inline
def policy_index(goban: Goban, move: int) -> int:
    """The points without their border, and then the pass."""
    size = goban.space.size
    return size * size if move == PASS else (move // (size + 1) - 1) * size + move % (size + 1) - 1
