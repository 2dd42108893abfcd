"""Writing a review into its game, in the place of our earlier one and beside other people's notes.

A signature in a comment tells ours from theirs. It ends each verdict and each of our lines.
Whatever lacks it is somebody's own, however it is worded.
"""

import re
from collections.abc import Sequence

import chess
import chess.pgn

from plywise.engine.analysis.comments import remove_command, remove_from_comments
from plywise.engine.analysis.judging import Judgement
from plywise.engine.analysis.review import Review, ReviewedMove
from plywise.engine.files.pgn import pgn_text
from plywise.engine.files.resuming import Terms, digest_of
from plywise.engine.results import Score

NAGS = {
    Judgement.INACCURACY: chess.pgn.NAG_DUBIOUS_MOVE,
    Judgement.MISTAKE: chess.pgn.NAG_MISTAKE,
    Judgement.BLUNDER: chess.pgn.NAG_BLUNDER,
}
MOVE_NAGS = range(chess.pgn.NAG_GOOD_MOVE, chess.pgn.NAG_DUBIOUS_MOVE + 1)
SIGNATURE, SIGNATURE_WITH_GLYPH = "[%plywise 1]", "[%plywise 1 glyph]"  # 1 is the version
REVIEW_TAG, TAG_VERSION = "PlywiseReview", "1"

_JUDGEMENT = f"(?P<judgement>{'|'.join(each.capitalize() for each in Judgement)})"
_VERDICT = re.compile(
    rf"{_JUDGEMENT}\.\s[^.\[\]]+\.\s+\S+\s+was\s+better\.\s*\[%plywise\s+1(?P<glyph>\s+glyph)?\]"
)


def annotate(game: chess.pgn.Game, review: Review, annotator: str) -> None:
    """Add scores, verdicts, better lines and refutations."""
    _remove_earlier_review(game)
    game.headers.setdefault("Annotator", annotator)
    nodes = list(game.mainline())
    for node, reviewed in zip(nodes, review.moves, strict=True):
        if reviewed.after.mate != 0:
            node.comments.append(_eval_command(reviewed.after))
        if reviewed.judgement:
            _criticise(node, reviewed, reviewed.judgement)


def digest_of_game(game: chess.pgn.Game) -> str:
    """Of all that `annotate` keeps, to which it first reduces the game."""
    _remove_earlier_review(game)
    lines = (line for line in pgn_text(game).split("\n") if not line.startswith("[Annotator "))
    return digest_of(" ".join(lines).split())


def review_tag(digest: str, terms: Terms) -> str:
    """Says which game was reviewed, and how. The terms are plain words, without semicolons.

    >>> read_review_tag(review_tag("5f3a", {"engine": "Plywise 2", "nodes": "500"}))
    ('5f3a', {'engine': 'Plywise 2', 'nodes': '500'})
    """
    named = (f"{name} {value}" for name, value in {"game": digest, **terms}.items())
    return "; ".join([TAG_VERSION, *named])


def read_review_tag(text: str) -> tuple[str | None, Terms]:
    version, *named = text.split("; ")
    terms = {name: value for name, _, value in (each.partition(" ") for each in named)}
    return terms.pop("game", None) if version == TAG_VERSION else None, terms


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


def _remove_earlier_review(game: chess.pgn.Game) -> None:
    game.headers.pop(REVIEW_TAG, None)
    for node in game.mainline():
        _remove_review(node)
        remove_command(node, "eval")


def _remove_review(node: chess.pgn.ChildNode) -> None:
    for verdict in _VERDICT.finditer(" ".join(node.comments)):
        if verdict["glyph"]:
            node.nags.discard(NAGS[Judgement(verdict["judgement"].lower())])
    remove_from_comments(node, _VERDICT)
    for line in node.parent.variations[1:]:
        if _notes_in(line) == [SIGNATURE] and line.end().comments:
            node.parent.remove_variation(line)


def _notes_in(line: chess.pgn.ChildNode) -> list[str] | None:
    """A line's comments, or None if someone has given it a glyph or a branch."""
    notes = []
    for node in (line, *line.mainline()):
        if node.nags or len(node.variations) > 1:
            return None
        notes += [" ".join(each.split()) for each in (*node.starting_comments, *node.comments)]
    return notes


def _eval_command(score: Score) -> str:
    """Not `set_eval`, which walks back to the game's start for each move."""
    value = f"{score.centipawns / 100:.2f}" if score.mate is None else f"#{score.mate}"
    return f"[%eval {value}]"
