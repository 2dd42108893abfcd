"""When each card is due. FSRS decides, in whole days of the player's own calendar."""

import datetime
import json
import sqlite3
from typing import NamedTuple

import fsrs

from plywise.books.library.store import GameLibrary
from plywise.books.practice.cards import MistakeCard, PracticeCard
from plywise.books.practice.mistakes import fields_of_mistake
from plywise.engine.errors import FileError

# A session repeats its own failures, so no step is shorter than a day.
SCHEDULER = fsrs.Scheduler(learning_steps=(), relearning_steps=(), enable_fuzzing=False)


class ScheduledCard(NamedTuple):
    kind: str
    content: str
    first_day: str
    due: str


def read_schedule(library: GameLibrary) -> dict[str, ScheduledCard]:
    """Of every card that has been tried, by key. The longest overdue is first."""
    rows = library.database.execute(
        "SELECT key, kind, content, first_day, due FROM cards ORDER BY due, rowid"
    )
    return {key: ScheduledCard(*rest) for key, *rest in rows}


def record(
    library: GameLibrary, card: PracticeCard, is_solved: bool, today: datetime.date
) -> datetime.date:
    """Returns when it is due again. Only a day's first try counts, in whichever command."""
    try:
        with library.transaction():
            return _reschedule(library.database, card, is_solved, today)
    except sqlite3.OperationalError as error:
        raise FileError(f"cannot write {library.path}: {error}") from error


def _reschedule(
    database: sqlite3.Connection, card: PracticeCard, is_solved: bool, today: datetime.date
) -> datetime.date:
    memory, first_day = fsrs.Card(card_id=0), today.isoformat()
    query = "SELECT stability, difficulty, first_day, last_day, due FROM cards WHERE key = ?"
    if row := database.execute(query, [card.key]).fetchone():
        memory.stability, memory.difficulty, first_day, last_day, due = row
        memory.state, memory.step, memory.last_review = fsrs.State.Review, None, _start(last_day)
        if last_day >= today.isoformat():
            return _start(due).date()
    rating = fsrs.Rating.Good if is_solved else fsrs.Rating.Again
    memory, _ = SCHEDULER.review_card(memory, rating, _start(today.isoformat()))
    content = fields_of_mistake(card) if isinstance(card, MistakeCard) else {}
    database.execute(
        "REPLACE INTO cards VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [
            *(card.key, card.kind.value, json.dumps(content), memory.stability, memory.difficulty),
            *(first_day, today.isoformat(), memory.due.date().isoformat()),
        ],
    )
    return memory.due.date()


def _start(day: str) -> datetime.datetime:
    """FSRS counts spans of 24 hours, and wants UTC. Last night is then one day ago."""
    return datetime.datetime.fromisoformat(day).replace(tzinfo=datetime.UTC)
