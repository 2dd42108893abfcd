"""The cues of what one move takes, risks and threatens."""

from plywise.engine.board.attacks import BETWEEN, attacks_of
from plywise.engine.board.moves import Move, origin_of
from plywise.engine.board.pieces import BISHOP, NO_TYPE, QUEEN, color_of, opponent_of, piece_of
from plywise.engine.board.position import Position, attackers_of, occupancy
from plywise.engine.board.squares import Bitboard, Square, contains, has_several
from plywise.engine.jit import bit, inline, kernel, lowest_bit, popcount, without_lowest_bit
from plywise.engine.playing.human import features
from plywise.engine.playing.human.features import Noted, note, note_pair
from plywise.engine.playing.human.material import cheapest_of, exchange_of, type_on, type_taken
from plywise.engine.playing.human.position_features import (
    Scene,
    around_king,
    find_tension,
    reach_of,
)

NO_CHECK, DIRECT, DISCOVERED, DOUBLE = range(4)
SQUARES_IN_A_STEP = 2  # of mobility and of space
NO_CHANGE_OF_SPACE = 4


@kernel
def note_tactics(
    scene: Scene, position: Position, move: Move, landing: Square, noted: Noted
) -> None:
    """`scene.next_position` must be the one that the move leads to."""
    after, us, origin = scene.next_position, position.turn, origin_of(move)
    find_tension(after, scene.after)
    had = reach_of(type_on(position, origin), us, origin, occupancy(position))
    has = reach_of(type_on(after, landing), us, landing, occupancy(after))
    _note_exchange(scene, position, move, landing, noted)
    _note_contacts(scene, landing, had, has, noted)
    _note_pins(after, landing, has, noted)
    _note_tension(scene, position, origin, had, has, noted)


@kernel
def _note_exchange(
    scene: Scene, position: Position, move: Move, landing: Square, noted: Noted
) -> None:
    after, us, them, origin = (
        scene.next_position,
        position.turn,
        opponent_of(position.turn),
        origin_of(move),
    )
    mover, victim, gain = (
        type_on(position, origin),
        type_taken(position, move),
        exchange_of(position, move),
    )
    foes = attackers_of(position, origin, them, occupancy(position))
    friends = attackers_of(position, origin, us, occupancy(position))
    note(
        noted,
        features.GUARDS_AT_ORIGIN,
        mover,
        cheapest_of(position, foes),
        cheapest_of(position, friends),
    )
    foes = attackers_of(after, landing, them, occupancy(after))
    friends = attackers_of(after, landing, us, occupancy(after))
    note(
        noted,
        features.GUARDS_AT_TARGET,
        mover,
        cheapest_of(after, foes),
        cheapest_of(after, friends),
    )
    note_pair(noted, features.EXCHANGE, features.PAWNS + gain, victim != NO_TYPE)
    if foes:
        note(noted, features.CROWD_AT_TARGET, popcount(foes), popcount(friends), victim != NO_TYPE)
    if victim != NO_TYPE:
        note(noted, features.CAPTURE, mover, victim, foes != 0)
    if after.checkers:
        check = DIRECT if contains(after.checkers, landing) else DISCOVERED
        note(
            noted,
            features.CHECK,
            mover,
            DOUBLE if has_several(after.checkers) else check,
            gain >= 0,
        )


@kernel
def _note_contacts(
    scene: Scene, landing: Square, had: Bitboard, has: Bitboard, noted: Noted
) -> None:
    """`had` and `has` are what the piece attacks before its move and after."""
    after = scene.next_position
    us, them, mover = opponent_of(after.turn), after.turn, type_on(after, landing)
    rest = has & after.by_color[them]
    while rest:
        square, rest = lowest_bit(rest), without_lowest_bit(rest)
        state = (
            2 if contains(had, square) else int(not contains(scene.after.attacked[them], square))
        )
        note(noted, features.ATTACKS, mover, type_on(after, square), state)
    rest = has & ~had & after.by_color[us]
    while rest:
        square, rest = lowest_bit(rest), without_lowest_bit(rest)
        state = int(contains(scene.before.attacked[them], square))
        state += int(contains(scene.before.in_danger[us], square))
        note(noted, features.PROTECTS, mover, type_on(after, square), state)
    rest = had & ~has & after.by_color[us] & scene.after.attacked[them] & ~bit(landing)
    while rest:
        square, rest = lowest_bit(rest), without_lowest_bit(rest)
        is_lost = contains(scene.after.in_danger[us], square)
        note(noted, features.ABANDONS, mover, type_on(after, square), is_lost)


@kernel
def _note_pins(after: Position, landing: Square, has: Bitboard, noted: Noted) -> None:
    """Pins, skewers and batteries: their pieces that the mover sees through one other."""
    mover, occupied = type_on(after, landing), occupancy(after)
    if not BISHOP <= mover <= QUEEN:
        return
    rest = attacks_of(mover, landing, occupied & ~has) & ~has & after.by_color[after.turn]
    while rest:
        behind, rest = lowest_bit(rest), without_lowest_bit(rest)
        front = lowest_bit(BETWEEN[landing][behind] & occupied)
        shield = piece_of(type_on(after, front), color_of(after.piece_on[front]) == after.turn)
        note(noted, features.PINS, mover - BISHOP, shield, type_on(after, behind))


@kernel
def _note_tension(
    scene: Scene, position: Position, origin: Square, had: Bitboard, has: Bitboard, noted: Noted
) -> None:
    before, after, us, them = scene.before, scene.after, position.turn, opponent_of(position.turn)
    mover, was_in_danger = type_on(position, origin), contains(before.in_danger[us], origin)
    note(noted, features.AT_RISK, before.at_risk[us], after.at_risk[us], was_in_danger)
    note_pair(noted, features.THREATENED, before.at_risk[them], after.at_risk[them])
    theirs = popcount(after.in_danger[them] & ~before.in_danger[them])
    ours = popcount(after.in_danger[us] & ~before.in_danger[us])
    if theirs or ours:
        note_pair(noted, features.NEWLY_THREATENED, theirs, ours)

    free = ~position.by_color[us]
    note(
        noted, features.MOBILITY, mover, _steps(popcount(had & free)), _steps(popcount(has & free))
    )
    gained = _steps(popcount(after.attacked[us]) - popcount(before.attacked[us]))
    given = _steps(popcount(after.attacked[them]) - popcount(before.attacked[them]))
    note_pair(noted, features.SPACE, NO_CHANGE_OF_SPACE + gained, NO_CHANGE_OF_SPACE + given)

    pressed = has & around_king(position, them)
    if pressed:
        weak = pressed & after.attacked_twice[us] & ~after.attacked_twice[them]
        note(noted, features.KING_PRESSURE, mover, popcount(pressed), popcount(weak))
    was_weak = around_king(position, us) & before.attacked[them] & ~before.attacked_twice[us]
    is_weak = (
        around_king(scene.next_position, us) & after.attacked[them] & ~after.attacked_twice[us]
    )
    if was_weak or is_weak:
        note_pair(noted, features.KING_RELIEF, popcount(was_weak), popcount(is_weak))


@inline
def _steps(squares: int) -> int:
    return (squares + 1) // SQUARES_IN_A_STEP
