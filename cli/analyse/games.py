"""`plywise analyse GAMES.pgn`: each game's review, and the annotated copy."""

from typing import Any

import chess
from rich.console import Console
from rich.text import Text

from plywise.cli.analyse.files import JsonDocument, Selection, json_opening, json_score
from plywise.cli.analyse.graph import evaluation_graph
from plywise.cli.analyse.output import AnnotatedCopy
from plywise.cli.support.printing import say, warn
from plywise.engine.analysis.analyst import Analyst
from plywise.engine.analysis.annotation import annotate
from plywise.engine.analysis.review import Judgement, Review, ReviewedMove, review_game
from plywise.engine.files.pgn import PgnGame, read_games
from plywise.engine.files.text import one_line
from plywise.engine.search.limits import Limits

LONGEST_TAG = 40
SIDES = {chess.WHITE: "White", chess.BLACK: "Black"}
MARKS = {Judgement.INACCURACY: "?!", Judgement.MISTAKE: "?", Judgement.BLUNDER: "??"}
STYLES = {Judgement.INACCURACY: "cyan", Judgement.MISTAKE: "magenta", Judgement.BLUNDER: "bold red"}


def review_games(
    selection: Selection,
    analyst: Analyst,
    name: str,
    limits: Limits,
    as_json: bool,
    copy: AnnotatedCopy | None,
) -> None:
    """However the work is cut short, the games that are done are in `copy`."""
    reviewed, is_complete = 0, False
    document = JsonDocument(json_opening(name, limits), "games") if as_json else None
    console = Console(highlight=False, soft_wrap=True)
    try:
        with selection.showing_progress("Reviewing") as progress:
            for item in selection.items(read_games, progress, document):
                if copy and copy.has(item.game):
                    continue

                def note(plies: int, number: int = item.number) -> None:
                    progress.advance(0, f"game {number}, {plies} plies to go")

                review = review_game(item.game, analyst, limits, note)
                fields = _json(item, review)
                if copy:  # before printing, which a closed pipe would end
                    annotate(item.game, review, name)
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
            summary += (
                f", and wrote them to {copy.destination if is_complete else copy.path}"
                if copy
                else ""
            )
            (warn if as_json else say)(summary)


def _report(item: PgnGame, review: Review, console: Console) -> Text:
    tags = {name: one_line(value, LONGEST_TAG) for name, value in item.game.headers.items()}
    title = f"Game {item.number}: {tags['White']} - {tags['Black']}, {tags['Result']}"
    occasion = [tags[name].removesuffix(".??.??").strip("?") for name in ("Event", "Date")]
    lines = [Text(title, "bold")]
    if any(occasion):
        lines.append(Text(", ".join(filter(None, occasion))))
    if not review.moves:
        return Text("\n").join([*lines, Text("It has no moves.\n")])
    graph = evaluation_graph(review.moves, console.width, console.options.ascii_only)
    lines += [Text(), *map(Text, graph), Text()]
    if criticisms := [_criticism(move, move.judgement) for move in review.moves if move.judgement]:
        lines += [*criticisms, Text()]
    lines.append(Text("         Accuracy  Inaccuracies  Mistakes  Blunders  Average loss"))
    for color, side in SIDES.items():
        played = review.performance(color)
        if played.accuracy is not None:
            inaccuracies, mistakes, blunders = played.counts.values()
            counts = f"{inaccuracies:13} {mistakes:9} {blunders:9}"
            loss = f"{played.average_loss:10.0f} cp"
            lines.append(Text(f"  {side} {played.accuracy:8.1f}% {counts} {loss}"))
    return Text("\n").join([*lines, Text()])


def _criticism(move: ReviewedMove, judgement: Judgement) -> Text:
    number = f"{move.number}{'.' if move.color else '...'}"
    after = "mate" if move.after.mate == 0 else str(move.after)
    return Text.assemble(
        (f"{number:>7} {move.san + MARKS[judgement]:10}{judgement:11}", STYLES[judgement]),
        f"{move.before!s:>7} to {after:7} {move.better_san} was better",
    )


def _json(item: PgnGame, review: Review) -> dict[str, Any]:
    sides = {}
    for color, side in SIDES.items():
        played = review.performance(color)
        sides[side.lower()] = {
            "accuracy": played.accuracy and round(played.accuracy, 1),
            "average_loss": played.average_loss and round(played.average_loss, 1),
            "judgements": played.counts,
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
        }
        for move in review.moves
    ]
    tags = dict(item.game.headers)
    return {"game": item.number, "line": item.line, "tags": tags, **sides, "moves": moves}
