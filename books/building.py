"""Making a book from games."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from plywise.books import sorted_runs
from plywise.books.checkpoint import BuildCheckpoint, ReadingProgress, UnsoundCountsError
from plywise.books.polyglot import ENTRY_FIELDS, HEAVIEST, PACKED_MOVES
from plywise.engine.files.pgn.main_lines.reading import MainLines, Repertoires, read_main_lines
from plywise.engine.files.records import Remark, Unreadable
from plywise.engine.files.resuming import identity_of
from plywise.engine.files.text import TextFile
from plywise.engine.storage.unpacking import TruncatedError

COUNT = np.dtype([("key", "<u8"), ("move", "<u2"), ("games", "<u4"), ("points", "<u8")])
RATINGS = {chess.WHITE: "white_rating", chess.BLACK: "black_rating"}
FLAGS = {
    "plies": "depth",
    "least_games": "min-games",
    "least_rating": "min-rating",
    "points": "weights",
}
MOST_NAMED = 100  # of the games that the settings leave out, which may be millions


@dataclass(frozen=True, kw_only=True)
class BuildSettings:
    plies: int
    least_games: int = 1
    least_rating: int = 0
    points: tuple[int, int, int] = (2, 1, 0)
    """What a move earns from a win, a draw and a loss. An unfinished game counts as a draw."""
    colors: tuple[chess.Color, ...] = tuple(chess.COLORS)
    repertoires: Repertoires | None = None


class MoveCounts:
    """How the moves of many games have fared.

    Most moves are too rare for the book, so the counts lie in a file beside it, not in memory.
    A later build from the same files with the same settings goes on from the last `save`.
    """

    def __init__(self, files: Sequence[TextFile], settings: BuildSettings, book: Path) -> None:
        self._files, self._settings, self._named = files, settings, 0
        terms = {**dataclasses.asdict(settings), "input": list(map(_identity_of, files))}
        self.terms = {FLAGS.get(name, name): value for name, value in terms.items()}
        # Rare moves are left out only at the end, so the counts serve any limit.
        counted = {name: value for name, value in self.terms.items() if name != "min-games"}
        can_repeat = all(file.size is not None for file in files)
        self._stored = BuildCheckpoint(book, counted, can_repeat)
        # Each step is one item, so Ctrl-C finds the rows and the place consistent.
        self._steps = [(np.empty(0, COUNT), ReadingProgress())]

    def resume(self, force: bool, tell: Callable[[str], object]) -> None:
        try:
            self._steps = [(np.empty(0, COUNT), self._stored.resume(force))]
        except UnsoundCountsError as error:
            tell(f"{error}, so the games are read again.")

    @property
    def reached(self) -> ReadingProgress:
        return self._steps[-1][1]

    def read(self, tell: Callable[[str], object]) -> Iterator[int]:
        """Count the games that are left. After each step, yields how many bytes are read."""
        before = sum(file.size or 0 for file in self._files[: self.reached.file])
        plies, repertoires = self._settings.plies, self._settings.repertoires
        for index, file in list(enumerate(self._files))[self.reached.file :]:
            skip = self.reached.games if index == self.reached.file else 0
            try:
                for lines in read_main_lines(file, plies, skip, repertoires=repertoires):
                    if lines.games_read > skip:
                        self._add(index, lines, tell)
                    yield before + lines.bytes_read
            except TruncatedError as error:  # as the first gigabyte of a large download is
                tell(f"{error} to its end. The games before the break are used")
            before += file.size or 0

    def save(self) -> None:
        if len(self._steps) > 1:
            # Taken first: a save that is interrupted must not add these rows a second time.
            steps, self._steps = self._steps, [(np.empty(0, COUNT), self.reached)]
            self._stored.add(np.concatenate([rows for rows, _ in steps]), self.reached)

    def entries(self) -> Iterator[bytes]:
        """The book, in pieces. Call `save` first."""
        runs = self._stored.runs
        for rows in sorted_runs.merged(self._stored.counts, runs, COUNT) if runs else ():
            wanted = rows[(rows["games"] >= self._settings.least_games) & (rows["points"] > 0)]
            if len(wanted):
                yield _as_entries(wanted).tobytes()

    def discard(self) -> None:
        self._stored.discard()

    def _add(self, file: int, lines: MainLines, tell: Callable[[str], object]) -> None:
        settings, games, moves = self._settings, lines.games, lines.moves
        win, draw, loss = settings.points
        # For each game, and for White and Black as a ply's parity tells them.
        points = np.array([[win, loss], [draw, draw], [loss, win], [draw, draw]])[games["result"]]
        counts = np.column_stack([self._qualifies(games, color) for color in chess.COLORS])
        game, side = lines.per_move(np.arange(len(games))), moves["ply"] % 2
        kept = np.flatnonzero(counts[game, side])
        rows = np.ones(len(kept), COUNT)
        rows["key"], rows["move"] = moves["key"][kept], moves["move"][kept]
        rows["points"] = points[game, side][kept]

        unused = games[np.bincount(game[kept], minlength=len(games)) == 0]
        remarks, path = list(lines.remarks), self._files[file].path
        for each in unused[: MOST_NAMED - self._named]:
            remarks.append(Unreadable(path, each["line"], self._why_not(each), each["number"]))
            self._named += 1
        _tell_of(remarks, tell)
        left_out = len(unused) + sum(isinstance(each, Unreadable) for each in lines.remarks)
        used, skipped = (
            self.reached.used + len(games) - len(unused),
            self.reached.skipped + left_out,
        )
        annotated = self.reached.annotated + int(games["has_variations"].sum())
        self._steps.append(
            (rows, ReadingProgress(file, lines.games_read, used, skipped, annotated))
        )
        if sum(len(rows) for rows, _ in self._steps) >= sorted_runs.ROWS_IN_MEMORY:
            self.save()

    def _qualifies(self, games: Any, color: chess.Color) -> Any:
        return (games[RATINGS[color]] >= self._settings.least_rating) & (
            color in self._settings.colors
        )

    def _why_not(self, game: Any) -> str:
        settings = self._settings
        if game["first_ply"] >= settings.plies:
            return f"it starts at move {game['first_ply'] // 2 + 1}, past the book's depth"
        if not game["moves"]:
            return "it has no moves"
        if not any(self._qualifies(game, color) for color in chess.COLORS):
            who = "neither player is" if settings.colors[1:] else "the player is not"
            return f"{who} rated {settings.least_rating} or more"
        return "it has no move that counts before its end or a null move"


def _tell_of(remarks: list[Remark], tell: Callable[[str], object]) -> None:
    for remark in sorted(remarks, key=lambda each: each.line):
        tell(f"Skipped {remark}" if isinstance(remark, Unreadable) else str(remark))


def _identity_of(file: TextFile) -> object:
    return f"{identity_of(file.path)} {file.encoding or ''}".strip()


def _as_entries(rows: NDArray[Any]) -> NDArray[Any]:
    """Heaviest first. A position's weights are scaled down together if one is too large."""
    keys, points = rows["key"], rows["points"].astype(np.float64)
    is_first = sorted_runs.changes(keys)
    position = np.cumsum(is_first) - 1
    most = np.maximum.reduceat(points, np.flatnonzero(is_first)).clip(min=HEAVIEST)
    weights = np.rint(points * (HEAVIEST / most)[position]).clip(min=1).astype(np.int64)
    order = np.argsort((position * (HEAVIEST + 1) - weights) * PACKED_MOVES + rows["move"])
    entries = np.zeros(len(rows), ENTRY_FIELDS)
    entries["key"], entries["move"], entries["weight"] = keys, rows["move"][order], weights[order]
    return entries
