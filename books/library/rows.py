"""From the PGN reader's games to the library's rows."""

import functools
import hashlib
import sqlite3
import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

import chess
import numpy as np

from plywise.books.opening_names import OpeningName, opening_name
from plywise.engine.files.pgn.main_lines.texts import WholeGame, whole_game
from plywise.engine.files.pgn.main_lines.trees import every_row
from plywise.engine.files.pgn.tags import rating_from
from plywise.engine.files.pgn.writing import standard_date
from plywise.engine.files.text import one_line

DIGEST_BYTES = 12
UNNAMED = OpeningName("", "")


class GameRecord(NamedTuple):
    columns: tuple[Any, ...]  # of `games`, but for its id
    players: tuple[str, str]
    pgn: str


def record_from(
    game: WholeGame, result: str, moves: bytes, opening: OpeningName | None
) -> GameRecord:
    tags = game.tags
    white, black = (_name(tags.get(side, "")) for side in ("white", "black"))
    fen, is_chess960 = None, False
    if "fen" in tags or tags.get("variant", "standard").lower() != "standard":
        start = chess.pgn.Headers(
            {name: tags[name.lower()] for name in ("FEN", "Variant") if name.lower() in tags}
        ).board()
        fen = None if start.fen() == chess.STARTING_FEN else start.fen()
        is_chess960 = start.chess960
    round_ = tags.get("round", "").strip().strip("?-")
    identity = "\n".join([white, black, fen or "", ""]).encode() + moves
    columns = (
        *(fen, moves, white, black),
        *(rating_from(tags.get(name, "")) for name in ("whiteelo", "blackelo")),
        result,
        _date(tags.get("date", "")) or _date(tags.get("utcdate", "")),
        tags.get("utctime") or tags.get("time", ""),
        round_,
        *(opening or UNNAMED),
        is_chess960,
        hashlib.blake2b(identity, digest_size=DIGEST_BYTES).digest(),
    )
    return GameRecord(columns, (white, black), game.pgn)


def record_of_tree(game: chess.pgn.Game) -> GameRecord:
    moves = np.array([move for _, move, _ in every_row(game)], "<u2").tobytes()
    opening = opening_name(game.end().board())
    return record_from(whole_game(game), game.headers["Result"], moves, opening)


def insert(database: sqlite3.Connection, records: Iterable[GameRecord]) -> list[int]:
    """The ids of those that were not there yet. Call it within a transaction."""
    cursor, texts, players = database.cursor(), [], set[str]()
    for record in records:
        # Unlike OR IGNORE, this uses up no id.
        cursor.execute(
            """INSERT INTO games (fen, moves, white, black, white_rating, black_rating, result,
                date, time, round, eco, opening, chess960, digest)
            SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14 WHERE NOT EXISTS
                (SELECT 1 FROM games WHERE date = ?8 AND round = ?10 AND digest = ?14)""",
            record.columns,
        )
        if cursor.rowcount and cursor.lastrowid:
            texts.append((cursor.lastrowid, record.pgn))
            players.update(record.players)
    cursor.executemany("INSERT INTO texts VALUES (?, ?)", texts)
    cursor.executemany("INSERT OR IGNORE INTO players VALUES (?)", zip(sorted(players)))
    return [game for game, _ in texts]


@functools.lru_cache(maxsize=2**12)
def _name(tag: str) -> str:
    return unicodedata.normalize("NFC", one_line(tag)) or "?"


@functools.lru_cache(maxsize=2**12)
def _date(tag: str) -> int:
    year, month, day = (standard_date(tag.strip()) or "?.?.?").split(".")
    known = [int(part) if part.isdecimal() else 0 for part in (year, month, day)]
    return known[0] and known[0] * 10_000 + known[1] * 100 + known[2]
