"""The tables that a user has, opened as positions come to need them."""

import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path

import chess
import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.pieces import BLACK, NO_PIECE, WHITE
from plywise.engine.endgame.dtm.endings import Endgame, endings_within, men_besides_kings
from plywise.engine.endgame.dtm.probing import MOST_MEN, look_up, no_tables
from plywise.engine.endgame.dtm.storage import (
    SHIPPED_FOLDER,
    SHIPPED_MEN,
    default_folder,
    fill_slot,
    path_of,
    read_table,
)
from plywise.engine.endgame.dtm.values import DRAW, UNKNOWN, Value, one_ply_earlier
from plywise.engine.errors import FileError
from plywise.engine.storage.container import release_pages

Warn = Callable[[str], object]

SECONDS_BETWEEN_TRIMS = 0.5
REMEMBERED_MOVES = 10_000  # so that a line found for one move or depth is free for the next


def never() -> bool:
    return False


def _last_change(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except (OSError, ValueError):
        return None


class Library:
    """Looks in `folders`, then in the user's data folder, then among the shipped tables."""

    def __init__(self, folders: Sequence[Path], warn: Warn) -> None:
        self.tables = no_tables()
        self._folders = [*dict.fromkeys([*folders, default_folder()])]
        self._warn = warn
        self._damaged: set[tuple[Path, int | None]] = set()
        self._sought: set[Endgame] = set()
        self._folder_changes: list[int | None] = []
        self._open_values: list[NDArray[np.int8]] = []
        self._best_moves: dict[Hashable, chess.Move] = {}
        self._last_trimmed = time.monotonic()

    def has(self, ending: Endgame) -> bool:
        return self.tables.slots[ending.slot].is_filled

    def open_for(self, board: chess.Board, is_late: Callable[[], bool] = never) -> None:
        """Open the tables that play from `board` can reach, as far as there is time."""
        reachable = endings_within([piece for piece, _ in men_besides_kings(board)])
        # With the most pawns comes the board's own ending, or those nearest to it.
        self.open(sorted(reachable, key=lambda e: (e.men, -e.pawns)), is_late)

    def open(self, endings: Iterable[Endgame], is_late: Callable[[], bool] = never) -> None:
        # This runs before every move, so a table is sought again only if a folder has changed.
        changes = [_last_change(folder) for folder in self._folders]
        if changes != self._folder_changes:
            self._folder_changes, self._sought = changes, set()
        for ending in endings:
            # The small tables take no time to speak of.
            if ending not in self._sought and (ending.men <= SHIPPED_MEN or not is_late()):
                self._sought.add(ending)
                if not self.has(ending):
                    self._open(ending)

    def _open(self, ending: Endgame) -> None:
        shipped = [SHIPPED_FOLDER] if ending.men <= SHIPPED_MEN else []
        for folder in (*self._folders, *shipped):
            changed = _last_change(path_of(ending, folder))
            edition = (path_of(ending, folder), changed)
            if changed is None or edition in self._damaged:
                continue
            try:
                self._open_values.append(read_table(ending, folder))
                fill_slot(self.tables, ending, self._open_values[-1])
                return
            except FileError as error:
                self._damaged.add(edition)
                self._warn(str(error))

    def trim(self) -> None:
        """Now and then, give back the pages that probes have mapped, or they would add up."""
        if time.monotonic() - self._last_trimmed >= SECONDS_BETWEEN_TRIMS:
            for values in self._open_values:
                release_pages(values)
            self._last_trimmed = time.monotonic()

    def value_of(self, board: chess.Board) -> Value:
        """The value from the open tables, whatever the halfmove clock and history, or UNKNOWN."""
        if board.occupied.bit_count() > MOST_MEN or board.clean_castling_rights():
            return UNKNOWN
        if board.has_legal_en_passant():
            values = [self.value_of_move(board, move) for move in list(board.legal_moves)]
            return UNKNOWN if UNKNOWN in values else max(values)
        men = men_besides_kings(board)
        if not men:
            return DRAW
        first, second = men[0], men[1] if men[1:] else (NO_PIECE, chess.A1)
        white_king, black_king = (chess.lsb(board.pieces_mask(chess.KING, c)) for c in chess.COLORS)
        turn = WHITE if board.turn == chess.WHITE else BLACK
        return look_up(self.tables, turn, white_king, black_king, *first, *second)

    def value_of_move(self, board: chess.Board, move: chess.Move) -> Value:
        board.push(move)
        value = self.value_of(board)
        board.pop()
        return UNKNOWN if value == UNKNOWN else one_ply_earlier(value)

    def best_line(
        self, board: chess.Board, is_late: Callable[[], bool] = never
    ) -> list[chess.Move]:
        """Best play up to mate, as far as there are tables and time."""
        if self.value_of(board) == UNKNOWN:
            return []
        board, line = board.copy(stack=False), []
        if len(self._best_moves) > REMEMBERED_MOVES:
            self._best_moves.clear()
        while move := self._best_move(board, is_late):
            board.push(move)
            line.append(move)
        return line

    def _best_move(self, board: chess.Board, is_late: Callable[[], bool]) -> chess.Move | None:
        men = (board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings)
        key = (men, board.occupied_co[chess.WHITE], board.turn, board.ep_square)
        if key in self._best_moves or is_late():
            return self._best_moves.get(key)
        if (value := self.value_of(board)) not in (DRAW, UNKNOWN):
            for move in list(board.legal_moves):
                if self.value_of_move(board, move) == value:
                    return self._best_moves.setdefault(key, move)
        return None
