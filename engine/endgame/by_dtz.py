"""Ranking root moves by Syzygy tables, which count the plies to a capture, pawn move or mate."""

from collections.abc import Callable

import chess

from plywise.engine.board.position import FIFTY_MOVES
from plywise.engine.endgame import syzygy
from plywise.engine.endgame.ranking import (
    MoveRank,
    Outcome,
    RootRanking,
    has_repeated,
    is_drawn_by_repetition,
)
from plywise.engine.endgame.rounding import ExactDistances
from plywise.engine.endgame.syzygy import Syzygy, Wdl

# The shortest way to a capture is often a sacrifice, so the search may take any winning way that
# resets the halfmove clock by this count. Past it, only the shortest will do.
RESET_BY_PLY = 24
IN_GOOD_TIME = -RESET_BY_PLY
UNMEASURED = -10_000  # a tiebreak below that of any distance

Ranks = dict[chess.Move, MoveRank]


def rank_by_dtz(
    tables: Syzygy,
    board: chess.Board,
    moves: list[chess.Move],
    is_late: Callable[[], bool],
    has_fifty_move_rule: bool = True,
    lines: int = 1,
) -> RootRanking | None:
    """Raises `FileError` if a table is damaged. Out of time, it makes do with what it has."""
    outcomes = _outcomes(tables, board, moves, is_late)
    if not outcomes:
        return None
    is_repeating = has_repeated(board)
    for move, wdl in outcomes.items():
        if is_repeating and wdl and is_drawn_by_repetition(board, move, wins=wdl > 0):
            outcomes[move] = syzygy.DRAW
    best = max(outcomes.values())
    contenders = [move for move, wdl in outcomes.items() if wdl == best]
    ranks = {move: MoveRank(Outcome(wdl), UNMEASURED) for move, wdl in outcomes.items()}
    distances = _distances(tables, board, contenders, best, is_late) if best != syzygy.DRAW else {}
    unsettled: set[chess.Move] = set()
    if best != syzygy.DRAW and not distances:
        # A move's result is for a fresh count, but the move itself may be the ply too many.
        is_cursed = tables.wdl(board) == _sign(best)
        ranks |= _without_distances(board, contenders, _sign(best) if is_cursed else best)
    elif has_fifty_move_rule:
        # The rule may yet save a losing move, if that is to be shown too.
        shown = sorted(outcomes.values(), reverse=True)[:lines]
        decisive = [m for m, wdl in outcomes.items() if abs(wdl) == syzygy.WIN and wdl in shown]
        if losing := [move for move in decisive if move not in contenders]:
            distances |= _distances(tables, board, losing, syzygy.LOSS, is_late)
        unsettled = {move for move in decisive if move not in distances}
        unsettled |= _settle_last_ply(tables, board, outcomes, distances, lines, is_late)
    for move, distance in distances.items():
        ranks[move] = _rank(board, move, outcomes[move], distance, is_repeating)
    for move in unsettled:
        # Above the wins that are known to be too slow, and below the defences known to hold.
        tiebreak = (
            -FIFTY_MOVES if outcomes[move] > syzygy.DRAW and move in distances else UNMEASURED
        )
        ranks[move] = MoveRank(Outcome(_sign(outcomes[move])), tiebreak)
    if not has_fifty_move_rule:
        ranks = {move: _made_sure(rank) for move, rank in ranks.items()}
    is_known = bool(distances) and max(ranks, key=ranks.__getitem__) not in unsettled
    return RootRanking(ranks, knows_the_clock=is_known, left_to_search=frozenset(unsettled))


def _outcomes(
    tables: Syzygy, board: chess.Board, moves: list[chess.Move], is_late: Callable[[], bool]
) -> dict[chess.Move, Wdl]:
    """Nothing, if a missing table or the lack of time might hide the best move."""
    expected = None if is_late() else tables.wdl(board)
    if expected is None:
        return {}
    outcomes = {}
    for move in moves:
        if is_late():
            break
        board.push(move)
        wdl = tables.wdl(board)
        board.pop()
        if wdl is not None:
            outcomes[move] = -wdl
    best = max(outcomes.values(), default=syzygy.LOSS)
    is_complete = len(outcomes) == board.legal_moves.count()
    # One ply more can turn a win into a cursed win, but no further.
    if _sign(best) > _sign(expected) or (is_complete and _sign(best) != _sign(expected)):
        raise tables.contradiction(board)
    return outcomes if len(outcomes) == len(moves) or best >= expected else {}


def _sign(wdl: Wdl) -> int:
    return (wdl > syzygy.DRAW) - (wdl < syzygy.DRAW)


def _distances(
    tables: Syzygy,
    board: chess.Board,
    moves: list[chess.Move],
    wdl: Wdl,
    is_late: Callable[[], bool],
) -> dict[chess.Move, int]:
    """The plies until the halfmove clock is reset or the game ends, counting the move itself.

    Some of the moves will do, if one of them wins as fast as can be. Otherwise, all or none.
    """
    fastest = None if is_late() else tables.dtz(board)
    if fastest is None:
        return {}
    distances = {}
    for move in moves:
        board.push(move)
        if board.halfmove_clock == 0 or board.is_checkmate():
            distances[move] = 1
        elif not is_late() and (remaining := tables.dtz(board)) is not None:
            distances[move] = 1 + abs(remaining)
        board.pop()
    makes_progress = wdl > syzygy.DRAW and any(each <= fastest for each in distances.values())
    return distances if makes_progress or len(distances) == len(moves) else {}


def _settle_last_ply(
    tables: Syzygy,
    board: chess.Board,
    outcomes: dict[chess.Move, Wdl],
    distances: dict[chess.Move, int],
    lines: int,
    is_late: Callable[[], bool],
) -> set[chess.Move]:
    """Make exact the `distances` where rounding could decide the game. Returns the moves left."""
    plies = FIFTY_MOVES - board.halfmove_clock
    exact, unsettled = ExactDistances(tables, is_late), set()
    standings = {m: (outcomes[m], -_sign(outcomes[m]) * each) for m, each in distances.items()}
    for move in [move for move, distance in distances.items() if distance == plies > 1]:
        is_shown = sum(other > standings[move] for other in standings.values()) < lines
        board.push(move)
        is_in_time = exact.resets_within(board, plies - 1) if is_shown else None
        board.pop()
        if is_in_time is None:
            unsettled.add(move)
        elif not is_in_time:
            distances[move] += 1
    return unsettled


def _rank(
    board: chess.Board, move: chess.Move, wdl: Wdl, distance: int, is_repeating: bool
) -> MoveRank:
    clock = board.halfmove_clock + distance
    is_sure = abs(wdl) == syzygy.WIN and (clock <= FIFTY_MOVES or board.is_zeroing(move))
    if wdl < syzygy.DRAW:
        # While the draw is out of reach, the search finds the stiffer defence.
        tiebreak = max(clock, RESET_BY_PLY)
        return MoveRank(Outcome.LOSS if is_sure else Outcome.UNSURE_LOSS, tiebreak)
    tiebreak = -clock if is_repeating else min(-clock, IN_GOOD_TIME)
    return MoveRank(Outcome.WIN if is_sure else Outcome.UNSURE_WIN, tiebreak)


def _made_sure(rank: MoveRank) -> MoveRank:
    return MoveRank(Outcome(_sign(rank.result) * syzygy.WIN), rank.tiebreak)


def _without_distances(board: chess.Board, moves: list[chess.Move], wdl: Wdl) -> Ranks:
    """A pawn move that keeps the win is always progress. A capture may be a sacrifice, so waits."""
    is_pressed = board.halfmove_clock >= RESET_BY_PLY
    ranks = dict.fromkeys(moves, MoveRank(Outcome(_sign(wdl) if is_pressed else wdl)))
    has_pawn_move = any(board.piece_type_at(move.from_square) == chess.PAWN for move in moves)
    if wdl > syzygy.DRAW and (is_pressed or has_pawn_move):
        for move in moves:
            if board.is_zeroing(move) or board.gives_checkmate(move):
                ranks[move] = MoveRank(Outcome(wdl), tiebreak=1)
    return ranks
