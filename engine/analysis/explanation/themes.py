"""The themes of a line, as a list of puzzles would tag it."""

from collections.abc import Sequence

import chess

from plywise.engine.analysis.explanation.comparison import Comparison
from plywise.engine.analysis.judging import mates
from plywise.engine.analysis.material import (
    CLEAR_GAIN,
    LONGEST_COMBINATION,
    LineStep,
    combination,
    material_lead,
    steps_of,
    worth_at,
)
from plywise.engine.analysis.tactics import Theme, tactics_in
from plywise.engine.results import Line, Score

# Far down a line the moves are less sure, so only a fall in the score bears out a gain there.
SURE_PLIES, TELLING_FALL = 3, 150


def themes_of(board: chess.Board, line: Line) -> tuple[Theme, ...]:
    """Of the tactic with which `line` mates or wins material, if it does."""
    part = _winning_part(steps_of(board, line.moves), line.score, material_lead(board, board.turn))
    return tuple(tactic.theme for tactic in tactics_in(part))


def themes_allowed(lines: Comparison) -> tuple[Theme, ...]:
    """Material is counted from before the move, so that taking back what it took is no gain."""
    mistake, *steps = lines.played
    score, lead = lines.reply.score, material_lead(lines.board, not lines.mover)
    part = _winning_part(steps, score, lead)
    if not part and mistake.victim:  # a tactic may do no more than win back what was taken
        part = _winning_part(steps, score, lead - CLEAR_GAIN)
    fall = lines.best.score.centipawns + score.centipawns
    if len(part) > SURE_PLIES and fall < TELLING_FALL and not mates(score):
        return ()
    themes = (tactic.theme for tactic in tactics_in(part))
    return tuple(
        t for t in themes if t is not Theme.HANGING_PIECE or not _is_a_trade(mistake, part[0])
    )


def _winning_part(steps: Sequence[LineStep], score: Score, lead: int) -> Sequence[LineStep]:
    return steps[:LONGEST_COMBINATION] if mates(score) else combination(steps, lead)


def _is_a_trade(capture: LineStep, reply: LineStep) -> bool:
    square = capture.move.to_square
    is_even = worth_at(capture.before, square) >= worth_at(capture.after, square)
    return is_even and reply.move.to_square == square
