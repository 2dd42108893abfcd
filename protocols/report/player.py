"""The page of a player's report. Its text holds all; the script only draws the boards."""

from typing import Any

import chess

from plywise.books.library.report.parts import Example, PlayerReport
from plywise.engine.version import VERSION
from plywise.protocols.report.rendering import render_page

MOST_EXAMPLES = 8  # for one finding
PLAYED, BETTER = "#c62f2f", "#1c6fb0"


def player_page(report: PlayerReport) -> str:
    return render_page(
        "player.html", report=report, diagram=_diagram, most=MOST_EXAMPLES, version=VERSION
    )


def _diagram(example: Example) -> dict[str, Any]:
    arrows = []
    if mistake := example.mistake:
        for text, color in ((mistake.played, PLAYED), (mistake.better, BETTER)):
            move = chess.Move.from_uci(text)
            arrows.append([move.from_square, move.to_square, color])
    is_flipped = example.source.color == chess.BLACK
    return {"men": example.fen.split()[0], "arrows": arrows, "flipped": is_flipped}
