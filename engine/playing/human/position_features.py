"""What is plain to see in a position, before any move is weighed."""

from plywise.engine.board.attacks import KING_ATTACKS, PAWN_ATTACKS, attacks_of, attacks_of_pawns
from plywise.engine.board.moves import NO_MOVE, Move, origin_of, target_of
from plywise.engine.board.pieces import (
    COLORS,
    KING,
    NO_TYPE,
    PAWN,
    Color,
    PieceType,
    color_of,
    opponent_of,
    piece_of,
)
from plywise.engine.board.position import Position, king_square, occupancy, pieces
from plywise.engine.board.squares import Bitboard, Square, seen_by
from plywise.engine.jit import (
    Array,
    array,
    bit,
    inline,
    kernel,
    lowest_bit,
    popcount,
    struct,
    without_lowest_bit,
)
from plywise.engine.playing.human import features
from plywise.engine.playing.human.features import Noted, grade, note, note_pair, signed_grade
from plywise.engine.playing.human.look_ahead import MATE, Outlook
from plywise.engine.playing.human.material import PAWNS_WORTH, spoils, type_on, type_taken
from plywise.engine.playing.human.recent_moves import Story, move_ago, position_ago

PIECES_IN_A_PHASE = 4


@struct
class Tension:
    """Each field is by color."""

    attacked: Array[Bitboard] = array(COLORS)  # by it
    attacked_twice: Array[Bitboard] = array(COLORS)
    in_danger: Array[Bitboard] = array(COLORS)  # its pieces that can be taken with gain
    at_risk: Array[int] = array(COLORS)  # the most that one of those would lose


@struct
class Scene:
    phase: int  # 0 in the ending
    best_one_ply: int
    best_two_plies: int
    best_static: int
    before: Tension
    # These two are of the move that is being weighed.
    after: Tension
    next_position: Position


@inline
def reach_of(piece_type: PieceType, color: Color, square: Square, occupied: Bitboard) -> Bitboard:
    if piece_type == PAWN:
        return PAWN_ATTACKS[color][square]
    return attacks_of(piece_type, square, occupied)


@inline
def around_king(position: Position, color: Color) -> Bitboard:
    return KING_ATTACKS[king_square(position, color)]


@kernel
def find_tension(position: Position, tension: Tension) -> None:
    occupied = occupancy(position)
    for color in range(COLORS):
        once, twice = attacks_of_pawns(pieces(position, PAWN, color), color), 0
        rest = position.by_color[color] & ~position.by_type[PAWN]
        while rest:
            reach = attacks_of(type_on(position, lowest_bit(rest)), lowest_bit(rest), occupied)
            once, twice, rest = once | reach, twice | once & reach, without_lowest_bit(rest)
        tension.attacked[color], tension.attacked_twice[color] = once, twice
    for color in range(COLORS):
        taker = opponent_of(color)
        rest = position.by_color[color] & tension.attacked[taker] & ~position.by_type[KING]
        tension.in_danger[color] = tension.at_risk[color] = 0
        while rest:
            square, rest = lowest_bit(rest), without_lowest_bit(rest)
            loss = spoils(position, square, type_on(position, square), taker, occupied)
            if loss:
                tension.in_danger[color] |= bit(square)
                tension.at_risk[color] = max(tension.at_risk[color], loss)


@kernel
def survey(
    scene: Scene, story: Story, outlooks: Array[Outlook], choices: int, noted: Noted
) -> None:
    """Fill in `scene`, and note the cues of the position."""
    position, noted.count = position_ago(story, 0), 0
    officers = occupancy(position) & ~position.by_type[PAWN] & ~position.by_type[KING]
    scene.phase = popcount(officers) // PIECES_IN_A_PHASE
    find_tension(position, scene.before)
    _note_pieces(scene, position, noted)
    _note_scores(scene, position, outlooks, choices, noted)
    last = move_ago(story, 1)
    mover = NO_TYPE if last == NO_MOVE else type_on(position_ago(story, 1), origin_of(last))
    landing = 0 if last == NO_MOVE else seen_by(position.turn, target_of(last))
    note_pair(noted, features.THEIR_MOVE, mover, landing)
    note_pair(noted, features.THEIR_CAPTURE, taken_ago(story, 1), taken_ago(story, 2))


@inline
def taken_ago(story: Story, plies: int) -> PieceType:
    move: Move = move_ago(story, plies)
    return NO_TYPE if move == NO_MOVE else type_taken(position_ago(story, plies), move)


@kernel
def _note_pieces(scene: Scene, position: Position, noted: Noted) -> None:
    us, rest, balance = position.turn, occupancy(position), 0
    while rest:
        square, rest = lowest_bit(rest), without_lowest_bit(rest)
        piece_type, is_theirs = type_on(position, square), color_of(position.piece_on[square]) != us
        note_pair(noted, features.PIECE, piece_of(piece_type, is_theirs), seen_by(us, square))
        balance += -PAWNS_WORTH[piece_type] if is_theirs else PAWNS_WORTH[piece_type]
    note_pair(noted, features.BALANCE, features.PAWNS + balance, scene.phase)
    ours = popcount(position.castling_rooks & position.by_color[us])
    note(noted, features.CASTLING_RIGHTS, ours, popcount(position.castling_rooks) - ours, us)


@kernel
def _note_scores(
    scene: Scene, position: Position, outlooks: Array[Outlook], choices: int, noted: Noted
) -> None:
    best = second = scene.best_one_ply = scene.best_static = -MATE
    for index in range(1, choices + 1):
        outlook = outlooks[index]
        best, second = max(best, outlook.two_plies), max(second, min(best, outlook.two_plies))
        scene.best_one_ply = max(scene.best_one_ply, outlook.one_ply)
        scene.best_static = max(scene.best_static, outlook.static)
    scene.best_two_plies = best
    note_pair(noted, features.BEST_SCORE, signed_grade(best), 0)
    note_pair(noted, features.LEAD_OF_BEST, grade(best - second), 0)
    note_pair(noted, features.URGENCY, grade(best - outlooks[0].two_plies), position.checkers != 0)
