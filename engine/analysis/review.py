"""A reviewed game: each move with its lines, its mark and its reason, and how each side played."""

import dataclasses
import functools
import statistics
from collections.abc import Mapping
from dataclasses import dataclass

import chess

from plywise.engine.analysis import judging
from plywise.engine.analysis.analyst import for_white
from plywise.engine.analysis.explanation import Explanation, MistakeCause, explain, why_it_fails
from plywise.engine.analysis.human_model import Findability, PlayedAt
from plywise.engine.analysis.judging import Judgement, Phase
from plywise.engine.analysis.time_use import MoveTime
from plywise.engine.results import Line, Score

SHOWN_LINE_PLIES = 8
LONGEST_FINDABLE_MATE = 5


@dataclass(frozen=True, kw_only=True)
class ReviewedMove:
    board: chess.Board
    """Before the move, without the earlier ones."""
    past: chess.Board | None = None
    """The same position with the moves that a repetition could count, if this one is marked."""
    move: chess.Move
    best: Line
    reply: Line
    """The engine's lines before and after the move, each with its own mover's score."""
    scale: float = 1.0
    """What brings those scores to the scale on which moves are judged."""
    findability: Findability | None = None
    """Of the better move, if this one is marked, for people of the mover's rating."""
    time: MoveTime | None = None
    """If the game's record has a clock."""

    @property
    def color(self) -> chess.Color:
        return self.board.turn

    @property
    def number(self) -> int:
        return self.board.fullmove_number

    @property
    def san(self) -> str:
        return self.board.san(self.move)

    @property
    def before(self) -> Score:
        """From White's side, as `after` is."""
        return for_white(self.best.score, self.color)

    @property
    def after(self) -> Score:
        return for_white(self.reply.score, not self.color)

    @property
    def is_best(self) -> bool:
        """Whether it is the engine's choice. A saved score may come without one, or a `better`."""
        return self.best.moves[:1] == (self.move,)

    @property
    def better(self) -> tuple[chess.Move, ...]:
        """The engine's line, if it starts with another move."""
        return self.best.moves[:SHOWN_LINE_PLIES] if self.move and not self.is_best else ()

    @property
    def better_san(self) -> str | None:
        return self.board.san(self.better[0]) if self.better else None

    @property
    def who_finds_better(self) -> str:
        """A sentence, or nothing."""
        return self.findability.sentence(self.better_san or "") if self.findability else ""

    @property
    def refutation(self) -> tuple[chess.Move, ...]:
        return self.reply.moves[:SHOWN_LINE_PLIES] if self.judgement else ()

    @functools.cached_property
    def judgement(self) -> Judgement | None:
        if not self.better or judging.is_mate_anyway(self.board, *self._movers_scores):
            return None
        return judging.judge(*self._movers_scores)

    @functools.cached_property
    def explanation(self) -> Explanation | None:
        return explain(*self._evidence) if self.judgement else None

    @property
    def is_serious(self) -> bool:
        """A mistake, a blunder, or a missed mate that a person could see, however won the game."""
        had_mate = 0 < (self.best.score.mate or 0) <= LONGEST_FINDABLE_MATE
        is_slight = self.judgement is Judgement.INACCURACY and not had_mate
        return self.judgement is not None and not is_slight

    @property
    def reason(self) -> str:
        """The explanation of a marked move, and whether its player was in a hurry."""
        hurry = self.time.sentence if self.time else ""
        return f"{self.explanation.sentence} {hurry}".strip() if self.explanation else ""

    @property
    def cause(self) -> MistakeCause | None:
        """Of a marked move."""
        return self.explanation.cause if self.explanation else None

    @property
    def warning(self) -> str | None:
        """What is wrong with the move, without a word of the better one."""
        return why_it_fails(*self._evidence) if self.judgement else None

    @property
    def chances_lost(self) -> float:
        """In percentage points: at least what the move's mark stands for, and less than any mark
        if it has none. When the score falls after the engine's own choice, nothing was better."""
        lost = judging.chances_lost(*self._movers_scores) if self.move else 0
        if self.judgement:
            return max(lost, judging.LEAST_CHANCES_LOST[self.judgement])
        return lost if lost < judging.LEAST_CHANCES_LOST[Judgement.INACCURACY] else 0

    @property
    def centipawns_lost(self) -> int:
        before, after = map(judging.capped_centipawns, self._movers_scores)
        return max(before - after, 0) if self.move and not self.is_best else 0

    @property
    def accuracy(self) -> float:
        return judging.accuracy_of(self.chances_lost)

    def whites_chances(self, score: Score) -> float:
        return judging.winning_chances(judging.rescaled(score, self.scale))

    @property
    def _evidence(self) -> tuple[chess.Board, chess.Move, Line, Line]:
        best, reply = (
            dataclasses.replace(line, score=judging.rescaled(line.score, self.scale))
            for line in (self.best, self.reply)
        )
        return self.past or self.board, self.move, best, reply

    @property
    def _movers_scores(self) -> tuple[Score, Score]:
        before, after = self.best.score, -self.reply.score
        return judging.rescaled(before, self.scale), judging.rescaled(after, self.scale)


@dataclass(frozen=True)
class Performance:
    """How one side played. The averages are None if it made no move."""

    accuracy: float | None
    average_loss: float | None
    counts: dict[Judgement, int]


@dataclass(frozen=True)
class Review:
    moves: tuple[ReviewedMove, ...]
    """The main line, null moves included."""
    played_at: Mapping[chess.Color, PlayedAt | None] = dataclasses.field(default_factory=dict)
    has_saved_scores: bool = False
    """Whether the scores came from the game's record, and not from a search."""

    @functools.cached_property
    def chances(self) -> list[float]:
        """White's, before the first move and after each."""
        first = [move.whites_chances(move.before) for move in self.moves[:1]]
        return first + [move.whites_chances(move.after) for move in self.moves]

    @functools.cached_property
    def phases(self) -> list[Phase]:
        """Of each move."""
        phase = Phase.OPENING
        return [phase := judging.phase_of(move.board, phase) for move in self.moves]

    def performance(self, color: chess.Color, phase: Phase | None = None) -> Performance:
        plies = [
            ply
            for ply, move in enumerate(self.moves)
            if move.color == color and move.move and phase in (None, self.phases[ply])
        ]
        moves = [self.moves[ply] for ply in plies]
        counts = {kind: sum(each.judgement is kind for each in moves) for kind in Judgement}
        if not moves:
            return Performance(None, None, counts)
        weights = [self._weights[ply] for ply in plies]
        accuracy = judging.mean_accuracy([each.accuracy for each in moves], weights)
        return Performance(accuracy, statistics.fmean(m.centipawns_lost for m in moves), counts)

    @functools.cached_property
    def _weights(self) -> list[float]:
        return judging.sharpness(self.chances)
