"""The features of what one move takes, risks and threatens."""

from plywise.engine.board.attacks import BETWEEN, attacks_of
from plywise.engine.board.moves import Move, origin_of
from plywise.engine.board.pieces import BISHOP, NO_TYPE, QUEEN, color_of, opponent_of, piece_of
from plywise.engine.board.position import Position, attackers_of, occupancy
from plywise.engine.board.squares import Bitboard, Square, contains, has_several
from plywise.engine.jit import bit, inline, kernel, lowest_bit, popcount, without_lowest_bit
from plywise.engine.playing.human import features
from plywise.engine.playing.human.features import ActiveFeatures, add, add_pair
from plywise.engine.playing.human.material import cheapest_of, exchange_of, type_on, type_taken
from plywise.engine.playing.human.position_features import (
    PositionSummary,
    around_king,
    find_tension,
    reach_of,
)

DIRECT, DISCOVERED, DOUBLE = 1, 2, 3
SQUARES_IN_A_STEP = 2  # of mobility and of space
NO_CHANGE_OF_SPACE = 4


@kernel
def add_tactics(
    summary: PositionSummary,
    position: Position,
    move: Move,
    landing: Square,
    active: ActiveFeatures,
) -> None:
    """`summary.next_position` must be the one that the move leads to."""
    after, us, origin = summary.next_position, position.turn, origin_of(move)
    find_tension(after, summary.after)
    had = reach_of(type_on(position, origin), us, origin, occupancy(position))
    has = reach_of(type_on(after, landing), us, landing, occupancy(after))
    _add_exchange(summary, position, move, landing, active)
    _add_contacts(summary, landing, had, has, active)
    _add_pins(after, landing, has, active)
    _add_tension(summary, position, origin, had, has, active)


@kernel
def _add_exchange(
    summary: PositionSummary,
    position: Position,
    move: Move,
    landing: Square,
    active: ActiveFeatures,
) -> None:
    after, origin, us = summary.next_position, origin_of(move), position.turn
    mover, victim = type_on(position, origin), type_taken(position, move)
    them, gain = opponent_of(us), exchange_of(position, move)
    foes = attackers_of(position, origin, them, occupancy(position))
    friends = attackers_of(position, origin, us, occupancy(position))
    foe, friend = cheapest_of(position, foes), cheapest_of(position, friends)
    add(active, features.GUARDS_AT_ORIGIN, mover, foe, friend)
    foes = attackers_of(after, landing, them, occupancy(after))
    friends = attackers_of(after, landing, us, occupancy(after))
    foe, friend = cheapest_of(after, foes), cheapest_of(after, friends)
    add(active, features.GUARDS_AT_TARGET, mover, foe, friend)
    add_pair(active, features.EXCHANGE, features.PAWNS + gain, victim != NO_TYPE)
    if foes:
        add(active, features.CROWD_AT_TARGET, popcount(foes), popcount(friends), victim != NO_TYPE)
    if victim != NO_TYPE:
        add(active, features.CAPTURE, mover, victim, foes != 0)
    if after.checkers:
        check = DIRECT if contains(after.checkers, landing) else DISCOVERED
        check = DOUBLE if has_several(after.checkers) else check
        add(active, features.CHECK, mover, check, gain >= 0)


@kernel
def _add_contacts(
    summary: PositionSummary, landing: Square, had: Bitboard, has: Bitboard, active: ActiveFeatures
) -> None:
    """`had` and `has` are what the piece attacks before its move and after."""
    after = summary.next_position
    us, them, mover = opponent_of(after.turn), after.turn, type_on(after, landing)
    rest = has & after.by_color[them]
    while rest:
        square, rest = lowest_bit(rest), without_lowest_bit(rest)
        state = (
            2 if contains(had, square) else int(not contains(summary.after.attacked[them], square))
        )
        add(active, features.ATTACKS, mover, type_on(after, square), state)
    rest = has & ~had & after.by_color[us]
    while rest:
        square, rest = lowest_bit(rest), without_lowest_bit(rest)
        state = int(contains(summary.before.attacked[them], square))
        state += int(contains(summary.before.in_danger[us], square))
        add(active, features.PROTECTS, mover, type_on(after, square), state)
    rest = had & ~has & after.by_color[us] & summary.after.attacked[them] & ~bit(landing)
    while rest:
        square, rest = lowest_bit(rest), without_lowest_bit(rest)
        is_lost = contains(summary.after.in_danger[us], square)
        add(active, features.ABANDONS, mover, type_on(after, square), is_lost)


@kernel
def _add_pins(after: Position, landing: Square, has: Bitboard, active: ActiveFeatures) -> None:
    """Pins, skewers and batteries: their pieces that the mover sees through one other."""
    mover, occupied = type_on(after, landing), occupancy(after)
    if not BISHOP <= mover <= QUEEN:
        return
    rest = attacks_of(mover, landing, occupied & ~has) & ~has & after.by_color[after.turn]
    while rest:
        behind, rest = lowest_bit(rest), without_lowest_bit(rest)
        front = lowest_bit(BETWEEN[landing][behind] & occupied)
        shield = piece_of(type_on(after, front), color_of(after.piece_on[front]) == after.turn)
        add(active, features.PINS, mover - BISHOP, shield, type_on(after, behind))


@kernel
def _add_tension(
    summary: PositionSummary,
    position: Position,
    origin: Square,
    had: Bitboard,
    has: Bitboard,
    active: ActiveFeatures,
) -> None:
    before, after, us, them = (
        summary.before,
        summary.after,
        position.turn,
        opponent_of(position.turn),
    )
    mover, was_in_danger = type_on(position, origin), contains(before.in_danger[us], origin)
    add(active, features.AT_RISK, before.at_risk[us], after.at_risk[us], was_in_danger)
    add_pair(active, features.THREATENED, before.at_risk[them], after.at_risk[them])
    theirs = popcount(after.in_danger[them] & ~before.in_danger[them])
    ours = popcount(after.in_danger[us] & ~before.in_danger[us])
    if theirs or ours:
        add_pair(active, features.NEWLY_THREATENED, theirs, ours)

    free = ~position.by_color[us]
    add(
        active, features.MOBILITY, mover, _steps(popcount(had & free)), _steps(popcount(has & free))
    )
    gained = _steps(popcount(after.attacked[us]) - popcount(before.attacked[us]))
    given = _steps(popcount(after.attacked[them]) - popcount(before.attacked[them]))
    add_pair(active, features.SPACE, NO_CHANGE_OF_SPACE + gained, NO_CHANGE_OF_SPACE + given)

    pressed = has & around_king(position, them)
    if pressed:
        weak = pressed & after.attacked_twice[us] & ~after.attacked_twice[them]
        add(active, features.KING_PRESSURE, mover, popcount(pressed), popcount(weak))
    was_weak = around_king(position, us) & before.attacked[them] & ~before.attacked_twice[us]
    is_weak = (
        around_king(summary.next_position, us) & after.attacked[them] & ~after.attacked_twice[us]
    )
    if was_weak or is_weak:
        add_pair(active, features.KING_RELIEF, popcount(was_weak), popcount(is_weak))


@inline
def _steps(squares: int) -> int:
    return (squares + 1) // SQUARES_IN_A_STEP
