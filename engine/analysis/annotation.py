"""Writing a review into its game, beside the notes that the game already has."""

import re

import chess
import chess.engine
import chess.pgn

from plywise.engine.analysis.review import Judgement, Review, ReviewedMove
from plywise.engine.results import Score

NAGS = {
    Judgement.INACCURACY: chess.pgn.NAG_DUBIOUS_MOVE,
    Judgement.MISTAKE: chess.pgn.NAG_MISTAKE,
    Judgement.BLUNDER: chess.pgn.NAG_BLUNDER,
}
MOVE_NAGS = range(chess.pgn.NAG_GOOD_MOVE, chess.pgn.NAG_DUBIOUS_MOVE + 1)

_EARLIER_VERDICT = re.compile(rf"(?i)({'|'.join(Judgement)})\. \S+ was better\.")


def annotate(game: chess.pgn.Game, review: Review, annotator: str) -> None:
    """Add scores, verdicts and better lines. Only earlier scores and verdicts are replaced."""
    game.headers.setdefault("Annotator", annotator)
    for node, reviewed in zip(list(game.mainline()), review.moves, strict=True):
        node.comments = [each for each in node.comments if not _EARLIER_VERDICT.fullmatch(each)]
        node.set_eval(_pov_score(reviewed.after))
        if reviewed.judgement:
            _criticise(node, reviewed, reviewed.judgement)


def _criticise(node: chess.pgn.ChildNode, reviewed: ReviewedMove, judgement: Judgement) -> None:
    if node.nags.isdisjoint(MOVE_NAGS):
        node.nags.add(NAGS[judgement])
    node.comments.append(f"{judgement.capitalize()}. {reviewed.better_san} was better.")
    if not node.parent.has_variation(reviewed.better[0]):
        node.parent.add_line(reviewed.better)


def _pov_score(score: Score) -> chess.engine.PovScore | None:
    if score.mate is None:
        return chess.engine.PovScore(chess.engine.Cp(score.centipawns), chess.WHITE)
    return chess.engine.PovScore(chess.engine.Mate(score.mate), chess.WHITE) if score.mate else None
