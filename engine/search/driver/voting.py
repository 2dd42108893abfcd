"""Choosing among the answers of several threads."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from plywise.engine.board.moves import Move
from plywise.engine.search.driver.task import RootLine
from plywise.engine.search.scores import INFINITE, is_loss, is_win

# The thread with the lowest score still has a say, as if it were this far above it.
LEAST_SAY = 14


class Ballot(NamedTuple):
    line: RootLine
    ceiling: int = INFINITE  # of a thread that was stopped while failing low

    @property
    def score(self) -> int:
        return min(self.line.score, self.ceiling)


def elect(main: Ballot, helpers: Sequence[Ballot]) -> RootLine:
    """Each thread votes for its move, with more weight the deeper it went and the more it found.

    A proven result is no matter of opinion. But a helper's loss proves nothing, as it may have
    been stopped before it reached the move that escapes.
    """
    ballots = [main, *(ballot for ballot in helpers if not is_loss(ballot.score))]
    if is_loss(main.score):
        return main.line
    if is_win((highest := max(ballots, key=lambda ballot: ballot.score)).score):
        return highest.line
    lowest = min(ballot.score for ballot in ballots)

    def weight(ballot: Ballot) -> int:
        return (ballot.score - lowest + LEAST_SAY) * ballot.line.depth

    votes: Counter[Move] = Counter()
    for ballot in ballots:
        votes[ballot.line.moves[0]] += weight(ballot)
    return max(ballots, key=lambda ballot: (votes[ballot.line.moves[0]], weight(ballot))).line
