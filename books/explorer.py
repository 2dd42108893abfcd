"""How often each move was played in a file of games, by whom, and how it fared."""

import bisect
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import chess
import numpy as np
from numpy.typing import NDArray

from plywise.books import sorted_runs
from plywise.engine.files.pgn.main_lines.reading import MainLines, read_main_lines
from plywise.engine.files.polyglot_keys import key_of, packed
from plywise.engine.files.records import Unreadable
from plywise.engine.files.text import TextFile
from plywise.engine.storage.atomic import writing
from plywise.engine.storage.unpacking import TruncatedError

OUTCOMES = ("white_wins", "draws", "black_wins", "unfinished")  # in the order of a game's `result`
ROW = np.dtype(
    [("key", "<u8"), ("move", "<u2"), ("ratings", "<u8"), ("rated", "<u4"), ("too_deep", "<u4")]
    + [(outcome, "<u4") for outcome in OUTCOMES]
)
RATINGS = {chess.WHITE: "white_rating", chess.BLACK: "black_rating"}


@dataclass(frozen=True)
class PlayedMove:
    move: chess.Move
    white_wins: int
    draws: int
    black_wins: int
    unfinished: int
    rating: int | None
    """On average: of those who made the move or, in one player's tree, of the opponents."""

    @property
    def games(self) -> int:
        return self.white_wins + self.draws + self.black_wins + self.unfinished


class ExploredTree(Protocol):
    """What the explorer asks of a file's tree, or of the library's."""

    plies: int
    is_cut: bool

    def moves(self, board: chess.Board) -> list[PlayedMove]: ...

    def games_past_the_depth(self, board: chess.Board) -> int: ...


class OpeningTree:
    """Counts by position, so transpositions join. They lie in files at `path`, not in memory."""

    def __init__(self, path: Path, plies: int) -> None:
        self.games, self.plies = 0, plies
        self.is_cut = False  # some game goes on past `plies`
        self._path, self._runs_path = path, path.with_suffix(".runs")
        self._waiting: list[NDArray[Any]] = []
        self._runs: list[int] = []
        self._length = 0

    def add(self, lines: MainLines, chosen: NDArray[np.bool_], player: chess.Color | None) -> None:
        """The games that are `chosen`, in which `player`'s side is the one that is explored."""
        games, moves = lines.games, lines.moves
        white, black = (lines.per_move(games[RATINGS[color]]) for color in chess.COLORS)
        is_whites = moves["ply"] % 2 == 0 if player is None else player == chess.BLACK
        rows, results = np.zeros(len(moves), ROW), lines.per_move(games["result"])
        rows["key"], rows["move"] = moves["key"], moves["move"]
        rows["too_deep"] = too_deep = moves["ply"] >= self.plies
        rows["ratings"] = np.where(is_whites, white, black) * ~too_deep
        rows["rated"] = rows["ratings"] > 0
        for result, outcome in enumerate(OUTCOMES):
            rows[outcome] = (results == result) & ~too_deep
        self.games += int(chosen.sum())
        self._waiting.append(rows[lines.per_move(chosen)])
        self.is_cut |= bool(self._waiting[-1]["too_deep"].any())
        if sum(map(len, self._waiting)) >= sorted_runs.ROWS_IN_MEMORY:
            self._write_run()

    def finish(self) -> None:
        self._write_run()
        with writing(self._path), self._path.open("wb") as file:
            for rows in sorted_runs.merged(self._runs_path, self._runs, ROW):
                file.write(rows.tobytes())
                self._length += len(rows)
        self._runs_path.unlink()

    def moves(self, board: chess.Board) -> list[PlayedMove]:
        """The most played first."""
        legal = {packed(board, move): move for move in board.legal_moves}
        rows = (row for row in self._rows(board) if row["move"] in legal)
        moves = (_played(legal[row["move"]], row) for row in rows)
        return sorted((m for m in moves if m.games), key=lambda m: (-m.games, m.move.uci()))

    def games_past_the_depth(self, board: chess.Board) -> int:
        """Those that go on from here with the first move that is not counted."""
        return sum(int(row["too_deep"]) for row in self._rows(board))

    def _rows(self, board: chess.Board) -> list[Any]:
        key = key_of(board)
        with self._path.open("rb") as file:

            def row_at(index: int) -> Any:
                file.seek(index * ROW.itemsize)
                return np.frombuffer(file.read(ROW.itemsize), ROW)[0]

            start, end = (
                bisect.bisect_left(range(self._length), each, key=lambda n: int(row_at(n)["key"]))
                for each in (key, key + 1)
            )
            return list(map(row_at, range(start, end)))

    def _write_run(self) -> None:
        rows, self._waiting = np.concatenate([np.empty(0, ROW), *self._waiting]), []
        self._runs = sorted_runs.write_run(self._runs_path, self._runs, rows)


def count_games(
    file: TextFile,
    trees: dict[chess.Color | None, OpeningTree],
    player: Collection[str],
    tell: Callable[[str], object],
) -> Iterator[int]:
    """Add every game to the tree of None, and those of `player`'s names to that of their colour.

    After each step, yields how many bytes are read.
    """
    plies, annotated = max(tree.plies for tree in trees.values()), 0
    try:
        # One ply more shows which games go on.
        for lines in read_main_lines(file, plies + 1, with_names=bool(player)):
            annotated += int(lines.games["has_variations"].sum())
            for remark in lines.remarks:
                tell(f"Skipped {remark}" if isinstance(remark, Unreadable) else str(remark))
            for color, tree in trees.items():
                chosen = np.ones(len(lines.games), bool)
                if color is not None:
                    chosen[:] = [names[not color] in player for names in lines.names]
                tree.add(lines, chosen, color)
            yield lines.bytes_read
    except TruncatedError as error:
        tell(f"{error} to its end. The games before the break are used")
    if annotated:
        tell(f"Only main lines are counted. Games with variations: {annotated:,}.")


def _played(move: chess.Move, row: Any) -> PlayedMove:
    rating = round(row["ratings"] / row["rated"]) if row["rated"] else None
    white_wins, draws, black_wins, unfinished = (int(row[outcome]) for outcome in OUTCOMES)
    return PlayedMove(move, white_wins, draws, black_wins, unfinished, rating)
