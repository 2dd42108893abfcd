"""Mistakes that cost no material: what happens in one line and not in the other.

The board says what a move does. The linear evaluation, at the ends of the two lines, says whether
they differ in that subject.
"""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import chess

from plywise.engine.analysis.explanation.causes import MistakeCause
from plywise.engine.analysis.explanation.comparison import Comparison
from plywise.engine.analysis.explanation.effects import DECISIVE, Effect, Reach, effects_of
from plywise.engine.analysis.explanation.gains import outcome
from plywise.engine.analysis.explanation.prospects import MOST_QUIET_FALL, end_of, lead_in
from plywise.engine.analysis.explanation.threats import is_forced, is_offered, threat_made
from plywise.engine.analysis.explanation.wording import LONGEST_TOLD, Reason, participle, told
from plywise.engine.analysis.material import (
    CLEAR_GAIN,
    LineStep,
    capture_gain,
    material_lead,
    steps_of,
)
from plywise.engine.analysis.tactics import Theme, called, tactics_in

# In centipawns. An effect must be worth enough to be told, and a share of what the move lost.
LEAST_WEIGHT, LEAST_SHARE, MOST_SUPPORT = 20, 0.15, 25
SECOND_WEIGHT = 35  # of what the better move does, to be told beside the fault
# Taken off for each ply of the way, and for a move on it that could have been another.
EACH_PLY, CHASED_MOVE, FREE_MOVE = 5, 23, 35
MATE_THREAT, FORK, DOUBLE_THREAT, PAWN_TAKEN, PIECE_THREAT, PAWN_THREAT = 200, 100, 75, 55, 45, 28
WINNING = (MistakeCause.MATERIAL, MistakeCause.TACTIC)


@dataclass(frozen=True)
class Finding:
    steps: Sequence[LineStep]
    """The line, up to the move that has the effect."""
    effect: Effect


def position_worsened(lines: Comparison) -> Reason | None:
    least = max(LEAST_WEIGHT, LEAST_SHARE * lines.harm)
    harm = weightiest(lines.played, lines.better, not lines.mover, least)
    good = weightiest(lines.better, lines.played, lines.mover, least)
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
    remedy = f"Instead, {told(good.steps)} {good.effect.words}" if good and is_brief else ""
    return Reason(harm.effect.cause, fault, remedy)


def square_given_up(lines: Comparison) -> Reason | None:
    """The reply goes where it could not have gone before the move, or after the better one."""
    if len(lines.played) < 2 or lines.harm > MOST_QUIET_FALL:
        return None
    reply = lines.played[1]
    is_expected = reply.move in (step.move for step in lines.better[: LONGEST_TOLD + 1])
    if (
        reply.victim
        or is_expected
        or is_forced(lines.played, 1)
        or capture_gain(reply.before, reply.move)
    ):
        return None

    def prevents(step: LineStep) -> bool:
        return step.after.is_legal(reply.move) and capture_gain(step.after, reply.move) < 0

    square, answer = chess.square_name(reply.move.to_square), told([reply])
    if not lines.board.is_check() and prevents(*steps_of(lines.board, [chess.Move.null()])):
        return Reason(
            MistakeCause.SQUARE, f"{lines.san} gives up control of {square}, allowing {answer}"
        )
    if lines.better and prevents(lines.better[0]):
        remedy = f"Instead, {told(lines.better[:1])} keeps control of {square}"
        return Reason(MistakeCause.SQUARE, f"{lines.san} allows {answer}", remedy)
    return None


def weightiest(
    steps: Sequence[LineStep], other: Sequence[LineStep], color: chess.Color, least: float = 0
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
        elif steps[ply].move in elsewhere and effect.cause is not MistakeCause.INITIATIVE:
            continue
        support = lead_in(effect.cause, end, color) - lead_in(effect.cause, other_end, color)
        weight = effect.weight + min(max(support, support // 3), MOST_SUPPORT) - EACH_PLY * ply
        if ply > 1 and not is_forced(steps, ply - 1 + (steps[ply].before.turn != color)):
            is_chased = (made := threat_made(steps[ply - 2])) and made.gain >= CLEAR_GAIN
            weight -= CHASED_MOVE if is_chased else FREE_MOVE
        if weight >= max(least / 2, LEAST_WEIGHT) if effect.cause in DECISIVE else weight >= least:
            found.append(Finding(steps[: ply + 1], dataclasses.replace(effect, weight=weight)))
    return max(found, key=lambda each: each.effect.weight, default=None)


def _effects(
    steps: Sequence[LineStep], other: Sequence[LineStep], color: chess.Color
) -> Iterator[tuple[int, Effect]]:
    """A later move of the other side counts only if it is forced: it need not be played."""
    first = 0 if steps[0].before.turn == color else 1
    for ply, step in enumerate(steps[: first + LONGEST_TOLD]):
        is_own = step.before.turn == color
        forcing = _forcing(steps, ply, other) if is_own else None
        if forcing and (ply == first or forcing.weight > PAWN_TAKEN or is_forced(steps, ply - 1)):
            yield ply, forcing
            if forcing.weight == PIECE_THREAT:
                continue  # whatever else the move does, this is what must be answered
        if is_own or ply == 0 or is_forced(steps, ply):
            reach = Reach.CHOICE if ply == 0 else Reach.REPLY if ply == first else Reach.LINE
            yield from ((ply, each) for each in effects_of(step, color) if each.reach >= reach)


def _forcing(steps: Sequence[LineStep], ply: int, other: Sequence[LineStep]) -> Effect | None:
    step, threat = steps[ply], threat_made(steps[ply])
    color, square = step.before.turn, step.move.to_square
    if threat and threat.is_mate:
        return Effect(MistakeCause.THREAT, threat.words, MATE_THREAT)
    tactics = tactics_in(steps[ply : ply + 2]) if step.after.is_check() else ()
    if fork := next((each for each in tactics if each.theme is Theme.FORK), None):
        return Effect(MistakeCause.TACTIC, fork.words.replace("forking", "forks"), FORK)
    gain, answer = capture_gain(step.before, step.move), next(iter(steps[ply + 1 :]), None)
    if step.victim:
        is_free = (
            gain == 1 and not (ply and steps[ply - 1].victim) and step.before.pawns >> square & 1
        )
        if not is_free or is_offered(steps[ply % 2 : ply + 1]):
            return None
        words = f"takes the {called(step.before, square)}"
        if ply == 1 and outcome(steps, color) <= outcome(other, color):
            return Effect(MistakeCause.MATERIAL, words, PAWN_THREAT)
        return Effect(MistakeCause.MATERIAL, words, PAWN_TAKEN, lambda b: material_lead(b, color))
    if not threat or gain < 0 or (answer and answer.move.to_square == square):
        return None
    target = threat.step.move.to_square
    if any(each.victim and each.move.to_square == target for each in other[ply % 2 : ply % 2 + 1]):
        return None
    if not threat.step.victim or (threat.second and threat.gain >= CLEAR_GAIN):
        return Effect(MistakeCause.THREAT, threat.words, DOUBLE_THREAT)
    if step.move in (each.move for each in other[:2]) and (same := threat_made(other[ply % 2])):
        if same.step.move == threat.step.move:
            return None
    if threat.gain < CLEAR_GAIN:
        return Effect(MistakeCause.INITIATIVE, threat.words, PAWN_THREAT)
    is_driven = answer and answer.move.from_square == target
    words = f"{threat.words} with gain of time" if is_driven else threat.words
    return Effect(MistakeCause.INITIATIVE, words, PIECE_THREAT)
