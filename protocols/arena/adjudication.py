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


@dataclass(frozen=True)
class DrawRule:
    """Move `first_move` is played, and for `moves` moves each, scores are within `centipawns`."""

    first_move: int
    moves: int
    centipawns: int


@dataclass(frozen=True)
class Adjudication:
    resign: ResignRule | None = None
    draw: DrawRule | None = None
    max_moves: int | None = None  # by each engine
    syzygy: str | None = None  # folders, separated as in PATH

    def ending(
        self, board: chess.Board, replies: Sequence[Result], tables: Syzygy | None
    ) -> Ending | None:
        """`replies` are the engines' moves so far, which lead to `board`."""
        if tables and (ending := _by_tables(board, tables)):
            return ending
        if self.resign and (scores := _last_scores(board, replies, self.resign.moves)):
            for color, lead in ((chess.WHITE, min(scores)), (chess.BLACK, -max(scores))):
                if lead >= self.resign.centipawns:
                    return _adjudicated(color, "the resign rule")
        if self.draw and board.fullmove_number > self.draw.first_move:
            scores = _last_scores(board, replies, self.draw.moves)
            if scores and max(map(abs, scores)) <= self.draw.centipawns:
                return _adjudicated(None, "the draw rule")
        if self.max_moves and len(replies) >= 2 * self.max_moves:
            return _adjudicated(None, "the move limit")
        return None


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


def _by_tables(board: chess.Board, tables: Syzygy) -> Ending | None:
    # The tables' values hold for a fresh fifty-move count, as after the capture that enters them.
    if board.halfmove_clock or (value := tables.wdl(board)) is None:
        return None
    return _adjudicated({WIN: board.turn, LOSS: not board.turn}.get(value), "Syzygy tables")


def _adjudicated(winner: chess.Color | None, rule: str) -> Ending:
    outcome = "Draw" if winner is None else f"{side_name(winner)} wins"
    return Ending(winner, Cause.ADJUDICATION, f"{outcome} by {rule}")


def _last_scores(board: chess.Board, replies: Sequence[Result], moves: int) -> list[int]:
    """Both engines' last `moves` scores, for White; none at all unless every one is known."""
    scores, mover = [], not board.turn
    for reply in reversed(replies[-2 * moves :]):
        if reply.source != UNSCORED:
            score = reply.score.centipawns
            if reply.score.mate is not None:
                score = MATE_CENTIPAWNS if score > 0 else -MATE_CENTIPAWNS
            scores.append(score if mover == chess.WHITE else -score)
        mover = not mover
    return scores if len(scores) == 2 * moves else []
