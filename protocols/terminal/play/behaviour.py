"""How an opponent behaves between its moves: when it thinks, resigns, or takes a draw."""

import math

import chess

from plywise.engine import Score
from plywise.engine.analysis.judging import Phase, phase_of
from plywise.engine.analysis.material import material_lead
from plywise.protocols.arena.clock import ChessClock
from plywise.protocols.arena.players.player import Turn

LONGEST_THOUGHT = 8.0  # seconds
MOVES_TO_PLAN_FOR = 40
OPENING_PLIES = 12  # over which it slows down to its usual pace
HOPELESS = -500  # centipawns
# Pawns' worth of material. Beginners play on for longer.
DEFICIT, BEGINNERS_DEFICIT, BEGINNER = 5, 9, 1200
TURNS_BEFORE_RESIGNING = 3
BEHIND, LEVEL_GAME, OLD_ENOUGH = -100, 30, 30  # centipawns, centipawns, moves
TIME_TROUBLE = 20  # seconds


def thinking_time(turn: Turn, chance_of_likeliest: float) -> float:
    """An obvious move comes at once, and one among many takes all that it can spare."""
    spare = turn.limits.move_time or math.inf
    if clock := turn.clock:
        share = clock.remaining / MOVES_TO_PLAN_FOR
        spare = share + min(clock.control.increment, share)
    settled = min(turn.board.ply() / OPENING_PLIES, 1)
    return min(spare, LONGEST_THOUGHT) * (1 - chance_of_likeliest) * settled


def should_resign(turn: Turn, score: Score, rating: int) -> bool:
    """Far behind for some moves, with no swindle in sight. A mate that is due is allowed."""
    board, color = turn.board.copy(), turn.board.turn
    if score.centipawns > HOPELESS or score.mate == -1 or _is_short(turn.opponents_clock):
        return False
    deficit = BEGINNERS_DEFICIT if rating < BEGINNER else DEFICIT
    for _ in range(TURNS_BEFORE_RESIGNING * len(chess.COLORS) - 1):
        if not board.move_stack or material_lead(board, color) > -deficit:
            return False
        board.pop()
    return True


def reason_to_decline_draw(
    board: chess.Board, lead: int, own: ChessClock | None, other: ChessClock | None
) -> str | None:
    """None if it agrees. `lead` is its own, in centipawns.

    >>> reason_to_decline_draw(chess.Board(), 0, None, None)
    'there is much play left'
    """
    if _is_short(own) != _is_short(other) and abs(lead) < -HOPELESS:
        return "you are short of time" if _is_short(other) else None
    if lead > LEVEL_GAME:
        return "it likes its position"
    is_played_out = board.fullmove_number >= OLD_ENOUGH or phase_of(board) is Phase.ENDGAME
    return None if is_played_out or lead <= BEHIND else "there is much play left"


def _is_short(clock: ChessClock | None) -> bool:
    return clock is not None and clock.remaining < TIME_TROUBLE and not clock.control.increment
