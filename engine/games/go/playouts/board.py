"""A Go board that keeps its chains and their liberties up to date as stones are played."""

from plywise.engine.games.go.playouts.points import MAX_SIZE, PASS
from plywise.engine.jit import I16, I32, U8, Array, array, inline, kernel, struct

EMPTY, BORDER = 2, 3  # after BLACK and WHITE
SIDES, NEIGHBOURS = 4, 8
POINTS = (MAX_SIZE + 2) * (MAX_SIZE + 1) + 1
ENOUGH_LIBERTIES = 3  # a chain with this many is in no immediate danger


@struct
class GoBoard:
    """A chain is known by one of its stones, its head, and its stones are linked in a ring."""

    steps: Array[int] = array(NEIGHBOURS)  # to the four sides, then the four corners
    color: Array[U8] = array(POINTS)
    head: Array[I16] = array(POINTS)
    next_stone: Array[I16] = array(POINTS)
    liberties: Array[I16] = array(POINTS)  # by head
    stones: Array[I16] = array(POINTS)  # by head
    empties: Array[I16] = array(POINTS)
    place_in_empties: Array[I16] = array(POINTS)
    empty_count: int
    ko: int  # the point that may not be retaken now, or PASS
    last_move: int
    move_before: int
    found: Array[I16] = array(POINTS)  # the liberties from the latest count
    found_count: int
    counted_in: Array[I32] = array(POINTS)  # the latest count that included a point
    count_number: int


@inline
def liberties_at(board: GoBoard, stone: int) -> int:
    return board.liberties[board.head[stone]]


@inline
def is_stone(board: GoBoard, point: int) -> bool:
    return board.color[point] < EMPTY


@inline
def sides_with(board: GoBoard, point: int, color: int) -> int:
    count = 0
    for side in range(SIDES):
        count += board.color[point + board.steps[side]] == color
    return count


@kernel
def is_legal(board: GoBoard, point: int, player: int) -> bool:
    if board.color[point] != EMPTY or point == board.ko:
        return False
    for side in range(SIDES):
        beside = point + board.steps[side]
        if board.color[beside] == EMPTY:
            return True
        if is_stone(board, beside):
            in_atari = liberties_at(board, beside) == 1
            if in_atari != (board.color[beside] == player):  # captures, or joins a safe chain
                return True
    return False


@kernel
def is_eye(board: GoBoard, point: int, player: int) -> bool:
    """Surrounded by the player's stones, with too few enemies at the corners to be false."""
    edges = sides_with(board, point, BORDER)
    if sides_with(board, point, player) + edges < SIDES:
        return False
    flaws = min(edges, 1)
    for corner in range(SIDES, NEIGHBOURS):
        flaws += board.color[point + board.steps[corner]] == 1 - player
    return flaws < 2


@kernel
def find_liberties(board: GoBoard, stone: int, limit: int) -> int:
    """List a chain's liberties in `board.found`, stopping once there are `limit`."""
    start_count(board)
    _count_chain(board, stone, limit)
    return board.found_count


@kernel
def liberties_after(board: GoBoard, point: int, player: int) -> int:
    """The liberties that a stone's chain would have, roughly if it captures, and up to enough."""
    if sides_with(board, point, EMPTY) >= ENOUGH_LIBERTIES:
        return ENOUGH_LIBERTIES
    start_count(board)
    board.counted_in[point] = board.count_number
    gained = 0
    for side in range(SIDES):
        beside = point + board.steps[side]
        if board.color[beside] == EMPTY:
            count_point(board, beside)
        elif board.color[beside] == player:
            if liberties_at(board, beside) > ENOUGH_LIBERTIES:
                return ENOUGH_LIBERTIES
            _count_chain(board, beside, ENOUGH_LIBERTIES)
        elif is_stone(board, beside) and liberties_at(board, beside) == 1:
            gained += 2  # so that a capture never passes for a self-atari
    return min(board.found_count + gained, ENOUGH_LIBERTIES)


@kernel
def stones_beside(board: GoBoard, point: int, color: int, liberties: int) -> int:
    """The stones in the neighbouring chains of one color that have at most these liberties."""
    total = 0
    for side in range(SIDES):
        beside = point + board.steps[side]
        endangered = board.color[beside] == color and liberties_at(board, beside) <= liberties
        if endangered and is_first_touch(board, point, side):
            total += board.stones[board.head[beside]]
    return total


@kernel
def play(board: GoBoard, point: int, player: int) -> None:
    """Make a legal move, or pass."""
    board.move_before, board.last_move, board.ko = board.last_move, point, PASS
    if point == PASS:
        return
    _change_liberties_around(board, point, -1)
    _add_stone(board, point, player)
    for side in range(SIDES):
        beside = point + board.steps[side]
        if board.color[beside] == player and board.head[beside] != board.head[point]:
            _join(board, board.head[beside], board.head[point])
    captures, captured = 0, PASS
    for side in range(SIDES):
        beside = point + board.steps[side]
        if board.color[beside] == 1 - player and liberties_at(board, beside) == 0:
            captures += board.stones[board.head[beside]]
            captured = beside
            _remove_chain(board, beside)
    head = board.head[point]
    board.liberties[head] = find_liberties(board, point, POINTS)
    if captures == 1 and is_lone_stone_in_atari(board, point):
        board.ko = captured


@inline
def is_lone_stone_in_atari(board: GoBoard, stone: int) -> bool:
    return board.stones[board.head[stone]] == 1 and liberties_at(board, stone) == 1


@inline
def make_empty(board: GoBoard, point: int) -> None:
    board.color[point] = EMPTY
    board.empties[board.empty_count] = point
    board.place_in_empties[point] = board.empty_count
    board.empty_count += 1


@inline
def swap_empties(board: GoBoard, first: int, second: int) -> None:
    one, other = board.empties[first], board.empties[second]
    board.empties[first], board.place_in_empties[other] = other, first
    board.empties[second], board.place_in_empties[one] = one, second


@inline
def _add_stone(board: GoBoard, point: int, player: int) -> None:
    board.empty_count -= 1
    swap_empties(board, board.place_in_empties[point], board.empty_count)
    board.color[point] = player
    board.head[point] = board.next_stone[point] = point
    board.stones[point] = 1


@kernel
def _join(board: GoBoard, head: int, other: int) -> None:
    if board.stones[head] < board.stones[other]:
        head, other = other, head
    stone = other
    for _ in range(board.stones[other]):
        board.head[stone] = head
        stone = board.next_stone[stone]
    board.stones[head] += board.stones[other]
    after_head = board.next_stone[head]
    board.next_stone[head] = board.next_stone[other]
    board.next_stone[other] = after_head


@kernel
def _remove_chain(board: GoBoard, stone: int) -> None:
    for _ in range(board.stones[board.head[stone]]):
        make_empty(board, stone)
        _change_liberties_around(board, stone, 1)
        stone = board.next_stone[stone]


@kernel
def _change_liberties_around(board: GoBoard, point: int, change: int) -> None:
    for side in range(SIDES):
        beside = point + board.steps[side]
        if is_stone(board, beside) and is_first_touch(board, point, side):
            board.liberties[board.head[beside]] += change


@inline
def is_first_touch(board: GoBoard, point: int, side: int) -> bool:
    """Whether the chain on this side of a point is on none of the sides before."""
    head = board.head[point + board.steps[side]]
    for earlier in range(side):
        beside = point + board.steps[earlier]
        if is_stone(board, beside) and board.head[beside] == head:
            return False
    return True


@inline
def start_count(board: GoBoard) -> None:
    board.count_number += 1
    board.found_count = 0


@inline
def count_point(board: GoBoard, point: int) -> None:
    if board.counted_in[point] != board.count_number:
        board.counted_in[point] = board.count_number
        board.found[board.found_count] = point
        board.found_count += 1


@kernel
def _count_chain(board: GoBoard, stone: int, limit: int) -> None:
    for _ in range(board.stones[board.head[stone]]):
        for side in range(SIDES):
            if board.color[stone + board.steps[side]] == EMPTY:
                count_point(board, stone + board.steps[side])
        if board.found_count >= limit:
            return
        stone = board.next_stone[stone]
