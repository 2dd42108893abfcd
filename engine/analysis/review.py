"""Searching every position of a game, and judging each move by what it gives away."""

import dataclasses
import functools
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import chess
import chess.pgn

from plywise.engine.analysis import judging
from plywise.engine.analysis.analyst import DRAWN, Analyst, for_white, mate_score
from plywise.engine.analysis.explanation import Explanation, MistakeCause, explain, why_it_fails
from plywise.engine.analysis.human_model import USUAL_RATING, Findability, HumanModel, PlayedAt
from plywise.engine.analysis.judging import Judgement, Phase
from plywise.engine.analysis.time_use import MoveTime, game_seconds, move_times
from plywise.engine.engine import Engine
from plywise.engine.limits import Limits
from plywise.engine.playing.human.policy import rating_in
from plywise.engine.playing.human.recent_moves import RECENT_PLIES
from plywise.engine.results import Line, Score
from plywise.engine.rules import draw_to_claim, recent_part

SHOWN_LINE_PLIES = 8
MOST_FURTHER_SEARCHES = 2
MATE_EFFORT = 4  # times the usual limits
LONGEST_FINDABLE_MATE = 5
LONGEST_HISTORY = 100  # plies, past which a search is given only those that can matter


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


def scale_of(analyst: Analyst) -> float:
    """Another program's centipawns are taken to be Stockfish's."""
    return analyst.calibration.stockfish_centipawns / 100 if isinstance(analyst, Engine) else 1.0


def review_game(
    game: chess.pgn.Game,
    analyst: Analyst,
    limits: Limits,
    on_position: Callable[[int], object] = lambda _: None,
    scale: float | None = None,
) -> Review:
    """Review the main line. `on_position` is told how many moves are left to review.

    `scale` is for an analyst that stands in for another, whose `scale_of` it is.
    """
    board, moves = game.end().board(), []
    plies = len(board.move_stack)
    for move in moves_backwards(board, analyst, limits, scale):
        moves.append(move)
        on_position(plies - len(moves))
    return review_of(moves[::-1], game)


def review_of(moves: Sequence[ReviewedMove], game: chess.pgn.Game) -> Review:
    """Adds the clock, and what the human policy knows. An unrated player is taken as they play."""
    timed = zip(moves, move_times(game), strict=False)  # the game may have grown meanwhile
    moves, tags = [dataclasses.replace(move, time=time) for move, time in timed], game.headers
    people, reviewed, played_at = HumanModel(), list(moves), {}
    boards = [move.board for move in moves[:1]]
    for move in moves[:-1]:
        boards.append(boards[-1].copy(stack=RECENT_PLIES))
        boards[-1].push(move.move)
    for color in chess.COLORS:
        plies = [ply for ply, move in enumerate(moves) if move.color == color]
        choices = ((boards[n], moves[n].move) for n in plies)
        played = played_at[color] = people.played_at(choices, game_seconds(tags))
        rating = rating_in(tags, color) or (played.rating if played else USUAL_RATING)
        for ply in (ply for ply in plies if moves[ply].judgement):
            findability = people.finding(boards[ply], moves[ply].better[0], rating)
            reviewed[ply] = dataclasses.replace(moves[ply], findability=findability)
    return Review(tuple(reviewed), played_at)


def moves_backwards(
    end: chess.Board, analyst: Analyst, limits: Limits, scale: float | None = None
) -> Iterator[ReviewedMove]:
    """The last move first, so that each search gains from what the later ones left in the table."""
    if not end.move_stack:
        return
    analyst.new_game()
    board, scale = end.copy(), scale or scale_of(analyst)
    reply = final_line(board, analyst, limits)
    while board.move_stack:
        move = board.pop()
        best = _best_line(board, analyst, limits, -reply.score)
        reviewed = ReviewedMove(
            board=board.copy(stack=False), move=move, best=best, reply=reply, scale=scale
        )
        if reviewed.judgement:
            reviewed = dataclasses.replace(reviewed, past=recent_part(board))
            reviewed = _with_mates_confirmed(reviewed, board, analyst, limits)
        reply = reviewed.best
        yield _with_whole_lines(reviewed, analyst, limits) if reviewed.judgement else reviewed


def review_move(
    board: chess.Board, move: chess.Move, analyst: Analyst, limits: Limits
) -> ReviewedMove:
    end = board.copy()
    end.push(move)
    return next(moves_backwards(end, analyst, limits))


def _with_mates_confirmed(
    reviewed: ReviewedMove, board: chess.Board, analyst: Analyst, limits: Limits
) -> ReviewedMove:
    """A search finds its own side's mates sooner than the opponent's. So before a move is blamed
    for a mate, the line that has none is searched again a ply on, with the winner to move."""
    harder = dataclasses.replace(
        limits,
        nodes=limits.nodes and limits.nodes * MATE_EFFORT,
        seconds=limits.seconds and limits.seconds * MATE_EFFORT,
    )

    def confirmed(line: Line, *earlier: chess.Move) -> Line:
        is_lost = line.score.centipawns * reviewed.scale <= -judging.WINNING_CENTIPAWNS
        if not (is_lost and line.moves and line.depth):  # a saved line has no depth, and stands
            return line
        later = board.copy()
        for move in (*earlier, line.moves[0]):
            later.push(move)
        found = final_line(later, analyst, harder)
        if not (found.score.mate and judging.mates(found.score)):
            return line
        moves, score = (line.moves[0], *found.moves), mate_score(-found.score.mate)
        return dataclasses.replace(line, moves=moves, score=score)

    if judging.mates(reviewed.reply.score):
        return dataclasses.replace(reviewed, best=confirmed(reviewed.best))
    if judging.mates(reviewed.best.score):
        return dataclasses.replace(reviewed, reply=confirmed(reviewed.reply, reviewed.move))
    return reviewed


def _with_whole_lines(reviewed: ReviewedMove, analyst: Analyst, limits: Limits) -> ReviewedMove:
    """A search that is cut short may give a single move, which explains nothing."""

    def completed(line: Line, *earlier: chess.Move) -> Line:
        board = reviewed.board.copy()
        for move in (*earlier, *line.moves):
            board.push(move)
        moves = line.moves
        for _ in range(MOST_FURTHER_SEARCHES):
            if not 0 < len(moves) < SHOWN_LINE_PLIES or board.is_game_over():
                break
            more = analyst.analyse(board, limits).lines[0].moves
            moves += more
            for move in more:
                board.push(move)
        return dataclasses.replace(line, moves=moves)

    best, reply = completed(reviewed.best), completed(reviewed.reply, reviewed.move)
    return dataclasses.replace(reviewed, best=best, reply=reply)


def final_line(board: chess.Board, analyst: Analyst, limits: Limits) -> Line:
    """The best line where play has stopped, so that a draw which can be claimed is one."""
    if draw_to_claim(board) and not board.is_checkmate():
        return Line(moves=(), score=DRAWN)
    return _best_line(board, analyst, limits, DRAWN)


def _best_line(board: chess.Board, analyst: Analyst, limits: Limits, otherwise: Score) -> Line:
    """A null move out of check leaves a position that cannot be searched: it scores `otherwise`."""
    if board.was_into_check() or board.kings.bit_count() < len(chess.COLORS):
        return Line(moves=(), score=otherwise)
    if len(board.move_stack) > LONGEST_HISTORY:  # or each search would cost a whole game
        board = board.copy(stack=False) if board.is_fifty_moves() else recent_part(board)
    return analyst.analyse(board, limits).lines[0]
