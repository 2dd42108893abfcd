"""Choosing a move from a book, as the engine's settings ask."""

import random
from collections.abc import Callable, Sequence

import chess

from plywise.books.polyglot import Book, BookMove
from plywise.engine.errors import FileError
from plywise.engine.files.text import one_line
from plywise.engine.settings import RANGES, Settings

FULL_VARIETY = RANGES["book_variety"][1]


class BookChooser:
    """The `OpeningBook` of one engine. A book that fails is reported once and put aside."""

    def __init__(self) -> None:
        self._settings = Settings(own_book=False)
        self._warn: Callable[[str], object] = lambda _: None
        self._book: Book | None = None
        self._chance = random.Random()

    def configure(self, settings: Settings, warn: Callable[[str], object]) -> None:
        old, self._settings, self._warn = self._settings, settings, warn
        if settings.book_seed != old.book_seed:
            self._chance.seed(settings.book_seed or None)
        if (settings.own_book, settings.book_file) != (old.own_book, old.book_file):
            try:
                self._book = Book(settings.book_file) if settings.own_book else None
            except FileError as error:
                self._put_aside(error)

    def choose(self, board: chess.Board, moves: Sequence[chess.Move]) -> tuple[chess.Move, ...]:
        if board.ply() >= self._settings.book_depth:
            return ()
        offered = [each for each in self._moves(board) if each.move in moves]
        candidates = [each for each in offered if not _repeats(board, each.move)]
        if not candidates:
            return ()
        move = self._pick(candidates)
        after = board.copy(stack=False)
        after.push(move)
        return (move, *(reply.move for reply in self._moves(after)[:1]))

    def _pick(self, candidates: list[BookMove]) -> chess.Move:
        best, variety = candidates[0], self._settings.book_variety
        if not variety:
            return best.move
        odds = [(each.weight / best.weight) ** (FULL_VARIETY / variety) for each in candidates]
        return self._chance.choices(candidates, odds)[0].move

    def _moves(self, board: chess.Board) -> list[BookMove]:
        try:
            return self._book.moves(board) if self._book else []
        except FileError as error:
            self._put_aside(error)
            return []

    def _put_aside(self, error: FileError) -> None:
        self._book = None
        self._warn(one_line(f"{error}; playing without a book"))


def _repeats(board: chess.Board, move: chess.Move) -> bool:
    """Whether `move` returns to an earlier position, or lets the opponent claim a repetition."""
    after = board.copy()
    after.push(move)
    return after.is_repetition(2) or after.can_claim_threefold_repetition()
