"""Where two lines lead: how their ends differ, in material or in the linear evaluation's terms."""

from collections.abc import Iterator, Sequence

import chess

from plywise.engine.analysis.explanation import features
from plywise.engine.analysis.explanation.causes import MistakeCause
from plywise.engine.analysis.explanation.comparison import Comparison
from plywise.engine.analysis.explanation.gains import LEAST_WORTH, lasting_gap, outcome, rests
from plywise.engine.analysis.explanation.threats import threat_made
from plywise.engine.analysis.explanation.wording import Reason, participle, told
from plywise.engine.analysis.judging import Phase, phase_of
from plywise.engine.analysis.material import CLEAR_GAIN, LineStep, capture_gain, material_lead
from plywise.engine.board.conversion import position_from
from plywise.engine.evaluation.linear import LinearModel
from plywise.engine.evaluation.weights_file import shipped_model
from plywise.engine.rules import side_name

COMPARED_PLIES = 6
PIECE_PLAY = ("Squares", "Mobility")
TERMS = {
    MistakeCause.KING: ("King safety",),
    MistakeCause.PASSER: ("Passed pawns",),
    MistakeCause.PAWNS: ("Pawn structure",),
    MistakeCause.ACTIVITY: PIECE_PLAY,
    MistakeCause.SQUARE: PIECE_PLAY,
    MistakeCause.FILE: PIECE_PLAY,
    MistakeCause.DEVELOPMENT: PIECE_PLAY,
    MistakeCause.CENTRE: PIECE_PLAY,
}
LEAST_DIFFERENCE, LEAST_SHARE = 20, 0.25  # centipawns, and of what the move lost
FAR_PLIES = 10  # by which a slow win of material is complete
MOST_QUIET_FALL = 150  # more than a square could account for
FAR_ADVANCED, AN_ATTACK = 5, 2  # a rank; pieces


def end_of(steps: Sequence[LineStep]) -> chess.Board:
    """Where a line is judged: at rest, and before its moves become guesses."""
    plies = min(reversed(rests(steps, chess.WHITE)), key=lambda each: abs(each - COMPARED_PLIES))
    return steps[plies - 1].after


def lead_in(cause: MistakeCause, board: chess.Board, color: chess.Color) -> int:
    """The centipawns by which `color` is ahead in the terms that speak of a cause."""
    linear = shipped_model("linear")
    assert isinstance(linear, LinearModel)
    terms = linear.terms(position_from(board)) if cause in TERMS else {}
    lead = linear.calibration.centipawns(sum(terms[name] for name in TERMS.get(cause, ())))
    return lead if board.turn == color else -lead


def material_lost_slowly(lines: Comparison, least_fall: int) -> Reason | None:
    """The lines end apart in material, by a way too long to tell or to name the man."""
    us, played, better = lines.mover, lines.played, lines.better
    if lines.fall < least_fall or min(len(played), len(better)) < FAR_PLIES:
        return None
    gap = lasting_gap(better, played, us, FAR_PLIES)
    lost, won = outcome(played, not us), outcome(better, us)
    if gap < (1 if min(lost, won) >= 0 else CLEAR_GAIN):  # both lines may give something up
        return None
    first, score = (played[1], lines.reply.score) if lost >= won else (better[0], lines.best.score)
    winner = first.before.turn
    if score.centipawns < LEAST_WORTH * (material_lead(lines.board, winner) + max(lost, won)):
        return None
    start, end = told([first]), f"the end {side_name(winner)} wins material"
    threat = threat_made(first)
    is_mating = threat and threat.is_mate
    if first.victim and capture_gain(first.before, first.move) > 0 and not is_mating:
        is_trade = winner != us and played[0].victim
        words = f"{start}, and in {end}" if is_trade else f"{start}, winning material"
    elif threat and threat.gain >= CLEAR_GAIN:
        words = f"{start}, {participle(threat.words)}. In {end}"
    elif gap >= CLEAR_GAIN:
        words = f"{start}, and in {end}"
    else:
        return None
    if winner == us:
        return Reason(MistakeCause.MISSED, remedy=f"{lines.san} misses {words}")
    return Reason(MistakeCause.MATERIAL, f"{lines.san} allows {words}")


def prospects_worsened(lines: Comparison) -> Reason | None:
    """When no single move shows it, the subject in which the lines come to differ most."""
    if not lines.better or not lines.reply.moves:
        return None
    played, better = end_of(lines.played), end_of(lines.better)

    def difference(reason: Reason) -> int:
        return lead_in(reason.cause, better, lines.mover) - lead_in(
            reason.cause, played, lines.mover
        )

    reason = max(_differences(lines, played, better), key=difference, default=None)
    least = max(LEAST_DIFFERENCE, LEAST_SHARE * lines.harm)
    return reason if reason and difference(reason) >= least else None


def _differences(lines: Comparison, played: chess.Board, better: chess.Board) -> Iterator[Reason]:
    us, them = lines.mover, not lines.mover
    ours, theirs = f"{side_name(us)}'s", f"{side_name(them)}'s"
    allows = f"{lines.san} allows {told(lines.played[1:2])}, and"
    misses = f"{lines.san} misses {told(lines.better[:1])}, which"
    is_new = lines.played[1].move not in (step.move for step in lines.better[:2])
    if is_new and _attack(played, them) > _attack(better, them):
        yield Reason(MistakeCause.KING, f"{allows} {ours} king comes under attack")
    if _attack(better, us) > _attack(played, us):
        yield Reason(MistakeCause.KING, remedy=f"{misses} leads to more pressure on {theirs} king")
    if phase_of(lines.board) is Phase.ENDGAME and lines.harm > MOST_QUIET_FALL:
        if _advance(lines.board, them) and _advance(played, them) >= _advance(better, them):
            words = f"{allows} {theirs} passed pawn becomes dangerous"
            yield Reason(MistakeCause.PASSER, words)
        if _advance(better, us) > _advance(played, us):
            yield Reason(MistakeCause.PASSER, remedy=f"{misses} leads to a stronger passed pawn")


def _attack(board: chess.Board, color: chess.Color) -> int:
    attackers = features.king_attackers(board, color)
    return len(attackers) if len(attackers) >= AN_ATTACK and attackers & board.queens else 0


def _advance(board: chess.Board, color: chess.Color) -> int:
    ranks = (features.relative_rank(each, color) for each in features.passed_pawns(board, color))
    return max((rank for rank in ranks if rank >= FAR_ADVANCED), default=0)
