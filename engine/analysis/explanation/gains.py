"""What a line wins, once the exchanges in it are finished and the even trades are set aside."""

import collections
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import chess

from plywise.engine.analysis.explanation.wording import LONGEST_TOLD
from plywise.engine.analysis.material import (
    CLEAR_GAIN,
    PAWNS_WORTH,
    LineStep,
    capture_gain,
    material_lead,
    settled_lead,
)

HORIZON = 12  # plies, past which a line is little more than a guess
LASTING = 6  # plies for which a gain must be kept
LATEST = {True: 10, False: 6}  # plies, by whether more than a pawn is won
LEAST_WORTH = 40  # centipawns that the score must give for each pawn of a far lead
NUMBERS = {1: "a", 2: "two", 3: "three", 4: "four"}


@dataclass(frozen=True)
class Gain:
    steps: Sequence[LineStep]
    """From the start of the line to the capture or promotion that wins most."""
    pawns: int
    won: Sequence[LineStep]
    paid: Sequence[LineStep]
    """The captures of each side that no even trade accounts for."""
    is_least: bool = False
    """Whether the score says that there is more to it."""

    @property
    def spoils(self) -> str:
        """Such as "a rook for a bishop"."""
        won, paid = (sorted(map(_kind, each), reverse=True) for each in (self.won, self.paid))
        if _worth(won) - _worth(paid) != self.pawns:
            return "material"
        # Far down a line, the small change is not to be trusted.
        most_kinds = 3 if len(self.steps) <= LONGEST_TOLD + 1 else 2
        if len(set(won)) + len(set(paid)) > most_kinds:
            won = [kind for kind in won if kind != chess.PAWN]
        if len(set(won)) + len(set(paid)) > most_kinds or _worth(won) <= _worth(paid):
            return "material"
        least = "at least " if self.is_least else ""
        return f"{least}{_listed(won)} for {_listed(paid)}" if paid else least + _listed(won)


def rests(steps: Sequence[LineStep], color: chess.Color) -> dict[int, int]:
    """By plies played, what `color` has gained wherever no exchange is under way."""
    start, steps, found = material_lead(steps[0].before, color), steps[: HORIZON + 1], {}
    for plies, (step, following) in enumerate(itertools.pairwise(steps), 1):
        if not (_takes(following) or step.after.is_check() or following.after.is_check()):
            found[plies] = material_lead(step.after, color) - start
    if len(steps) <= HORIZON or not found:
        found[len(steps)] = settled_lead(steps[-1].after, color) - start
    return found


def outcome(steps: Sequence[LineStep], color: chess.Color, plies: int = HORIZON) -> int:
    """What `color` has gained at the first rest after so many plies, or else at the last."""
    points = rests(steps, color) if steps else {0: 0}
    return points[min((n for n in points if n >= plies), default=max(points))]


def lasting_gap(
    steps: Sequence[LineStep], other: Sequence[LineStep], color: chess.Color, since: int = LASTING
) -> int:
    """How much more `color` has in one line than in the other, from so many plies on."""
    ours, theirs = (
        [outcome(each, color, plies) for plies in range(since, HORIZON + 1, 2)]
        for each in (steps, other)
    )
    return min(ours) - max(theirs)


def gains_in(steps: Sequence[LineStep], color: chess.Color) -> list[Gain]:
    """The lasting gains of `color`: those that are soon seen first, and of those the larger."""
    points = rests(steps, color) if steps else {}
    found: dict[int, Gain] = {}
    for plies, pawns in points.items():
        kept = min(later for n, later in points.items() if plies <= n <= plies + LASTING)
        if kept > 0 and pawns - kept <= pawns // 3 and (gain := _gain(steps, plies, color, pawns)):
            found.setdefault(len(gain.steps), gain)
    return sorted(
        (gain for plies, gain in found.items() if plies <= LATEST[gain.pawns >= CLEAR_GAIN]),
        key=lambda gain: (len(gain.steps) > LONGEST_TOLD + 1, gain.pawns < CLEAR_GAIN),
    )


def exchange_plies(steps: Sequence[LineStep]) -> int:
    """How long a line goes on capturing on the square of its first move."""
    square = steps[0].move.to_square
    return next((n for n, each in enumerate(steps) if each.move.to_square != square), len(steps))


def _gain(line: Sequence[LineStep], plies: int, color: chess.Color, pawns: int) -> Gain | None:
    steps = line[:plies]
    won, paid = _uneven_captures(steps, color)
    promotions = [each for each in steps if each.move.promotion and each.before.turn == color]
    promotions = [each for each in promotions if capture_gain(each.before, each.move) > 0]
    blows = promotions or sorted(won, key=lambda each: -PAWNS_WORTH[_kind(each)])
    early = [each for each in won if _kind(each) != chess.PAWN and each in steps[:2]]
    if blows and steps.index(blows[0]) > LONGEST_TOLD:
        blows = early or blows
    if not blows:
        return None
    blow = next(n for n, step in enumerate(steps) if step is blows[0])
    # What is picked up after the blow is left out, if the blow wins by itself.
    part = steps[: blow + exchange_plies(steps[blow:])]
    sooner = material_lead(part[-1].after, color) - material_lead(steps[0].before, color)
    if min(pawns / 2, CLEAR_GAIN) <= sooner <= pawns:
        pawns, (won, paid) = sooner, _uneven_captures(part, color)
    return Gain(steps[: blow + 1], pawns, won, paid)


def _uneven_captures(
    steps: Sequence[LineStep], color: chess.Color
) -> tuple[list[LineStep], list[LineStep]]:
    """A capture cancels first against its own recapture, and then against its like."""
    left = {n: step for n, step in enumerate(steps) if step.victim}

    def remoteness(pair: tuple[int, int]) -> tuple[bool, bool, int]:
        one, other = steps[pair[0]], steps[pair[1]]
        is_answer = pair[1] == pair[0] + 1 and one.move.to_square == other.move.to_square
        return not is_answer, _kind(one) != _kind(other), pair[1] - pair[0]

    for one, other in sorted(itertools.combinations(left, 2), key=remoteness):
        is_pair = one in left and other in left and (other - one) % 2
        if is_pair and PAWNS_WORTH[_kind(left[one])] == PAWNS_WORTH[_kind(left[other])]:
            del left[one], left[other]
    won = [step for step in left.values() if step.before.turn == color]
    return won, [step for step in left.values() if step.before.turn != color]


def _takes(step: LineStep) -> bool:
    return bool(step.victim or step.move.promotion)


def _kind(capture: LineStep) -> chess.PieceType:
    assert capture.victim
    return capture.victim.piece_type


def _worth(kinds: list[chess.PieceType]) -> int:
    return sum(PAWNS_WORTH[kind] for kind in kinds)


def _listed(kinds: list[chess.PieceType]) -> str:
    names = [
        "the queen"
        if (kind, count) == (chess.QUEEN, 1)
        else f"{NUMBERS.get(count, count)} {chess.piece_name(kind)}{'s' if count > 1 else ''}"
        for kind, count in collections.Counter(kinds).items()
    ]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
