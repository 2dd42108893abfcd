"""What a report needs to know of one side's play in a game. It is kept, for speed."""

import collections
import contextlib
import dataclasses
import json
import re
import sqlite3
from dataclasses import dataclass

import chess

from plywise.books.library.analyses import stored_review
from plywise.books.library.games import StoredGame
from plywise.books.library.store import GameLibrary
from plywise.engine.analysis.judging import MARKS
from plywise.engine.analysis.review import Review, ReviewedMove
from plywise.engine.analysis.time_use import move_times
from plywise.engine.version import VERSION

WINNING_CHANCES = 75  # percent, or about three pawns
CLOCK_BANDS = {
    "under 10 s": 10,
    "10 to 30 s": 30,
    "30 s to 2 min": 120,
    "2 to 10 min": 600,
    "over 10 min": float("inf"),
}

_ADDRESS = re.compile(r"https://(?:lichess\.org|www\.chess\.com/game/\w+)/\w+", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class Mistake:
    ply: int  # from 1
    fen: str  # before it
    move: str  # as in "17... Nf6??"
    played: str  # in coordinates
    better: str
    better_san: str
    reason: str
    chances_lost: float
    cause: str
    phase: str
    clock: str | None  # among CLOCK_BANDS
    hurry: str | None


@dataclass(frozen=True, kw_only=True)
class SideFacts:
    accuracy: float | None
    phases: dict[str, int]  # how many moves were made in each
    clocks: dict[str, int]
    mistakes: list[Mistake]
    winning_from: int | None
    """The ply after which the side stood to win on two turns in a row, or until the game ended."""
    address: str  # of the game, on its site


def facts_of(library: GameLibrary, game: StoredGame, color: chess.Color) -> SideFacts | None:
    """None if the game has not been analysed. Each release works them out anew from the lines."""
    query = "SELECT facts FROM summaries WHERE game = ? AND color = ? AND release = ?"
    if row := library.database.execute(query, [game.id, color, VERSION]).fetchone():
        fields = json.loads(row[0])
        return SideFacts(**fields | {"mistakes": [Mistake(**each) for each in fields["mistakes"]]})
    if not (review := stored_review(library, game)):
        return None
    record = library.read(game.id)
    timed = zip(review.moves, move_times(record), strict=False)
    review = Review(tuple(dataclasses.replace(move, time=time) for move, time in timed))
    links = (record.headers.get(name, "") for name in ("Link", "Site"))
    facts = _facts(review, color, next(filter(_ADDRESS.fullmatch, links), ""))
    with contextlib.suppress(sqlite3.OperationalError):  # a full disk costs only time
        library.database.execute(
            "REPLACE INTO summaries SELECT game, ?, ?, ? FROM analyses WHERE game = ?",
            [color, VERSION, json.dumps(dataclasses.asdict(facts)), game.id],
        )
    return facts


def _facts(review: Review, color: chess.Color, address: str) -> SideFacts:
    own = [(at, move) for at, move in enumerate(review.moves) if move.color == color and move.move]
    chances = [each if color == chess.WHITE else 100 - each for each in review.chances]
    winning = (
        at
        for at, _ in own
        if min(chances[at], chances[min(at + 2, len(chances) - 1)]) >= WINNING_CHANCES
    )
    return SideFacts(
        accuracy=review.performance(color).accuracy,
        phases=dict(collections.Counter(review.phases[at].value for at, _ in own)),
        clocks=dict(collections.Counter(filter(None, (_clock_band(move) for _, move in own)))),
        mistakes=[_mistake(move, at, review.phases[at]) for at, move in own if move.is_serious],
        winning_from=next(winning, None),
        address=address,
    )


def _mistake(move: ReviewedMove, at: int, phase: str) -> Mistake:
    assert move.judgement
    dots = "." if move.color == chess.WHITE else "..."
    return Mistake(
        ply=at + 1,
        fen=move.board.fen(),
        move=f"{move.number}{dots} {move.san}{MARKS[move.judgement]}",
        played=move.move.uci(),
        better=move.better[0].uci(),
        better_san=move.better_san or "",
        reason=move.reason,
        chances_lost=round(move.chances_lost, 1),
        cause=str(move.cause),
        phase=str(phase),
        clock=_clock_band(move),
        hurry=str(move.time.hurry) if move.time and move.time.hurry else None,
    )


def _clock_band(move: ReviewedMove) -> str | None:
    if not move.time or (left := move.time.left) is None:
        return None
    return next((band for band, limit in CLOCK_BANDS.items() if left < limit), None)
