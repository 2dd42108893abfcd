"""What the engine asks of the opening book that it is handed."""

from collections.abc import Callable, Sequence
from typing import Protocol

import chess

from plywise.engine.playing.request import Request
from plywise.engine.results import Line, Result, Score
from plywise.engine.settings import Settings


class OpeningBook(Protocol):
    def configure(self, settings: Settings, warn: Callable[[str], object]) -> None:
        """Follow the engine's settings. A book that cannot be used is told to `warn`."""

    def choose(self, board: chess.Board, moves: Sequence[chess.Move]) -> tuple[chess.Move, ...]:
        """One of `moves`, and the expected reply if there is one. Empty when out of book."""


def from_book(book: OpeningBook, request: Request) -> Result | None:
    if moves := book.choose(request.board, request.moves):
        return Result(lines=(Line(moves=moves, score=Score(centipawns=0)),), source="book")
    return None
