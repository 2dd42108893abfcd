"""Chooses a playout's moves: answers near the last move if any suggests itself, else at random."""

from plywise.engine.games.go.playouts.board import (
    EMPTY,
    ENOUGH_LIBERTIES,
    NEIGHBOURS,
    POINTS,
    SIDES,
    GoBoard,
    find_liberties,
    is_eye,
    is_legal,
    is_stone,
    liberties_after,
    liberties_at,
    sides_with,
    stones_beside,
    swap_empties,
)
from plywise.engine.games.go.playouts.patterns import matches_pattern
from plywise.engine.games.go.playouts.points import PASS
from plywise.engine.jit import kernel, struct
from plywise.engine.jit.random import Random, happens, random_below

# How often each kind of answer is looked for. Some slack keeps playouts varied.
ATARI_RATE, SQUEEZE_RATE, PATTERN_RATE = 0.92, 0.6, 0.92
SACRIFICE_RATE = 0.4
LARGEST_SACRIFICE = 5  # stones: the biggest that it takes to kill an eye space


@struct
class MoveSampler:
    """Reservoir sampling: draws one of the moves offered to it, each with the same chance."""

    random: Random
    offers: int
    choice: int


@kernel
def heavy_move(board: GoBoard, sampler: MoveSampler, player: int) -> int:
    sampler.offers = 0
    if happens(sampler.random, ATARI_RATE):
        offer_tactics(board, sampler, board.last_move, player, 1)
        if sampler.offers == 0:
            offer_tactics(board, sampler, board.move_before, player, 1)
    if sampler.offers == 0 and board.last_move != PASS:
        offer_vital_points(board, sampler, player)
        if sampler.offers == 0 and happens(sampler.random, SQUEEZE_RATE):
            offer_tactics(board, sampler, board.last_move, player, 2)
        if sampler.offers == 0 and happens(sampler.random, PATTERN_RATE):
            offer_patterns(board, sampler, player)
    return sampler.choice if sampler.offers else random_move(board, sampler, player, True)


@kernel
def random_move(board: GoBoard, sampler: MoveSampler, player: int, careful: bool) -> int:
    """Any legal move that fills no eye of the player's; if careful, few that put it in atari."""
    for untried in range(board.empty_count, 0, -1):
        place = random_below(sampler.random, untried)
        point = board.empties[place]
        playable = is_legal(board, point, player) and not is_eye(board, point, player)
        if playable and not (careful and is_bad_self_atari(board, sampler, point, player)):
            return point
        swap_empties(board, place, untried - 1)
    return PASS


@kernel
def is_bad_self_atari(board: GoBoard, sampler: MoveSampler, point: int, player: int) -> bool:
    """A self-atari, unless it is small and chance lets it pass for a sacrifice."""
    if liberties_after(board, point, player) > 1:
        return False
    stones = 1 + stones_beside(board, point, player, POINTS)
    return stones > LARGEST_SACRIFICE or (
        stones > 1 and not happens(sampler.random, SACRIFICE_RATE)
    )


@kernel
def offer(board: GoBoard, sampler: MoveSampler, point: int, player: int) -> None:
    """Consider a move, unless it is a pass, illegal or a self-atari."""
    if is_legal(board, point, player) and liberties_after(board, point, player) > 1:
        sampler.offers += 1
        if random_below(sampler.random, sampler.offers) == 0:
            sampler.choice = point


@kernel
def offer_tactics(
    board: GoBoard, sampler: MoveSampler, move: int, player: int, liberties: int
) -> None:
    """Attack or defend the chains at and beside a move that have just so many liberties."""
    if move == PASS:
        return
    for side in range(SIDES + 1):
        stone = move + board.steps[side] if side < SIDES else move
        if not is_stone(board, stone) or liberties_at(board, stone) != liberties:
            continue
        owner = board.color[stone]
        find_liberties(board, stone, liberties)
        first, last = board.found[0], board.found[liberties - 1]
        for each in range(liberties):
            point = last if each else first
            # With two liberties, the point to take is one on which the chain would get more.
            if liberties == 1 or liberties_after(board, point, owner) == ENOUGH_LIBERTIES:
                offer(board, sampler, point, player)
        if owner == player:
            offer(board, sampler, counter_capture(board, stone), player)


@kernel
def counter_capture(board: GoBoard, stone: int) -> int:
    """A move that captures a neighbour of this stone's chain, or PASS."""
    enemy = 1 - board.color[stone]
    for _ in range(board.stones[board.head[stone]]):
        for side in range(SIDES):
            beside = stone + board.steps[side]
            if board.color[beside] == enemy and liberties_at(board, beside) == 1:
                find_liberties(board, beside, 1)
                return board.found[0]
        stone = board.next_stone[stone]
    return PASS


@kernel
def offer_vital_points(board: GoBoard, sampler: MoveSampler, player: int) -> None:
    """The middle of a three-point eye space that the opponent's last move has enclosed."""
    for side in range(SIDES):
        point = board.last_move + board.steps[side]
        if board.color[point] != EMPTY or sides_with(board, point, player):
            continue
        for way in range(SIDES + 1):
            middle = point + board.steps[way] if way < SIDES else point
            if board.color[middle] == EMPTY and is_middle_of_three(board, middle, player):
                offer(board, sampler, middle, player)


@kernel
def is_middle_of_three(board: GoBoard, point: int, attacker: int) -> bool:
    if sides_with(board, point, EMPTY) != 2 or sides_with(board, point, attacker):
        return False
    for side in range(SIDES):
        end = point + board.steps[side]
        if board.color[end] != EMPTY:
            continue
        if sides_with(board, end, EMPTY) > 1 or sides_with(board, end, attacker):
            return False
    return True


@kernel
def offer_patterns(board: GoBoard, sampler: MoveSampler, player: int) -> None:
    for neighbour in range(NEIGHBOURS):
        point = board.last_move + board.steps[neighbour]
        if board.color[point] == EMPTY and matches_pattern(board, point):
            offer(board, sampler, point, player)
