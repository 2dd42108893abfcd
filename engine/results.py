"""What the engine answers."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import chess

if TYPE_CHECKING:
    from chess.engine import PovScore


@functools.total_ordering
@dataclass(frozen=True, kw_only=True)
class Score:
    """A verdict for the side to move.

    >>> str(Score(centipawns=35)), str(Score(centipawns=-31996, mate=-2))
    ('+0.35', '#-2')
    >>> max(Score(centipawns=35), Score(centipawns=-20)).for_mover(chess.BLACK).white()
    Cp(-35)
    """

    centipawns: int
    """100 wins half of the engine's games against itself. A mate is beyond ±30,000."""
    mate: int | None = None
    """Moves to mate: negative if the side to move is mated, and 0 if it is mated already."""
    wdl: tuple[int, int, int] = (0, 1000, 0)
    """Expected wins, draws and losses in 1,000 games."""

    def for_mover(self, mover: chess.Color) -> "PovScore":
        """As python-chess has it, given whose move it is. `GameNode.set_eval` takes this."""
        from chess.engine import Cp, Mate, MateGiven, PovScore  # slow to import

        if self.mate is None:
            return PovScore(Cp(self.centipawns), mover)
        has_mated = self.mate == 0 and self.centipawns > 0
        return PovScore(MateGiven if has_mated else Mate(self.mate), mover)

    def __lt__(self, other: "Score") -> bool:
        return self._rank() < other._rank() if isinstance(other, Score) else NotImplemented

    def _rank(self) -> tuple[int, int, int, tuple[int, ...]]:
        mate = self.mate or 0
        side = 0 if self.mate is None else 1 if (mate or self.centipawns) > 0 else -1
        return side, -mate, self.centipawns, self.wdl

    def __neg__(self) -> "Score":
        mate = None if self.mate is None else -self.mate
        return Score(centipawns=-self.centipawns, mate=mate, wdl=self.wdl[::-1])

    def __str__(self) -> str:
        return f"{self.centipawns / 100:+.2f}" if self.mate is None else f"#{self.mate}"


@dataclass(frozen=True, kw_only=True)
class Line:
    """The play that the engine expects after one first move."""

    moves: tuple[chess.Move, ...]
    score: Score
    depth: int = 0
    selective_depth: int = 0
    bound: Literal["lower", "upper"] | None = None
    """Only in news of an unfinished depth: the true score is at least, or at most, this."""


@dataclass(frozen=True, kw_only=True)
class Result:
    """A search's answer, or its answer so far."""

    lines: tuple[Line, ...]
    """Best first. If there is no legal move, one line with no moves."""
    source: str = "search"
    """What chose the move: "search", "book", "tables", or "guess" when there was no time."""
    nodes: int = 0
    seconds: float = 0.0
    hash_full: int = 0
    """In thousandths."""
    table_hits: int = 0
    likely_reply: chess.Move | None = None
    """Stands in for the best line's second move, if it has none."""

    @property
    def move(self) -> chess.Move | None:
        return next(iter(self.lines[0].moves), None)

    @property
    def ponder(self) -> chess.Move | None:
        """The expected reply."""
        return next(iter(self.lines[0].moves[1:]), self.likely_reply)

    @property
    def score(self) -> Score:
        return self.lines[0].score

    @property
    def depth(self) -> int:
        return self.lines[0].depth

    @property
    def nodes_per_second(self) -> int:
        return round(self.nodes / self.seconds) if self.seconds else 0


@dataclass(frozen=True, kw_only=True)
class CurrentMove:
    """News that a long search has come to the `number`th move of the position, counting from 1."""

    move: chess.Move
    number: int
    depth: int


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """A position's static evaluation, for the side to move."""

    score: Score
    """By the evaluation in use."""
    terms: dict[str, int]
    """The linear model's view, in centipawns by subject. A network has no terms to show."""
