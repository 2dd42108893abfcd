"""Writing a review into its game, in the place of our earlier one and beside other people's notes.

A signature in a comment tells ours from theirs. It ends each verdict and each of our lines.
"""

import re
from collections.abc import Sequence

import chess
import chess.engine
import chess.pgn

from plywise.engine.analysis.comments import remove_command, remove_from_comments
from plywise.engine.analysis.judging import Judgement
from plywise.engine.analysis.review import Review, ReviewedMove
from plywise.engine.results import Score

NAGS = {
    Judgement.INACCURACY: chess.pgn.NAG_DUBIOUS_MOVE,
    Judgement.MISTAKE: chess.pgn.NAG_MISTAKE,
    Judgement.BLUNDER: chess.pgn.NAG_BLUNDER,
}
MOVE_NAGS = range(chess.pgn.NAG_GOOD_MOVE, chess.pgn.NAG_DUBIOUS_MOVE + 1)
SIGNATURE, SIGNATURE_WITH_GLYPH = "[%plywise 1]", "[%plywise 1 glyph]"  # 1 is the version

_JUDGEMENT = f"(?P<judgement>{'|'.join(each.capitalize() for each in Judgement)})"
_VERDICT = re.compile(
    rf"{_JUDGEMENT}\.\s[^.\[\]]+\.\s+\S+\s+was\s+better\.\s*\[%plywise\s+1(?P<glyph>\s+glyph)?\]"
)
_UNSIGNED_VERDICT = re.compile(rf"{_JUDGEMENT}\.\s+(?P<better>\S+)\s+was\s+better\.")


def annotate(game: chess.pgn.Game, review: Review, annotator: str) -> None:
    """Add scores, verdicts, better lines and refutations."""
    game.headers.setdefault("Annotator", annotator)
    nodes = list(game.mainline())
    for node in nodes:
        _remove_unsigned_review(node)
        _remove_review(node)
    for node, reviewed in zip(nodes, review.moves, strict=True):
        remove_command(node, "eval")
        node.set_eval(_pov_score(reviewed.after))
        if reviewed.judgement:
            _criticise(node, reviewed, reviewed.judgement)


def remarks(node: chess.pgn.GameNode) -> str:
    """What people have written after a move: no commands, and no verdict of ours."""
    text = _VERDICT.sub(" ", " ".join(node.comments))
    return " ".join(re.sub(r"\[\s*%[^\[\]]*\]", " ", text).split())


def _criticise(node: chess.pgn.ChildNode, reviewed: ReviewedMove, judgement: Judgement) -> None:
    assert reviewed.explanation
    signature = SIGNATURE
    if node.nags.isdisjoint(MOVE_NAGS):
        node.nags.add(NAGS[judgement])
        signature = SIGNATURE_WITH_GLYPH
    verdict = f"{reviewed.explanation.sentence} {reviewed.better_san} was better."
    node.comments.append(f"{judgement.capitalize()}. {verdict} {signature}")
    _add_line(node.parent, reviewed.better)
    if node.variations:  # after the last move, a line would become part of the game
        _add_line(node, reviewed.refutation)


def _add_line(node: chess.pgn.GameNode, moves: Sequence[chess.Move]) -> None:
    if moves and not node.has_variation(moves[0]):
        node.add_line(moves).comments.append(SIGNATURE)


def _remove_review(node: chess.pgn.ChildNode) -> None:
    for verdict in _VERDICT.finditer(" ".join(node.comments)):
        if verdict["glyph"]:
            node.nags.discard(NAGS[Judgement(verdict["judgement"].lower())])
    remove_from_comments(node, _VERDICT)
    for line in node.parent.variations[1:]:
        if _notes_in(line) == [SIGNATURE] and line.end().comments:
            node.parent.remove_variation(line)


def _remove_unsigned_review(node: chess.pgn.ChildNode) -> None:
    """Version 1.0 signed nothing: its verdict stood alone in a comment, and named its line."""
    for comment in list(node.comments):
        if verdict := _UNSIGNED_VERDICT.fullmatch(comment.strip()):
            node.comments.remove(comment)
            node.nags.discard(NAGS[Judgement(verdict["judgement"].lower())])
            for line in node.parent.variations[1:]:
                if _notes_in(line) == [] and line.san() == verdict["better"]:
                    node.parent.remove_variation(line)


def _notes_in(line: chess.pgn.ChildNode) -> list[str] | None:
    """A line's comments, or None if someone has given it a glyph or a branch."""
    notes = []
    for node in (line, *line.mainline()):
        if node.nags or len(node.variations) > 1:
            return None
        notes += [" ".join(each.split()) for each in (*node.starting_comments, *node.comments)]
    return notes


def _pov_score(score: Score) -> chess.engine.PovScore | None:
    if score.mate is None:
        return chess.engine.PovScore(chess.engine.Cp(score.centipawns), chess.WHITE)
    return chess.engine.PovScore(chess.engine.Mate(score.mate), chess.WHITE) if score.mate else None
