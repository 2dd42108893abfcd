"""Turning the kernels' scores and lines into the public ones."""

import chess

from plywise.engine.board.conversion import decode_move
from plywise.engine.evaluation.scale import PER_MILLE, Calibration
from plywise.engine.results import Line, Score
from plywise.engine.search.deepening import Finding
from plywise.engine.search.scores import is_mate, moves_to_mate

MAX_CENTIPAWNS = 20_000


def public_score(score: int, calibration: Calibration) -> Score:
    if is_mate(score):
        wdl = (PER_MILLE, 0, 0) if score > 0 else (0, 0, PER_MILLE)
        return Score(centipawns=score, mate=moves_to_mate(score), wdl=wdl)
    centipawns = min(max(calibration.centipawns(score), -MAX_CENTIPAWNS), MAX_CENTIPAWNS)
    return Score(centipawns=centipawns, wdl=calibration.win_draw_loss(score))


def public_line(finding: Finding, board: chess.Board, calibration: Calibration) -> Line:
    return Line(
        moves=tuple(decode_move(move, chess960=board.chess960) for move in finding.moves),
        score=public_score(finding.score, calibration),
        depth=finding.depth,
        selective_depth=max(finding.selective_depth, finding.depth),
    )
