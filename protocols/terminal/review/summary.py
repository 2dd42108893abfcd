"""A review in rows of text: the graph, the bad moves with their reasons, and the accuracy."""

import textwrap

import chess
from rich.text import Text

from plywise.engine.analysis.judging import MARKS, Judgement, Phase
from plywise.engine.analysis.review import Review, ReviewedMove
from plywise.engine.rules import side_name
from plywise.protocols.terminal.review.graph import evaluation_graph
from plywise.protocols.terminal.wording import move_number

STYLES = {
    Judgement.INACCURACY: "color(38)",
    Judgement.MISTAKE: "color(172)",
    Judgement.BLUNDER: "bold color(167)",
}
INDENT = " " * 8


def summary_rows(review: Review, width: int, ascii_only: bool) -> list[Text]:
    if not review.moves:
        return [Text("It has no moves.")]
    rows = [Text(), *map(Text, evaluation_graph(review, width, ascii_only)), Text()]
    criticisms = [row for move in review.moves for row in _criticism(move, width)]
    return [*rows, *criticisms, *([Text()] if criticisms else []), *accuracy_rows(review)]


def accuracy_rows(review: Review) -> list[Text]:
    rows = [Text("        Accuracy  Opening  Middlegame  Endgame   ?!    ?   ??  Average loss")]
    for color in chess.COLORS:
        played = review.performance(color)
        if played.accuracy is not None:
            opening, middlegame, endgame = (
                _percent(review.performance(color, phase).accuracy) for phase in Phase
            )
            shares = f"{played.accuracy:7.1f}% {opening:>8} {middlegame:>11} {endgame:>8}"
            counts = "".join(f"{count:5}" for count in played.counts.values())
            rows.append(
                Text(f"  {side_name(color)} {shares}{counts} {played.average_loss:10.0f} cp")
            )
    played_at = [f"{side_name(color)} {each}" for color, each in review.played_at.items() if each]
    if played_at:
        rows.append(Text(f"  Played like a Lichess rating of: {', '.join(played_at)}"))
    return rows


def _percent(accuracy: float | None) -> str:
    return "-" if accuracy is None else f"{accuracy:.0f}%"


def _criticism(move: ReviewedMove, width: int) -> list[Text]:
    if not (move.judgement and move.explanation):
        return []
    named = f"{move_number(move.board):>7} {move.san + MARKS[move.judgement]:10}"
    after = "mate" if move.after.mate == 0 else str(move.after)
    heading = Text.assemble(
        (f"{named}{move.judgement:11}", STYLES[move.judgement]),
        f"{move.before!s:>7} to {after:7} {move.better_san} was better",
    )
    clock = f" Clock: {move.time}." if move.time and not move.time.hurry else ""
    reason = textwrap.wrap(
        f"{move.reason}{clock} {move.who_finds_better}", max(width - len(INDENT), 1)
    )
    return [heading, *(Text(INDENT + row) for row in reason)]
