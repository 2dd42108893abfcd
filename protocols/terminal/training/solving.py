"""Solving one position after another: what puzzles and a review's second tries share."""

import abc
import dataclasses
import threading
from typing import ClassVar

import chess

from plywise.engine import Engine, Limits
from plywise.engine.analysis.explanation import what_it_does
from plywise.engine.analysis.human_model import Findability
from plywise.engine.analysis.judging import rescaled
from plywise.engine.analysis.puzzles import answers
from plywise.engine.analysis.puzzles.puzzle import Puzzle
from plywise.engine.analysis.puzzles.sources import Notice, PuzzleStream
from plywise.engine.analysis.review import ReviewedMove
from plywise.engine.analysis.reviewing import scale_of
from plywise.engine.errors import PlywiseError
from plywise.engine.results import Line
from plywise.protocols.terminal.chess_session import COMMON_COMMANDS, ChessSession
from plywise.protocols.terminal.session import GOOD, PROBLEM, Command
from plywise.protocols.terminal.thinking import OnUpdate, Thinking

REPLY_SECONDS = 0.5  # on a live screen, so that the eye can follow
MOST_PROBLEMS = 3  # that are told on the way to one puzzle


class SolvingSession(ChessSession):
    """A wrong move is explained and taken back, so the player tries until it is right."""

    limits: Limits = Limits(nodes=100_000)
    keys: ClassVar = {}

    def __init__(self, engine: Engine, stream: PuzzleStream) -> None:
        super().__init__()
        self.engine, self._stream = engine, stream
        self.puzzle: Puzzle | None = None
        self.solved = self.tried = 0
        self._rest: tuple[chess.Move, ...] = ()
        self._has_failed, self._point = False, ""

    @abc.abstractmethod
    def task(self, puzzle: Puzzle) -> str: ...

    @abc.abstractmethod
    def findability(self, puzzle: Puzzle) -> Findability | None:
        """Of the solution's first move, for people like the solver."""

    @abc.abstractmethod
    def on_none_left(self) -> None: ...

    def rest_after(self, attempt: ReviewedMove) -> tuple[chess.Move, ...] | None:
        """If a move off the solution is as good, what is then left to play.

        A rated puzzle was checked more deeply than we search, so only a mate can match its answer.
        """
        assert self.puzzle
        if not answers.is_as_good(attempt, mates_only=self.puzzle.rating is not None):
            return None
        mate = answers.moves_to_mate(attempt) or 0
        is_whole = len(attempt.reply.moves) == 2 * (mate - 1)
        return attempt.reply.moves if is_whole and 1 < mate <= self.moves_left else ()

    def line_of(self, board: chess.Board, solution: tuple[chess.Move, ...]) -> Line:
        """What is left of the solution, with the engine's score. It is asked in the background."""
        return answers.solution_line(board, solution, self.engine, self.limits)

    def on_result(self, puzzle: Puzzle, is_solved: bool) -> None:
        """At the first slip, or else at the end."""
        self.tried += 1
        self.solved += is_solved

    @property
    def moves_left(self) -> int:
        return (len(self._rest) + 1) // 2

    @property
    def is_open(self) -> bool:
        return bool(self._rest)

    @property
    def prompt(self) -> str:
        return "Your move > " if self.is_open else "Next > "

    def why_no_move(self) -> str | None:
        if self.is_open and self.puzzle and self._board.turn == self.puzzle.board.turn:
            return None
        return "Wait for the reply." if self.is_open else "Press Enter for the next."

    def view(self) -> object:
        return super().view(), self.puzzle, self.is_open

    def changing_state(self) -> object:
        return super().changing_state(), self.view()

    def handle_enter(self) -> None:
        if not self.is_open and not self.thinking:
            self.next()

    def next(self) -> None:
        stop = threading.Event()

        def find(on_update: OnUpdate) -> tuple[Puzzle | None, str, list[str]]:
            problems: list[str] = []
            for item in self._stream:
                if not isinstance(item, Notice):
                    return item, self._point_of(item), problems
                on_update(item.text)
                problems += [item.text] if item.is_problem else []
                if stop.is_set():
                    raise PlywiseError("Stopped. Press Enter to go on looking.")
            return None, "", problems

        self._rest = ()
        self.thinking = Thinking(find, stop.set, self._pose)

    def make(self, move: chess.Move) -> None:
        assert self.puzzle
        is_first = self._board == self.puzzle.board
        if move == self._rest[0]:
            self._accept(move, self._rest[1:])
        elif self._board.gives_checkmate(move) or (is_first and move in self.puzzle.other_answers):
            self._accept(move, ())
        else:
            board, rest = self._board.copy(), self._rest

            def weigh(_: OnUpdate) -> ReviewedMove:
                solution = self.line_of(board, rest)
                return answers.weighed(board, move, solution, self.engine, self.limits)

            self.thinking = Thinking(weigh, lambda: None, self._judge)

    def hint(self) -> None:
        self.require_turn()
        square = self._rest[0].from_square
        kind = chess.piece_name(self._board.piece_type_at(square) or chess.PAWN)
        self.say(f"Hint: move the {kind} on {chess.square_name(square)}.")
        self.marks = {square}
        self._fail()

    def solution(self) -> None:
        self.require_turn()
        self.say(
            f"The answer is {self._board.variation_san(self._rest)}. Press Enter for the next."
        )
        self._say_why()
        self._fail()
        for move in self._rest:
            self._board.push(move)
        self._rest = ()

    def _point_of(self, puzzle: Puzzle) -> str:
        """Why the solution works. A mate in one speaks for itself."""
        if puzzle.board.gives_checkmate(puzzle.solution[0]):
            return ""
        line = self.line_of(puzzle.board, puzzle.solution)
        line = dataclasses.replace(line, score=rescaled(line.score, scale_of(self.engine)))
        return what_it_does(puzzle.board, line) or ""

    def _pose(self, found: tuple[Puzzle | None, str, list[str]]) -> None:
        puzzle, self._point, problems = found
        for problem in problems[:MOST_PROBLEMS]:
            self.complain(problem)
        if more := problems[MOST_PROBLEMS:]:
            self.complain(f"Skipped {len(more):,} more.")
        if not puzzle:
            self.on_none_left()
            return
        self.puzzle, self._board, self._rest = puzzle, puzzle.board.copy(), puzzle.solution
        self.side, self._has_failed = puzzle.board.turn, False
        self.say(self.task(puzzle))

    def _judge(self, attempt: ReviewedMove) -> None:
        if (rest := self.rest_after(attempt)) is not None:
            self._accept(attempt.move, rest)
            return
        self.say(f"{answers.objection(attempt)} Try again.", PROBLEM)
        self._fail()

    def _accept(self, move: chess.Move, rest: tuple[chess.Move, ...]) -> None:
        assert self.puzzle
        praise = f"{self._board.san(move)} is right."
        if not rest and move != self._rest[0] and not self._board.gives_checkmate(move):
            praise = f"{self._board.san(move)} is good. So is {self._board.san(self._rest[0])}."
        self._board.push(move)
        self._rest = rest
        self.say(praise if rest else f"{praise} Press Enter for the next.", GOOD)
        if rest:
            pause = REPLY_SECONDS if self.is_live else 0
            self.thinking = Thinking(lambda _: rest[0], lambda: None, self._reply, pause)
            return
        self._say_why()
        if not self._has_failed:
            self.on_result(self.puzzle, True)

    def _say_why(self) -> None:
        assert self.puzzle
        if self._point:
            self.say(self._point)
        if findability := self.findability(self.puzzle):
            self.say(findability.sentence(self.puzzle.board.san(self.puzzle.solution[0])))

    def _reply(self, move: chess.Move) -> None:
        self.say(f"The reply is {self._board.san_and_push(move)}. Go on.")
        self._rest = self._rest[1:]

    def _fail(self) -> None:
        assert self.puzzle
        if not self._has_failed:
            self._has_failed = True
            self.on_result(self.puzzle, False)


SOLVING_COMMANDS = {
    "hint": Command(SolvingSession.hint, "show which piece moves", waits=True),
    "solution": Command(SolvingSession.solution, "show the answer", waits=True),
    "next": Command(SolvingSession.next, "go on to the next", waits=True),
    **COMMON_COMMANDS,
}
