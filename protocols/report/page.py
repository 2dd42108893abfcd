"""One HTML file that needs nothing else. The script only draws positions that are listed for it."""

from collections.abc import Sequence
from typing import Any

import chess
import chess.pgn

from plywise.books.opening_names import opening_name
from plywise.engine.analysis.annotation import remarks
from plywise.engine.analysis.judging import MARKS, Judgement, Phase
from plywise.engine.analysis.material import LineStep, steps_of
from plywise.engine.analysis.review import Review, ReviewedMove
from plywise.engine.files.text import one_line
from plywise.engine.rules import side_name
from plywise.protocols.report.rendering import render_page

MOST_GAMES = 500


class Page:
    def __init__(self, analyst: str) -> None:
        self._analyst = one_line(analyst)
        self.games: list[dict[str, Any]] = []

    def add(self, game: chess.pgn.Game, review: Review) -> None:
        tags = {name: one_line(value) for name, value in game.headers.items()}
        occasion = [tags["Event"].strip("?"), tags["Date"].replace(".??", "").strip("?")]
        start, nodes = game.board(), list(game.mainline())
        self.games.append(
            {
                "result": tags["Result"],
                "occasion": [each for each in occasion if each],
                "opening": opening_name(game.end().board()),
                "introduction": one_line(remarks(game)),
                "sides": [_side(tags, review, color) for color in chess.COLORS],
                "chances": [round(each, 1) for each in review.chances],
                "start": _position(start),
                "moves": [_move(*pair) for pair in zip(review.moves, nodes, strict=True)],
            }
        )

    def html(self) -> str:
        return render_page(
            "page.html",
            games=self.games,
            analyst=self._analyst,
            judgements=list(Judgement),
            phases=list(Phase),
        )


def _side(tags: dict[str, str], review: Review, color: chess.Color) -> dict[str, Any]:
    side = side_name(color)
    return {
        "side": side,
        "name": tags[side].strip("?") or side,
        "rating": tags.get(f"{side}Elo", "").strip("?-"),
        "played_at": review.played_at.get(color),
        "whole": review.performance(color),
        "phases": {phase: review.performance(color, phase).accuracy for phase in Phase},
    }


def _move(move: ReviewedMove, node: chess.pgn.ChildNode) -> dict[str, Any]:
    (step,) = steps_of(move.board, [move.move])
    is_bad = move.judgement is not None
    return {
        **_step(step),
        "mark": MARKS[move.judgement] if move.judgement else "",
        "judgement": move.judgement,
        "score": "mate" if move.after.mate == 0 else str(move.after),
        "remarks": one_line(remarks(node)),
        "why": move.explanation and move.explanation.sentence,
        "finders": move.who_finds_better,
        "better": _line(move.board, move.better if is_bad else ()),
        "refutation": _line(step.after, move.refutation),
    }


def _line(board: chess.Board, moves: Sequence[chess.Move]) -> list[dict[str, Any]]:
    return [_step(step) for step in steps_of(board, moves)]


def _step(step: LineStep) -> dict[str, Any]:
    board = step.before
    return {
        "number": board.fullmove_number,
        "white": board.turn,
        "san": board.san(step.move),
        "squares": [step.move.from_square, step.move.to_square] if step.move else [],
        **_position(step.after),
    }


def _position(board: chess.Board) -> dict[str, Any]:
    check = board.king(board.turn) if board.is_check() else None
    return {"men": board.board_fen(), "check": check}
