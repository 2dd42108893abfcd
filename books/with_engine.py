"""An engine that plays from an opening book."""

from typing import TYPE_CHECKING, Any

from plywise.books.choosing import BookChooser

if TYPE_CHECKING:
    from plywise.engine.engine import Engine


def engine_with_book(*, own_book: bool = True, **arguments: Any) -> "Engine":
    """An `Engine` whose `play` follows the book settings. It takes the arguments of `Engine`.

    >>> import chess, plywise.engine
    >>> engine = engine_with_book(hash_mb=1)
    >>> engine.play(chess.Board(), plywise.engine.Limits(depth=1)).source
    'book'
    """
    from plywise.engine.engine import Engine  # too slow to import before a handshake

    return Engine(book=BookChooser(), own_book=own_book, **arguments)
