"""The page of reviews. Its text holds all; the script only adds a board to step through it."""

from typing import Any

import chess
import chess.pgn

from plywise.books.opening_names import opening_name
from plywise.engine.analysis.annotation import remarks
from plywise.engine.analysis.judging import MARKS, Judgement, Phase
from plywise.engine.analysis.review import Review
from plywise.engine.analysis.time_use import clock_text
from plywise.engine.files.text import one_line
from plywise.engine.rules import side_name
from plywise.protocols.report.notation import main_line, position_of
from plywise.protocols.report.rendering import render_page

MOST_GAMES = 500


class Page:
    def __init__(self, analyst: str) -> None:
        self._analyst = one_line(analyst)
        self.games: list[dict[str, Any]] = []

    def add(self, game: chess.pgn.Game, review: Review) -> None:
        tags = {name: one_line(value) for name, value in game.headers.items()}
        address = str(len(self.games) + 1)
        self.games.append(
            {
                "address": address,
                "tags": {name: value for name, value in tags.items() if value.strip("?.-")},
                "result": tags["Result"],
                "event": tags["Event"].strip("?"),
                "date": _date(tags["Date"]) or _date(tags.get("UTCDate", "")),
                "opening": opening_name(game.end().board()),
                "bottom": "black" if tags.get("Orientation", "").lower() == "black" else "white",
                "introduction": one_line(remarks(game)),
                "sides": [_side(tags, review, color) for color in chess.COLORS],
                "chances": review.chances,
                "has_clocks": any(move.time and move.time.left for move in review.moves),
                "has_saved_scores": review.has_saved_scores,
                "start": position_of(game.board(), game),
                "moves": main_line(game, review, address),
            }
        )

    def html(self) -> str:
        return render_page(
            "page.html",
            games=self.games,
            analyst=self._analyst,
            marks=MARKS,
            clock_text=clock_text,
            judgements=list(Judgement),
            phases=list(Phase),
        )


def _date(text: str) -> str:
    return text.replace(".??", "").strip("?")


def _side(tags: dict[str, str], review: Review, color: chess.Color) -> dict[str, Any]:
    side = side_name(color)
    return {
        "name": tags[side].strip("?") or side,
        "rating": tags.get(f"{side}Elo", "").strip("?-"),
        "played_at": review.played_at.get(color),
        "whole": review.performance(color),
        "phases": {phase: review.performance(color, phase).accuracy for phase in Phase},
    }
