"""`plywise analyse GAMES.pgn`: each game's review, and the annotated copy."""

import contextlib
import shutil
from pathlib import Path
from typing import Any

import chess
import click
from rich.console import Console
from rich.text import Text

from plywise.cli.analyse.files import JsonDocument, Selection, json_opening, json_score
from plywise.cli.analyse.graph import evaluation_graph
from plywise.engine.analysis.analyst import Analyst
from plywise.engine.analysis.annotation import annotate
from plywise.engine.analysis.review import Judgement, Review, ReviewedMove, review_game
from plywise.engine.errors import PlywiseError
from plywise.engine.files.atomic import replacing
from plywise.engine.files.pgn import PgnGame, pgn_text, read_games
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
    output: Path | None,
    append: bool,
) -> None:
    """However the work is cut short, the games that are done reach `output`."""
    reviewed = 0
    stop: BaseException | None = None
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(replacing(output)) if output else None
        if file and append and output and output.is_file():
            with output.open("rb") as earlier:
                shutil.copyfileobj(earlier, file)
            file.write(b"\n")
        document = JsonDocument(json_opening(name, limits), "games") if as_json else None
        progress = stack.enter_context(selection.showing_progress("Reviewing"))
        console = Console(highlight=False, soft_wrap=True)
        try:
            for item in selection.items(read_games, progress, document):

                def note(plies: int, number: int = item.number) -> None:
                    progress.advance(0, f"game {number}, {plies} plies to go")

                review = review_game(item.game, analyst, limits, note)
                if document:
                    document.add(_json(item, review))
                else:
                    console.print(_report(item, review, console))
                if file:
                    annotate(item.game, review, name)
                    file.write(pgn_text(item.game).encode())
                reviewed += 1
        except (KeyboardInterrupt, PlywiseError) as error:
            if not reviewed:
                raise
            stop = error
        finally:
            if document:
                counts = {"reviewed": reviewed, "unreadable": selection.unreadable}
                document.close({**counts, "complete": bool(reviewed) and not stop})
    summary = f"Reviewed {reviewed:,} of {selection.done:,} games"
    click.echo(summary + (f", and wrote them to {output}" if output else ""), err=as_json)
    if stop:
        click.echo(f"To go on, use {selection.rest}{' --append' if output else ''}", err=True)
        raise stop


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
