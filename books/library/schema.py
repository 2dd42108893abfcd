"""The library's tables, and the steps that bring an older file up to them."""

import contextlib
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

from plywise.engine.errors import FileError

APPLICATION_ID = int.from_bytes(b"Plyw")
PATIENCE = 120  # seconds that a command waits for another to finish one write

# `user_version` counts the steps that a file has taken. A released step never changes: add one.
MIGRATIONS: Sequence[Sequence[str]] = [
    [
        f"PRAGMA application_id = {APPLICATION_ID}",
        """CREATE TABLE games (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            fen TEXT,  -- NULL for the usual start
            moves BLOB NOT NULL,  -- 16 bits each, as Polyglot packs them; 0 passes
            white TEXT NOT NULL,
            black TEXT NOT NULL,
            white_rating INTEGER,
            black_rating INTEGER,
            result TEXT NOT NULL,
            date INTEGER NOT NULL,  -- YYYYMMDD, with zeros for what is not known
            time TEXT NOT NULL,
            round TEXT NOT NULL,
            eco TEXT NOT NULL,
            opening TEXT NOT NULL,
            chess960 INTEGER NOT NULL,
            digest BLOB NOT NULL,  -- of the players, the start and the moves
            UNIQUE (date, round, digest)
        )""",
        """CREATE TABLE texts (
            game INTEGER PRIMARY KEY REFERENCES games ON DELETE CASCADE,
            pgn TEXT NOT NULL
        )""",
        """CREATE TABLE analyses (
            game INTEGER PRIMARY KEY REFERENCES games ON DELETE CASCADE,
            nodes INTEGER NOT NULL,  -- for each position
            lines TEXT NOT NULL  -- JSON
        )""",
        """CREATE TABLE summaries (
            game INTEGER REFERENCES analyses ON DELETE CASCADE,
            color INTEGER,
            release TEXT NOT NULL,  -- that worked them out from the analysis
            facts TEXT NOT NULL,  -- JSON
            PRIMARY KEY (game, color)
        )""",
        "CREATE TABLE players (name TEXT PRIMARY KEY) WITHOUT ROWID",
        """CREATE TABLE sources (
            name TEXT PRIMARY KEY,  -- an account, a month of one, or a game saved by `play`
            mark TEXT NOT NULL,  -- how much of it has been added
            game INTEGER  -- that the saved game became
        )""",
    ],
    [
        """CREATE TABLE repertoire (
            id INTEGER PRIMARY KEY,  -- of a position's moves, the earliest is the main one
            color INTEGER NOT NULL,  -- whose repertoire: 1 for White
            fen TEXT NOT NULL,  -- before the move
            position TEXT NOT NULL,  -- the same as EPD, by which lines are joined
            move TEXT NOT NULL,  -- as in UCI
            child TEXT NOT NULL,  -- the position after it
            comment TEXT NOT NULL,
            UNIQUE (color, position, move)
        )""",
        """CREATE TABLE cards (
            key TEXT PRIMARY KEY,
            kind TEXT NOT NULL,
            content TEXT NOT NULL,  -- JSON: a mistake, which outlives its game
            stability REAL NOT NULL,  -- this and the next are FSRS's
            difficulty REAL NOT NULL,
            first_day TEXT NOT NULL,  -- YYYY-MM-DD, in local time
            last_day TEXT NOT NULL,
            due TEXT NOT NULL
        )""",
    ],
]


@contextlib.contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    """Keep all of the block's writes, or none. Within another, it is a part of that."""
    if database.in_transaction:
        yield
        return
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def migrate(database: sqlite3.Connection, path: Path) -> None:
    """Take every step that is left, in one transaction."""
    if _version_of(database, path) == len(MIGRATIONS):
        return
    from plywise.engine.files.outputs import locked

    with locked(path, PATIENCE):  # SQLite does not wait for its turn to change the journal's mode
        database.execute("PRAGMA journal_mode = WAL")
        with transaction(database):
            for step in MIGRATIONS[_version_of(database, path) :]:
                for statement in step:
                    database.execute(statement)
            database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _version_of(database: sqlite3.Connection, path: Path) -> int:
    version, application, tables = database.execute(
        """SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)
        FROM pragma_user_version, pragma_application_id"""
    ).fetchone()
    if (version or tables) and application != APPLICATION_ID:
        raise FileError(f"{path} is another program's database, not a library")
    if version > len(MIGRATIONS):
        raise FileError(f"{path} was written by a newer Plywise")
    return int(version)
