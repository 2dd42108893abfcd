"""Choosing among the answers of several threads."""

from collections import Counter
from collections.abc import Sequence

from plywise.engine.board.moves import Move
from plywise.engine.search.driver.task import RootLine
from plywise.engine.search.scores import is_loss, is_win

# The thread with the lowest score still has a say, as if it were this far above it.
LEAST_SAY = 14


def elect(main: RootLine, helpers: Sequence[RootLine]) -> RootLine:
    """Each thread votes for its move, with more weight the deeper it went and the more it found.

    A proven result is no matter of opinion. But a helper's loss proves nothing, as it may have
    been stopped before it reached the move that escapes.
    """
    best_lines = [main, *(line for line in helpers if not is_loss(line.score))]
    if is_loss(main.score):
        return main
    if is_win((highest := max(best_lines, key=lambda line: line.score)).score):
        return highest
    lowest = min(line.score for line in best_lines)

    def weight(line: RootLine) -> int:
        return (line.score - lowest + LEAST_SAY) * line.depth

    votes: Counter[Move] = Counter()
    for line in best_lines:
        votes[line.moves[0]] += weight(line)
    return max(best_lines, key=lambda line: (votes[line.moves[0]], weight(line)))
