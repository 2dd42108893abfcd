"""Mistakes that cost no material: what happens in one line and not in the other.

The board says what a move does. The linear evaluation, at the ends of the two lines, says whether
they differ in that subject.
"""

import dataclasses
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import chess

from plywise.engine.analysis.explanation.causes import MistakeCause
from plywise.engine.analysis.explanation.comparison import Comparison
from plywise.engine.analysis.explanation.effects import effects_of
from plywise.engine.analysis.explanation.gains import LASTING, outcome
from plywise.engine.analysis.explanation.prospects import MOST_QUIET_FALL, end_of, lead_in
from plywise.engine.analysis.explanation.threats import (
    Threat,
    is_forced,
    is_offered,
    takes_back,
    threat_made,
)
from plywise.engine.analysis.explanation.wording import (
    DECISIVE,
    LONGEST_TOLD,
    Effect,
    Reach,
    Reason,
    participle,
    told,
)
from plywise.engine.analysis.material import (
    CLEAR_GAIN,
    LineStep,
    capture_gain,
    material_lead,
    steps_of,
)
from plywise.engine.analysis.tactics import Theme, called, tactics_in

# In centipawns. An effect must be worth enough to be told, and a share of what the move lost.
LEAST_WEIGHT, LEAST_SHARE, MOST_SUPPORT = 20, 0.16, 25
DECIDED = 450  # a lead that no gain of time changes
QUIET_SHARE = 0.25  # for an effect that threatens nothing
SECOND_WEIGHT = 35  # of what the better move does, to be told beside the fault
# Taken off for each ply of the way, and for a move on it that could have been another.
EACH_PLY, CHASED_MOVE, FREE_MOVE = 5, 23, 35
MATE_THREAT, FORK, DOUBLE_THREAT, PAWN_TAKEN, PIECE_THREAT, PAWN_THREAT = 200, 100, 75, 55, 45, 28
PAWN_BORROWED = 33  # taken, though the two lines end level
THREATENING = (MistakeCause.INITIATIVE, MistakeCause.THREAT)
WINNING = (MistakeCause.MATERIAL, MistakeCause.TACTIC)


@dataclass(frozen=True)
class Finding:
    steps: Sequence[LineStep]
    """The line, up to the move that has the effect."""
    effect: Effect


def position_worsened(lines: Comparison) -> Reason | None:
    least = max(LEAST_WEIGHT, LEAST_SHARE * lines.harm)
    quiet = math.inf if lines.is_tactical else QUIET_SHARE * lines.harm
    harm = weightiest(lines.played, lines.better, not lines.mover, least, quiet)
    good = weightiest(lines.better, lines.played, lines.mover, least, quiet)
    if min(abs(lines.best.score.centipawns), abs(lines.after.centipawns)) > DECIDED:
        harm, good = (
            None if each and each.effect.cause is MistakeCause.INITIATIVE else each
            for each in (harm, good)
        )
    is_slight = all(each.effect.weight < FORK for each in (harm, good) if each)
    if is_slight and (taken := _taken_after_check(lines)):
        return taken
    if good and not (harm and harm.effect.weight * 1.25 >= good.effect.weight):
        remedy = f"{lines.san} misses {told(good.steps)}, {participle(good.effect.words)}"
        cause = good.effect.cause
        cause = MistakeCause.INITIATIVE if cause is MistakeCause.THREAT else cause
        return Reason(MistakeCause.MISSED if cause in WINNING else cause, remedy=remedy)
    if not harm:
        return None
    fault = f"{lines.san} {harm.effect.words}"
    if len(harm.steps) > 1:
        fault = f"{lines.san} allows {told(harm.steps[1:])}, {participle(harm.effect.words)}"
    is_brief = good and len(good.steps) <= 2 and good.effect.weight >= SECOND_WEIGHT
    is_told = good and is_brief and good.effect.cause is not MistakeCause.INITIATIVE
    remedy = f"Instead, {told(good.steps)} {good.effect.words}" if good and is_told else ""
    return Reason(harm.effect.cause, fault, remedy)


def _taken_after_check(lines: Comparison) -> Reason | None:
    """A check that picks something up says more than any quiet effect beside it."""
    steps = lines.played[: LONGEST_TOLD + 1]
    if len(steps) < 2 or steps[0].after.is_check() or not steps[1].after.is_check():
        return None
    elsewhere = {step.move for step in lines.better[: LONGEST_TOLD + 1]}
    for ply in range(1, len(steps), 2):
        board, move = steps[ply].before, steps[ply].move
        is_won = board.piece_at(move.to_square) and capture_gain(board, move) > 0
        if is_won and not takes_back(steps, ply) and move not in elsewhere:
            words = f"{told(steps[1 : ply + 1])}, taking the {called(board, move.to_square)}"
            return Reason(MistakeCause.MATERIAL, f"{lines.san} allows {words}")
    return None


def piece_not_taken(lines: Comparison) -> Reason | None:
    """The better move takes a piece that the line played leaves alone."""
    if not lines.better or lines.played[0].victim:
        return None
    move = lines.better[0].move
    is_put_off = any(step.move == move for step in lines.played[: LONGEST_TOLD + 2])
    if is_put_off or not lines.better[0].victim or capture_gain(lines.board, move) < CLEAR_GAIN:
        return None
    words = f"{told(lines.better[:1])}, taking the {called(lines.board, move.to_square)}"
    return Reason(MistakeCause.MISSED, remedy=f"{lines.san} misses {words}")


def square_given_up(lines: Comparison) -> Reason | None:
    """The reply goes where it would have been taken before the move."""
    if len(lines.played) < 2 or lines.harm > MOST_QUIET_FALL or lines.board.is_check():
        return None
    if lines.is_tactical:
        return None
    reply, (turned,) = lines.played[1], steps_of(lines.board, [chess.Move.null()])
    if reply.victim or reply.move in (step.move for step in lines.better[: LONGEST_TOLD + 1]):
        return None
    was_guarded = turned.after.is_legal(reply.move) and capture_gain(turned.after, reply.move) < 0
    if not was_guarded or capture_gain(reply.before, reply.move):
        return None
    square = chess.square_name(reply.move.to_square)
    fault = f"{lines.san} gives up control of {square}, allowing {told([reply])}"
    return Reason(MistakeCause.SQUARE, fault)


def weightiest(
    steps: Sequence[LineStep],
    other: Sequence[LineStep],
    color: chess.Color,
    least: float = 0,
    least_quiet: float = 0,
) -> Finding | None:
    """Of what happens for `color` early in `steps`, and not in the `other` line."""
    if not steps:
        return None
    end, other_end = end_of(steps), end_of(other) if other else steps[0].before
    elsewhere, found = {step.move for step in other[: LONGEST_TOLD + 1]}, []
    for ply, effect in _effects(steps, other, color):
        if measure := effect.measure:
            if not measure(steps[ply].after) <= measure(end) > measure(other_end):
                continue
        elif ply and steps[ply].move in elsewhere and effect.cause not in THREATENING:
            continue  # but a first move that is only put off has lost its moment
        is_alike = other and other[0].move.to_square == steps[ply].move.to_square
        if is_alike and effect.reach is Reach.CHOICE and steps[ply].before.turn == color:
            continue
        is_decisive = effect.cause in DECISIVE and effect.reach is not Reach.CHOICE
        if not is_decisive and max(effect.weight, LEAST_WEIGHT) < least:
            continue
        is_quiet = not is_decisive and effect.cause not in THREATENING + WINNING
        if is_quiet and _is_sacrifice(steps[: ply + 1], color):
            continue
        support = lead_in(effect.cause, end, color) - lead_in(effect.cause, other_end, color)
        weight = effect.weight + min(max(support, support // 3), MOST_SUPPORT) - EACH_PLY * ply
        if ply > 1 and not is_forced(steps, ply - 1 + (steps[ply].before.turn != color)):
            is_chased = (made := threat_made(steps[ply - 2])) and made.gain >= CLEAR_GAIN
            weight -= CHASED_MOVE if is_chased else FREE_MOVE
        needed = max(least / 2, LEAST_WEIGHT) if is_decisive else least
        if weight >= (max(needed, least_quiet) if is_quiet else needed):
            found.append(Finding(steps[: ply + 1], dataclasses.replace(effect, weight=weight)))
    return max(found, key=lambda each: each.effect.weight, default=None)


def _is_sacrifice(steps: Sequence[LineStep], color: chess.Color) -> bool:
    own = (step for step in steps if step.before.turn == color)
    return any(capture_gain(step.before, step.move) <= -CLEAR_GAIN for step in own)


def _effects(
    steps: Sequence[LineStep], other: Sequence[LineStep], color: chess.Color
) -> Iterator[tuple[int, Effect]]:
    """A later move of the other side counts only if it is forced: it need not be played."""
    first = 0 if steps[0].before.turn == color else 1
    for ply, step in enumerate(steps[: first + LONGEST_TOLD]):
        is_own = step.before.turn == color
        forcing = _forcing(steps, ply, other) if is_own else None
        if forcing and (
            ply == first
            or forcing.weight >= FORK
            or (is_forced(steps, ply - 1) and (first or forcing.weight == PAWN_TAKEN))
        ):
            yield ply, forcing
            if forcing.weight == PIECE_THREAT:
                continue  # whatever else the move does, this is what must be answered
        if is_own or ply == 0 or is_forced(steps, ply):
            reach = Reach.CHOICE if ply == 0 else Reach.REPLY if ply == first else Reach.LINE
            yield from ((ply, each) for each in effects_of(step, color) if each.reach >= reach)


def _forcing(steps: Sequence[LineStep], ply: int, other: Sequence[LineStep]) -> Effect | None:
    """A threat, a fork with check or a pawn taken, unless the `other` line has the same."""
    step, threat = steps[ply], _threat_at(steps, ply)
    if step.before.is_check() and threat and threat.step.move.promotion:
        threat = None  # it was there before the check
    plies = range(min(len(other), LONGEST_TOLD + 1) if ply else 0)
    same = (_threat_at(other, n) for n in plies if other[n].move == step.move)
    if threat and any(each and each.words == threat.words for each in same):
        threat = None
    if threat and threat.is_mate:
        return Effect(MistakeCause.THREAT, threat.words, MATE_THREAT)
    tactics = tactics_in(steps[ply : ply + 2]) if step.after.is_check() else ()
    if fork := next((each for each in tactics if each.theme is Theme.FORK), None):
        return Effect(MistakeCause.TACTIC, fork.words.replace("forking", "forks"), FORK)
    if step.victim:
        return _pawn_taken(steps, ply, other)
    answer = steps[ply + 1].move if ply + 1 < len(steps) else None
    if not threat or (not answer and capture_gain(step.before, step.move) < 0):
        return None
    target = threat.step.move.to_square
    if ply == 0 and other and _goes_for(other[0], target):
        return None
    if not threat.step.victim or (threat.second and threat.gain >= CLEAR_GAIN):
        return Effect(MistakeCause.THREAT, threat.words, DOUBLE_THREAT)
    if threat.gain < CLEAR_GAIN:
        falls = any(each.move == threat.step.move and each.victim for each in steps[ply:][:LASTING])
        is_pawn = threat.step.victim.piece_type == chess.PAWN
        is_idle = is_pawn and not falls
        return None if is_idle else Effect(MistakeCause.INITIATIVE, threat.words, PAWN_THREAT)
    if step.after.piece_type_at(threat.step.move.from_square) == threat.step.victim.piece_type:
        return None  # that offers a trade
    is_driven = answer and answer.from_square == target
    words = f"{threat.words} with gain of time" if is_driven else threat.words
    return Effect(MistakeCause.INITIATIVE, words, PIECE_THREAT)


def _threat_at(steps: Sequence[LineStep], ply: int) -> Threat | None:
    """A threat from a man that is then taken is by the way, as is a recapture's single one."""
    square, threat = steps[ply].move.to_square, threat_made(steps[ply])
    is_taken = ply + 1 < len(steps) and steps[ply + 1].move.to_square == square
    is_single = not threat or threat.second is None
    return None if is_taken or (is_single and takes_back(steps, ply)) else threat


def _goes_for(step: LineStep, target: chess.Square) -> bool:
    """Whether a move takes or threatens the man on `target`."""
    threat = threat_made(step)
    return target in (step.move.to_square, threat.step.move.to_square if threat else None)


def _pawn_taken(steps: Sequence[LineStep], ply: int, other: Sequence[LineStep]) -> Effect | None:
    board, move = steps[ply].before, steps[ply].move
    if board.piece_type_at(move.to_square) != chess.PAWN or capture_gain(board, move) != 1:
        return None
    if (ply and steps[ply - 1].victim) or is_offered(steps[ply % 2 : ply + 1]):
        return None
    if any(step.victim and step.move.to_square == move.to_square for step in other[ply : ply + 1]):
        return None  # both lines take it
    color, words = board.turn, f"takes the {called(board, move.to_square)}"
    if ply <= 1 and outcome(steps, color) <= outcome(other, color):
        return Effect(MistakeCause.MATERIAL, words, PAWN_BORROWED)
    return Effect(MistakeCause.MATERIAL, words, PAWN_TAKEN, lambda end: material_lead(end, color))
