"""What each move is worth at a glance, and after one ply and two.

This is plain alpha-beta, with none of the search's memory or tuned pruning. Its scores depend on
the position and the evaluation alone, so a change to the search leaves a fitted policy valid.
"""

from plywise.engine.board.generation import ALL_MOVES, NOISY, add_moves
from plywise.engine.board.moves import MAX_MOVES, NO_MOVE, Move, MoveList, is_promotion, origin_of
from plywise.engine.board.pieces import PIECE_TYPES
from plywise.engine.board.position import Position, has_insufficient_material
from plywise.engine.evaluation.linear import LinearModel, evaluate_linear
from plywise.engine.evaluation.weights_file import shipped_model
from plywise.engine.jit import (
    I16,
    U16,
    Array,
    array,
    copy_struct,
    inline,
    kernel,
    new,
    skip,
    struct,
)
from plywise.engine.playing.human.material import PAWNS_WORTH, exchange_of, type_on, type_taken
from plywise.engine.search.evaluator import (
    Evaluator,
    begin_line,
    evaluate,
    install,
    step_by_passing,
    step_forward,
)

# All scores here are Stockfish's centipawns, which mean the same whichever network is built in.
WON, MATE, MATE_PER_PLY = 2500, 4000, 100
DEEPEST = 10  # plies, captures included
MOST_NODES = 20_000  # for a position; beyond it, captures are no longer followed
PLAUSIBLE = 300  # a move further than this behind the best is given no second ply
CANDIDATES = 8  # nor are more moves than this
DEEPENED = -2 * MATE  # below every score


@struct
class Outlook:
    """One move's scores, for its mover."""

    move: U16
    reply: U16  # the best one found, or NO_MOVE
    glance: I16  # the linear evaluation's, which does not see what hangs
    static: I16
    one_ply: I16
    two_plies: I16  # the same, unless it is a candidate
    unanswered: I16  # if the opponent were then to pass


@struct
class Lookout:
    evaluator: Evaluator
    unit: float  # centipawns for each point of the network's score
    linear_unit: float
    nodes: int
    merits: Array[I16] = array(MAX_MOVES)
    lists: Array[MoveList] = array(DEEPEST + 1)
    best_moves: Array[U16] = array(DEEPEST + 1)  # by ply, of the last node there
    killers: Array[U16] = array(DEEPEST + 1)


def new_lookout() -> Lookout:
    """It uses the built-in weights, whichever the search does."""
    lookout, network, linear = new(Lookout), shipped_model("network"), shipped_model("linear")
    assert isinstance(linear, LinearModel)
    lookout.evaluator.linear = linear.for_kernels()
    install(lookout.evaluator, network.for_kernels())
    lookout.unit, lookout.linear_unit = (
        each.calibration.stockfish_centipawns / each.calibration.even_odds
        for each in (network, linear)
    )
    return lookout


@kernel
def look_ahead(lookout: Lookout, position: Position, outlooks: Array[Outlook]) -> int:
    """Fill in an outlook for passing, then one for each legal move. Returns how many moves."""
    evaluator, moves = lookout.evaluator, lookout.lists[0]
    copy_struct(evaluator.steps[0].position, position)
    begin_line(evaluator)
    lookout.nodes = moves.count = 0
    for ply in range(DEEPEST + 1):
        lookout.killers[ply] = NO_MOVE
    add_moves(position, moves, ALL_MOVES)
    _consider_passing(lookout, outlooks[0])
    for index in range(moves.count):
        _consider(lookout, moves.moves[index], outlooks[index + 1])
    _deepen_candidates(lookout, skip(outlooks, 1), moves.count)
    return moves.count


@kernel
def _deepen_candidates(lookout: Lookout, outlooks: Array[Outlook], count: int) -> None:
    merits, best = lookout.merits, -MATE
    for index in range(count):
        merits[index] = outlooks[index].one_ply
        best = max(best, merits[index])
    for _ in range(CANDIDATES):
        chosen = 0
        for index in range(count):
            if merits[index] > merits[chosen]:
                chosen = index
        if merits[chosen] < best - PLAUSIBLE:
            return
        outlook, merits[chosen] = outlooks[chosen], DEEPENED
        step_forward(lookout.evaluator, 0, outlook.move)
        if outlook.reply != NO_MOVE:
            lookout.killers[1] = outlook.reply
        outlook.two_plies = -_score(lookout, 1, 1, -MATE, MATE)
        outlook.reply = lookout.best_moves[1]


@kernel
def _consider_passing(lookout: Lookout, outlook: Outlook) -> None:
    """Its first two scores are of the position as it stands, and its reply is the threat."""
    outlook.move = outlook.reply = NO_MOVE
    outlook.glance, outlook.static = _glance(lookout, 0), _static(lookout, 0)
    outlook.one_ply = outlook.two_plies = outlook.static
    if not lookout.evaluator.steps[0].position.checkers:
        step_by_passing(lookout.evaluator, 0)
        outlook.one_ply = -_score(lookout, 1, 0, -MATE, MATE)
        outlook.two_plies = -_score(lookout, 1, 1, -MATE, MATE)
        outlook.reply = lookout.best_moves[1]
    outlook.unanswered = outlook.two_plies


@kernel
def _consider(lookout: Lookout, move: Move, outlook: Outlook) -> None:
    step_forward(lookout.evaluator, 0, move)
    outlook.move, outlook.glance, outlook.static = move, -_glance(lookout, 1), -_static(lookout, 1)
    outlook.one_ply = -_score(lookout, 1, 0, -MATE, MATE)
    outlook.two_plies = outlook.unanswered = outlook.one_ply
    outlook.reply = lookout.best_moves[1]
    if not lookout.evaluator.steps[1].position.checkers:
        step_by_passing(lookout.evaluator, 1)
        outlook.unanswered = _score(lookout, 2, 0, -MATE, MATE)


@kernel
def _score(lookout: Lookout, ply: int, depth: int, alpha: int, beta: int) -> int:
    """Returns the mover's score after `depth` plies and then captures.

    It is exact between `alpha` and `beta`, and otherwise a bound.
    """
    position, moves = lookout.evaluator.steps[ply].position, lookout.lists[ply]
    lookout.nodes += 1
    lookout.best_moves[ply] = NO_MOVE
    if has_insufficient_material(position):
        return 0
    if ply == DEEPEST or (depth <= 0 and lookout.nodes > MOST_NODES):
        return _static(lookout, ply)
    may_stand = depth <= 0 and not position.checkers
    best = _static(lookout, ply) if may_stand else ply * MATE_PER_PLY - MATE
    if best >= beta:
        return best
    moves.count = 0
    add_moves(position, moves, NOISY if may_stand else ALL_MOVES)
    if not moves.count and not may_stand and not position.checkers:
        return 0
    is_ordering = True
    for index in range(moves.count):
        is_ordering = is_ordering and _bring_forward(position, moves, index, lookout.killers[ply])
        move = moves.moves[index]
        if depth <= 0 and best >= -WON and not _is_sound_capture(position, move):
            continue
        step_forward(lookout.evaluator, ply, move)
        score = -_score(lookout, ply + 1, depth - 1, -beta, -max(alpha, best))
        if score > best:
            best, lookout.best_moves[ply] = score, move
            if best >= beta:
                break
    if depth > 0:
        lookout.killers[ply] = lookout.best_moves[ply]
    return best


@inline
def _is_sound_capture(position: Position, move: Move) -> bool:
    is_noisy = PAWNS_WORTH[type_taken(position, move)] > 0 or is_promotion(move)
    return is_noisy and exchange_of(position, move) >= 0


@kernel
def _bring_forward(position: Position, moves: MoveList, first: int, killer: Move) -> bool:
    """Put at `first` the killer, or else the best capture. False if there is neither."""
    chosen, most = first, 0
    for index in range(first, moves.count):
        move = moves.moves[index]
        if move == killer:
            chosen, most = index, 1
            break
        appeal = PAWNS_WORTH[type_taken(position, move)] * PIECE_TYPES
        appeal -= type_on(position, origin_of(move))
        if appeal > most:
            chosen, most = index, appeal
    moves.moves[first], moves.moves[chosen] = moves.moves[chosen], moves.moves[first]
    return most > 0


@kernel
def _static(lookout: Lookout, ply: int) -> int:
    return _centipawns(evaluate(lookout.evaluator, ply), lookout.unit)


@kernel
def _glance(lookout: Lookout, ply: int) -> int:
    evaluator = lookout.evaluator
    score = evaluate_linear(evaluator.linear, evaluator.steps[ply].position, evaluator.features)
    return _centipawns(score, lookout.linear_unit)


@inline
def _centipawns(score: int, unit: float) -> int:
    return min(max(int(score * unit), -WON), WON)
