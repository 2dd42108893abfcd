"""Why a move was bad, in one sentence that the engine's lines and the board bear out."""

import collections
import math
from collections.abc import Sequence
from dataclasses import dataclass

import chess

from plywise.engine.analysis.analyst import plies_to_mate
from plywise.engine.analysis.explanation.causes import MistakeCause
from plywise.engine.analysis.judging import capped_centipawns, mates
from plywise.engine.analysis.material import (
    CLEAR_GAIN,
    LONGEST_COMBINATION,
    PAWNS_WORTH,
    LineStep,
    combination,
    material_lead,
    men_lost,
    steps_of,
    worth_at,
)
from plywise.engine.analysis.tactics import Tactic, Theme, tactics_in, threat_of
from plywise.engine.results import Line, Score
from plywise.engine.rules import side_name

STANDINGS = {300: "winning", 100: "clearly better", 35: "slightly better"}  # least centipawns
LONGEST_TOLD_MATE = 7  # plies
# Far down a line the moves are less sure, so only a fall in the score bears out a gain there.
SURE_PLIES, TELLING_FALL = 3, 150
MOST_OVERSTATED = 1.25  # a piece is still won if a pawn goes back some moves later
NUMBERS = {1: "a", 2: "two", 3: "three", 4: "four"}


@dataclass(frozen=True)
class Explanation:
    sentence: str
    cause: MistakeCause
    themes: tuple[Theme, ...] = ()
    """Of the tactic that the move allows."""


@dataclass(frozen=True)
class _Win:
    """The part of a line that mates or wins material."""

    steps: Sequence[LineStep]
    tactics: list[Tactic]
    gain: int = 0
    spoils: str = ""

    def told(self) -> str:
        if self.tactics:
            tactic = self.tactics[0]
            return f"{_told(self.steps[: tactic.ply + 1])}, {tactic.words}"
        return f"{_told(self.steps)}, {self.spoils}"


def explain(board: chess.Board, move: chess.Move, best: Line, reply: Line) -> Explanation:
    """`best` is the line from `board` and `reply` the one after `move`, each with its own score.

    >>> board = chess.Board("r3k3/8/8/3N4/8/8/7P/4K3 b - - 0 1")
    >>> line = lambda text, score: Line(
    ...     moves=tuple(map(chess.Move.from_uci, text.split())), score=Score(centipawns=score))
    >>> best, reply = line("e8d7", -50), line("d5c7 e8d7 c7a6", 500)
    >>> explain(board, chess.Move.from_uci("a8a6"), best, reply).sentence
    'Ra6 allows Nc7+, forking the king and the rook.'
    """
    san, (played,) = board.san(move), steps_of(board, [move])
    allowed = _win_in(steps_of(played.after, reply.moves), board, reply.score, played)
    missed = _win_in(steps_of(board, best.moves), board, best.score)
    _, gained = combination(steps_of(board, [move, *reply.moves]), material_lead(board, board.turn))
    if missed and not mates(best.score) and missed.gain <= gained:
        missed = None  # the move that was played wins as much
    if best.score.centipawns + reply.score.centipawns < TELLING_FALL and not mates(reply.score):
        allowed, missed = _if_short(allowed), _if_short(missed)
    themes = tuple(tactic.theme for tactic in allowed.tactics) if allowed else ()
    if played.after.is_stalemate():
        words, cause = "gives stalemate", MistakeCause.STALEMATE
    elif mates(reply.score):
        words, cause = f"allows {_mate(played.after, reply, allowed)}", MistakeCause.MATED
    elif mates(best.score) and not _outweighs(allowed, best.score):
        words, cause = f"misses {_mate(board, best, missed)}", MistakeCause.MATE
    elif allowed and not (missed and missed.gain > allowed.gain):
        words = f"allows {allowed.told()}"
        cause = MistakeCause.TACTIC if themes else MistakeCause.MATERIAL
    elif missed:
        words, cause = f"misses {missed.told()}", MistakeCause.MISSED
    else:
        words, cause = _without_a_tactic(played.after, best, reply), MistakeCause.UNCLEAR
    return Explanation(f"{san} {words}.", cause, themes)


def why_it_fails(board: chess.Board, move: chess.Move, best: Line, reply: Line) -> str | None:
    """As `explain`, without a word of the better move. None if that leaves nothing to say."""
    unknown = Line(moves=(), score=Score(centipawns=capped_centipawns(best.score)))
    return None if mates(-reply.score) else explain(board, move, unknown, reply).sentence


def what_it_does(board: chess.Board, line: Line) -> str | None:
    """What the first move of `line` achieves, or None if the board shows nothing simple."""
    win = _win_in(steps_of(board, line.moves), board, line.score)
    if win and mates(line.score):
        return f"It is {_mate(board, line, win)}."
    return win and f"The point is {win.told()}."


def themes_of(board: chess.Board, line: Line) -> tuple[Theme, ...]:
    """Of the tactic with which `line` mates or wins material, if it does."""
    win = _win_in(steps_of(board, line.moves), board, line.score)
    return tuple(tactic.theme for tactic in win.tactics) if win else ()


def standing(score: Score) -> str | None:
    """How the side ahead stands, or None if neither is."""
    lead = abs(score.centipawns)
    return next((words for least, words in STANDINGS.items() if lead >= least), None)


def _if_short(win: _Win | None) -> _Win | None:
    return win if win and len(win.steps) <= SURE_PLIES else None


def _outweighs(allowed: _Win | None, mate: Score) -> bool:
    """A piece that is thrown away says more than a distant mate that is missed."""
    is_distant = plies_to_mate(mate.mate or 0) > LONGEST_TOLD_MATE
    return is_distant and allowed is not None and allowed.gain >= CLEAR_GAIN


def _win_in(
    steps: Sequence[LineStep], start: chess.Board, score: Score, mistake: LineStep | None = None
) -> _Win | None:
    """Material is counted from `start`, so that taking back what `mistake` took is no gain."""
    if not steps:
        return None
    lead = material_lead(start, steps[0].before.turn)
    if mates(score):
        return _Win(steps, _tactics(steps[:LONGEST_COMBINATION], mistake))
    part, gain = combination(steps, lead)
    if part:
        return _Win(part, _tactics(part, mistake), gain, _spoils(start, steps, len(part), gain))
    if mistake and mistake.victim:  # a tactic may do no more than win back what was taken
        part, _ = combination(steps, lead - CLEAR_GAIN)
        if tactics := _tactics(part, mistake):
            return _Win(part, tactics)
    return None


def _tactics(steps: Sequence[LineStep], mistake: LineStep | None) -> list[Tactic]:
    tactics = tactics_in(steps)
    if tactics and mistake and _is_a_trade(mistake, steps[0]):
        return [tactic for tactic in tactics if tactic.theme is not Theme.HANGING_PIECE]
    return tactics


def _is_a_trade(capture: LineStep, reply: LineStep) -> bool:
    square = capture.move.to_square
    is_even = worth_at(capture.before, square) >= worth_at(capture.after, square)
    return is_even and reply.move.to_square == square


def _spoils(start: chess.Board, steps: Sequence[LineStep], plies: int, gain: int) -> str:
    """Of the first `plies`. Men are named only once no large capture is still to come."""
    color = steps[0].before.turn
    if any(step.move.promotion for step in steps[:plies:2]):
        return "promoting a pawn"
    for step in steps[plies : plies + SURE_PLIES] or steps[-1:]:
        won, paid = (men_lost(start, step.after, side) for side in (not color, color))
        balance = _worth(won) - _worth(paid)
        if not gain <= balance <= math.ceil(gain * MOST_OVERSTATED):
            continue
        if paid:
            return f"winning {_listed(won)} for {_listed(paid)}"
        return f"winning {'back ' if material_lead(start, color) == -balance else ''}{_listed(won)}"
    return "winning material"


def _worth(kinds: list[chess.PieceType]) -> int:
    return sum(PAWNS_WORTH[kind] for kind in kinds)


def _listed(kinds: list[chess.PieceType]) -> str:
    names = [
        f"{NUMBERS.get(count, count)} {chess.piece_name(kind)}{'s' if count > 1 else ''}"
        for kind, count in collections.Counter(kinds).items()
    ]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def _mate(board: chess.Board, line: Line, win: _Win | None) -> str:
    is_back_rank = win and any(each.theme is Theme.BACK_RANK_MATE for each in win.tactics)
    words = f"{'a back-rank mate' if is_back_rank else 'mate'} in {line.score.mate}"
    if not win:
        return words
    is_whole = len(win.steps) == plies_to_mate(line.score.mate or 0)
    if is_whole and len(win.steps) <= LONGEST_TOLD_MATE and win.steps[-1].after.is_checkmate():
        return f"{words} with {_told(win.steps)}"
    return f"{words}, starting with {board.san(line.moves[0])}"


def _without_a_tactic(after: chess.Board, best: Line, reply: Line) -> str:
    mover, opponent = side_name(not after.turn), side_name(after.turn)
    answer = _answer(*steps_of(after, reply.moves[:1])) if reply.moves else ""
    was, now = standing(best.score), standing(reply.score)
    if now is None:
        lost = f"gives up {mover}'s advantage" if best.score.centipawns > 0 and was else ""
        return f"{lost or f'makes life easier for {opponent}'}: the game is about equal{answer}"
    if reply.score.centipawns < 0:
        return f"gives up part of the advantage, leaving {mover} {now}{answer}"
    if was == now and best.score.centipawns < 0:
        return f"adds to {opponent}'s advantage{answer}"
    return f"leaves {opponent} {now}{answer}"


def _answer(step: LineStep) -> str:
    threat = threat_of(step)
    return f" after {_told([step])}" + (f", {threat}" if threat else "")


def _told(steps: Sequence[LineStep]) -> str:
    return " ".join(step.before.san(step.move) for step in steps)
