"""The tactics in a line: its themes, as puzzles are tagged, and the one that a win depends on."""

from collections.abc import Iterator, Sequence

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
from plywise.engine.analysis.tactics import (
    SLIDERS,
    Tactic,
    Theme,
    is_defended,
    name_at,
    placed,
    rank_as_target,
    tactics_in,
)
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


def decisive_tactic(steps: Sequence[LineStep]) -> Tactic | None:
    """`steps` end with the capture that wins the material. A theme may play no part in it."""
    named = (each for each in tactics_in(steps) if _decides(each, steps))
    return next(named, None) or next(_pins(steps), None)


def pinned_to(board: chess.Board, square: chess.Square) -> tuple[int, int] | None:
    """The squares of a pinning piece, and of the dearer one behind the piece on `square`."""
    color, without = bool(board.color_at(square)), board.occupied & ~chess.BB_SQUARES[square]
    for pinner in board.attackers(not color, square):
        if board.piece_type_at(pinner) not in SLIDERS:
            continue
        for behind in chess.SquareSet(chess.ray(pinner, square) & board.occupied_co[color]):
            least = max(
                worth_at(board, square), worth_at(board, pinner) * is_defended(board, behind)
            )
            is_behind = chess.between(pinner, behind) & board.occupied == board.occupied ^ without
            if is_behind and rank_as_target(board, behind) > least:
                return pinner, behind
    return None


def _decides(tactic: Tactic, steps: Sequence[LineStep]) -> bool:
    step, capture = steps[tactic.ply], steps[-1].move
    match tactic.theme:
        case Theme.HANGING_PIECE:
            return len(steps) == 1
        case Theme.FORK:
            square = step.move.to_square
            is_forked = step.after.color_at(capture.to_square) == step.after.turn
            return is_forked and capture.from_square == square and tactic.ply + 3 == len(steps)
        case Theme.SKEWER:
            return (
                tactic.ply + 3 == len(steps) and worth_at(steps[-1].before, capture.to_square) > 1
            )
        case Theme.PIN:
            return False
        case _:
            is_last_blow = tactic.ply == len(steps) - 1
            return tactic.ply + 3 >= len(steps) and not (is_last_blow and not step.victim)


def _pins(steps: Sequence[LineStep]) -> Iterator[Tactic]:
    """A pinned piece falls where it stands, or can't take back."""
    last, square = steps[-1], steps[-1].move.to_square
    if len(steps) > 2 and last.victim:
        first = steps[-3]
        if first.after.piece_at(square) == last.victim and (pin := pinned_to(first.after, square)):
            pinned, behind = placed(first.after, square), name_at(first.after, pin[1])
            if first.move.to_square == pin[0]:
                yield Tactic(Theme.PIN, len(steps) - 3, f"pinning the {pinned} to the {behind}")
            elif square in first.after.attacks(first.move.to_square):
                words = f"attacking the {pinned}, which is pinned to the {behind}"
                yield Tactic(Theme.PIN, len(steps) - 3, words)
    for ply in range(0, len(steps), 2):
        board, square = steps[ply].after, steps[ply].move.to_square
        guards = list(board.attackers(board.turn, square))
        pin = pinned_to(board, guards[0]) if steps[ply].victim and len(guards) == 1 else None
        if (
            pin
            and pin[0] != square
            and (ply == len(steps) - 1 or steps[ply + 2].move.to_square == pin[1])
        ):
            words = f"as the {placed(board, guards[0])} is pinned to the {name_at(board, pin[1])}"
            yield Tactic(Theme.PIN, ply, words)
