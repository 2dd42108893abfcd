"""How one player in the library opens, and how strong they are, for a sparring partner."""

import random
import statistics
from collections.abc import Callable

import chess

from plywise.books.library.filters import GameFilter
from plywise.books.library.store import GameLibrary, open_library
from plywise.books.library.tree import LibraryTree

OPENING_PLIES = 30
MOST_GAMES, RATED_GAMES = 2000, 10  # the latest: people change their openings, and their strength


class Imitation:
    """Raises `PlywiseError` if `name` fits nobody, or several people."""

    def __init__(self, library: GameLibrary, name: str, tell: Callable[[str], object]) -> None:
        names = library.names_of([name], tell)
        games = list(library.games(GameFilter(names=names)).first(MOST_GAMES))
        ratings = [
            rating
            for game in games
            for color in chess.COLORS
            if game.player(color) in names and (rating := game.rating(color))
        ]
        self.name = max(sorted(names), key=len)
        self.rating = round(statistics.median(ratings[:RATED_GAMES])) if ratings else None
        self._ids = {
            color: tuple(game.id for game in games if game.player(color) in names)
            for color in chess.COLORS
        }

    def games_with(self, color: chess.Color) -> int:
        return len(self._ids[color])

    def move(self, board: chess.Board, chance: random.Random) -> chess.Move | None:
        """One that they played here, by any move order, as often as they did."""
        if board.ply() >= OPENING_PLIES:
            return None
        with open_library() as library:
            played = LibraryTree(library, GameFilter(ids=self._ids[board.turn])).moves(board)
        return chance.choices(played, [each.games for each in played])[0].move if played else None
