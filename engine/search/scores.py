"""Scores inside the search, always for the side to move."""

from plywise.engine.jit import inline

DRAW = 0
MATE = 32000  # less the plies from the root to the mate
# Room for the search's own depth and, beyond it, the longest distance in an endgame table.
LONGEST_MATE = 1000
TABLE_WIN = 30000  # with no known distance to mate; less the plies from the root to the table
LEAST_WIN = TABLE_WIN - LONGEST_MATE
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
    """By mate, or by a Syzygy table."""
    return score >= LEAST_WIN


@inline
def is_loss(score: int) -> bool:
    return score <= -LEAST_WIN


@inline
def is_decisive(score: int) -> bool:
    return abs(score) >= LEAST_WIN


@inline
def is_mate(score: int) -> bool:
    return abs(score) >= MATE - LONGEST_MATE


@inline
def tempered(score: int, beta: int, trust: int) -> int:
    """A cutoff's score drawn towards beta, as the first impression of a move flatters it."""
    if is_decisive(score) or is_decisive(beta):
        return score
    return (score * trust + beta) // (trust + 1)


def moves_to_mate(score: int) -> int:
    """Negative if the side to move is the one mated."""
    return (MATE - score + 1) // 2 if score > 0 else -((MATE + score) // 2)
