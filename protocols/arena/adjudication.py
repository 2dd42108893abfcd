"""When a game is over by the match's own rules."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import chess

from plywise.engine.endgame.syzygy import LOSS, WIN, Syzygy
from plywise.engine.errors import FileError
from plywise.engine.results import Result
from plywise.engine.rules import Cause, Ending, side_name
from plywise.protocols.arena.players.reports import UNSCORED

MATE_CENTIPAWNS = 100_000


@dataclass(frozen=True)
class ResignRule:
    """For `moves` moves each, both engines put the same side `centipawns` or more ahead."""

    moves: int
    centipawns: int
    one_sided: bool = False  # the loser's scores are enough


@dataclass(frozen=True)
class DrawRule:
    """Move `first_move` is played, and for `moves` moves each, scores are within `centipawns`."""

    first_move: int
    moves: int
    centipawns: int
    resets: bool = False  # a capture or a pawn move starts the count again


@dataclass(frozen=True)
class Adjudication:
    resign: ResignRule | None = None
    draw: DrawRule | None = None
    max_moves: int | None = None  # by each engine
    syzygy: str | None = None  # folders, separated as in PATH
    syzygy_pieces: int | None = None  # at most, kings included
    syzygy_ignores_fifty: bool = False  # a win counts, however many moves it takes

    def ending(
        self, board: chess.Board, replies: Sequence[Result], tables: Syzygy | None
    ) -> Ending | None:
        """`replies` are the engines' moves so far, which lead to `board`."""
        if tables and (ending := self._by_tables(board, tables)):
            return ending
        if resign := self.resign:
            plies = range(0, 2 * resign.moves, 2 if resign.one_sided else 1)
            scores = _scores(board, replies, plies)
            for color in ([board.turn] if resign.one_sided else chess.COLORS) if scores else ():
                if (min(scores) if color == chess.WHITE else -max(scores)) >= resign.centipawns:
                    return _adjudicated(color, "the resign rule")
        if (draw := self.draw) and board.fullmove_number > draw.first_move:
            is_reset = draw.resets and board.halfmove_clock < 2 * draw.moves - 1
            scores = [] if is_reset else _scores(board, replies, range(2 * draw.moves))
            if scores and max(map(abs, scores)) <= draw.centipawns:
                return _adjudicated(None, "the draw rule")
        if self.max_moves and len(replies) >= 2 * self.max_moves:
            return _adjudicated(None, "the move limit")
        return None

    def _by_tables(self, board: chess.Board, tables: Syzygy) -> Ending | None:
        if self.syzygy_pieces and board.piece_count() > self.syzygy_pieces:
            return None
        # The tables' values hold for a fresh fifty-move count, as after a capture.
        if board.halfmove_clock and not self.syzygy_ignores_fifty:
            return None
        if (value := tables.wdl(board)) is None:
            return None
        is_won = value != 0 if self.syzygy_ignores_fifty else value in (WIN, LOSS)
        return _adjudicated(board.turn == (value > 0) if is_won else None, "Syzygy tables")


def open_syzygy(folders: str) -> Syzygy:
    """An engine plays on without a bad table; a match would then be judged by other rules."""

    def refuse(problem: str) -> None:
        raise FileError(problem)

    paths = [Path(folder) for folder in folders.split(os.pathsep) if folder]
    for path in paths:
        if not path.is_dir():
            refuse(f"the Syzygy folder {path} does not exist")
    tables = Syzygy(paths, refuse)
    if not tables.most_men:
        refuse(f"there are no Syzygy tables (.rtbw) in {folders}")
    return tables


def _adjudicated(winner: chess.Color | None, rule: str) -> Ending:
    outcome = "Draw" if winner is None else f"{side_name(winner)} wins"
    return Ending(winner, Cause.ADJUDICATION, f"{outcome} by {rule}")


def _scores(board: chess.Board, replies: Sequence[Result], plies_ago: range) -> list[int]:
    """For White, where 0 is the last move; none at all unless every one is known."""
    scores = []
    for ago in plies_ago:
        if ago >= len(replies) or (reply := replies[-1 - ago]).source == UNSCORED:
            return []
        score, mover = reply.score.centipawns, board.turn if ago % 2 else not board.turn
        if reply.score.mate is not None:
            score = MATE_CENTIPAWNS if score > 0 else -MATE_CENTIPAWNS
        scores.append(score if mover == chess.WHITE else -score)
    return scores
