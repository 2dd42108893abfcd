"""Opening the library, and reading its games."""

import contextlib
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from plywise.books.library import schema
from plywise.books.library.filters import GameFilter
from plywise.books.library.games import StoredGame
from plywise.books.library.saved_games import add_saved_games
from plywise.books.profile import Profile
from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.storage.folders import data_folder

if TYPE_CHECKING:
    import chess.pgn

EVERY_GAME = GameFilter()

# Even a reader writes an index of the log. A read-only one can keep that in memory.
_NO_ROOM_FOR_THE_INDEX = (sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMSIZE)
_COLUMNS = ", ".join(f"games.{name}" for name in StoredGame._fields[:-1])


class GameLibrary:
    """Other tables are added by a step in `schema.MIGRATIONS`, and reached through `database`."""

    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self.database, self.path = database, path

    def refuse_as_output(self, path: Path) -> None:
        """Even with `--force`. SQLite keeps two more files beside the library while it is open."""
        from plywise.engine.files.outputs import is_among

        if is_among(path, [f"{self.path}{end}" for end in ("", "-wal", "-shm")]):
            raise FileError(f"{path} is the library itself")

    def transaction(self) -> contextlib.AbstractContextManager[None]:
        """Keep it short: other commands wait to write."""
        return schema.transaction(self.database)

    def games(self, wanted: GameFilter = EVERY_GAME, *, oldest_first: bool = False) -> "Found":
        """The latest first."""
        return Found(self.database, wanted, oldest_first)

    def pgn(self, game: int) -> str:
        """With its comments and variations, and a blank line after it."""
        row = self.database.execute("SELECT pgn FROM texts WHERE game = ?", [game]).fetchone()
        if not row:
            raise PlywiseError(f"the library has no game {game}")
        return str(row[0])

    def read(self, game: int) -> "chess.pgn.Game":
        from plywise.engine.files.pgn.reading import PgnGame, record_of
        from plywise.engine.files.pgn.scanner import scan_games

        record = record_of(next(scan_games(self.pgn(game).split("\n"))), self.path, game, None)
        if not isinstance(record, PgnGame):
            raise FileError(str(record))
        return record.game

    def remove(self, games: Sequence[int]) -> None:
        """With their analysis. All of them, or none."""
        with self.transaction():
            self.database.executemany("DELETE FROM games WHERE id = ?", zip(games))
            self.database.execute(
                """DELETE FROM players WHERE name NOT IN
                    (SELECT white FROM games UNION SELECT black FROM games)"""
            )

    def players(self) -> list[str]:
        return [name for (name,) in self.database.execute("SELECT name FROM players")]

    def names_of(
        self, player: Sequence[str] | Profile, tell: Callable[[str], object] = lambda _: None
    ) -> frozenset[str]:
        """The tags that name this player. Raises `PlywiseError` if a typed name fits none."""
        from plywise.engine.files.pgn.players import player_among

        if isinstance(player, Profile):
            return player.names_among(self.players())
        return player_among(self.players(), player, "the library has", tell)

    def mark(self, source: str) -> str | None:
        """How much of an account has been fetched, in the site's own terms."""
        row = self.database.execute("SELECT mark FROM sources WHERE name = ?", [source]).fetchone()
        return row[0] if row else None

    def set_mark(self, source: str, mark: str) -> None:
        self.database.execute("REPLACE INTO sources VALUES (?, ?, NULL)", [source, mark])


class Found:
    """The games that pass a filter. They are read as they are asked for."""

    def __init__(
        self, database: sqlite3.Connection, wanted: GameFilter, oldest_first: bool
    ) -> None:
        self._database = database
        self._order = (
            "date, time, games.id" if oldest_first else "date DESC, time DESC, games.id DESC"
        )
        self._values: dict[str, Any]
        if wanted.fen or wanted.material:
            from plywise.books.library.searching import first_plies

            pairs = (f'"{game}":{ply}' for game, ply in first_plies(database, wanted))
            self._values, self._ply = {"hits": "{" + ",".join(pairs) + "}"}, "hit.value"
            self._source = "json_each(:hits) AS hit CROSS JOIN games ON games.id = hit.key"
        else:
            condition, self._values = wanted.as_sql()
            self._source, self._ply = f"games WHERE {condition}", "NULL"

    def count(self) -> int:
        query = f"SELECT count(*) FROM {self._source}"
        return int(self._database.execute(query, self._values).fetchone()[0])

    def first(self, limit: int | None) -> Iterator[StoredGame]:
        query = f"SELECT {_COLUMNS}, {self._ply} FROM {self._source} ORDER BY {self._order}"
        values = {**self._values, "limit": -1 if limit is None else limit}
        return map(StoredGame._make, self._database.execute(f"{query} LIMIT :limit", values))

    def __iter__(self) -> Iterator[StoredGame]:
        return self.first(None)


def library_path() -> Path:
    return data_folder() / "library.sqlite"


@contextlib.contextmanager
def open_library(tell: Callable[[str], object] = lambda _: None) -> Iterator[GameLibrary]:
    """Create or migrate the file, and bring in the games that were played at the terminal.

    Whatever SQLite raises in the block becomes a `FileError`.
    """
    path = library_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.ExitStack() as stack:
            try:
                database = stack.enter_context(_migrated(path))
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode not in _NO_ROOM_FOR_THE_INDEX:
                    raise
                database = stack.enter_context(_migrated(path, "mode=ro&readonly_shm=1"))
            database.execute("PRAGMA foreign_keys = ON")
            add_saved_games(database, tell)
            yield GameLibrary(database, path)
    except sqlite3.DatabaseError as error:
        if type(error) not in (sqlite3.OperationalError, sqlite3.DatabaseError):
            raise  # a fault of the program, not of the file or the disk
        hint = ". Is the disk full?" if re.search("I/O|readonly", str(error)) else ""
        raise FileError(f"cannot use the library {path}: {error}{hint}") from error


@contextlib.contextmanager
def _migrated(path: Path, query: str = "") -> Iterator[sqlite3.Connection]:
    address = f"{path.absolute().as_uri()}?{query}" if query else path
    connection = sqlite3.connect(
        address, schema.PATIENCE, isolation_level=None, check_same_thread=False, uri=bool(query)
    )
    with contextlib.closing(connection) as database:
        schema.migrate(database, path)
        yield database
