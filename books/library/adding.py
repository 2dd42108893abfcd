"""Adding the games of a file, in batches that are each kept whole or not at all."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import chess

from plywise.books.library.games import BYTES_PER_MOVE
from plywise.books.library.rows import GameRecord, insert, record_from
from plywise.books.library.store import GameLibrary
from plywise.books.opening_names import DEEPEST_PLY, OpeningName, named_positions
from plywise.engine.files.pgn.main_lines.reading import RESULTS, MainLines, read_whole_games
from plywise.engine.files.polyglot_keys import key_of
from plywise.engine.files.records import Unreadable
from plywise.engine.files.text import OnProgress, TextFile

BATCH = 2**22  # characters of PGN to a transaction


@dataclass
class AddedGames:
    new: int = 0
    known: int = 0
    unreadable: int = 0


def add_file(
    library: GameLibrary,
    file: TextFile,
    counts: AddedGames,
    tell: Callable[[str], object],
    on_progress: OnProgress = lambda _: None,
) -> None:
    """What was read is kept and counted, however this ends."""
    waiting: list[GameRecord] = []

    def keep() -> None:
        batch, waiting[:] = waiting[:], []
        with library.transaction():
            new = len(insert(library.database, batch))
        counts.new, counts.known = counts.new + new, counts.known + len(batch) - new

    try:
        for lines in read_whole_games(file):
            for remark in lines.remarks:
                counts.unreadable += isinstance(remark, Unreadable)
                tell(f"Skipped {remark}" if isinstance(remark, Unreadable) else str(remark))
            waiting += _records(lines)
            if sum(len(record.pgn) for record in waiting) >= BATCH:
                keep()
            on_progress(lines.bytes_read)
    finally:
        if waiting:
            keep()


def _records(lines: MainLines) -> Iterator[GameRecord]:
    codes, keys, names = lines.moves["move"].astype("<u2").tobytes(), lines.moves["key"], _names()
    start = 0
    rows = lines.games[["result", "moves", "last_key"]].tolist()
    for game, (result, plies, last_key) in zip(lines.whole_games, rows, strict=True):
        moves = codes[start * BYTES_PER_MOVE : (start + plies) * BYTES_PER_MOVE]
        early = [*keys[start : start + min(plies, DEEPEST_PLY + 1)].tolist(), last_key % 2**64]
        named = [key for key in early[: DEEPEST_PLY + 1] if key in names]
        yield record_from(game, RESULTS[result], moves, names[named[-1]] if named else None)
        start += plies


@functools.cache
def _names() -> dict[int, OpeningName]:
    return {key_of(chess.Board(epd)): name for epd, name in named_positions().items()}
