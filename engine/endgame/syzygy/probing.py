"""A position's result, and its distance to the next capture, pawn move or mate.

Where a capture is best, a file holds whatever value compressed best, and it knows nothing of en
passant. So captures are tried first, and the file is asked only whether another move does better.
"""

from plywise.engine.board.generation import generate_legal_moves
from plywise.engine.board.making import make_move
from plywise.engine.board.moves import Move, MoveList, origin_of
from plywise.engine.board.pieces import BLACK, PAWN, opponent_of, type_of
from plywise.engine.board.position import FIFTY_MOVES, Position, is_capture
from plywise.engine.endgame.syzygy.decoding import value_at
from plywise.engine.endgame.syzygy.indexing import (
    Orientation,
    index_of,
    material_of,
    turn_to_leading_pawn,
)
from plywise.engine.endgame.syzygy.layout import (
    DRAW,
    LEADING_PAWNS,
    LOSS,
    MOST_MEN,
    NO_ANSWER,
    PARTS_PER_FILE,
    RESULTS,
    WIN,
    Scale,
    Table,
    Wdl,
)
from plywise.engine.jit import (
    Array,
    Hook,
    array,
    call_hook,
    copy_struct,
    entry,
    inline,
    kernel,
    reference,
    struct,
)

WDL_FILE, DTZ_FILE = range(2)
FILES_PER_ENDING = 2
OTHER_SIDE_IS_STORED = -1
FRAMES = MOST_MEN + 2  # the position, a quiet move, a pawn move, five captures, and one to spare


@struct
class Frame:
    position: Position
    moves: MoveList
    zeroing_is_best: bool


@struct
class Prober:
    """One thread's way into the tables."""

    materials: Array[int]  # of each ending, the lesser of its two colorings; in rising order
    tables: Array[Table]  # for each ending, its WDL file and then its DTZ file
    has_asked_for: Array[bool]
    opener: Hook = reference()  # opens the table that is `wanted`
    wanted: int
    wants_distance: bool
    is_rounded: bool  # the distance of a win or a loss may be one ply short
    orientation: Orientation
    frames: Array[Frame] = array(FRAMES)


@entry
def probe(prober: Prober, position: Position) -> int:
    """The result, the distance if that is wanted, or NO_ANSWER.

    The position has at most MOST_MEN men, and no castling rights.
    """
    copy_struct(prober.frames[0].position, position)
    prober.is_rounded = False
    return _distance(prober, 0) if prober.wants_distance else _result(prober, 0, False)


@kernel
def _result(prober: Prober, ply: int, tries_pawn_moves: bool) -> Wdl:
    """The exact result of the frame at `ply`, or NO_ANSWER. It recurses on fewer men."""
    frame, best, tried = prober.frames[ply], LOSS, 0
    generate_legal_moves(frame.position, frame.moves)
    frame.zeroing_is_best, lacks_a_table = True, False
    for number in range(frame.moves.count):
        move = frame.moves.moves[number]
        if is_capture(frame.position, move) or (tries_pawn_moves and _moves_pawn(frame, move)):
            make_move(frame.position, move, prober.frames[ply + 1].position)
            reply = _result(prober, ply + 1, False)
            if reply == NO_ANSWER:
                lacks_a_table = True  # which does not matter if another move wins
                continue
            best, tried = max(best, -reply), tried + 1
            if best == WIN:
                return WIN
    if lacks_a_table:
        return NO_ANSWER
    if tried > 0 and tried == frame.moves.count:
        return best
    stored = _stored(prober, frame.position, WDL_FILE, DRAW)
    if stored == NO_ANSWER:
        return NO_ANSWER
    frame.zeroing_is_best = best > DRAW and best >= stored + LOSS
    return max(best, stored + LOSS)


@kernel
def _distance(prober: Prober, ply: int) -> int:
    """Plies until the count is reset: 0 in a draw, negative in a loss, or NO_ANSWER.

    It is 100 more where the fifty-move rule draws, and one too few where the file rounds it. A
    file holds only one side to move, so for the other this recurses, once.
    """
    frame, result = prober.frames[ply], _result(prober, ply, True)
    if result == DRAW or result == NO_ANSWER:  # noqa: SIM109 (kernels have no tuples)
        return result
    if frame.zeroing_is_best:
        return _signed(1, result)
    stored = _stored(prober, frame.position, DTZ_FILE, result)
    if stored != OTHER_SIDE_IS_STORED:
        return NO_ANSWER if stored == NO_ANSWER else _signed(stored, result)
    return _distance_by_moves(prober, result) if ply == 0 else NO_ANSWER


@inline
def _distance_by_moves(prober: Prober, result: Wdl) -> int:
    """The winner's shortest way, or the loser's longest."""
    frame, after = prober.frames[0], prober.frames[1]
    best = NO_ANSWER if result > DRAW else _signed(1, result)
    for number in range(frame.moves.count):
        move = frame.moves.moves[number]
        if not is_capture(frame.position, move) and not _moves_pawn(frame, move):
            make_move(frame.position, move, after.position)
            was_rounded = prober.is_rounded
            reply = _distance(prober, 1)
            if reply == NO_ANSWER:
                return NO_ANSWER
            if after.moves.count == 0 and after.position.checkers:
                return 1
            if reply * result < 0:
                best = min(best, 1 - reply if result > DRAW else -1 - reply)
            else:
                prober.is_rounded = was_rounded
    return best


@inline
def _signed(plies: int, result: Wdl) -> int:
    plies += 0 if abs(result) == WIN else FIFTY_MOVES
    return plies if result > DRAW else -plies


@inline
def _moves_pawn(frame: Frame, move: Move) -> bool:
    return type_of(frame.position.piece_on[origin_of(move)]) == PAWN


@kernel
def _stored(prober: Prober, position: Position, kind: int, result: Wdl) -> int:
    """A WDL file's value, counted from a loss; a DTZ file's plies; or why there is neither."""
    material, recolored = material_of(position, False), material_of(position, True)
    if material == 0:
        return DRAW - LOSS
    ending = _find(prober.materials, min(material, recolored))
    if ending < 0:
        return NO_ANSWER
    table, orientation = _opened(prober, ending * FILES_PER_ENDING + kind), prober.orientation
    if not table.is_open or table.is_damaged:
        return NO_ANSWER
    # Between equal forces, a file has White to move.
    swaps = position.turn == BLACK if material == recolored else material != table.material
    orientation.swaps_colors = orientation.flips_ranks = swaps
    orientation.flips_files = orientation.transposes = False
    place = opponent_of(position.turn) if swaps else position.turn
    if table.lead == LEADING_PAWNS:
        pawn = table.parts[0].groups[0].piece
        place += PARTS_PER_FILE * turn_to_leading_pawn(position, orientation, pawn)
    part = table.parts[place]
    if not part.is_stored:
        return OTHER_SIDE_IS_STORED
    value = value_at(part.stream, index_of(position, orientation, part, table.lead))
    if kind == DTZ_FILE:
        scale = part.scales[result - LOSS]
        value = _plies(scale, value)
        if scale.plies_per_unit > 1 and abs(result) == WIN:
            prober.is_rounded = True
    if value >= (RESULTS if kind == WDL_FILE else NO_ANSWER):
        table.is_damaged = True
        return NO_ANSWER
    return value


@inline
def _plies(scale: Scale, value: int) -> int:
    if len(scale.distances) > 0:
        value = scale.distances[value] if value < len(scale.distances) else NO_ANSWER
    return value * scale.plies_per_unit + 1


@inline
def _opened(prober: Prober, number: int) -> Table:
    # Each thread asks for itself, which is also what makes another's opening visible to it.
    if not prober.has_asked_for[number]:
        prober.wanted, prober.has_asked_for[number] = number, True
        call_hook(prober, prober.opener)
    return prober.tables[number]


@inline
def _find(rising: Array[int], wanted: int) -> int:
    """Its place, or -1."""
    low, high = 0, len(rising)
    while low < high:
        middle = (low + high) // 2
        if rising[middle] == wanted:
            return middle
        if rising[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return -1
