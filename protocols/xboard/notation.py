"""Moves, thinking and results, as XBoard writes them."""

import chess

from plywise.engine.results import Result, Score
from plywise.engine.rules import Cause, Ending
from plywise.protocols.serving.positions import read_move

MATE = 100_000
DRAW_REASONS = {
    Cause.STALEMATE: "Stalemate",
    Cause.INSUFFICIENT_MATERIAL: "Insufficient material",
    Cause.FIFTY_MOVES: "Fifty-move rule",
    Cause.REPETITION: "Draw by repetition",
}


def read_any_move(board: chess.Board, text: str) -> chess.Move | None:
    """Coordinates or SAN, which is how Chess960 castles. None unless it is legal."""
    if (move := read_move(board, text)) is not None:
        return move
    try:
        return board.parse_san(text) or None
    except ValueError:
        return None


def thinking_lines(board: chess.Board, result: Result, seconds: float) -> list[str]:
    """The best line comes last, because a host that knows no MultiPV keeps only that."""
    effort = f"{round(seconds * 100)} {result.nodes}"
    return [
        f"{line.depth} {_score(line.score)} {effort} {_variation(board, line.moves)}".rstrip()
        for line in reversed(result.lines)
    ]


def announcement(ending: Ending) -> str:
    return f"{ending.result} {{{DRAW_REASONS.get(ending.cause, ending.reason)}}}"


def _score(score: Score) -> int:
    if score.mate is None:
        return score.centipawns
    return score.mate + (MATE if score.mate > 0 else -MATE)


def _variation(root: chess.Board, moves: tuple[chess.Move, ...]) -> str:
    if not root.chess960:
        return " ".join(map(str, moves))
    board, words = root.copy(stack=False), []
    for move in moves:
        words.append(board.xboard(move))
        board.push(move)
    return " ".join(words)
