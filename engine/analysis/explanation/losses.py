"""Mistakes that cost material, counted net between the line played and the better one."""

import dataclasses
from collections.abc import Sequence

import chess

from plywise.engine.analysis.explanation.causes import MistakeCause
from plywise.engine.analysis.explanation.comparison import Comparison
from plywise.engine.analysis.explanation.effects import effects_of
from plywise.engine.analysis.explanation.gains import (
    LEAST_WORTH,
    Gain,
    exchange_plies,
    gains_in,
    lasting_gap,
    outcome,
)
from plywise.engine.analysis.explanation.themes import decisive_tactic
from plywise.engine.analysis.explanation.threats import (
    Threat,
    defence,
    has_other_defence,
    is_forced,
    is_left,
    is_offered,
    is_sacrificed,
    takes_back,
    threat_made,
    threats_against,
)
from plywise.engine.analysis.explanation.wording import (
    DECISIVE,
    LONGEST_TOLD,
    Reason,
    participle,
    told,
)
from plywise.engine.analysis.judging import WINNING_CENTIPAWNS
from plywise.engine.analysis.material import (
    CLEAR_GAIN,
    LineStep,
    capture_gain,
    exchange_gain,
    material_lead,
    steps_of,
    worth_at,
)
from plywise.engine.analysis.tactics import Theme, placed
from plywise.engine.rules import side_name

# Centipawns for each pawn of material. Outside these, the material is not why the score fell.
LEAST_FALL, CLEAR_FALL, MOST_DEEP_FALL, MOST_FALL = 30, 70, 200, 320
STRONG_EFFECT = 30
LONGEST_NAMED = 6  # plies, past which the man that falls is a guess
LASTING_FALL = 80  # that bears out a gain which the loser is not seen to be forced into
# Far down a line the moves are less sure, so the score must fall so far to bear a gain out.
DEEP_FALL, DEEP_PIECE_FALL, UNFORCED_FALL, DEFENDED_FALL = 110, 180, 250, 140


def material_lost(lines: Comparison, in_part: bool = False) -> Reason | None:
    """With `in_part`, also a loss that is too small to be all that is wrong."""
    played, mover = lines.played, lines.mover
    lost, won = _telling(lines, not mover, in_part), _telling(lines, mover, in_part)
    is_more = won and lost and won.pawns > lost.pawns and len(won.steps) <= LONGEST_TOLD
    if lost and not is_more:
        return _allowed(lines, lost)
    if not won:
        return _two_pieces_given(lines)
    plies, taken = exchange_plies(played), worth_at(lines.board, lines.move.to_square)
    if plies > 1:
        taken = material_lead(played[plies - 1].after, mover) - material_lead(lines.board, mover)
    if taken >= won.pawns and not lost:
        return _given_back(lines, plies)
    words = winning_words(won.steps, won)
    return Reason(MistakeCause.MISSED, remedy=f"{lines.san} misses {words}")


def winning_words(steps: Sequence[LineStep], gain: Gain) -> str:
    """The winner's first `steps` and what they do, which may run on into a second sentence."""
    winner, promotes = side_name(steps[0].before.turn), steps[-1].move.promotion
    tactic = None if promotes else decisive_tactic(steps)
    wins = (
        "promotes a pawn" if promotes else f"wins {gain.spoils if _is_sure(gain) else 'material'}"
    )
    if tactic and tactic.theme is Theme.HANGING_PIECE:
        if len(gain.won) == 1 and not gain.paid:
            return f"{told(steps)}, {tactic.words}"
    elif tactic and tactic.ply < LONGEST_TOLD:
        return f"{told(steps[: tactic.ply + 1])}, {tactic.words}. {winner} {wins}"
    idea = _idea(steps, gain)
    if len(steps) <= LONGEST_TOLD:
        return f"{idea}. {winner} {wins}" if idea else f"{told(steps)}, {participle(wins)}"
    if idea:
        return f"{idea}. In the end {winner} {wins}"
    return f"{told(steps[:LONGEST_TOLD])}, and in the end {winner} {wins}"


def _is_sure(gain: Gain) -> bool:
    """Whether it is these men that are won, however the loser defends."""
    if len(gain.steps) > LONGEST_NAMED:
        return False
    if gain.pawns < CLEAR_GAIN:
        is_pawn = worth_at(gain.steps[-1].before, gain.steps[-1].move.to_square) <= 1
        return not is_pawn or len(gain.steps) <= LONGEST_TOLD + 1
    # The winner may keep a piece that was taken on the way, and not go on.
    earlier = (
        gain.steps[ply]
        for ply in range(len(gain.steps) - 3, 0, -2)
        if not takes_back(gain.steps, ply)
    )
    if any(capture_gain(step.before, step.move) > CLEAR_GAIN for step in earlier):
        return False
    return not has_other_defence(gain.steps, gain.pawns)


def _idea(steps: Sequence[LineStep], gain: Gain) -> str | None:
    """The first moves, up to the threat that leads to a gain. A short line needs no mere attack."""
    ideas, last = [], steps[-1].move.to_square
    for ply in range(0, min(len(steps) - 1, LONGEST_TOLD), 2):
        step, threat = steps[ply], threat_made(steps[ply])
        if threat and threat.is_mate:
            ideas.append((0, ply, threat.words))
        elif threat and threat.second and last in (threat.second, threat.step.move.to_square):
            ideas.append((1, ply, threat.words))
        elif len(steps) <= LONGEST_TOLD:
            continue
        elif threat and not step.victim and threat.gain >= min(gain.pawns, CLEAR_GAIN):
            ideas.append((2, ply, dataclasses.replace(threat, second=None).words))
        else:
            effects = effects_of(step, step.before.turn)
            ideas += [
                (3, ply, each.words)
                for each in effects
                if each.cause in DECISIVE and each.weight >= STRONG_EFFECT
            ]
    if not ideas:
        return None
    _, ply, words = min(ideas)
    return f"{told(steps[: ply + 1])}, {participle(words)}"


def _telling(lines: Comparison, color: chess.Color, in_part: bool) -> Gain | None:
    """What `color` gains in its line and not in the other, if that is why the score fell."""
    steps, other, score = lines.better, lines.played, lines.best.score
    if color != lines.mover:
        steps, other, score = other, steps, lines.reply.score
    is_decided = (
        max(abs(lines.after.centipawns), abs(lines.best.score.centipawns)) > WINNING_CENTIPAWNS
    )
    differs_at_end = outcome(steps, color) > outcome(other, color)
    gap = lasting_gap(steps, other, color)
    is_lasting = gap > 0 and lines.fall >= LASTING_FALL * min(gap, CLEAR_GAIN)
    for gain in gains_in(steps, color):
        blow, plies = gain.steps[-1], len(gain.steps)
        own = gain.steps[color != lines.mover :]
        net = gain.pawns - max(outcome(other, color, plies + 1), 0)
        if net <= 0 or (_falls_in(other[: plies + 2], gain) and not (is_lasting and gap >= net)):
            continue
        is_pawn = worth_at(blow.before, blow.move.to_square) <= 1 and not blow.move.promotion
        lead = material_lead(lines.board, color) + gain.pawns
        is_paid_for = score.centipawns < CLEAR_FALL * max(lead, 1) and not score.mate
        if (is_paid_for and is_sacrificed(own)) or (is_pawn and is_left(own)):
            continue
        is_deep, is_gift = len(own) > LONGEST_TOLD, is_offered(own)
        least = net * (LEAST_FALL if differs_at_end and not is_gift else CLEAR_FALL)
        needs_force = is_pawn or (is_deep and lines.fall < UNFORCED_FALL)
        if needs_force and not is_lasting and not _is_compelled(own):
            continue
        if is_deep or is_gift:
            if not differs_at_end or score.centipawns < LEAST_WORTH * lead or (is_gift and is_pawn):
                continue
            least = max(least, DEEP_FALL if is_pawn else DEEP_PIECE_FALL)
        if capture_gain(blow.before, blow.move) <= 0 and not decisive_tactic(own):
            least = max(least, DEFENDED_FALL)  # the line may only be putting off the recapture
        if is_pawn and lines.fall > net * (MOST_DEEP_FALL if is_deep else MOST_FALL):
            if in_part:
                return dataclasses.replace(gain, is_least=True)
            continue
        if lines.fall >= min(least, MOST_FALL) or (is_decided and differs_at_end):
            return gain
    return None


def _is_compelled(steps: Sequence[LineStep]) -> bool:
    """Whether each of the loser's moves answers a capture, a check or a threat of some weight."""
    threats = (threat_made(steps[ply - 1]) for ply in range(1, len(steps), 2))
    return all(
        is_forced(steps, ply)
        or (threat and (threat.gain >= CLEAR_GAIN or threat.second or len(steps) == LONGEST_TOLD))
        for ply, threat in zip(range(1, len(steps), 2), threats, strict=True)
    )


def _falls_in(other: Sequence[LineStep], gain: Gain) -> bool:
    """Whether the same man is won on the same square in the other line too."""
    blow = gain.steps[-1]
    return any(
        step.victim == blow.victim
        and step.move == blow.move
        and capture_gain(step.before, step.move) >= gain.pawns
        for step in other
    )


def _two_pieces_given(lines: Comparison) -> Reason | None:
    """By the count, a rook and a pawn pay for two pieces. Before the ending they seldom do."""
    trade = lines.played[: LONGEST_TOLD + 1]
    taken = [step.victim.piece_type for step in trade if step.victim]
    if len(taken) <= LONGEST_TOLD or sorted(taken[::2]) != [chess.PAWN, chess.ROOK]:
        return None
    if not set(taken[1::2]) <= {chess.KNIGHT, chess.BISHOP}:
        return None
    fault = f"{lines.san} gives two pieces for a rook and a pawn, after {told(trade[1:])}"
    return Reason(MistakeCause.TRADE, fault)


def _given_back(lines: Comparison, plies: int) -> Reason | None:
    """The move takes as much as the better one, so the fault is what the opponent takes then."""
    gain = next(iter(gains_in(lines.played[plies:], not lines.mover)), None)
    if not gain or plies + len(gain.steps) > LONGEST_TOLD + 1:
        return None
    return _allowed(
        lines, Gain([*lines.played[:plies], *gain.steps], gain.pawns, gain.won, gain.paid)
    )


def _allowed(lines: Comparison, gain: Gain) -> Reason:
    gain = _with_recapture(gain)
    played, *steps = gain.steps
    first, square = steps[0], steps[0].move.to_square
    allows, tactic = f"{lines.san} allows {winning_words(steps, gain)}", decisive_tactic(steps)
    made = threat_made(first) if len(steps) == LONGEST_TOLD else None
    double = (
        made and made.second and steps[-1].move.to_square in (made.second, made.step.move.to_square)
    )
    if (tactic and tactic.theme is not Theme.HANGING_PIECE) or double:
        return Reason(MistakeCause.TACTIC, allows)
    if len(steps) > 1 or not first.victim or capture_gain(first.before, first.move) <= 0:
        return Reason(MistakeCause.MATERIAL, allows)
    if threat := _standing_threat(lines, first):
        fault = f"{lines.san} ignores the threat of {told(steps)}, winning {gain.spoils}"
        is_saved = lines.better and outcome(lines.better, lines.mover, LONGEST_TOLD) >= 0
        cure = is_saved and defence(lines.better[0], threat)
        remedy = f"Instead, {told(lines.better[:1])} {cure}" if cure else ""
        return Reason(MistakeCause.THREAT, fault, remedy)
    is_pawn = first.victim.piece_type == chess.PAWN
    cause = MistakeCause.MATERIAL if is_pawn else MistakeCause.HANGING
    was_guard = square in played.before.attacks(played.move.from_square)
    is_guard = square == played.move.to_square or square in played.after.attacks(
        played.move.to_square
    )
    if was_guard and not is_guard and lines.board.piece_at(square) == first.victim:
        fault = f"{lines.san} takes a defender from the {placed(played.after, square)}"
        return Reason(cause, f"{fault}: {told(steps)} wins {gain.spoils}")
    return Reason(cause, allows)


def _with_recapture(gain: Gain) -> Gain:
    """A line may leave an even trade unanswered, to save another piece. That one is the point."""
    if len(gain.steps) != 2 or capture_gain(gain.steps[1].before, gain.steps[1].move):
        return gain
    color, trade = gain.steps[1].before.turn, [*gain.steps, *_recapture(gain.steps[1])]
    for capture in trade[-1].after.generate_legal_captures() if len(trade) > 2 else ():
        (blow,) = steps_of(trade[-1].after, [capture])
        answer = _recapture(blow) if exchange_gain(blow.after, capture.to_square) else []
        for other in gains_in([*trade, blow, *answer], color):
            if (
                other.steps[-1] is blow
                and other.spoils != "material"
                and worth_at(blow.before, capture.to_square) > 1
            ):
                return other
    return gain


def _recapture(step: LineStep) -> list[LineStep]:
    """By the cheapest man, if there is one."""
    board = step.after
    captures = board.generate_legal_captures(to_mask=chess.BB_SQUARES[step.move.to_square])
    return steps_of(board, sorted(captures, key=lambda each: worth_at(board, each.from_square))[:1])


def _standing_threat(lines: Comparison, capture: LineStep) -> Threat | None:
    """The capture, if it was threatened before the move too."""
    if lines.board.piece_at(capture.move.to_square) != capture.victim:
        return None
    threats = threats_against(lines.board)
    return next((each for each in threats if each.step.move == capture.move), None)
