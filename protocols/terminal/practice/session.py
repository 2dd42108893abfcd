"""Going through the day's queue. Each result is stored at once, and a failure comes back."""

import collections
import datetime
import random
from typing import ClassVar, Self

import chess
from rich.text import Text

from plywise.books.library.store import GameLibrary
from plywise.books.practice import schedule
from plywise.books.practice.cards import EndingCard, MoveCard, PracticeCard, PuzzleCard
from plywise.books.practice.queue import PracticeQueue
from plywise.engine import Engine
from plywise.engine.analysis.puzzles.log import PuzzleLog
from plywise.engine.endgame.dtm.library import Library as Tables
from plywise.engine.errors import FileError
from plywise.protocols.terminal.chess_session import COMMON_COMMANDS, ChessSession
from plywise.protocols.terminal.drawing.board import Look
from plywise.protocols.terminal.practice.ending import EndingExercise
from plywise.protocols.terminal.practice.exercise import ExerciseFrame
from plywise.protocols.terminal.practice.line import LineExercise
from plywise.protocols.terminal.practice.position import PositionExercise
from plywise.protocols.terminal.practice.wording import next_practice, summary_of
from plywise.protocols.terminal.wording import counted

OTHERS_BETWEEN_TRIES = 3


class PracticeSession(ChessSession):
    """It is seen only at the end: until then, an exercise stands in its place."""

    commands: ClassVar = COMMON_COMMANDS

    def __init__(
        self,
        queue: PracticeQueue,
        library: GameLibrary,
        log: PuzzleLog,
        tables: Tables,
        chance: random.Random,
        rating: float,
    ) -> None:
        super().__init__()
        self._library, self._log, self._tables = library, log, tables
        self._chance, self._rating, self._engine = chance, rating, Engine()
        self._waiting, self._begun = collections.deque(queue.exercises()), 0
        self._size, self._later = len(queue.cards), list(queue.later)
        self._results: dict[str, bool] = {}
        """Of each card's first try."""
        self._graded: set[str] = set()
        """In the exercise that is open."""
        self.say(summary_of(queue))
        self._open_next()

    @property
    def prompt(self) -> str:
        return ""

    @property
    def footer(self) -> str:
        return ""

    def panel(self, look: Look, width: int, height: int) -> list[Text]:
        return []

    def make(self, move: chess.Move) -> None:
        raise AssertionError("moves go to the exercise")

    def current(self) -> Self:
        if (session := super().current()) is self and not self.has_quit:
            self._open_next()
            return super().current()
        return session

    def close_child(self) -> None:
        if self.child:
            self._board, self.side = self.child.board, self.child.side
        super().close_child()

    def on_exit(self) -> None:
        if tried := len(self._results):
            self.say(f"You knew {sum(self._results.values())} of {tried} at the first try.")
        if left := self._size - tried:
            self.say(f"{counted(left, 'card')} left for today: plywise practice")
        elif self._later:
            self.say(f"That is all for today. {next_practice(self._later)}")

    def _open_next(self) -> None:
        if not self._waiting:
            self.has_quit = True
            return
        cards, self._graded = self._waiting.popleft(), set()
        self._begun += 1
        frame = ExerciseFrame(f"{self._begun} of {self._begun + len(self._waiting)}", self._grade)
        if isinstance(card := cards[0], MoveCard):
            self.child = LineExercise([c for c in cards if isinstance(c, MoveCard)], frame)
        elif isinstance(card, EndingCard):
            self.child = EndingExercise(card, frame, self._engine, self._tables, self._chance)
        else:
            self.child = PositionExercise(card, frame, self._engine, self._rating)
        self.child.messages[:0], self.messages = self.messages, []

    def _grade(self, card: PracticeCard, is_solved: bool) -> None:
        if card.key in self._graded:
            return
        self._graded.add(card.key)
        if not is_solved and not isinstance(card, EndingCard):  # which is played to its end anyway
            self._waiting.insert(OTHERS_BETWEEN_TRIES, [card])
        try:
            if card.key not in self._results:
                self._results[card.key] = is_solved
                today = datetime.date.today()
                self._later.append(schedule.record(self._library, card, is_solved, today))
            if is_solved and isinstance(card, PuzzleCard) and card.puzzle.key in self._log.failed:
                self._log.record(card.puzzle, card.source, True)
        except FileError as error:
            self.child.complain(f"Your progress is not being saved: {error}")
