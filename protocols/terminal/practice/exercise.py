"""What an exercise knows of the practice that it is a part of."""

from collections.abc import Callable
from dataclasses import dataclass

from rich.text import Text

from plywise.books.practice.cards import PracticeCard
from plywise.protocols.terminal.drawing.board import FAINT, SMALL, board_size
from plywise.protocols.terminal.session import STRONG, Command, finish

NEXT = Command(finish, "go on to the next", waits=True)
POINTING = "      Type a move, click it, or press Space"
FINISHED = "Enter for the next, or quit"


@dataclass(frozen=True)
class ExerciseFrame:
    place: str
    """Such as "3 of 12"."""
    grade: Callable[[PracticeCard, bool], None]
    """To be told whether a card was solved. Only the first word on each counts."""

    def heading(self, title: str, height: int) -> list[Text]:
        space = [Text()] * (height > board_size(SMALL)[1])
        return [*space, Text(title, STRONG), Text(f"Practice, {self.place}", FAINT), *space]
