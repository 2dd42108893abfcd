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
from plywise.engine.playing.human.features import ActiveFeatures, add, add_pair, grade, signed_grade
from plywise.engine.playing.human.look_ahead import MATE, MoveScores
from plywise.engine.playing.human.material import PAWNS_WORTH, static_exchange, type_on, type_taken
from plywise.engine.playing.human.recent_moves import RecentMoves, move_ago, position_ago

PIECES_IN_A_PHASE = 4


@struct
class Tension:
    """Each field is by color."""

    attacked: Array[Bitboard] = array(COLORS)  # by it
    attacked_twice: Array[Bitboard] = array(COLORS)
    in_danger: Array[Bitboard] = array(COLORS)  # its pieces that can be taken with gain
    at_risk: Array[int] = array(COLORS)  # the most that one of those would lose


@struct
class PositionSummary:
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
            loss = static_exchange(position, square, type_on(position, square), taker, occupied)
            if loss:
                tension.in_danger[color] |= bit(square)
                tension.at_risk[color] = max(tension.at_risk[color], loss)


@kernel
def add_position_features(
    summary: PositionSummary,
    recent: RecentMoves,
    all_scores: Array[MoveScores],
    choices: int,
    active: ActiveFeatures,
) -> None:
    """Fill in `summary`, and add the features of the position."""
    position, active.count = position_ago(recent, 0), 0
    officers = occupancy(position) & ~position.by_type[PAWN] & ~position.by_type[KING]
    summary.phase = popcount(officers) // PIECES_IN_A_PHASE
    find_tension(position, summary.before)
    _add_pieces(summary, position, active)
    _add_scores(summary, position, all_scores, choices, active)
    last = move_ago(recent, 1)
    mover = NO_TYPE if last == NO_MOVE else type_on(position_ago(recent, 1), origin_of(last))
    landing = 0 if last == NO_MOVE else seen_by(position.turn, target_of(last))
    add_pair(active, features.THEIR_MOVE, mover, landing)
    add_pair(active, features.THEIR_CAPTURE, taken_ago(recent, 1), taken_ago(recent, 2))


@inline
def taken_ago(recent: RecentMoves, plies: int) -> PieceType:
    move: Move = move_ago(recent, plies)
    return NO_TYPE if move == NO_MOVE else type_taken(position_ago(recent, plies), move)


@kernel
def _add_pieces(summary: PositionSummary, position: Position, active: ActiveFeatures) -> None:
    us, rest, balance = position.turn, occupancy(position), 0
    while rest:
        square, rest = lowest_bit(rest), without_lowest_bit(rest)
        piece_type, is_theirs = type_on(position, square), color_of(position.piece_on[square]) != us
        add_pair(active, features.PIECE, piece_of(piece_type, is_theirs), seen_by(us, square))
        balance += -PAWNS_WORTH[piece_type] if is_theirs else PAWNS_WORTH[piece_type]
    add_pair(active, features.BALANCE, features.PAWNS + balance, summary.phase)
    ours = popcount(position.castling_rooks & position.by_color[us])
    add(active, features.CASTLING_RIGHTS, ours, popcount(position.castling_rooks) - ours, us)


@kernel
def _add_scores(
    summary: PositionSummary,
    position: Position,
    all_scores: Array[MoveScores],
    choices: int,
    active: ActiveFeatures,
) -> None:
    best = second = summary.best_one_ply = summary.best_static = -MATE
    for index in range(1, choices + 1):
        scores = all_scores[index]
        best, second = max(best, scores.two_plies), max(second, min(best, scores.two_plies))
        summary.best_one_ply = max(summary.best_one_ply, scores.one_ply)
        summary.best_static = max(summary.best_static, scores.static)
    summary.best_two_plies = best
    add_pair(active, features.BEST_SCORE, signed_grade(best), 0)
    add_pair(active, features.LEAD_OF_BEST, grade(best - second), 0)
    add_pair(
        active, features.URGENCY, grade(best - all_scores[0].two_plies), position.checkers != 0
    )
