"""How good a move or a game was, by the rules that Lichess publishes.

Those rules read Stockfish's centipawns. `rescaled` brings another engine's scores to that scale,
and everything else here expects it.
"""

import dataclasses
import enum
import math
import statistics
from collections.abc import Sequence

import chess

from plywise.engine.results import Score

DECISIVE_CENTIPAWNS, WINNING_CENTIPAWNS = 1000, 700
SHORT_MATE = 4  # moves
LOGITS_PER_CENTIPAWN = 0.00368208
CHANCES_PER_CENTIPAWN = 25 * LOGITS_PER_CENTIPAWN  # in a level game
ACCURACY_SCALE, ACCURACY_DECAY, ACCURACY_OFFSET = 103.1668, 0.04354, 2.1669
LEAST_ACCURACY = 1  # in the harmonic mean, which cannot take a zero
WINDOWS_A_GAME, WINDOW_PLIES, WEIGHTS = 10, (2, 8), (0.5, 12)
# Knights, bishops, rooks and queens on the board; and men still at home.
MIDDLEGAME_PIECES, ENDGAME_PIECES, FULL_HOME_RANK = 10, 6, 4
MIDDLEGAME_MIXEDNESS = 150
# Every square of four squares, with the number of its lower rank.
BLOCKS = [(0x0303 << chess.square(file, rank), rank + 1) for rank in range(7) for file in range(7)]


class Judgement(enum.StrEnum):
    INACCURACY = "inaccuracy"
    MISTAKE = "mistake"
    BLUNDER = "blunder"


class Phase(enum.StrEnum):
    OPENING = "opening"
    MIDDLEGAME = "middlegame"
    ENDGAME = "endgame"


LEAST_CHANCES_LOST = {Judgement.BLUNDER: 15, Judgement.MISTAKE: 10, Judgement.INACCURACY: 5}
MARKS = {Judgement.INACCURACY: "?!", Judgement.MISTAKE: "?", Judgement.BLUNDER: "??"}


def rescaled(score: Score, scale: float) -> Score:
    if score.mate is not None:
        return score
    return dataclasses.replace(score, centipawns=round(score.centipawns * scale))


def capped_centipawns(score: Score) -> int:
    return min(max(score.centipawns, -DECISIVE_CENTIPAWNS), DECISIVE_CENTIPAWNS)


def winning_chances(score: Score) -> float:
    """From 0 to 100, in games between people.

    >>> round(winning_chances(Score(centipawns=0))), round(winning_chances(Score(centipawns=300)))
    (50, 75)
    """
    return _chances(capped_centipawns(score))


def _chances(centipawns: int) -> float:
    return 50 + 50 * math.tanh(LOGITS_PER_CENTIPAWN * centipawns / 2)


def mates(score: Score) -> bool:
    """Whether the side that the score is for has a forced mate, or has just given it."""
    return score.mate is not None and score.centipawns > 0


def chances_lost(before: Score, after: Score) -> float:
    """In percentage points. Both scores are the mover's."""
    return max(winning_chances(before) - winning_chances(after), 0)


def judge(before: Score, after: Score) -> Judgement | None:
    """Both scores are the mover's. Only here are they not capped."""
    if mates(before) and not mates(after):
        return _by_margin(after.centipawns)
    if mates(-after) and not mates(-before):
        return _by_margin(-before.centipawns)
    lost = _chances(before.centipawns) - _chances(after.centipawns)
    return next((each for each, least in LEAST_CHANCES_LOST.items() if lost >= least), None)


def is_mate_anyway(board: chess.Board, before: Score, after: Score) -> bool:
    """Whether a decisive lead is better read as a mate that the search has not seen: against only
    a king and pawns, or when the mate that it has seen is already at the edge of its sight."""
    margin = capped_centipawns(before)
    if abs(margin) < DECISIVE_CENTIPAWNS or capped_centipawns(after) != margin:
        return False
    loser = board.turn if margin < 0 else not board.turn
    is_bare = not board.occupied_co[loser] & ~board.kings & ~board.pawns
    return is_bare or abs(before.mate or after.mate or 0) > SHORT_MATE


def _by_margin(centipawns: int) -> Judgement:
    """A mate that comes or goes matters less, the more the game is decided without it."""
    if centipawns >= DECISIVE_CENTIPAWNS:
        return Judgement.INACCURACY
    return Judgement.MISTAKE if centipawns > WINNING_CENTIPAWNS else Judgement.BLUNDER


def accuracy_of(lost: float) -> float:
    """
    >>> accuracy_of(0), round(accuracy_of(15), 1), accuracy_of(95)
    (100, 51.5, 0)
    """
    return min(max(ACCURACY_SCALE * math.exp(-ACCURACY_DECAY * lost) - ACCURACY_OFFSET, 0), 100)


def sharpness(chances: Sequence[float]) -> list[float]:
    """A weight for each move, from the winning chances before the first move and after each."""
    plies = len(chances) - 1
    window = min(max(plies // WINDOWS_A_GAME, WINDOW_PLIES[0]), WINDOW_PLIES[1])
    starts = (max(ply + 2 - window, 0) for ply in range(plies))
    spreads = (statistics.pstdev(chances[start : start + window]) for start in starts)
    return [min(max(spread, WEIGHTS[0]), WEIGHTS[1]) for spread in spreads]


def mean_accuracy(accuracies: Sequence[float], weights: Sequence[float]) -> float:
    """The weights and the harmonic mean both keep many easy moves from hiding a few bad ones."""
    harmonic = statistics.harmonic_mean([max(each, LEAST_ACCURACY) for each in accuracies])
    return (statistics.fmean(accuracies, weights) + harmonic) / 2


def phase_of(board: chess.Board, earlier: Phase = Phase.OPENING) -> Phase:
    """A game never goes back from the `earlier` phase that it has reached."""
    pieces = (board.occupied & ~board.kings & ~board.pawns).bit_count()
    if earlier is Phase.ENDGAME or pieces <= ENDGAME_PIECES:
        return Phase.ENDGAME
    at_home = min(
        (board.occupied_co[chess.WHITE] & chess.BB_RANK_1).bit_count(),
        (board.occupied_co[chess.BLACK] & chess.BB_RANK_8).bit_count(),
    )
    if earlier is Phase.MIDDLEGAME or pieces <= MIDDLEGAME_PIECES or at_home < FULL_HOME_RANK:
        return Phase.MIDDLEGAME
    return Phase.MIDDLEGAME if mixedness(board) > MIDDLEGAME_MIXEDNESS else Phase.OPENING


def mixedness(board: chess.Board) -> int:
    """How far the armies have advanced into each other."""
    black, white = board.occupied_co
    return sum(
        _block_mixedness((white & block).bit_count(), (black & block).bit_count(), rank)
        for block, rank in BLOCKS
    )


def _block_mixedness(white: int, black: int, rank: int) -> int:
    if white and black:
        more, advance = (white, rank) if white > black else (black, 6 - rank)
        if white == black:
            return 5 + abs(3 - rank) if white == 1 else 7
        return 2 + more + advance
    if white + black == 1:
        return 9 - rank if white else 1 + rank
    from_home = rank - 1 if white else 7 - rank
    if white + black == 2:
        return from_home + 1 if from_home > 1 else 0
    return from_home + 3 if from_home and white + black else 0
