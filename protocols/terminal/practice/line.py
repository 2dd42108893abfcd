"""Playing a line of the repertoire from memory."""

from collections.abc import Sequence
from typing import ClassVar

import chess
from rich.text import Text

from plywise.books.opening_names import opening_name
from plywise.books.practice.cards import MoveCard
from plywise.engine.errors import PlywiseError
from plywise.engine.files.text import one_line
from plywise.engine.rules import side_name
from plywise.protocols.terminal.chess_session import COMMON_COMMANDS, ChessSession
from plywise.protocols.terminal.drawing.board import Look
from plywise.protocols.terminal.drawing.parts import opening_rows, played_rows
from plywise.protocols.terminal.practice.exercise import FINISHED, NEXT, POINTING, ExerciseFrame
from plywise.protocols.terminal.session import GOOD, Command, finish
from plywise.protocols.terminal.thinking import Thinking
from plywise.protocols.terminal.training.solving import REPLY_SECONDS

LONGEST_COMMENT = 150  # characters, which leaves the board its place


class LineExercise(ChessSession):
    """Each of `cards` follows the one before it after one reply."""

    def __init__(self, cards: Sequence[MoveCard], frame: ExerciseFrame) -> None:
        super().__init__()
        self._cards, self._frame, self._repertoire = list(cards), frame, cards[0].repertoire
        self._board = self._repertoire.board_at(cards[0].move.position)
        self.side = self._repertoire.color
        self.say(f"What does your repertoire play here, as {side_name(self.side)}?")

    @property
    def prompt(self) -> str:
        return "Your move > " if self._cards else "Next > "

    @property
    def footer(self) -> str:
        return f"help  hint  solution  next  quit{POINTING}" if self._cards else FINISHED

    def panel(self, look: Look, width: int, height: int) -> list[Text]:
        rows = self._frame.heading("Your repertoire", height)
        rows += opening_rows(opening_name(self._board), width, 2)
        return rows + played_rows(self._board, height - len(rows) - 1)

    def why_no_move(self) -> str | None:
        if not self._cards:
            return "Press Enter for the next."
        return None if self._board.turn == self._repertoire.color else "Wait for the reply."

    def handle_enter(self) -> None:
        if not self._cards:
            finish(self)

    def make(self, move: chess.Move) -> None:
        card, san = self._cards[0], self._board.san(move)
        if move == card.move.move:
            self._play(f"{san} is right.", GOOD, is_solved=True)
        elif any(each.move == move for each in self._repertoire.moves_at(card.move.position)):
            self.say(f"{san} is in your repertoire too, but this line has another move.")
        else:
            self._frame.grade(card, False)
            raise PlywiseError(f"Your repertoire does not have {san} here. Try again.")

    def hint(self) -> None:
        self.require_turn()
        self._frame.grade(self._cards[0], False)
        square = self._cards[0].move.move.from_square
        kind = chess.piece_name(self._board.piece_type_at(square) or chess.PAWN)
        self.marks = {square}
        self.say(f"Hint: move the {kind} on {chess.square_name(square)}.")

    def solution(self) -> None:
        self.require_turn()
        self._play(f"The move is {self._board.san(self._cards[0].move.move)}.", "", is_solved=False)

    def _play(self, words: str, style: str, *, is_solved: bool) -> None:
        card = self._cards.pop(0)
        self._board.push(card.move.move)
        self.say(words if self._cards else f"{words} Press Enter for the next.", style)
        if card.move.comment:
            self.say(one_line(card.move.comment, LONGEST_COMMENT))
        self._frame.grade(card, is_solved)
        if self._cards and (reply := self._repertoire.parent_of(self._cards[0].move.position)):
            pause = REPLY_SECONDS if self.is_live else 0
            self.thinking = Thinking(lambda _: reply.move, lambda: None, self._reply, pause)

    def _reply(self, move: chess.Move) -> None:
        self.say(f"The reply is {self._board.san_and_push(move)}. Go on.")

    commands: ClassVar = {
        "hint": Command(hint, "show which piece moves", waits=True),
        "solution": Command(solution, "show the move", waits=True),
        "next": NEXT,
        **COMMON_COMMANDS,
    }
