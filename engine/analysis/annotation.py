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
from plywise.engine.files.pgn.writing import copy_of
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
SAVED_TERM = "scores"  # in that tag, if they came from the file and not from its search
REASON = "Reason:"  # begins what we add to a verdict of Lichess's

_JUDGEMENTS = "|".join(each.capitalize() for each in Judgement)
_WORDS = rf"\s(?:(?!(?:{_JUDGEMENTS})\.\s|{REASON})[^\[\]])+?"
_VERDICT = re.compile(
    rf"(?:(?P<judgement>{_JUDGEMENTS})\.{_WORDS}\s(?P<better>[^\s\[\]]+)\s+was\s+better\.\s*"
    rf"|{REASON}{_WORDS})\[%plywise\s+1(?P<glyph>\s+glyph)?\]"
)
_SAVED_NOTE = re.compile(
    r"\[%plywise\s+1\s+(?P<name>scale|start|choices|pv)\s(?P<value>[^\[\]]*)\]"
)
_LICHESS_VERDICT = re.compile(
    r"(?:\([^()→]{1,20}→[^()]{1,20}\) )?"
    rf"(?:{_JUDGEMENTS}|Checkmate is now unavoidable|(?:Lost forced|Not the best) checkmate "
    r"sequence)\. (?:(?P<better>\S+) was best|(?:The best|Best) move was (?P<older>[^\s.]+))\."
)


def annotate(game: chess.pgn.Game, review: Review, annotator: str) -> None:
    """Add scores, verdicts, better lines and refutations, and all that `saved_analysis` reads."""
    remove_review(game)
    game.headers.setdefault("Annotator", annotator)
    if not (moves := review.moves):
        return
    start = f"[%plywise 1 scale {moves[0].scale:.4f}] [%plywise 1 start {_pawns(moves[0].before)}]"
    if all(move.best.moves for move in moves if move.move):  # scores from Lichess come without
        start += " [%plywise 1 choices all]"
    game.comments.append(f"{start} {_pv_command(None, moves[0])}".strip())
    for node, reviewed, following in zip(game.mainline(), moves, [*moves[1:], None], strict=True):
        if reviewed.after.mate != 0:
            commands = f"[%eval {_pawns(reviewed.after)}] {_pv_command(reviewed, following)}"
            node.comments.append(commands.strip())
        if reviewed.judgement:
            _criticise(node, reviewed, reviewed.judgement)


def remove_review(game: chess.pgn.Game) -> None:
    """All that `annotate` replaces: what we have signed, and anyone's scores."""
    game.headers.pop(REVIEW_TAG, None)
    for node in game.mainline():
        _remove_verdict(node)
        remove_command(node, "eval")
    for each in (game, *game.mainline()):
        remove_from_comments(each, _SAVED_NOTE)


def digest_of_game(game: chess.pgn.Game) -> str:
    """Of all that `annotate` keeps."""
    remove_review(game := copy_of(game))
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
    """What people have written after a move: no commands, and no verdict of ours or Lichess's."""
    return remarks_in(node.comments)


def remarks_in(comments: Sequence[str]) -> str:
    text = _LICHESS_VERDICT.sub(" ", _VERDICT.sub(" ", _text_of(comments)))
    return " ".join(re.sub(r"\[\s*%[^\[\]]*\]", " ", text).split())


def own_glyphs(node: chess.pgn.GameNode) -> set[int]:
    """Without the one that belongs to a verdict of Lichess's."""
    return node.nags - set(NAGS.values()) if _lichess_verdict(node) else node.nags


def is_signed(node: chess.pgn.GameNode) -> bool:
    return bool(_VERDICT.search(_text_of(node.comments)))


def better_move_named(node: chess.pgn.GameNode) -> str | None:
    """By our verdict on the move, or by Lichess's."""
    if theirs := _lichess_verdict(node):
        return theirs["better"] or theirs["older"]
    ours = _VERDICT.search(_text_of(node.comments))
    return ours["better"] if ours else None


def saved_note(node: chess.pgn.GameNode, name: str) -> str | None:
    """The game's "scale", "start" or "choices", or the "pv" of the position after a move."""
    notes = _SAVED_NOTE.finditer(_text_of(node.comments))
    return next((each["value"].strip() for each in notes if each["name"] == name), None)


def _text_of(comments: Sequence[str]) -> str:
    return " ".join(" ".join(comments).split())


def _lichess_verdict(node: chess.pgn.GameNode) -> re.Match[str] | None:
    return _LICHESS_VERDICT.search(_text_of(node.comments))


def _pv_command(last: ReviewedMove | None, following: ReviewedMove | None) -> str:
    """The engine's choice between two moves, and its whole line if that explains either."""
    lines = [last.reply.moves] if last and last.judgement else []
    if following and following.judgement:
        lines.append(following.best.moves)
    elif following and following.better:
        lines.append(following.better[:1])
    moves = max(lines, key=len, default=())
    return f"[%plywise 1 pv {' '.join(move.uci() for move in moves)}]" if moves else ""


def _criticise(node: chess.pgn.ChildNode, reviewed: ReviewedMove, judgement: Judgement) -> None:
    """A move keeps one verdict. Lichess's is not ours to replace, so it only gains the reason."""
    verdict = f"{judgement.capitalize()}. {reviewed.reason} {reviewed.better_san} was better."
    if _lichess_verdict(node):
        node.comments.append(f"{REASON} {reviewed.reason} {SIGNATURE}")
    elif node.nags.isdisjoint(MOVE_NAGS):
        node.nags.add(NAGS[judgement])
        node.comments.append(f"{verdict} {SIGNATURE_WITH_GLYPH}")
    else:
        node.comments.append(f"{verdict} {SIGNATURE}")
    _add_line(node.parent, reviewed.better)
    if node.variations:  # after the last move, a line would become part of the game
        _add_line(node, reviewed.refutation)


def _add_line(node: chess.pgn.GameNode, moves: Sequence[chess.Move]) -> None:
    if moves and not node.has_variation(moves[0]):
        node.add_line(moves).comments.append(SIGNATURE)


def _remove_verdict(node: chess.pgn.ChildNode) -> None:
    for verdict in _VERDICT.finditer(" ".join(node.comments)):
        if verdict["glyph"] and verdict["judgement"]:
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


def _pawns(score: Score) -> str:
    """As in [%eval]. Not `set_eval`, which walks back to the game's start for each move."""
    return f"{score.centipawns / 100:.2f}" if score.mate is None else f"#{score.mate}"
