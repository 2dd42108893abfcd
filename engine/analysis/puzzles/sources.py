"""Puzzles from Lichess's list, a test suite, exercises in PGN, or the mistakes in a player's games.

Finding the next may take long, so a source yields a `Notice` now and then, at which it can be left.
"""

import random
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import chess
import chess.pgn

from plywise.engine.analysis import judging
from plywise.engine.analysis.explanation import themes_of
from plywise.engine.analysis.puzzles import exercises
from plywise.engine.analysis.puzzles.answers import is_short_mate, moves_to_ask, whole_mate
from plywise.engine.analysis.puzzles.lichess_list import LichessList, ListedPuzzle
from plywise.engine.analysis.puzzles.log import PuzzleLog
from plywise.engine.analysis.puzzles.puzzle import Puzzle, PuzzleFilter, key_of, position_and_line
from plywise.engine.analysis.review import ReviewedMove
from plywise.engine.analysis.reviewing import moves_backwards, scale_of
from plywise.engine.analysis.stored.saved_analysis import saved_analysis
from plywise.engine.engine import Engine
from plywise.engine.errors import FileError, PositionError
from plywise.engine.files.epd import EpdPosition, read_positions
from plywise.engine.files.pgn import PgnGame, read_games
from plywise.engine.files.records import Unreadable
from plywise.engine.files.text import TextFile
from plywise.engine.limits import Limits
from plywise.engine.results import Line

LINES_AT_A_TIME = 10_000  # of Lichess's millions, which come in no order
RATING_SPREAD = 75
QUICK, CHECK, MATE_NODES = Limits(nodes=30_000), Limits(nodes=300_000), 2_000_000
CLEAR_LEAD, LEAST_CHANCES = 15, 35  # in winning chances: over the next best move, and at all


class Notice(NamedTuple):
    text: str
    is_problem: bool = False


PuzzleStream = Iterator[Puzzle | Notice]


@dataclass
class PuzzleFinder:
    """Finds the puzzles that are wanted, and that the log has not seen."""

    engine: Engine
    log: PuzzleLog
    wanted: PuzzleFilter
    chance: random.Random
    themes_met: set[str] = field(default_factory=set)

    def in_lichess_list(self, file: TextFile, reader: LichessList) -> PuzzleStream:
        """Each is near the player's rating as it then stands."""
        rows, pool = self._rows(file, reader), list[ListedPuzzle]()
        while True:
            target = self.chance.gauss(self.log.rating, RATING_SPREAD)
            has_one_near = any(abs(each.rating - target) < RATING_SPREAD for each in pool)
            for row in () if has_one_near else rows:
                if not isinstance(row, Notice):
                    pool.append(row)
                    continue
                yield row
                if pool and not row.is_problem:
                    break
            if not pool:
                return
            pool.remove(chosen := min(pool, key=lambda each: abs(each.rating - target)))
            try:
                board, solution = position_and_line(chosen.fen, chosen.moves[:1], chosen.moves[1:])
            except PositionError as error:
                yield Notice(f"Skipped {Unreadable(file.path, chosen.line, str(error))}", True)
                continue
            name, themes = f"Puzzle {chosen.name}", tuple(chosen.themes)
            yield Puzzle(
                name=name, board=board, solution=solution, rating=chosen.rating, themes=themes
            )

    def in_suite(self, file: TextFile) -> PuzzleStream:
        """In the file's order. The engine works out a mate that is only announced."""
        for position in read_positions(file):
            if isinstance(position, Unreadable):
                yield Notice(f"Skipped {position}", True)
            elif key_of(position.board.fen(), ()) not in self.log.seen:
                yield Notice(f"Reading {position.name}")
                yield from (Notice(str(remark), True) for remark in position.remarks)
                yield from self._of_position(position)

    def in_games(
        self,
        files: Iterable[TextFile],
        sides: Callable[[chess.pgn.Game], Iterable[chess.Color]],
        *,
        with_exercises: bool = False,
    ) -> PuzzleStream:
        """Where one of `sides` went wrong, and one move was clearly best, or clearly refuted it.

        `with_exercises`, a FEN with a solution is a puzzle as it stands.
        """
        for number, game in enumerate(_games_in(files), 1):
            if isinstance(game, Notice):
                yield game
                continue
            end, colors = game.end().board(), sorted(sides(game))
            key = key_of(game.board().fen(), [str(colors), *(m.uci() for m in end.move_stack)])
            if not colors or key in self.log.seen:
                continue
            if with_exercises and colors[1:] and exercises.looks_like_an_exercise(game):
                yield Notice(f"Reading game {number}")
                if line := exercises.sound_line(game, self.engine, QUICK):
                    yield from self._of_exercise(game, number, line, key)
                    continue
            mistakes = []
            for move in self._reviewed(game):
                yield Notice(f"Looking for mistakes in game {number}, at move {move.number}")
                if move.color in colors and move.is_serious:
                    mistakes.append(move)
            keys = []
            for mistake in reversed(mistakes):
                yield Notice(f"Checking move {mistake.number} of game {number}")
                puzzle = self._of_mistake(game, end, mistake)
                if puzzle and puzzle.key not in keys:
                    keys.append(puzzle.key)
                    if puzzle.key not in self.log.seen and self._admits(None, puzzle.themes):
                        yield puzzle
            if self.log.seen.issuperset(keys):
                self.log.record_game(key)

    def _reviewed(self, game: chess.pgn.Game) -> Iterator[ReviewedMove]:
        end = game.end().board()
        if saved := saved_analysis(game):
            analyst = saved.analyst(self.engine, scale_of(self.engine))
            return moves_backwards(end, analyst, QUICK, saved.scale)
        return moves_backwards(end, self.engine, QUICK)

    def _of_exercise(self, game: chess.pgn.Game, number: int, line: Line, key: str) -> PuzzleStream:
        puzzle = Puzzle(
            name=exercises.name_of(game, number),
            board=game.board(),
            solution=exercises.solution_of(game),
            themes=_themes(game.board(), line),
        )
        if puzzle.key not in self.log.seen and self._admits(None, puzzle.themes):
            yield puzzle
        if puzzle.key in self.log.seen:
            self.log.record_game(key)

    def _admits(self, rating: int | None, themes: Collection[str]) -> bool:
        self.themes_met.update(themes)
        return self.wanted.admits(rating, themes)

    def _rows(self, file: TextFile, reader: LichessList) -> Iterator[ListedPuzzle | Notice]:
        for number, line in enumerate(file.lines(), 1):
            if number % LINES_AT_A_TIME == 0:
                yield Notice(f"Read {number:,} puzzles")
            if number > LINES_AT_A_TIME and not self.wanted.may_admit(line):
                continue
            try:
                row = reader.read(number, line)
            except ValueError as error:
                yield Notice(f"Skipped {Unreadable(file.path, number, str(error))}", True)
                continue
            is_wanted = row and self._admits(row.rating, row.themes)
            if row and is_wanted and key_of(row.fen, row.moves[:1]) not in self.log.seen:
                yield row

    def _of_position(self, position: EpdPosition) -> PuzzleStream:
        board, solution, themes = position.board, position.best_moves[:1], tuple[str, ...]()
        if (position.mate_in or 0) > 0:
            limits = Limits(mate=position.mate_in, nodes=MATE_NODES, moves=solution)
            line = self.engine.analyse(board, limits).lines[0]
            solution, themes = whole_mate(line) or solution, _themes(board, line)
        elif solution:
            limits = Limits(nodes=QUICK.nodes, moves=solution)
            themes = _themes(board, self.engine.analyse(board, limits).lines[0])
        if not solution:
            yield Notice(
                f"Skipped {position.name}: it has no bm, and no mate that is soon found", True
            )
        elif self._admits(None, themes):
            others = position.best_moves[1:]
            yield Puzzle(
                name=position.name,
                board=board,
                solution=solution,
                other_answers=others,
                themes=themes,
            )

    def _of_mistake(
        self, game: chess.pgn.Game, end: chess.Board, mistake: ReviewedMove
    ) -> Puzzle | None:
        """The better move if there is just one; otherwise the refutation, if there is just one."""
        after = end.copy()
        while after.ply() > mistake.board.ply() + 1:
            after.pop()
        board = after.copy()
        board.pop()
        best = self._clear_line(board)
        if not best or best.moves[0] == mistake.move:
            board, best = after, self._clear_line(after)
        if not best:
            return None
        players = f"{game.headers['White']} - {game.headers['Black']}"
        return Puzzle(
            name=f"{players}, move {board.fullmove_number}",
            board=board.copy(stack=1),
            solution=moves_to_ask(best),
            themes=_themes(board, best),
        )

    def _clear_line(self, board: chess.Board) -> Line | None:
        self.engine.configure(lines=2)
        try:
            best, *others = self.engine.analyse(board, CHECK).lines
        finally:
            self.engine.configure(lines=1)
        return best if others and self._is_clear(best, others[0]) else None

    def _is_clear(self, best: Line, second: Line) -> bool:
        if is_short_mate(best):  # another that is as quick will be accepted
            return True
        first, other = (
            judging.winning_chances(judging.rescaled(line.score, scale_of(self.engine)))
            for line in (best, second)
        )
        return first >= LEAST_CHANCES and first - other >= CLEAR_LEAD


def _games_in(files: Iterable[TextFile]) -> Iterator[chess.pgn.Game | Notice]:
    for file in files:
        try:
            for record in read_games(file):
                if isinstance(record, PgnGame):
                    yield from (Notice(str(remark), True) for remark in record.remarks)
                    yield record.game
                else:
                    yield Notice(f"Skipped {record}", True)
        except FileError as error:
            yield Notice(str(error), True)


def _themes(board: chess.Board, line: Line) -> tuple[str, ...]:
    mate = ("mate", f"mateIn{line.score.mate}") if judging.mates(line.score) else ()
    return (*themes_of(board, line), *mate, judging.phase_of(board))
