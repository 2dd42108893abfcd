"""The linear model's features: what there is to count in a position."""

import chess

from plywise.engine.board.attacks import (
    KING_ATTACKS,
    PAWN_ATTACKS,
    attacks_of,
    attacks_of_pawns,
)
from plywise.engine.board.pieces import (
    BISHOP,
    COLORS,
    KING,
    KNIGHT,
    PAWN,
    PIECE_TYPES,
    QUEEN,
    ROOK,
    Color,
    PieceType,
    opponent_of,
)
from plywise.engine.board.position import Position, king_square, occupancy, pieces
from plywise.engine.board.squares import (
    FILE_SQUARES,
    FILES,
    RANKS,
    SQUARES,
    Square,
    contains,
    distance,
    east,
    file_of,
    has_several,
    pawn_step,
    rank_of,
    seen_by,
    west,
)
from plywise.engine.jit import (
    I16,
    Array,
    array,
    bit,
    grid,
    inline,
    kernel,
    lowest_bit,
    popcount,
    struct,
    without_lowest_bit,
)

MOBILITY_STEPS = 28
MAX_ACTIVE = 512

FEATURES: dict[str, tuple[str, range]] = {}  # by name: the term it is shown under, its indices


def _declare(term: str, name: str, size: int = 1) -> int:
    first = sum(len(indices) for _, indices in FEATURES.values())
    FEATURES[name] = (term, range(first, first + size))
    return first


MATERIAL = _declare("Material", "material", KING)
BISHOP_PAIR = _declare("Material", "bishop_pair")
PLACEMENT = _declare("Squares", "placement", PIECE_TYPES * SQUARES)
ROOK_ON_OPEN_FILE = _declare("Squares", "rook_on_open_file")
ROOK_ON_HALF_OPEN_FILE = _declare("Squares", "rook_on_half_open_file")
MOBILITY = _declare("Mobility", "mobility", (KING - KNIGHT) * MOBILITY_STEPS)
ISOLATED_PAWN = _declare("Pawn structure", "isolated_pawn")
DOUBLED_PAWN = _declare("Pawn structure", "doubled_pawn")
CONNECTED_PAWN = _declare("Pawn structure", "connected_pawn", RANKS)
FREE_PASSER = _declare("Passed pawns", "free_passer", RANKS)
BLOCKED_PASSER = _declare("Passed pawns", "blocked_passer", RANKS)
PASSER_FROM_OWN_KING = _declare("Passed pawns", "passer_from_own_king", RANKS)
PASSER_FROM_ENEMY_KING = _declare("Passed pawns", "passer_from_enemy_king", RANKS)
KING_SHELTER = _declare("King safety", "king_shelter")
KING_ON_OPEN_FILE = _declare("King safety", "king_on_open_file")
KING_ZONE_ATTACK = _declare("King safety", "king_zone_attack", KING)
POSSIBLE_CHECK = _declare("King safety", "possible_check", KING)
THREAT = _declare("Threats", "threat", KING)
TEMPO = _declare("Tempo", "tempo")
FEATURE_COUNT = TEMPO + 1

# The phase runs from this, with all pieces on the board, down to 0 with only kings and pawns.
FULL_PHASE = 24
ROOK_PHASE, QUEEN_PHASE = 2, 4


def _front_span(square: Square, step: int) -> int:
    files = chess.BB_KING_ATTACKS[square] | chess.BB_SQUARES[square]
    ranks = range(square // FILES + step, RANKS if step > 0 else -1, step)
    wide = sum(file for file in chess.BB_FILES if file & files)
    return wide & sum(chess.BB_RANKS[rank] for rank in ranks)


# By colour: the squares ahead, on the same file and the files beside it.
FRONT_SPAN = grid([_front_span(square, step) for square in range(SQUARES)] for step in (1, -1))


@struct
class Features:
    """The features present, each with the mover's amount of it minus the opponent's."""

    phase: int
    sign: int  # of the side being counted
    count: int
    indices: Array[I16] = array(MAX_ACTIVE)
    amounts: Array[I16] = array(MAX_ACTIVE)


@kernel
def collect_features(position: Position, found: Features) -> None:
    minors = popcount(position.by_type[KNIGHT] | position.by_type[BISHOP])
    rooks, queens = popcount(position.by_type[ROOK]), popcount(position.by_type[QUEEN])
    found.phase = min(minors + ROOK_PHASE * rooks + QUEEN_PHASE * queens, FULL_PHASE)
    found.count, found.sign = 0, 1
    _note(found, TEMPO, 1)
    for color in range(COLORS):
        found.sign = 1 if color == position.turn else -1
        _note(found, BISHOP_PAIR, has_several(pieces(position, BISHOP, color)))
        _count_pawns(position, color, found)
        for piece_type in range(KNIGHT, KING):
            _count_pieces(position, color, piece_type, found)
        _count_king(position, color, found)


@kernel
def _note(found: Features, feature: int, amount: int) -> None:
    found.indices[found.count] = feature
    found.amounts[found.count] = found.sign * amount
    found.count += amount != 0


@inline
def _count_pawns(position: Position, us: Color, found: Features) -> None:
    them = opponent_of(us)
    ours, theirs = pieces(position, PAWN, us), pieces(position, PAWN, them)
    _note(found, MATERIAL + PAWN, popcount(ours))
    victims = position.by_color[them] & ~theirs
    _note(found, THREAT + PAWN, popcount(attacks_of_pawns(ours, us) & victims))
    remaining = ours
    while remaining:
        pawn = lowest_bit(remaining)
        rank, file = rank_of(seen_by(us, pawn)), FILE_SQUARES[file_of(pawn)]
        neighbours = PAWN_ATTACKS[them][pawn] | east(bit(pawn)) | west(bit(pawn))
        _note(found, PLACEMENT + PAWN * SQUARES + seen_by(us, pawn), 1)
        _note(found, ISOLATED_PAWN, ours & (east(file) | west(file)) == 0)
        _note(found, DOUBLED_PAWN, ours & file & FRONT_SPAN[us][pawn] != 0)
        _note(found, CONNECTED_PAWN + rank, ours & neighbours != 0)
        if not theirs & FRONT_SPAN[us][pawn]:
            stop = pawn + pawn_step(us)
            is_blocked = contains(occupancy(position), stop)
            _note(found, (BLOCKED_PASSER if is_blocked else FREE_PASSER) + rank, 1)
            _note(found, PASSER_FROM_OWN_KING + rank, distance(stop, king_square(position, us)))
            _note(found, PASSER_FROM_ENEMY_KING + rank, distance(stop, king_square(position, them)))
        remaining = without_lowest_bit(remaining)


@inline
def _count_pieces(position: Position, us: Color, piece_type: PieceType, found: Features) -> None:
    them, occupied = opponent_of(us), occupancy(position)
    their_king = king_square(position, them)
    safe = ~(position.by_color[us] | attacks_of_pawns(pieces(position, PAWN, them), them))
    checks = attacks_of(piece_type, their_king, occupied) & safe & ~KING_ATTACKS[their_king]
    dearer = position.by_type[QUEEN] | (position.by_type[ROOK] if piece_type < ROOK else 0)
    remaining = pieces(position, piece_type, us)
    _note(found, MATERIAL + piece_type, popcount(remaining))
    while remaining:
        square = lowest_bit(remaining)
        attacks = attacks_of(piece_type, square, occupied)
        _note(found, PLACEMENT + piece_type * SQUARES + seen_by(us, square), 1)
        _note(
            found, MOBILITY + (piece_type - KNIGHT) * MOBILITY_STEPS + popcount(attacks & safe), 1
        )
        _note(found, KING_ZONE_ATTACK + piece_type, popcount(attacks & KING_ATTACKS[their_king]))
        _note(found, POSSIBLE_CHECK + piece_type, attacks & checks != 0)
        _note(found, THREAT + piece_type, popcount(attacks & dearer & position.by_color[them]))
        pawns = position.by_type[PAWN] & FILE_SQUARES[file_of(square)]
        if piece_type == ROOK and not pawns & position.by_color[us]:
            _note(found, ROOK_ON_HALF_OPEN_FILE if pawns else ROOK_ON_OPEN_FILE, 1)
        remaining = without_lowest_bit(remaining)


@inline
def _count_king(position: Position, us: Color, found: Features) -> None:
    king, pawns = king_square(position, us), pieces(position, PAWN, us)
    _note(found, PLACEMENT + KING * SQUARES + seen_by(us, king), 1)
    _note(found, KING_SHELTER, popcount(pawns & FRONT_SPAN[us][king]))
    _note(found, KING_ON_OPEN_FILE, pawns & FILE_SQUARES[file_of(king)] == 0)
