"""Mistakes that change the result outright: mates, draws by rule, and endings thrown away."""

from collections.abc import Sequence

import chess

from plywise.engine.analysis.analyst import plies_to_mate
from plywise.engine.analysis.explanation.causes import MistakeCause
from plywise.engine.analysis.explanation.comparison import Comparison
from plywise.engine.analysis.explanation.wording import LONGEST_TOLD, Reason, told
from plywise.engine.analysis.judging import Phase, mates, phase_of
from plywise.engine.analysis.material import LineStep
from plywise.engine.analysis.tactics import Theme, tactics_in
from plywise.engine.results import Score
from plywise.engine.rules import Cause, ending_by_rules, side_name

LONGEST_TOLD_MATE = 7  # plies. A longer mate may well not be the shortest, so it gets no number
LEVEL, WON = 30, 300  # centipawns
CYCLE = 4  # plies, in which a position can come again
PAWN_ENDING = "pawn ending"
PERPETUAL = "repetition through perpetual check"
DRAWS = {
    Cause.STALEMATE: (MistakeCause.STALEMATE, "stalemate"),
    Cause.REPETITION: (MistakeCause.REPETITION, "threefold repetition"),
    Cause.FIFTY_MOVES: (MistakeCause.FIFTY, "the fifty-move rule"),
    Cause.INSUFFICIENT_MATERIAL: (MistakeCause.ENDING, "insufficient material"),
}


def mate_words(steps: Sequence[LineStep], score: Score) -> str:
    plies = plies_to_mate(score.mate or 0)
    start = f", starting with {told(steps[:1])}" if steps else ""
    if plies > LONGEST_TOLD_MATE:
        return f"a forced mate{start}"
    if not steps or len(steps) != plies or not steps[-1].after.is_checkmate():
        return f"mate in {score.mate}{start}"
    is_back_rank = any(each.theme is Theme.BACK_RANK_MATE for each in tactics_in(steps))
    return f"{'a back-rank mate' if is_back_rank else 'mate'} in {score.mate} with {told(steps)}"


def mate_allowed(lines: Comparison) -> Reason | None:
    if not mates(lines.reply.score):
        return None
    words = mate_words(lines.played[1:], lines.reply.score)
    return Reason(MistakeCause.MATED, f"{lines.san} allows {words}")


def mate_missed(lines: Comparison) -> Reason | None:
    if not mates(lines.best.score):
        return None
    words = mate_words(lines.better, lines.best.score)
    return Reason(MistakeCause.MATE, remedy=f"{lines.san} misses {words}")


def draw_in(board: chess.Board, steps: Sequence[LineStep]) -> tuple[MistakeCause, str, int] | None:
    """The rule by which a level line is drawn, in words, and after how many plies."""
    board = board.copy()
    for plies, step in enumerate(steps, 1):
        board.push(step.move)
        cycle = steps[max(plies - CYCLE, 0) : plies]
        is_checking = any(all(each.after.is_check() for each in cycle[n::2]) for n in (0, 1))
        if plies > CYCLE and is_checking and board.is_repetition(2):
            return MistakeCause.REPETITION, PERPETUAL, plies
        if (ending := ending_by_rules(board)) and ending.cause in DRAWS:
            return *DRAWS[ending.cause], plies
    return None


def draw_allowed(lines: Comparison) -> Reason | None:
    is_level = abs(lines.after.centipawns) <= LEVEL
    if not (draw := draw_in(lines.board, lines.played if is_level else lines.played[:1])):
        return None
    cause, rule, plies = draw
    is_begun = any(step.after.is_check() for step in lines.played[1 : LONGEST_TOLD + 2])
    if rule == PERPETUAL and not is_begun:
        return None  # checks that start so late are only one way for a level game to go
    if plies == 1:
        words = "gives stalemate" if cause is MistakeCause.STALEMATE else f"draws by {rule}"
    elif plies <= LONGEST_TOLD + 1:
        words = f"allows {told(lines.played[1:plies])}, with a draw by {rule}"
    else:
        words = f"allows a draw by {rule}, starting with {told(lines.played[1:2])}"
    return Reason(cause, f"{lines.san} {words}")


def ending_drawn(lines: Comparison) -> Reason | None:
    if lines.best.score.centipawns < WON or abs(lines.after.centipawns) > LEVEL:
        return None
    return _ending(lines, "drawn", "turns a won ending into a draw")


def ending_lost(lines: Comparison) -> Reason | None:
    if lines.best.score.centipawns < -LEVEL or lines.after.centipawns > -WON:
        return None
    words = f"turns an ending that {side_name(lines.mover)} could hold into a loss"
    return _ending(lines, "lost", words)


def pawn_ending_entered(lines: Comparison) -> Reason | None:
    """The last pieces come off at once, and the better line keeps them."""
    trade, other = (each[: LONGEST_TOLD + 1] for each in (lines.played, lines.better))
    if not other or PAWN_ENDING in map(_kind_of_ending, (lines.board, other[-1].after)):
        return None
    ends = (n for n, step in enumerate(trade, 1) if _kind_of_ending(step.after) == PAWN_ENDING)
    if (plies := next(ends, 0)) < 2:
        return None
    words = f"allows {told(trade[1:plies])}, and the pawn ending suits {side_name(not lines.mover)}"
    return Reason(MistakeCause.TRADE, f"{lines.san} {words}")


def _ending(lines: Comparison, result: str, words: str) -> Reason | None:
    """If a trade makes it another kind of ending, that is the reason."""
    if phase_of(lines.board) is not Phase.ENDGAME:
        return None
    trade = lines.played[: 2 if lines.played[0].victim else 3]
    kind = _kind_of_ending(trade[-1].after)
    if len(trade) > 1 and kind and kind != _kind_of_ending(lines.board):
        words = f"allows {told(trade[1:])}, with a {result} {kind}"
    return Reason(MistakeCause.ENDING, f"{lines.san} {words}")


def _kind_of_ending(board: chess.Board) -> str | None:
    pieces = board.occupied & ~board.kings & ~board.pawns
    if not pieces:
        return PAWN_ENDING
    is_one_each = all((pieces & side).bit_count() == 1 for side in board.occupied_co)
    if (
        is_one_each
        and pieces == board.bishops
        and (pieces & chess.BB_DARK_SQUARES).bit_count() == 1
    ):
        return "ending of opposite-coloured bishops"
    return "rook ending" if is_one_each and pieces == board.rooks else None
