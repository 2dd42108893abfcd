"""Turning the kernels' scores and lines into the public ones."""

from dataclasses import replace
from typing import Literal

import chess

from plywise.engine.board.conversion import decode_move
from plywise.engine.evaluation.scale import PER_MILLE, Calibration
from plywise.engine.results import Line, Score
from plywise.engine.search.driver.task import RootLine
from plywise.engine.search.scores import TABLE_WIN, is_decisive, is_mate, moves_to_mate
from plywise.engine.search.transposition_table import LOWER, UPPER

# With no known distance to mate. A search takes off the plies that it needs to reach the table.
WON = Score(centipawns=20_000, wdl=(PER_MILLE, 0, 0))
MAX_CENTIPAWNS = 19_000
BOUNDS: dict[int, Literal["lower", "upper"]] = {LOWER: "lower", UPPER: "upper"}


def public_score(score: int, calibration: Calibration) -> Score:
    if is_mate(score):
        wdl = (PER_MILLE, 0, 0) if score > 0 else (0, 0, PER_MILLE)
        return Score(centipawns=score, mate=moves_to_mate(score), wdl=wdl)
    if is_decisive(score):
        won = replace(WON, centipawns=WON.centipawns - max(TABLE_WIN - abs(score), 0))
        return won if score > 0 else -won
    centipawns = min(max(calibration.centipawns(score), -MAX_CENTIPAWNS), MAX_CENTIPAWNS)
    return Score(centipawns=centipawns, wdl=calibration.win_draw_loss(score))


def public_line(line: RootLine, board: chess.Board, calibration: Calibration) -> Line:
    return Line(
        moves=tuple(decode_move(move, chess960=board.chess960) for move in line.moves),
        score=public_score(line.score, calibration),
        depth=line.depth,
        selective_depth=max(line.selective_depth, line.depth),
        bound=BOUNDS.get(line.bound),
    )
