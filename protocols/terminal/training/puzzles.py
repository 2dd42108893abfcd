"""A session of puzzles, with a rating, and with failed ones coming back."""

import collections
from typing import ClassVar

import chess
import chess.pgn
from rich.text import Text

from plywise.engine.analysis.human_model import Findability, HumanModel
from plywise.engine.analysis.puzzles.puzzle import Puzzle, PuzzleFilter
from plywise.engine.analysis.puzzles.sources import PuzzleFinder, PuzzleStream
from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.files.text import one_line
from plywise.engine.rules import side_name
from plywise.protocols.terminal.drawing.board import FAINT, SMALL, Look, board_size
from plywise.protocols.terminal.drawing.parts import player_row, wrapped
from plywise.protocols.terminal.review.session import ReviewSession
from plywise.protocols.terminal.session import STRONG, Command
from plywise.protocols.terminal.training.solving import SOLVING_COMMANDS, SolvingSession
from plywise.protocols.terminal.wording import counted

OTHERS_BETWEEN_TRIES = 3
SAVED_GAMES = ""
MORE = (
    "For more, play a game, or name a file: your games as PGN, an EPD suite, or Lichess's "
    "free puzzles from https://database.lichess.org/lichess_db_puzzle.csv.zst, as downloaded."
)


class PuzzleSession(SolvingSession):
    """`source` names the file. Its failed puzzles come first; without a file, those of all."""

    def __init__(self, finder: PuzzleFinder, fresh: PuzzleStream, source: str) -> None:
        self._log, self._source = finder.log, source
        self._again = collections.deque(
            (0, puzzle)
            for puzzle, its_source in self._log.failed.values()
            if source in (its_source, SAVED_GAMES)
            and finder.wanted.admits(puzzle.rating, puzzle.themes)
        )
        super().__init__(finder.engine, self._with_failures(fresh))
        self._wish, self._themes_met = finder.wanted, finder.themes_met
        self._is_repeat, self._first_rating = False, round(self._log.rating)
        self.next()

    @property
    def footer(self) -> str:
        if self.is_open:
            return "help  hint  solution  next  quit      Type a move, click it, or press Space"
        return "Enter for the next puzzle, review to look into this one, or quit"

    def panel(self, look: Look, width: int, height: int) -> list[Text]:
        if not (puzzle := self.puzzle):
            return []
        space, color = [Text()] * (height > board_size(SMALL)[1]), puzzle.board.turn
        rows = [*space, Text(one_line(puzzle.name), STRONG)]
        about = [f"Rated {puzzle.rating}"] if puzzle.rating else []
        about += ["failed before"] if self._is_repeat else []
        rows += [Text(", ".join(about).capitalize(), FAINT), *space]
        state = f"{side_name(color)} to move" if self.is_open else "Finished"
        rows += [player_row(color, Text(state, STRONG), Text(), look, width), *space]
        rows += [Text(f"Your rating {self._rating}"), Text(f"Solved {self.solved} of {self.tried}")]
        if not self.is_open:  # they would give the answer away
            rows += [*space, *wrapped(one_line(", ".join(puzzle.themes)), width, FAINT)]
        return rows

    def task(self, puzzle: Puzzle) -> str:
        self._is_repeat = puzzle.key in self._log.failed
        side, board = side_name(puzzle.board.turn), puzzle.board.copy()
        if not board.move_stack:
            return f"Find the best move for {side}."
        last = board.pop()
        return (
            f"{side_name(board.turn)} has played {board.san(last)}. Find the best move for {side}."
        )

    def findability(self, puzzle: Puzzle) -> Findability:
        return HumanModel().finding(puzzle.board, puzzle.solution[0], self._log.rating)

    def on_result(self, puzzle: Puzzle, is_solved: bool) -> None:
        super().on_result(puzzle, is_solved)
        before, (_, source) = round(self._log.rating), self._log.failed.get(puzzle.key, (0, None))
        if not is_solved:
            self._again.append((self.tried + OTHERS_BETWEEN_TRIES, puzzle))
        try:
            self._log.record(puzzle, source or self._source, is_solved)
        except FileError as error:
            self.complain(f"Your progress is not being saved: {error}")
        if change := round(self._log.rating) - before:
            self.say(f"Your rating is now {before + change} ({change:+}).")

    def on_none_left(self) -> None:
        wanted, known = self._wish, sorted(self._themes_met)
        kind = " of the themes and ratings asked for" if wanted.themes or wanted.ratings else ""
        place = self._source or "your saved games"
        self.say(f"There is no {'other' if self.puzzle else 'new'} puzzle{kind} in {place}.")
        is_unknown = known and not PuzzleFilter(wanted.themes).admits(None, known)
        self.say(f"The themes there are {', '.join(known)}." if is_unknown else MORE)
        self.has_quit = True

    def on_exit(self) -> None:
        if self.tried:
            self.say(f"You solved {self.solved} of {self.tried}. Your rating is {self._rating}.")
        if self.tried and self._log.failed:
            self.say(f"{counted(len(self._log.failed), 'puzzle')} will come back.")

    def review(self) -> None:
        if self.is_open or not self.puzzle:
            raise PlywiseError("Solve it first, or type solution.")
        self.child = ReviewSession(chess.pgn.Game.from_board(self.board), self.engine.settings)
        self.child.side = self.side
        self.child.say("Type done to come back to the puzzles.")

    @property
    def _rating(self) -> str:
        change = round(self._log.rating) - self._first_rating
        return f"{self._log.rating:.0f}" + (f" ({change:+})" if change else "")

    def _with_failures(self, fresh: PuzzleStream) -> PuzzleStream:
        while True:
            if self._again and self._again[0][0] <= self.tried:
                yield self._again.popleft()[1]
            elif (item := next(fresh, None)) is not None:
                yield item
            elif self._again:
                yield self._again.popleft()[1]
            else:
                return

    commands: ClassVar = {
        "review": Command(review, "look into a finished one", waits=True),
        **SOLVING_COMMANDS,
    }
