"""Making a book from games."""

import contextlib
import itertools
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import chess
import chess.pgn

from plywise.books.polyglot import KEYS, Entries, key_of, packed
from plywise.engine.errors import FileError
from plywise.engine.files.pgn import read_games
from plywise.engine.files.records import Unreadable
from plywise.engine.files.text import OnProgress

WIN, DRAW, LOSS = range(3)
OUTCOMES = {
    "1-0": {chess.WHITE: WIN, chess.BLACK: LOSS},
    "0-1": {chess.WHITE: LOSS, chess.BLACK: WIN},
}
RATING_TAGS = {chess.WHITE: "WhiteElo", chess.BLACK: "BlackElo"}
LONGEST_RATING = 5
KEY_OFFSET = KEYS // 2  # SQLite's integers are signed


@dataclass(frozen=True, kw_only=True)
class Recipe:
    plies: int
    least_games: int = 1
    least_rating: int = 0
    points: tuple[int, int, int] = (2, 1, 0)
    """What a move earns from a win, a draw and a loss. An unfinished game counts as a draw."""
    colors: tuple[chess.Color, ...] = tuple(chess.COLORS)


class MoveCounts:
    """How the moves of many games have fared.

    Most moves are too rare for the book, so the counts lie in a temporary file, not in memory.
    """

    def __init__(self, recipe: Recipe) -> None:
        self.used = self.skipped = 0
        self._recipe = recipe
        self._database = sqlite3.connect("")
        self._database.execute(
            "CREATE TABLE moves (key, move, games, points, PRIMARY KEY (key, move)) WITHOUT ROWID"
        )

    def add_file(
        self, path: Path, on_skip: Callable[[Unreadable], object], on_progress: OnProgress | None
    ) -> None:
        for item in read_games(path, on_progress, plies=self._recipe.plies):
            if not isinstance(item, Unreadable):
                if not (reason := self._add_game(item.game)):
                    self.used += 1
                    continue
                item = Unreadable(path, item.line, reason, item.number)
            self.skipped += 1
            on_skip(item)

    def entries(self) -> Entries:
        with _naming_errors():
            rows = self._database.execute(
                "SELECT key, move, points FROM moves WHERE games >= ? AND points ORDER BY key",
                [self._recipe.least_games],
            )
            for key, moves in itertools.groupby(rows, lambda row: row[0]):
                yield key + KEY_OFFSET, {move: points for _, move, points in moves}

    def close(self) -> None:
        self._database.close()

    def _add_game(self, game: chess.pgn.Game) -> str | None:
        """Count a game's moves, or say why not."""
        recipe, board = self._recipe, game.board()
        if not game.variations:
            return "it has no moves"
        if board.ply() >= recipe.plies:
            return f"it starts at move {board.fullmove_number}, past the book's depth"
        colors = [each for each in recipe.colors if _rating(game, each) >= recipe.least_rating]
        if not colors:
            who = "neither player is" if recipe.colors[1:] else "the player is not"
            return f"{who} rated {recipe.least_rating} or more"
        outcomes = OUTCOMES.get(game.headers["Result"], {})
        earned = {}  # a move counts once, however often the game repeats it
        for move in itertools.takewhile(bool, game.mainline_moves()):
            if board.ply() < recipe.plies and board.turn in colors:
                points = recipe.points[outcomes.get(board.turn, DRAW)]
                earned[key_of(board) - KEY_OFFSET, packed(board, move)] = points
            board.push(move)
        with _naming_errors():
            self._database.executemany(
                "INSERT INTO moves VALUES (?, ?, 1, ?) ON CONFLICT (key, move) "
                "DO UPDATE SET games = games + 1, points = points + excluded.points",
                [(*place, points) for place, points in earned.items()],
            )
        return None if earned else "it has no move that counts before its end or a null move"


def _rating(game: chess.pgn.Game, color: chess.Color) -> int:
    text = game.headers.get(RATING_TAGS[color], "").strip().rstrip("?")
    return int(text) if text.isdecimal() and len(text) <= LONGEST_RATING else 0


@contextlib.contextmanager
def _naming_errors() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise FileError(f"cannot keep the counts in a temporary file: {error}") from error
