"""Running the positions of a test suite, and keeping its score."""

import collections
import dataclasses
import enum
from dataclasses import dataclass, field

import chess

from plywise.engine.analysis.analyst import Analyst, plies_to_mate
from plywise.engine.files.epd import EpdPosition
from plywise.engine.limits import Limits
from plywise.engine.results import Line, Result


class MateVerdict(enum.StrEnum):
    """How the engine's claim compares with the position's `dm`."""

    EXACT = "exact"
    SHORTER = "shorter"
    LONGER = "longer"
    MISSED = "missed"
    FALSE = "false"


@dataclass(frozen=True)
class Attempt:
    position: EpdPosition
    result: Result

    @property
    def is_solved(self) -> bool | None:
        """Whether everything asked was done. None if the position asks nothing."""
        position, move = self.position, self.result.move
        demands = []
        if position.best_moves:
            demands.append(move in position.best_moves)
        elif position.points:
            demands.append(self.points == self.most_points)
        if position.avoid_moves:
            demands.append(move not in position.avoid_moves)
        if position.mate_in is not None:
            demands.append(self.mate_verdict in (MateVerdict.EXACT, MateVerdict.SHORTER))
        return all(demands) if demands else None

    @property
    def points(self) -> int:
        return self.position.points.get(self.result.move or chess.Move.null(), 0)

    @property
    def most_points(self) -> int:
        return max(self.position.points.values(), default=0)

    @property
    def mate_verdict(self) -> MateVerdict | None:
        known, claimed = self.position.mate_in, self.result.score.mate
        if known is None:
            return None
        if known == 0:  # there is no mate to come
            return MateVerdict.FALSE if claimed else MateVerdict.EXACT
        if claimed is None:
            return MateVerdict.MISSED
        if claimed * known <= 0:
            return MateVerdict.FALSE
        if claimed == known:
            return MateVerdict.EXACT
        return MateVerdict.SHORTER if abs(claimed) < abs(known) else MateVerdict.LONGER

    @property
    def has_broken_line(self) -> bool:
        """Whether a mate is claimed that the engine's own line contradicts."""
        return _contradicts_its_mate(self.position.board, self.result.lines[0])


@dataclass
class SuiteTotals:
    positions: int = 0
    scored: int = 0
    solved: int = 0
    points: int = 0
    most_points: int = 0
    mates: collections.Counter[MateVerdict] = field(default_factory=collections.Counter)
    broken_lines: int = 0
    nodes: int = 0
    seconds: float = 0.0

    def add(self, attempt: Attempt) -> None:
        self.positions += 1
        self.scored += attempt.is_solved is not None
        self.solved += bool(attempt.is_solved)
        self.points += attempt.points
        self.most_points += attempt.most_points
        if attempt.mate_verdict:
            self.mates[attempt.mate_verdict] += 1
        self.broken_lines += attempt.has_broken_line
        self.nodes += attempt.result.nodes
        self.seconds += attempt.result.seconds


def attempt_position(position: EpdPosition, analyst: Analyst, limits: Limits) -> Attempt:
    """Search afresh, so that no position's result depends on those before it."""
    analyst.new_game()
    if position.mate_in and position.mate_in > 0:
        limits = dataclasses.replace(limits, mate=position.mate_in)
    return Attempt(position, analyst.analyse(position.board, limits))


def _contradicts_its_mate(start: chess.Board, line: Line) -> bool:
    """A line that stops short of the mate, with the game still going, contradicts nothing."""
    if not line.score.mate:
        return False
    board, length = start.copy(stack=False), plies_to_mate(line.score.mate)
    for move in line.moves:
        if not board.is_legal(move):
            return True
        board.push(move)
    if len(line.moves) < length:
        return not any(board.legal_moves)
    return len(line.moves) > length or not board.is_checkmate()
