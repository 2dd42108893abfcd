"""What is due, in words."""

import datetime

from plywise.books.practice.cards import CardKind
from plywise.books.practice.queue import PracticeQueue
from plywise.protocols.terminal.wording import counted

NOUNS = {
    CardKind.REPERTOIRE: "repertoire move",
    CardKind.MISTAKES: "mistake",
    CardKind.PUZZLES: "puzzle",
    CardKind.ENDINGS: "ending",
}


def summary_of(queue: PracticeQueue) -> str:
    parts = (counted(count, NOUNS[kind]) for kind, count in queue.counts().items() if count)
    return f"Due today: {', '.join(parts)}."


def next_practice(dates: list[datetime.date]) -> str:
    """
    >>> next_practice([datetime.date.today() + datetime.timedelta(days) for days in (3, 3, 9)])
    'Next: 2 cards, in 3 days.'
    """
    days = (min(dates) - datetime.date.today()).days
    when = "tomorrow" if days <= 1 else f"in {days} days"
    return f"Next: {counted(dates.count(min(dates)), 'card')}, {when}."
