"""The features of one move: where it goes, how it scores, and how it follows from the last few."""

from plywise.engine.board.attacks import BETWEEN
from plywise.engine.board.legality import castled_king_square, is_legal
from plywise.engine.board.making import make_move
from plywise.engine.board.moves import CASTLING, NO_MOVE, Move, kind_of, origin_of, target_of
from plywise.engine.board.pieces import COLORS, NO_TYPE, PAWN, Color, opponent_of
from plywise.engine.board.position import Position, is_capture, king_square, occupancy, pieces
from plywise.engine.board.squares import (
    FILE_SQUARES,
    RANKS,
    SQUARES,
    Square,
    contains,
    distance,
    file_of,
    rank_of,
    seen_by,
)
from plywise.engine.jit import Array, bit, grid, inline, kernel, popcount
from plywise.engine.playing.human import features
from plywise.engine.playing.human.features import (
    ActiveFeatures,
    add,
    add_pair,
    comparison,
    grade,
    signed_grade,
)
from plywise.engine.playing.human.look_ahead import WON, MoveScores
from plywise.engine.playing.human.material import type_on, type_taken
from plywise.engine.playing.human.position_features import PositionSummary, reach_of, taken_ago
from plywise.engine.playing.human.recent_moves import RecentMoves, move_ago, position_ago
from plywise.engine.playing.human.tactical_features import add_tactics

GRADES_IN_A_STEP = 6  # of how much a reply hurts


def _ahead(color: Color, square: Square) -> int:
    """The squares in front of `square`, on its file and those beside it."""
    return sum(
        1 << other
        for other in range(SQUARES)
        if abs(other % RANKS - square % RANKS) <= 1
        and (other // RANKS - square // RANKS) * (-1 if color else 1) > 0
    )


AHEAD = grid([[_ahead(color, square) for square in range(SQUARES)] for color in range(COLORS)])


@kernel
def add_move_features(
    summary: PositionSummary,
    recent: RecentMoves,
    all_scores: Array[MoveScores],
    choices: int,
    index: int,
    active: ActiveFeatures,
) -> None:
    """Add the features of the move of `all_scores[index]`. `summary` must be filled in."""
    position, move, active.count = position_ago(recent, 0), all_scores[index].move, 0
    origin, landing = origin_of(move), target_of(move)
    if kind_of(move) == CASTLING:
        landing = castled_king_square(origin, landing)
    make_move(position, move, summary.next_position)
    _add_route(summary, position, move, landing, active)
    add_tactics(summary, position, move, landing, active)
    _add_scores(summary, all_scores, choices, index, is_capture(position, move), active)
    _add_reply(summary, all_scores[0], all_scores[index], landing, active)
    _add_answer(summary, recent, move, landing, active)
    _add_past(summary, recent, move, active)


@kernel
def _add_route(
    summary: PositionSummary,
    position: Position,
    move: Move,
    landing: Square,
    active: ActiveFeatures,
) -> None:
    us, them, origin = position.turn, opponent_of(position.turn), origin_of(move)
    mover, start, end = type_on(position, origin), seen_by(us, origin), seen_by(us, landing)
    add_pair(active, features.ORIGIN, mover, start)
    add_pair(active, features.TARGET, mover, end)
    ranks_gained = rank_of(end) - rank_of(start)
    add(
        active, features.STRIDE, mover, abs(file_of(end) - file_of(start)), ranks_gained + RANKS - 1
    )
    add(active, features.ADVANCE, mover, rank_of(end), summary.phase)
    if kind_of(move):
        add_pair(active, features.KIND, kind_of(move), summary.phase)
    _add_approach(
        active, features.TO_THEIR_KING, mover, origin, landing, king_square(position, them)
    )
    _add_approach(active, features.TO_OUR_KING, mover, origin, landing, king_square(position, us))
    left, reached = _pawns_on_file(position, origin), _pawns_on_file(position, landing)
    add(active, features.PAWNS_ON_FILE, mover, left, reached)
    blockers = popcount(AHEAD[us][landing] & pieces(position, PAWN, them))
    add(active, features.PAWNS_AHEAD, mover, rank_of(end), blockers)


@inline
def _add_approach(
    active: ActiveFeatures,
    feature: features.Feature,
    mover: int,
    origin: Square,
    landing: Square,
    goal: Square,
) -> None:
    near = distance(landing, goal)
    add(active, feature, mover, near, comparison(distance(origin, goal), near))


@inline
def _pawns_on_file(position: Position, square: Square) -> int:
    pawns = position.by_type[PAWN] & FILE_SQUARES[file_of(square)]
    ours = position.by_color[position.turn]
    return _two_facts(pawns & ours != 0, pawns & ~ours != 0)


@inline
def _two_facts(first: bool, second: bool) -> int:
    return int(first) + 2 * int(second)


@kernel
def _add_scores(
    summary: PositionSummary,
    all_scores: Array[MoveScores],
    choices: int,
    index: int,
    takes: bool,
    active: ActiveFeatures,
) -> None:
    passing, scores, better = all_scores[0], all_scores[index], 0
    add_pair(active, features.LINEAR, signed_grade(2 * (scores.linear - passing.linear)), takes)
    add_pair(active, features.STATIC, grade(summary.best_static - scores.static), takes)
    add_pair(active, features.ONE_PLY, grade(summary.best_one_ply - scores.one_ply), takes)
    add_pair(active, features.TWO_PLIES, grade(summary.best_two_plies - scores.two_plies), takes)
    add_pair(
        active, features.OVER_PASSING, signed_grade(scores.two_plies - passing.two_plies), takes
    )
    add_pair(active, features.GAIN_BY_DEPTH, signed_grade(scores.two_plies - scores.static), takes)
    add_pair(active, features.THREAT, grade(scores.unanswered - scores.one_ply), takes)
    for other in range(1, choices + 1):
        better += int(all_scores[other].two_plies > scores.two_plies)
    add_pair(
        active, features.RANK, better, _two_facts(scores.two_plies > WON, scores.two_plies < -WON)
    )


@kernel
def _add_reply(
    summary: PositionSummary,
    passing: MoveScores,
    scores: MoveScores,
    landing: Square,
    active: ActiveFeatures,
) -> None:
    """A bad move is played more often when what punishes it is hard to see."""
    after, reply = summary.next_position, scores.reply
    if reply == NO_MOVE:
        add(active, features.REPLY, NO_TYPE, NO_TYPE, 0)
        return
    origin, target = origin_of(reply), target_of(reply)
    aim = _two_facts(reply == passing.reply, target == landing)
    add(active, features.REPLY, type_on(after, origin), type_taken(after, reply), aim)
    way = comparison(rank_of(seen_by(after.turn, target)), rank_of(seen_by(after.turn, origin)))
    harm = grade(summary.best_two_plies - scores.two_plies) // GRADES_IN_A_STEP
    add(active, features.REPLY_STRIDE, distance(origin, target), way, harm)


@kernel
def _add_answer(
    summary: PositionSummary,
    recent: RecentMoves,
    move: Move,
    landing: Square,
    active: ActiveFeatures,
) -> None:
    position, origin = position_ago(recent, 0), origin_of(move)
    us, mover, takes = position.turn, type_on(position, origin), is_capture(position, move)
    if recent.known < 1:
        add(active, features.NEAR_THEIR_MOVE, features.DISTANCE, 0, takes)
        return
    theirs = target_of(move_ago(recent, 1))
    add(
        active, features.NEAR_THEIR_MOVE, distance(landing, theirs), distance(origin, theirs), takes
    )
    newcomer = type_on(position, theirs)  # none, if it castled
    attacks = contains(reach_of(mover, us, landing, occupancy(summary.next_position)), theirs)
    flees = contains(reach_of(newcomer, opponent_of(us), theirs, occupancy(position)), origin)
    taking = 0 if landing != theirs else 1 if taken_ago(recent, 1) == NO_TYPE else 2
    add(active, features.ANSWER, mover, _two_facts(attacks, flees), taking)
    if recent.known >= COLORS:
        ours = target_of(move_ago(recent, COLORS))
        add_pair(active, features.NEAR_OUR_MOVE, distance(landing, ours), distance(origin, ours))


@kernel
def _add_past(
    summary: PositionSummary, recent: RecentMoves, move: Move, active: ActiveFeatures
) -> None:
    """People carry out plans, and seldom play a move that they have already passed over."""
    if recent.known < COLORS:
        return
    position, origin, target = position_ago(recent, 0), origin_of(move), target_of(move)
    moved_ago, goes_back = 0, False
    for turns in range(recent.known // COLORS, 0, -1):
        earlier = move_ago(recent, turns * COLORS)
        if target_of(earlier) == origin:
            moved_ago, goes_back = turns, origin_of(earlier) == target
    add(active, features.LAST_MOVED, type_on(position, origin), moved_ago, goes_back)

    declined = 0
    while declined < recent.known // COLORS and _was_open(recent, move, (declined + 1) * COLORS):
        declined += 1
    route = BETWEEN[origin][target] | bit(target)
    cleared_by_us = contains(route, origin_of(move_ago(recent, COLORS)))
    cleared_by_them = contains(route, origin_of(move_ago(recent, 1)))
    cleared = _two_facts(cleared_by_us, cleared_by_them)
    add(active, features.DECLINED, declined, type_taken(position, move), cleared)

    for plies in range(1, recent.known + 1, COLORS):
        if position_ago(recent, plies).key == summary.next_position.key:
            add_pair(active, features.REPEATS, plies > 3, signed_grade(summary.best_two_plies) // 4)
            break


@inline
def _was_open(recent: RecentMoves, move: Move, plies: int) -> bool:
    """Whether the same piece could make the same move then, with the same victim."""
    now, then = position_ago(recent, 0), position_ago(recent, plies)
    origin, target = origin_of(move), target_of(move)
    if (
        then.piece_on[origin] != now.piece_on[origin]
        or then.piece_on[target] != now.piece_on[target]
    ):
        return False
    return is_legal(then, move)
