"""How tables rank the root's moves, and the part that the game's history plays in it."""

import enum
from dataclasses import dataclass, field

import chess

from plywise.engine.endgame.dtm.values import Value
from plywise.engine.rules import recent_part


class Outcome(enum.IntEnum):
    """What a move leads to. The unsure ones turn on the fifty-move rule."""

    LOSS, UNSURE_LOSS, DRAW, UNSURE_WIN, WIN = range(-2, 3)


UNSURE = (Outcome.UNSURE_WIN, Outcome.UNSURE_LOSS)


@dataclass(frozen=True, order=True)
class MoveRank:
    """Higher is better. The search chooses among moves that are ranked alike."""

    result: Outcome
    tiebreak: int = 0


@dataclass(frozen=True)
class ForcedLine:
    line: list[chess.Move]
    value: Value


@dataclass(frozen=True)
class RootRanking:
    ranks: dict[chess.Move, MoveRank]
    solutions: list[ForcedLine] = field(default_factory=list)
    """The best moves with their exact values, where that leaves nothing to search."""
    knows_the_clock: bool = False
    """Whether the plies to the next reset are known, so that best play draws an unsure result."""
    left_to_search: frozenset[chess.Move] = frozenset()
    """Moves whose score only a search can tell, however they are ranked."""

    @property
    def result(self) -> Outcome:
        return max(self.ranks.values()).result

    def candidates(self, at_least: int) -> list[chess.Move]:
        """The moves with the best rank, and as many of the next as are needed."""
        ranked = sorted(self.ranks, key=self.ranks.__getitem__, reverse=True)
        best = sum(rank == self.ranks[ranked[0]] for rank in self.ranks.values())
        return ranked[: max(best, at_least)]


def has_repeated(board: chess.Board) -> bool:
    """Whether any position has stood twice since the last capture or pawn move."""
    board = recent_part(board)
    while board.move_stack:
        if board.is_repetition(2):
            return True
        board.pop()
    return False


def repeats(board: chess.Board, move: chess.Move, times: int) -> bool:
    board.push(move)
    answer = board.is_repetition(times)
    board.pop()
    return answer


def lets_opponent_repeat(board: chess.Board, move: chess.Move) -> bool:
    """Whether some reply would bring a position about for the third time."""
    board.push(move)
    answer = any(repeats(board, reply, 3) for reply in list(board.legal_moves))
    board.pop()
    return answer


def is_drawn_by_repetition(board: chess.Board, move: chess.Move, *, wins: bool) -> bool:
    """Whether a move that the tables call a win, or else a loss, is a draw in this game."""
    return repeats(board, move, 3) or (wins and lets_opponent_repeat(board, move))
