"""Another try at a puzzle that was failed, or at a mistake from one of the player's games."""

from typing import ClassVar

import chess
import chess.pgn
from rich.text import Text

from plywise.books.practice.cards import MistakeCard, PuzzleCard
from plywise.engine import Engine
from plywise.engine.analysis.human_model import Findability, HumanModel
from plywise.engine.analysis.puzzles.puzzle import Puzzle
from plywise.engine.analysis.review import ReviewedMove
from plywise.engine.errors import PlywiseError
from plywise.engine.files.text import one_line
from plywise.engine.rules import side_name
from plywise.protocols.terminal.drawing.board import Look
from plywise.protocols.terminal.drawing.parts import player_row, wrapped
from plywise.protocols.terminal.practice.exercise import NEXT, POINTING, ExerciseFrame
from plywise.protocols.terminal.review.session import ReviewSession
from plywise.protocols.terminal.session import STRONG, Command, finish
from plywise.protocols.terminal.training.solving import SOLVING_COMMANDS, SolvingSession
from plywise.protocols.terminal.wording import move_number


class PositionExercise(SolvingSession):
    def __init__(
        self, card: MistakeCard | PuzzleCard, frame: ExerciseFrame, engine: Engine, rating: float
    ) -> None:
        super().__init__(engine, iter([card.puzzle]))
        self._card, self._frame, self._rating = card, frame, rating
        self._played = card.played if isinstance(card, MistakeCard) else None
        self._board, self.side = card.puzzle.board.copy(), card.puzzle.board.turn
        self.next()

    @property
    def footer(self) -> str:
        if self.is_open:
            return f"help  hint  solution  next  quit{POINTING}"
        return "Enter for the next, review to look into this one, or quit"

    def panel(self, look: Look, width: int, height: int) -> list[Text]:
        rows = self._frame.heading("Your mistake" if self._played else "A failed puzzle", height)
        color = self._card.puzzle.board.turn
        state = Text(f"{side_name(color)} to move" if self.is_open else "Finished", STRONG)
        rows += wrapped(one_line(self._card.puzzle.name), width)[:2]
        return [*rows, Text(), player_row(color, state, Text(), look, width)]

    def task(self, puzzle: Puzzle) -> str:
        board = puzzle.board
        if not self._played:
            return f"Find the best move for {side_name(board.turn)}."
        return (
            f"You played {move_number(board)} {board.san(self._played)} here. Find a better move."
        )

    def rest_after(self, attempt: ReviewedMove) -> tuple[chess.Move, ...] | None:
        """In a game, any move will do that a review would not have marked."""
        if not self._played:
            return super().rest_after(attempt)
        is_the_same = attempt.move == self._played and attempt.board == self._card.puzzle.board
        return None if is_the_same or attempt.judgement else super().rest_after(attempt) or ()

    def findability(self, puzzle: Puzzle) -> Findability:
        return HumanModel().finding(puzzle.board, puzzle.solution[0], self._rating)

    def on_result(self, puzzle: Puzzle, is_solved: bool) -> None:
        self._frame.grade(self._card, is_solved)

    def on_none_left(self) -> None:
        finish(self)

    def review(self) -> None:
        if self.is_open:
            raise PlywiseError("Solve it first, or type solution.")
        self.child = ReviewSession(chess.pgn.Game.from_board(self.board), self.engine.settings)
        self.child.side = self.side
        self.child.say("Type done to come back to your practice.")

    commands: ClassVar = {
        "review": Command(review, "look into a finished one", waits=True),
        **SOLVING_COMMANDS,
        "next": NEXT,
    }
