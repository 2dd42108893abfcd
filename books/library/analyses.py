"""The engine's lines for each move of a game, kept so that no game is searched twice."""

import dataclasses
import json
from typing import Any

import chess

from plywise.books.library.games import StoredGame
from plywise.books.library.store import GameLibrary
from plywise.engine.analysis.review import SHOWN_LINE_PLIES, Review, ReviewedMove
from plywise.engine.results import Line, Score
from plywise.engine.rules import recent_part


def keep_review(library: GameLibrary, game: StoredGame, review: Review, nodes: int) -> None:
    """Only the lines are kept. Marks and causes are worked out from them, by each release anew."""
    lines = {
        "scale": review.moves[0].scale,
        "moves": [[_fields_of(move.best), _fields_of(move.reply)] for move in review.moves],
    }
    library.database.execute(
        "REPLACE INTO analyses SELECT id, ?, ? FROM games WHERE id = ?",
        [nodes, json.dumps(lines, separators=(",", ":")), game.id],
    )


def analysed_games(library: GameLibrary) -> dict[int, int]:
    """By id, the nodes that each position was given."""
    return dict(library.database.execute("SELECT game, nodes FROM analyses"))


def stored_review(library: GameLibrary, game: StoredGame) -> Review | None:
    """None if the game has not been analysed."""
    row = library.database.execute(
        "SELECT lines FROM analyses WHERE game = ?", [game.id]
    ).fetchone()
    if not row:
        return None
    stored, board, moves = json.loads(row[0]), game.board(0), []
    for move, lines in zip(game.board().move_stack, stored["moves"], strict=True):
        best, reply = map(_line_from, lines)
        before = board.copy(stack=False)
        judged = ReviewedMove(
            board=before, move=move, best=best, reply=reply, scale=stored["scale"]
        )
        past = recent_part(board) if judged.judgement else None
        moves.append(dataclasses.replace(judged, past=past) if past else judged)
        board.push(move)
    return Review(tuple(moves))


def _fields_of(line: Line) -> list[Any]:
    moves = " ".join(move.uci() for move in line.moves[: 2 * SHOWN_LINE_PLIES])
    return [moves, line.depth, *dataclasses.astuple(line.score)]


def _line_from(fields: list[Any]) -> Line:
    moves, depth, centipawns, mate, (win, draw, loss) = fields
    score = Score(centipawns=centipawns, mate=mate, wdl=(win, draw, loss))
    return Line(moves=tuple(map(chess.Move.from_uci, moves.split())), score=score, depth=depth)
