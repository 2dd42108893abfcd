"""Polyglot opening books. The names in `__all__` are public."""

from plywise.books.polyglot import Book, BookMove
from plywise.books.with_engine import engine_with_book

__all__ = ["Book", "BookMove", "engine_with_book"]
