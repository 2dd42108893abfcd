"""What each move is worth by the evaluation, and after one ply and two.

This is plain alpha-beta, with none of the search's memory or tuned pruning. Its scores depend on
the position and the evaluation alone, so a change to the search leaves a fitted policy valid. The
network's dense layers are left out, since they see threats that a first glance is not meant to.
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
    evaluate_quickly,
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
class MoveScores:
    """One move's scores, for its mover."""

    move: U16
    reply: U16  # the best one found, or NO_MOVE
    linear: I16  # the linear evaluation's, which does not see what hangs
    static: I16
    one_ply: I16
    two_plies: I16  # the same, unless it is a candidate
    unanswered: I16  # if the opponent were then to pass


@struct
class ShallowSearch:
    evaluator: Evaluator
    unit: float  # centipawns for each point of the network's score
    linear_unit: float
    nodes: int
    unexpanded: Array[I16] = array(MAX_MOVES)
    lists: Array[MoveList] = array(DEEPEST + 1)
    best_moves: Array[U16] = array(DEEPEST + 1)  # by ply, of the last node there
    killers: Array[U16] = array(DEEPEST + 1)


def new_shallow_search() -> ShallowSearch:
    """It uses the built-in weights, whichever the search does."""
    search, network, linear = new(ShallowSearch), shipped_model("network"), shipped_model("linear")
    assert isinstance(linear, LinearModel)
    search.evaluator.linear = linear.for_kernels()
    install(search.evaluator, network.for_kernels())
    search.unit, search.linear_unit = (
        each.calibration.stockfish_centipawns / each.calibration.even_odds
        for each in (network, linear)
    )
    return search


@kernel
def look_ahead(search: ShallowSearch, position: Position, all_scores: Array[MoveScores]) -> int:
    """Fill in the scores of passing, then of each legal move. Returns how many moves."""
    evaluator, moves = search.evaluator, search.lists[0]
    copy_struct(evaluator.steps[0].position, position)
    begin_line(evaluator)
    search.nodes = moves.count = 0
    for ply in range(DEEPEST + 1):
        search.killers[ply] = NO_MOVE
    add_moves(position, moves, ALL_MOVES)
    _score_passing(search, all_scores[0])
    for index in range(moves.count):
        _score_move(search, moves.moves[index], all_scores[index + 1])
    _deepen_candidates(search, skip(all_scores, 1), moves.count)
    return moves.count


@kernel
def _deepen_candidates(search: ShallowSearch, all_scores: Array[MoveScores], count: int) -> None:
    unexpanded, best = search.unexpanded, -MATE
    for index in range(count):
        unexpanded[index] = all_scores[index].one_ply
        best = max(best, unexpanded[index])
    for _ in range(CANDIDATES):
        chosen = 0
        for index in range(count):
            if unexpanded[index] > unexpanded[chosen]:
                chosen = index
        if unexpanded[chosen] < best - PLAUSIBLE:
            return
        scores, unexpanded[chosen] = all_scores[chosen], DEEPENED
        step_forward(search.evaluator, 0, scores.move)
        if scores.reply != NO_MOVE:
            search.killers[1] = scores.reply
        scores.two_plies = -_score(search, 1, 1, -MATE, MATE)
        scores.reply = search.best_moves[1]


@kernel
def _score_passing(search: ShallowSearch, scores: MoveScores) -> None:
    """Its first two scores are of the position as it stands, and its reply is the threat."""
    scores.move = scores.reply = NO_MOVE
    scores.linear, scores.static = _linear(search, 0), _static(search, 0)
    scores.one_ply = scores.two_plies = scores.static
    if not search.evaluator.steps[0].position.checkers:
        step_by_passing(search.evaluator, 0)
        scores.one_ply = -_score(search, 1, 0, -MATE, MATE)
        scores.two_plies = -_score(search, 1, 1, -MATE, MATE)
        scores.reply = search.best_moves[1]
    scores.unanswered = scores.two_plies


@kernel
def _score_move(search: ShallowSearch, move: Move, scores: MoveScores) -> None:
    step_forward(search.evaluator, 0, move)
    scores.move, scores.linear, scores.static = move, -_linear(search, 1), -_static(search, 1)
    scores.one_ply = -_score(search, 1, 0, -MATE, MATE)
    scores.two_plies = scores.unanswered = scores.one_ply
    scores.reply = search.best_moves[1]
    if not search.evaluator.steps[1].position.checkers:
        step_by_passing(search.evaluator, 1)
        scores.unanswered = _score(search, 2, 0, -MATE, MATE)


@kernel
def _score(search: ShallowSearch, ply: int, depth: int, alpha: int, beta: int) -> int:
    """Returns the mover's score after `depth` plies and then captures.

    It is exact between `alpha` and `beta`, and otherwise a bound.
    """
    position, moves = search.evaluator.steps[ply].position, search.lists[ply]
    search.nodes += 1
    search.best_moves[ply] = NO_MOVE
    if has_insufficient_material(position):
        return 0
    if ply == DEEPEST or (depth <= 0 and search.nodes > MOST_NODES):
        return _static(search, ply)
    may_stand = depth <= 0 and not position.checkers
    best = _static(search, ply) if may_stand else ply * MATE_PER_PLY - MATE
    if best >= beta:
        return best
    moves.count = 0
    add_moves(position, moves, NOISY if may_stand else ALL_MOVES)
    if not moves.count and not may_stand and not position.checkers:
        return 0
    is_ordering = True
    for index in range(moves.count):
        is_ordering = is_ordering and _pick_next(position, moves, index, search.killers[ply])
        move = moves.moves[index]
        if depth <= 0 and best >= -WON and not _is_sound_capture(position, move):
            continue
        step_forward(search.evaluator, ply, move)
        score = -_score(search, ply + 1, depth - 1, -beta, -max(alpha, best))
        if score > best:
            best, search.best_moves[ply] = score, move
            if best >= beta:
                break
    if depth > 0:
        search.killers[ply] = search.best_moves[ply]
    return best


@inline
def _is_sound_capture(position: Position, move: Move) -> bool:
    is_noisy = PAWNS_WORTH[type_taken(position, move)] > 0 or is_promotion(move)
    return is_noisy and exchange_of(position, move) >= 0


@kernel
def _pick_next(position: Position, moves: MoveList, first: int, killer: Move) -> bool:
    """Put at `first` the killer, or else the best capture. False if there is neither."""
    chosen, most = first, 0
    for index in range(first, moves.count):
        move = moves.moves[index]
        if move == killer:
            chosen, most = index, 1
            break
        mvv_lva = PAWNS_WORTH[type_taken(position, move)] * PIECE_TYPES
        mvv_lva -= type_on(position, origin_of(move))
        if mvv_lva > most:
            chosen, most = index, mvv_lva
    moves.moves[first], moves.moves[chosen] = moves.moves[chosen], moves.moves[first]
    return most > 0


@kernel
def _static(search: ShallowSearch, ply: int) -> int:
    return _centipawns(evaluate_quickly(search.evaluator, ply), search.unit)


@kernel
def _linear(search: ShallowSearch, ply: int) -> int:
    evaluator = search.evaluator
    score = evaluate_linear(evaluator.linear, evaluator.steps[ply].position, evaluator.features)
    return _centipawns(score, search.linear_unit)


@inline
def _centipawns(score: int, unit: float) -> int:
    return min(max(int(score * unit), -WON), WON)
