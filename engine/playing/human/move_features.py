"""The cues of one move: where it goes, how it scores, and how it follows from the last few."""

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
    Noted,
    comparison,
    grade,
    note,
    note_pair,
    signed_grade,
)
from plywise.engine.playing.human.look_ahead import WON, Outlook
from plywise.engine.playing.human.material import type_on, type_taken
from plywise.engine.playing.human.position_features import Scene, reach_of, taken_ago
from plywise.engine.playing.human.recent_moves import Story, move_ago, position_ago
from plywise.engine.playing.human.tactical_features import note_tactics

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
def notice(
    scene: Scene, story: Story, outlooks: Array[Outlook], choices: int, index: int, noted: Noted
) -> None:
    """Note the cues of the move of `outlooks[index]`. `scene` must have been surveyed."""
    position, move, noted.count = position_ago(story, 0), outlooks[index].move, 0
    origin, landing = origin_of(move), target_of(move)
    if kind_of(move) == CASTLING:
        landing = castled_king_square(origin, landing)
    make_move(position, move, scene.next_position)
    _note_route(scene, position, move, landing, noted)
    note_tactics(scene, position, move, landing, noted)
    _note_scores(scene, outlooks, choices, index, is_capture(position, move), noted)
    _note_reply(scene, outlooks[0], outlooks[index], landing, noted)
    _note_answer(scene, story, move, landing, noted)
    _note_past(scene, story, move, noted)


@kernel
def _note_route(
    scene: Scene, position: Position, move: Move, landing: Square, noted: Noted
) -> None:
    us, them, origin = position.turn, opponent_of(position.turn), origin_of(move)
    mover, start, end = type_on(position, origin), seen_by(us, origin), seen_by(us, landing)
    note_pair(noted, features.ORIGIN, mover, start)
    note_pair(noted, features.TARGET, mover, end)
    ranks_gained = rank_of(end) - rank_of(start)
    note(
        noted, features.STRIDE, mover, abs(file_of(end) - file_of(start)), ranks_gained + RANKS - 1
    )
    note(noted, features.ADVANCE, mover, rank_of(end), scene.phase)
    if kind_of(move):
        note_pair(noted, features.KIND, kind_of(move), scene.phase)
    _note_approach(
        noted, features.TO_THEIR_KING, mover, origin, landing, king_square(position, them)
    )
    _note_approach(noted, features.TO_OUR_KING, mover, origin, landing, king_square(position, us))
    left, reached = _pawns_on_file(position, origin), _pawns_on_file(position, landing)
    note(noted, features.PAWNS_ON_FILE, mover, left, reached)
    blockers = popcount(AHEAD[us][landing] & pieces(position, PAWN, them))
    note(noted, features.PAWNS_AHEAD, mover, rank_of(end), blockers)


@inline
def _note_approach(
    noted: Noted, cue: features.Cue, mover: int, origin: Square, landing: Square, goal: Square
) -> None:
    near = distance(landing, goal)
    note(noted, cue, mover, near, comparison(distance(origin, goal), near))


@inline
def _pawns_on_file(position: Position, square: Square) -> int:
    pawns = position.by_type[PAWN] & FILE_SQUARES[file_of(square)]
    ours = position.by_color[position.turn]
    return _two_facts(pawns & ours != 0, pawns & ~ours != 0)


@inline
def _two_facts(first: bool, second: bool) -> int:
    return int(first) + 2 * int(second)


@kernel
def _note_scores(
    scene: Scene, outlooks: Array[Outlook], choices: int, index: int, takes: bool, noted: Noted
) -> None:
    passing, outlook, better = outlooks[0], outlooks[index], 0
    note_pair(noted, features.GLANCE, signed_grade(2 * (outlook.glance - passing.glance)), takes)
    note_pair(noted, features.STATIC, grade(scene.best_static - outlook.static), takes)
    note_pair(noted, features.ONE_PLY, grade(scene.best_one_ply - outlook.one_ply), takes)
    note_pair(noted, features.TWO_PLIES, grade(scene.best_two_plies - outlook.two_plies), takes)
    note_pair(
        noted, features.OVER_PASSING, signed_grade(outlook.two_plies - passing.two_plies), takes
    )
    note_pair(
        noted, features.SECOND_THOUGHTS, signed_grade(outlook.two_plies - outlook.static), takes
    )
    note_pair(noted, features.THREAT, grade(outlook.unanswered - outlook.one_ply), takes)
    for other in range(1, choices + 1):
        better += int(outlooks[other].two_plies > outlook.two_plies)
    note_pair(
        noted, features.RANK, better, _two_facts(outlook.two_plies > WON, outlook.two_plies < -WON)
    )


@kernel
def _note_reply(
    scene: Scene, passing: Outlook, outlook: Outlook, landing: Square, noted: Noted
) -> None:
    """A bad move is played more often when what punishes it is hard to see."""
    after, reply = scene.next_position, outlook.reply
    if reply == NO_MOVE:
        note(noted, features.REPLY, NO_TYPE, NO_TYPE, 0)
        return
    origin, target = origin_of(reply), target_of(reply)
    aim = _two_facts(reply == passing.reply, target == landing)
    note(noted, features.REPLY, type_on(after, origin), type_taken(after, reply), aim)
    way = comparison(rank_of(seen_by(after.turn, target)), rank_of(seen_by(after.turn, origin)))
    harm = grade(scene.best_two_plies - outlook.two_plies) // GRADES_IN_A_STEP
    note(noted, features.REPLY_STRIDE, distance(origin, target), way, harm)


@kernel
def _note_answer(scene: Scene, story: Story, move: Move, landing: Square, noted: Noted) -> None:
    position, origin = position_ago(story, 0), origin_of(move)
    us, mover, takes = position.turn, type_on(position, origin), is_capture(position, move)
    if story.known < 1:
        note(noted, features.NEAR_THEIR_MOVE, features.DISTANCE, 0, takes)
        return
    theirs = target_of(move_ago(story, 1))
    note(
        noted, features.NEAR_THEIR_MOVE, distance(landing, theirs), distance(origin, theirs), takes
    )
    newcomer = type_on(position, theirs)  # none, if it castled
    attacks = contains(reach_of(mover, us, landing, occupancy(scene.next_position)), theirs)
    flees = contains(reach_of(newcomer, opponent_of(us), theirs, occupancy(position)), origin)
    taking = 0 if landing != theirs else 1 if taken_ago(story, 1) == NO_TYPE else 2
    note(noted, features.ANSWER, mover, _two_facts(attacks, flees), taking)
    if story.known >= COLORS:
        ours = target_of(move_ago(story, COLORS))
        note_pair(noted, features.NEAR_OUR_MOVE, distance(landing, ours), distance(origin, ours))


@kernel
def _note_past(scene: Scene, story: Story, move: Move, noted: Noted) -> None:
    """People carry out plans, and seldom play a move that they have already passed over."""
    if story.known < COLORS:
        return
    position, origin, target = position_ago(story, 0), origin_of(move), target_of(move)
    moved_ago, goes_back = 0, False
    for turns in range(story.known // COLORS, 0, -1):
        earlier = move_ago(story, turns * COLORS)
        if target_of(earlier) == origin:
            moved_ago, goes_back = turns, origin_of(earlier) == target
    note(noted, features.LAST_MOVED, type_on(position, origin), moved_ago, goes_back)

    declined = 0
    while declined < story.known // COLORS and _was_open(story, move, (declined + 1) * COLORS):
        declined += 1
    route = BETWEEN[origin][target] | bit(target)
    cleared_by_us = contains(route, origin_of(move_ago(story, COLORS)))
    cleared_by_them = contains(route, origin_of(move_ago(story, 1)))
    cleared = _two_facts(cleared_by_us, cleared_by_them)
    note(noted, features.DECLINED, declined, type_taken(position, move), cleared)

    for plies in range(1, story.known + 1, COLORS):
        if position_ago(story, plies).key == scene.next_position.key:
            note_pair(noted, features.REPEATS, plies > 3, signed_grade(scene.best_two_plies) // 4)
            break


@inline
def _was_open(story: Story, move: Move, plies: int) -> bool:
    """Whether the same piece could make the same move then, with the same victim."""
    now, then = position_ago(story, 0), position_ago(story, plies)
    origin, target = origin_of(move), target_of(move)
    if (
        then.piece_on[origin] != now.piece_on[origin]
        or then.piece_on[target] != now.piece_on[target]
    ):
        return False
    return is_legal(then, move)
