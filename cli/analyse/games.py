"""`plywise analyse GAMES.pgn`: each game's review, and the annotated copy."""

import dataclasses
import enum
import functools
from collections.abc import Callable
from typing import Any

import chess
import chess.pgn
from rich.console import Console
from rich.text import Text

from plywise.books.opening_names import opening_name
from plywise.cli.analyse.files import FileRange, JsonDocument, json_opening, json_score
from plywise.cli.support.compiling import wait_for_kernels
from plywise.cli.support.printing import say, warn
from plywise.engine.analysis.annotation import (
    REVIEW_TAG,
    SAVED_TERM,
    annotate,
    digest_of_game,
    remove_review,
    review_tag,
)
from plywise.engine.analysis.judging import Phase
from plywise.engine.analysis.review import Review
from plywise.engine.analysis.reviewing import review_game, scale_of
from plywise.engine.analysis.stored.annotated_copy import AnnotatedCopy
from plywise.engine.analysis.stored.answers import Answers
from plywise.engine.analysis.stored.saved_analysis import saved_analysis
from plywise.engine.files.pgn import PgnGame, read_games
from plywise.engine.files.resuming import Terms, digest_of
from plywise.engine.files.text import one_line
from plywise.engine.limits import Limits
from plywise.engine.playing.preparation import LEVELS
from plywise.protocols.terminal.review.summary import summary_rows

LONGEST_TAG = 40
SAVED_SCORES = "The scores are the file's own. --afresh searches instead."


class Searching(enum.Enum):
    """When a game that has analysis saved with it is searched."""

    ALWAYS = enum.auto()
    UNLESS_SAME = enum.auto()
    """Unless that analysis is what this very search gave."""
    NEVER = enum.auto()


def review_games(
    selection: FileRange,
    answers: Answers,
    name: str,
    limits: Limits,
    as_json: bool,
    copy: AnnotatedCopy | None,
    add_to_page: Callable[[chess.pgn.Game, Review], None] | None,
    wanted: Searching,
) -> None:
    """However the work is cut short, the games that are done are in `copy`."""
    reviewed, is_complete = 0, False
    wait_for_kernels(LEVELS)
    document = JsonDocument(json_opening(name, limits), "games") if as_json else None
    console = Console(highlight=False, soft_wrap=True)
    try:
        with selection.showing_progress("Reviewing", answers) as progress:
            for item, digest in selection.items(read_games, _digest, answers, progress, document):
                is_written = copy and copy.has(digest)
                if is_written and not (document or add_to_page):
                    continue

                def note(plies: int, number: int = item.number) -> None:
                    progress.advance(0, f"game {number}, {plies} plies to go")

                review, terms = _review(item.game, digest, answers, limits, note, wanted)
                fields = _json(item, review)
                if add_to_page:
                    add_to_page(item.game, review)
                if copy and not is_written:  # before printing, which a closed pipe would end
                    annotate(item.game, review, name)
                    item.game.headers[REVIEW_TAG] = review_tag(digest, terms)
                    copy.add(item.game)
                reviewed += 1
                if document:
                    document.add(fields)
                else:
                    console.print(_report(item, review, console))
        is_complete = True
    finally:
        if document:
            counts = {"reviewed": reviewed, "unreadable": selection.unreadable}
            document.close({**counts, "complete": is_complete})
        if reviewed or is_complete:
            summary = f"Reviewed {reviewed:,} of {max(selection.done, reviewed):,} games"
            if earlier := max(selection.done - selection.unreadable - reviewed, 0):
                summary += f" ({earlier:,} were done before)"
            if copy and is_complete:
                summary += f", and {'wrote them to' if reviewed else 'they are in'} {copy.path}"
            (warn if as_json else say)(summary)


def _review(
    game: chess.pgn.Game,
    digest: str,
    answers: Answers,
    limits: Limits,
    on_position: Callable[[int], object],
    wanted: Searching,
) -> tuple[Review, Terms]:
    """And on what terms it was made. The game loses its earlier review."""
    saved = None if wanted is Searching.ALWAYS else saved_analysis(game)
    is_same = saved and saved.terms == answers.terms
    remove_review(game)
    how: dict[str, Any] = {
        "limits": limits,
        "on_position": on_position,
        "scale": scale_of(answers.analyst),
    }
    if not saved or (wanted is Searching.UNLESS_SAME and not is_same):
        return answers.to(digest, functools.partial(review_game, game, **how)), answers.terms
    key = digest_of([digest, repr(saved.lines)])  # other saved scores leave other gaps to search
    review = answers.to(key, functools.partial(saved.review, game, **how))
    return review, answers.terms if is_same else {**answers.terms, SAVED_TERM: "saved"}


def _digest(item: PgnGame) -> str:
    return digest_of_game(item.game)


def _report(item: PgnGame, review: Review, console: Console) -> Text:
    tags = {name: one_line(value, LONGEST_TAG) for name, value in item.game.headers.items()}
    title = f"Game {item.number}: {tags['White']} - {tags['Black']}, {tags['Result']}"
    occasion = [tags[name].removesuffix(".??.??").strip("?") for name in ("Event", "Date")]
    lines = [Text(title, "bold")]
    occasion.append(str(opening_name(item.game.end().board()) or ""))
    if any(occasion):
        lines.append(Text(", ".join(filter(None, occasion))))
    lines += [Text(SAVED_SCORES, "dim")] if review.has_saved_scores else []
    lines += summary_rows(review, console.width, console.options.ascii_only)
    return Text("\n").join([*lines, Text()])


def _json(item: PgnGame, review: Review) -> dict[str, Any]:
    sides: dict[str, Any] = {}
    for color in chess.COLORS:
        played, played_at = review.performance(color), review.played_at[color]
        phases = {phase: review.performance(color, phase).accuracy for phase in Phase}
        sides[chess.COLOR_NAMES[color]] = {
            "accuracy": played.accuracy and round(played.accuracy, 1),
            "average_loss": played.average_loss and round(played.average_loss, 1),
            "judgements": played.counts,
            "phases": {phase: each and round(each, 1) for phase, each in phases.items()},
            "played_at": played_at and dataclasses.asdict(played_at),
        }
    moves = [
        {
            "number": move.number,
            "side": chess.COLOR_NAMES[move.color],
            "move": move.move.uci(),
            "san": move.san,
            "score": json_score(move.after),
            "accuracy": round(move.accuracy, 1),
            "judgement": move.judgement,
            "better": move.better_san,
            "phase": phase,
            "time": move.time and dataclasses.asdict(move.time),
            "explanation": move.explanation and move.explanation.sentence,
            "cause": move.cause,
            "themes": move.explanation.themes if move.explanation else (),
            "better_line": [each.uci() for each in move.better if move.judgement],
            "findability": move.findability and dataclasses.asdict(move.findability),
            "refutation": [each.uci() for each in move.refutation],
        }
        for move, phase in zip(review.moves, review.phases, strict=True)
    ]
    opening = opening_name(item.game.end().board())
    about: dict[str, Any] = {
        "tags": dict(item.game.headers),
        "opening": opening and opening._asdict(),
    }
    about["saved_scores"] = review.has_saved_scores
    return {"game": item.number, "line": item.line, **about, **sides, "moves": moves}
