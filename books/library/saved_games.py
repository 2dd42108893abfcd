"""Games played at the terminal, which the library follows as they are resumed or taken back."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from plywise.books.library.schema import transaction
from plywise.engine.errors import FileError
from plywise.engine.storage.folders import data_folder

PREFIX = "play:"


def games_folder() -> Path:
    return data_folder() / "games"


def add_saved_games(database: sqlite3.Connection, tell: Callable[[str], object]) -> None:
    """Those whose files are new or have changed. A failure leaves the rest for next time."""
    marks = dict(database.execute("SELECT name, mark FROM sources"))
    try:
        for path in sorted(games_folder().glob("*.pgn")):
            status = path.stat()
            source, mark = PREFIX + ascii(path.name), f"{status.st_size} {status.st_mtime_ns}"
            if marks.get(source) != mark:
                _add(database, path, source, mark, tell)
    except (OSError, sqlite3.OperationalError) as error:
        tell(f"The latest games from the terminal could not be added: {error}.")


def _add(
    database: sqlite3.Connection, path: Path, source: str, mark: str, tell: Callable[[str], object]
) -> None:
    from plywise.books.library.rows import insert, record_of_tree
    from plywise.engine.files.pgn import PgnGame, read_games

    try:
        found = next(read_games(path))
        if not isinstance(found, PgnGame):
            raise FileError(str(found))
    except FileError as error:
        tell(f"Passed over a saved game: {error}")
        database.execute(
            "INSERT INTO sources VALUES (?1, ?2, NULL) ON CONFLICT (name) DO UPDATE SET mark = ?2",
            [source, mark],
        )
        return
    records = [record_of_tree(found.game)] if found.game.next() else []
    with transaction(database):
        row = database.execute("SELECT game FROM sources WHERE name = ?", [source]).fetchone()
        game = row and row[0]
        text = database.execute("SELECT pgn FROM texts WHERE game = ?", [game]).fetchone()
        if not (text and records and text[0] == records[0].pgn):
            database.execute("DELETE FROM games WHERE id = ?", [game])
            game = next(iter(insert(database, records)), None)
        database.execute("REPLACE INTO sources VALUES (?, ?, ?)", [source, mark, game])
