"""Choosing among the answers of several threads."""

from collections import Counter
from collections.abc import Sequence

from plywise.engine.board.moves import Move
from plywise.engine.search.scores import is_loss, is_win
from plywise.engine.search.task import Finding

# The thread with the lowest score still has a say, as if it were this far above it.
LEAST_SAY = 14


def elect(main: Finding, helpers: Sequence[Finding]) -> Finding:
    """Each thread votes for its move, with more weight the deeper it went and the more it found.

    A proven result is no matter of opinion. But a helper's loss proves nothing, as it may have
    been stopped before it reached the move that escapes.
    """
    findings = [main, *(finding for finding in helpers if not is_loss(finding.score))]
    if is_loss(main.score):
        return main
    if is_win((highest := max(findings, key=lambda finding: finding.score)).score):
        return highest
    lowest = min(finding.score for finding in findings)

    def weight(finding: Finding) -> int:
        return (finding.score - lowest + LEAST_SAY) * finding.depth

    votes: Counter[Move] = Counter()
    for finding in findings:
        votes[finding.moves[0]] += weight(finding)
    return max(findings, key=lambda finding: (votes[finding.moves[0]], weight(finding)))
