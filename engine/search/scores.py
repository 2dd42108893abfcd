"""Scores inside the search, always for the side to move."""

from plywise.engine.jit import inline

DRAW = 0
MATE = 32000  # less the plies from the root to the mate
# Room for the search's own depth and, beyond it, the longest distance in an endgame table.
LONGEST_MATE = 1000
INFINITE = MATE + 1
NO_SCORE = MATE + 2


@inline
def mated_in(plies: int) -> int:
    return plies - MATE


@inline
def mate_in(plies: int) -> int:
    return MATE - plies


@inline
def is_win(score: int) -> bool:
    return score >= MATE - LONGEST_MATE


@inline
def is_loss(score: int) -> bool:
    return score <= LONGEST_MATE - MATE


@inline
def is_mate(score: int) -> bool:
    return abs(score) >= MATE - LONGEST_MATE


@inline
def tempered(score: int, beta: int, trust: int) -> int:
    """A cutoff's score drawn towards beta, as the first impression of a move flatters it."""
    return score if is_mate(score) or is_mate(beta) else (score * trust + beta) // (trust + 1)


def moves_to_mate(score: int) -> int:
    """Negative if the side to move is the one mated."""
    return (MATE - score + 1) // 2 if score > 0 else -((MATE + score) // 2)
