"""Today's queue: every card that is due, and a few new ones of each kind."""

import collections
import datetime
import itertools
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from plywise.books.library.store import GameLibrary
from plywise.books.practice.cards import CardKind, MoveCard, PracticeCard, PuzzleCard
from plywise.books.practice.endings import ENDINGS
from plywise.books.practice.mistakes import mistake_from, new_mistakes
from plywise.books.practice.schedule import read_schedule
from plywise.books.profile import read_profile
from plywise.books.repertoire.store import read_repertoires
from plywise.engine.analysis.puzzles.log import PuzzleLog

NEW_A_DAY = {
    CardKind.REPERTOIRE: 10,
    CardKind.MISTAKES: 5,
    CardKind.PUZZLES: 5,
    CardKind.ENDINGS: 2,
}


@dataclass
class PracticeQueue:
    cards: list[PracticeCard] = field(default_factory=list)
    new: set[str] = field(default_factory=set)
    """The keys of those that have not been practised yet."""
    later: list[datetime.date] = field(default_factory=list)
    """When each of the others is due."""

    def counts(self) -> dict[CardKind, int]:
        return {kind: sum(card.kind == kind for card in self.cards) for kind in CardKind}

    def exercises(self) -> list[list[PracticeCard]]:
        """A card each, but for moves that follow each other in a line."""
        exercises: list[list[PracticeCard]] = []
        for before, card in zip([None, *self.cards], self.cards, strict=False):
            if isinstance(before, MoveCard) and isinstance(card, MoveCard):
                reply = card.repertoire.parent_of(card.move.position)
                if reply and reply.position == before.move.child:
                    exercises[-1].append(card)
                    continue
            exercises.append([card])
        return exercises


def todays_queue(
    library: GameLibrary,
    log: PuzzleLog,
    reviews: Sequence[Path],
    today: datetime.date,
    tell: Callable[[str], object],
    kinds: Collection[CardKind] = tuple(CardKind),
    new: int | None = None,
) -> PracticeQueue:
    """`new` is how many untried cards of each kind to add, instead of what is left of the day's."""
    schedule, queue = read_schedule(library), PracticeQueue()
    begun = collections.Counter(
        each.kind for each in schedule.values() if each.first_day == today.isoformat()
    )

    def take(kind: CardKind, cards: Sequence[PracticeCard], fresh: Iterable[PracticeCard]) -> None:
        """`fresh` has new cards in the order in which to begin them."""
        room = max(NEW_A_DAY[kind] - begun[kind], 0) if new is None else new
        untried = (card for card in fresh if card.key not in schedule)
        chosen = {card.key: card for card in itertools.islice(untried, room)}
        queue.new.update(chosen)
        for card in cards:
            known = schedule.get(card.key)
            if known and known.due > today.isoformat():
                queue.later.append(datetime.date.fromisoformat(known.due))
            elif chosen.pop(card.key, None) or known or _is_still_failed(card, log):
                queue.cards.append(card)
        queue.cards += chosen.values()

    if CardKind.REPERTOIRE in kinds:
        sides = [[MoveCard(each, m) for m in each.own_moves] for each in read_repertoires(library)]
        take(CardKind.REPERTOIRE, list(itertools.chain(*sides)), _in_turn(sides))
    if CardKind.MISTAKES in kinds:
        stored = (each.content for each in schedule.values() if each.kind == CardKind.MISTAKES)
        fresh = new_mistakes(library, read_profile(), reviews, schedule, tell)
        take(CardKind.MISTAKES, [mistake_from(json.loads(each)) for each in stored], fresh)
    if CardKind.PUZZLES in kinds:
        puzzles = [PuzzleCard(*each) for each in log.ever_failed.values()]
        put_right = [card for card in reversed(puzzles) if not _is_still_failed(card, log)]
        take(CardKind.PUZZLES, puzzles, put_right)
    if CardKind.ENDINGS in kinds:
        take(CardKind.ENDINGS, ENDINGS, ENDINGS)
    return queue


def _is_still_failed(card: PracticeCard, log: PuzzleLog) -> bool:
    return isinstance(card, PuzzleCard) and card.puzzle.key in log.failed


def _in_turn(sides: list[list[MoveCard]]) -> Iterator[MoveCard]:
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*sides)))
