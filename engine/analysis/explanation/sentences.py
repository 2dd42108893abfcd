"""The sentences that a review, a retry or a puzzle says about a move."""

from dataclasses import dataclass, replace

import chess

from plywise.engine.analysis.analyst import plies_to_mate
from plywise.engine.analysis.explanation import results
from plywise.engine.analysis.explanation.causes import MistakeCause
from plywise.engine.analysis.explanation.comparison import Comparison
from plywise.engine.analysis.explanation.gains import gains_in, outcome
from plywise.engine.analysis.explanation.losses import material_lost, winning_words
from plywise.engine.analysis.explanation.positional import (
    THREATENING,
    WINNING,
    piece_not_taken,
    position_worsened,
    square_given_up,
    weightiest,
)
from plywise.engine.analysis.explanation.prospects import material_lost_slowly, prospects_worsened
from plywise.engine.analysis.explanation.themes import themes_allowed
from plywise.engine.analysis.explanation.threats import defence, threats_against
from plywise.engine.analysis.explanation.wording import Reason, stopped, told
from plywise.engine.analysis.judging import mates
from plywise.engine.analysis.material import CLEAR_GAIN, steps_of
from plywise.engine.analysis.tactics import Theme
from plywise.engine.results import Line, Score
from plywise.engine.rules import side_name

STANDINGS = {300: "winning", 100: "clearly better", 35: "slightly better"}  # least centipawns
# Falls in centipawns that bear out a far loss of material: before any positional reason, or after.
TACTICAL_FALL, PAWNS_FALL = 130, 80
FORCING = (*THREATENING, *WINNING, MistakeCause.MISSED)
# These need no word that the mover still wins.
OUTRIGHT = (MistakeCause.MATE, MistakeCause.MISSED, MistakeCause.UNCLEAR)


@dataclass(frozen=True)
class Explanation:
    sentence: str
    """One or two."""
    cause: MistakeCause
    themes: tuple[Theme, ...] = ()
    """Of the tactic that the move allows."""


def explain(board: chess.Board, move: chess.Move, best: Line, reply: Line) -> Explanation:
    """`best` is the line from `board` and `reply` the one after `move`, each with its own score.

    A repetition is seen only if `board` has the earlier moves.

    >>> board = chess.Board("r3k3/8/8/3N4/8/8/7P/4K3 b - - 0 1")
    >>> line = lambda text, score: Line(
    ...     moves=tuple(map(chess.Move.from_uci, text.split())), score=Score(centipawns=score))
    >>> best, reply = line("e8d7", -50), line("d5c7 e8d7 c7a6", 500)
    >>> explain(board, chess.Move.from_uci("a8a6"), best, reply).sentence
    'Ra6 allows Nc7+, forking the king and the rook. White wins a rook.'
    """
    lines = Comparison(board, move, best, reply)
    reason = _reason(lines) or _unclear(lines)
    return Explanation(_worded(lines, reason), reason.cause, themes_allowed(lines))


def why_it_fails(board: chess.Board, move: chess.Move, best: Line, reply: Line) -> str | None:
    """As `explain`, without a word of the better move. None if that leaves nothing to say."""
    lines = Comparison(board, move, best, reply)
    if mates(lines.after):
        return None
    reason = _reason(lines) or _unclear(lines)
    if reason.fault:
        return stopped(reason.fault)
    missed = {MistakeCause.MATE: "a mate", MistakeCause.MISSED: "a chance to win material"}
    return stopped(f"{lines.san} misses {missed.get(reason.cause, 'something stronger')}")


def what_it_does(board: chess.Board, line: Line) -> str | None:
    """What the first move of `line` achieves, or None if the board shows nothing simple."""
    if not (steps := steps_of(board, line.moves)):
        return None
    if mates(line.score):
        return stopped(f"It is {results.mate_words(steps, line.score)}")
    if abs(line.score.centipawns) <= results.LEVEL and (draw := results.draw_in(board, steps)):
        return stopped(f"{told(steps[:1])} draws by {draw[1]}")
    if gain := next(iter(gains_in(steps, board.turn)), None):
        return stopped(f"The point is {winning_words(gain.steps, gain)}")
    threat = next(iter(threats_against(board)), None)
    if threat and outcome(steps, board.turn) >= 0 and (cure := defence(steps[0], threat)):
        return stopped(f"{told(steps[:1])} {cure}")
    found = weightiest(steps, (), board.turn)
    return stopped(f"{told(found.steps)} {found.effect.words}") if found else None


def standing(score: Score) -> str | None:
    """How the side ahead stands, or None if neither is."""
    lead = abs(score.centipawns)
    return next((words for least, words in STANDINGS.items() if lead >= least), None)


def _reason(lines: Comparison) -> Reason | None:
    if reason := results.mate_allowed(lines) or results.draw_allowed(lines):
        return reason
    if missed := results.mate_missed(lines):
        # A piece that is thrown away says more than a distant mate that is missed.
        is_distant = plies_to_mate(lines.best.score.mate or 0) > results.LONGEST_TOLD_MATE
        is_thrown = outcome(lines.played, lines.mover) <= -CLEAR_GAIN
        loss = material_lost(lines) if is_distant and is_thrown else None
        return loss if loss and loss.fault else missed
    return (
        material_lost(lines)
        or results.ending_drawn(lines)
        or results.pawn_ending_entered(lines)
        or material_lost_slowly(lines, TACTICAL_FALL)
        or _partial(position_worsened(lines))
        or material_lost(lines, in_part=True)
        or results.ending_lost(lines)
        or material_lost_slowly(lines, PAWNS_FALL)
        or piece_not_taken(lines)
        or _partial(square_given_up(lines) or prospects_worsened(lines))
    )


def _partial(reason: Reason | None) -> Reason | None:
    return reason and replace(reason, is_partial=reason.cause not in FORCING)


def _worded(lines: Comparison, reason: Reason) -> str:
    """Says so if the result was settled anyway, or if the reason is only one of several."""
    first, *rest = filter(None, (reason.fault, reason.remedy))
    does, aside = first.removeprefix(f"{lines.san} "), ""
    if lines.best.score.centipawns <= -results.WON:
        aside = ", in a position already lost,"
    elif lines.after.centipawns >= results.WON and reason.cause not in OUTRIGHT:
        aside = ", though still winning,"
    if reason.is_partial:
        return stopped(f"{lines.san}{aside} loses ground", f"For one thing, it {does}")
    return stopped(f"{lines.san}{aside} {does}", *rest)


def _unclear(lines: Comparison) -> Reason:
    answer = f" after {told(lines.played[1:2])}" if lines.reply.moves else ""
    ahead = side_name(lines.mover == (lines.after.centipawns > 0))
    now = (
        f"{ahead} is {standing(lines.after)}"
        if standing(lines.after)
        else "the game is about equal"
    )
    fault = f"{lines.san} loses ground for a reason too deep to put simply: {now}{answer}"
    return Reason(MistakeCause.UNCLEAR, fault)
