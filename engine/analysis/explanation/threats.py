"""What a side would do if its opponent passed, and how a move prevents that."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import chess

from plywise.engine.analysis.explanation.wording import LONGEST_TOLD
from plywise.engine.analysis.material import (
    CLEAR_GAIN,
    LineStep,
    capture_gain,
    exchange_gain,
    material_lead,
    settled_lead,
    steps_of,
    worth_at,
)
from plywise.engine.analysis.tactics import called, name_at, placed

MATE_GAIN, PROMOTION_GAIN = 100, 8  # pawns


@dataclass(frozen=True)
class Threat:
    step: LineStep
    """The move that would carry it out."""
    gain: int
    second: chess.Square | None = None
    """Another man that is attacked at the same time."""

    @property
    def is_mate(self) -> bool:
        return self.gain == MATE_GAIN

    @property
    def words(self) -> str:
        """What the move that makes the threat does."""
        board, move = self.step.before, self.step.move
        if self.is_mate:
            follows = "" if self.step.after.is_checkmate() else " and mate"
            return f"threatens {board.san(move)}{follows}"
        if move.promotion:
            return "threatens to promote"
        if not self.step.victim:
            return f"threatens the fork {board.san(move)}"
        also = "" if self.second is None else f" and the {called(board, self.second)}"
        return f"attacks the {called(board, move.to_square)}{also}"


def threats_against(board: chess.Board) -> list[Threat]:
    """The mates in one or two, promotions, winning captures and knight forks that face the side to
    move, the worst first. A side in check can't pass, so it has none."""
    if board.is_check():
        return []
    turned = steps_of(board, [chess.Move.null()])[0].after
    steps = (steps_of(turned, [move])[0] for move in turned.legal_moves)
    found = [Threat(step, gain) for step in steps if (gain := _gain(step)) > 0]
    return sorted(found, key=lambda each: (-each.gain, not each.step.after.is_checkmate()))


def threat_made(step: LineStep) -> Threat | None:
    """The worst threat that a move makes, of those that were not there before it."""
    new = [each for each in threats_against(step.after) if _is_new(each, step.before)]
    targets = list(dict.fromkeys(each.step.move.to_square for each in new if each.step.victim))
    stays = not step.victim or exchange_gain(step.after, step.move.to_square) == 0
    if len(targets) > 1 and stays and new[0].step.victim and not new[0].is_mate:
        return dataclasses.replace(new[0], second=targets[1])
    return next(iter(new), None)


def defence(step: LineStep, threat: Threat) -> str | None:
    """How a move meets a threat, if it does."""
    board, move, attack = step.before, step.move, threat.step.move
    square, name = attack.to_square, name_at(board, move.from_square)
    is_met = not step.after.is_legal(attack) or _gain(steps_of(step.after, [attack])[0]) <= 0
    if threat.is_mate or not threat.step.victim:
        return (
            f"stops {threat.step.before.san(attack)}"
            if is_met and not step.after.is_check()
            else None
        )
    if move.to_square == attack.from_square:
        verb = "trades off" if capture_gain(board, move) == 0 else "takes"
        return f"{verb} the attacking {name_at(board, move.to_square)}"
    if capture_gain(board, move) < 0:
        return None
    if move.from_square == square:
        is_trade = worth_at(board, move.to_square) == worth_at(board, square)
        return f"trades the attacked {name}" if is_trade else f"moves the {name} to safety"
    if step.after.is_check() or not is_met:
        return None
    if move.to_square in chess.SquareSet.between(attack.from_square, square):
        return f"shields the {placed(board, square)}"
    before, after = (len(each.attackers(board.turn, square)) for each in (board, step.after))
    return f"defends the {placed(board, square)}" if after > before else None


def is_offered(steps: Sequence[LineStep]) -> bool:
    """Whether the loser, under no threat, chose to put a man where the last step takes it."""
    if len(steps) <= 2:
        return False
    offer = steps[-2]
    if offer.move.to_square != steps[-1].move.to_square or offer.victim or offer.before.is_check():
        return False
    return not any(
        threat.is_mate or threat.step.move.to_square == offer.move.from_square
        for threat in threats_against(offer.before)
    )


def is_sacrificed(steps: Sequence[LineStep]) -> bool:
    """Whether the loser, under no threat, chose a capture that gives up more than it takes."""
    return any(
        step.victim
        and not is_forced(steps, ply)
        and capture_gain(step.before, step.move) < 0
        and not any(
            threat.is_mate or threat.step.move.to_square == step.move.from_square
            for threat in threats_against(step.before)
        )
        for ply, step in list(enumerate(steps))[1::2]
    )


def is_left(steps: Sequence[LineStep]) -> bool:
    """Whether the loser could have traded off the attacker, and let it capture instead."""
    if len(steps) != LONGEST_TOLD or is_forced(steps, 1):
        return False
    board, square = steps[1].before, steps[2].move.from_square
    captures = board.generate_legal_captures(to_mask=chess.BB_SQUARES[square])
    return any(capture_gain(board, move) >= 0 for move in captures)


def has_other_defence(steps: Sequence[LineStep], pawns: int) -> bool:
    """Whether, at the loser's last free choice, some move seems to lose less than the `pawns`
    that the last step wins. The search knows better, but that move may lose another man."""
    choices = (steps[ply] for ply in range(len(steps) - 2, 0, -2) if not takes_back(steps, ply))
    if not (choice := next(choices, None)):
        return False
    winner, board = steps[-1].before.turn, choice.before
    if len(steps) <= LONGEST_TOLD + 1:  # so near, a pawn more or less does not change the man
        pawns = max(pawns - 1, CLEAR_GAIN)
    enough = material_lead(steps[0].before, winner) + pawns
    return any(
        not after.is_check()
        and settled_lead(after, winner) < enough
        and not any(map(after.gives_checkmate, after.legal_moves))
        for after in (steps_of(board, [move])[0].after for move in board.legal_moves)
    )


def is_forced(steps: Sequence[LineStep], ply: int) -> bool:
    """Whether a move of a line takes back, or answers a check."""
    return steps[ply].before.is_check() or takes_back(steps, ply)


def takes_back(steps: Sequence[LineStep], ply: int) -> bool:
    last = steps[ply - 1]
    return bool(ply and last.victim) and last.move.to_square == steps[ply].move.to_square


def _is_new(threat: Threat, before: chess.Board) -> bool:
    move = threat.step.move
    if threat.step.victim and not threat.is_mate:
        is_there = before.piece_at(move.from_square) == threat.step.before.piece_at(
            move.from_square
        )
        return not (is_there and move.to_square in before.attacks(move.from_square))
    return not before.is_legal(move) or _gain(steps_of(before, [move])[0]) < threat.gain


def _gain(step: LineStep) -> int:
    board, move = step.before, step.move
    if step.after.is_check() and _is_mated_at_once(step.after):
        return MATE_GAIN
    if move.promotion:
        is_safe = move.promotion == chess.QUEEN and capture_gain(board, move) > 0
        return PROMOTION_GAIN if is_safe else 0
    if step.victim:
        return capture_gain(board, move)
    dear = step.after.occupied_co[not board.turn] & (board.rooks | board.queens | board.kings)
    is_knight = board.piece_type_at(move.from_square) == chess.KNIGHT
    is_fork = is_knight and len(step.after.attacks(move.to_square) & dear) > 1
    return CLEAR_GAIN if is_fork and capture_gain(board, move) == 0 else 0


def _is_mated_at_once(board: chess.Board) -> bool:
    """Now, or by the next move whatever is played."""
    answers = (steps_of(board, [move])[0].after for move in board.legal_moves)
    return all(any(map(after.gives_checkmate, after.legal_moves)) for after in answers)
