"""A second try at each mistake of a game, with the answer hidden."""

import dataclasses
from collections.abc import Sequence
from typing import ClassVar

import chess
from rich.text import Text

from plywise.engine import Engine, Limits
from plywise.engine.analysis.human_model import Findability
from plywise.engine.analysis.judging import MARKS, rescaled
from plywise.engine.analysis.puzzles.answers import is_short_mate, moves_to_ask
from plywise.engine.analysis.puzzles.puzzle import Puzzle
from plywise.engine.analysis.review import ReviewedMove
from plywise.engine.analysis.reviewing import scale_of
from plywise.engine.results import Line
from plywise.engine.rules import side_name
from plywise.protocols.terminal.drawing.board import FAINT, SMALL, Look, board_size
from plywise.protocols.terminal.drawing.parts import player_row
from plywise.protocols.terminal.session import STRONG, Command, finish
from plywise.protocols.terminal.training.solving import SOLVING_COMMANDS, SolvingSession
from plywise.protocols.terminal.wording import move_number


class RetrySession(SolvingSession):
    """Each of `mistakes` comes with its board, and the game's moves up to it."""

    commands: ClassVar = {"done": Command(finish, "go back to the review"), **SOLVING_COMMANDS}
    keys: ClassVar = {"escape": "done"}

    def __init__(
        self, engine: Engine, limits: Limits, mistakes: Sequence[tuple[chess.Board, ReviewedMove]]
    ) -> None:
        puzzles = [
            Puzzle(
                name=f"Mistake {n} of {len(mistakes)}",
                board=board,
                solution=moves_to_ask(move.best),
            )
            for n, (board, move) in enumerate(mistakes, 1)
        ]
        super().__init__(engine, iter(puzzles))
        self.limits = limits
        self._mistakes = {move.board.ply(): move for _, move in mistakes}
        self._board = puzzles[0].board.copy()
        self.next()

    @property
    def footer(self) -> str:
        return "hint  solution  next  done (Esc)      Type a move, click it, or press Space"

    def panel(self, look: Look, width: int, height: int) -> list[Text]:
        if not self.puzzle:
            return []
        space, color = [Text()] * (height > board_size(SMALL)[1]), self.puzzle.board.turn
        state = Text(f"{side_name(color)} to move" if self.is_open else "Finished", STRONG)
        return [
            *space,
            Text(self.puzzle.name, STRONG),
            Text(f"In the game: {self._played}", FAINT),
            *space,
            player_row(color, state, Text(), look, width),
            *space,
            Text(f"Solved {self.solved} of {self.tried}"),
        ]

    def task(self, puzzle: Puzzle) -> str:
        wanted = "the mate" if is_short_mate(self._mistake.best) else "a better move"
        return f"{side_name(puzzle.board.turn)} played {self._played} here. Find {wanted}."

    def rest_after(self, attempt: ReviewedMove) -> tuple[chess.Move, ...] | None:
        """Any move that the review would not have marked."""
        mistake = self._mistake
        if attempt.judgement or (attempt.board == mistake.board and attempt.move == mistake.move):
            return None
        return super().rest_after(attempt) or ()

    def line_of(self, board: chess.Board, solution: tuple[chess.Move, ...]) -> Line:
        """The review's own, which may have come from a file and be on another scale."""
        if (
            not (move := self._mistakes.get(board.ply()))
            or move.board != board
            or move.better[0] != solution[0]
        ):
            return super().line_of(board, solution)
        score = rescaled(move.best.score, move.scale / scale_of(self.engine))
        return dataclasses.replace(move.best, score=score)

    def findability(self, puzzle: Puzzle) -> Findability | None:
        return self._mistake.findability

    def on_none_left(self) -> None:
        self.is_done = True

    def on_exit(self) -> None:
        if self.tried:
            self.say(f"You put right {self.solved} of {self.tried} at the first try.")

    @property
    def _mistake(self) -> ReviewedMove:
        assert self.puzzle
        return self._mistakes[self.puzzle.board.ply()]

    @property
    def _played(self) -> str:
        move = self._mistake
        assert move.judgement
        return f"{move_number(move.board)} {move.san}{MARKS[move.judgement]}"
