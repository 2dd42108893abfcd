"""What every answer owes its reader: a mate's whole line, and a reply to ponder on."""

from dataclasses import replace

import chess

from plywise.engine.playing.guess import CENTIPAWNS
from plywise.engine.playing.reporting import WON
from plywise.engine.results import Line, Result
from plywise.engine.rules import until_drawn
from plywise.engine.search.scores import MATE


def plies_of_mate(line: Line) -> int:
    return MATE - abs(line.score.centipawns)


def without_unshown_mate(board: chess.Board, line: Line) -> Line:
    """A mate whose line does not reach it is told as a win with no known distance."""
    if line.score.mate is None or line.bound or _reaches_its_mate(board, line):
        return line
    return replace(line, score=WON if line.score.mate > 0 else -WON)


def _reaches_its_mate(board: chess.Board, line: Line) -> bool:
    if len(until_drawn(board, line.moves)) != plies_of_mate(line):
        return False
    end = board.copy(stack=False)
    for move in line.moves:
        end.push(move)
    return end.is_checkmate()


def with_reply(board: chess.Board, result: Result) -> Result:
    """Where the best line is one move long, the reply that takes most is expected."""
    if result.ponder or not result.move:
        return result
    after = board.copy(stack=False)
    after.push(result.move)

    def loot(reply: chess.Move) -> int:
        victim = after.piece_type_at(reply.to_square)
        return CENTIPAWNS[victim] if victim and after.is_capture(reply) else 0

    return replace(result, likely_reply=max(after.legal_moves, key=loot, default=None))
