"""The one object that makes every decision, whoever is asking."""

import dataclasses
import threading
from collections.abc import Callable
from concurrent.futures import wait
from pathlib import Path
from typing import Any

import chess

from plywise.engine.board.conversion import encode_move
from plywise.engine.endgame.advisor import Advisor
from plywise.engine.evaluation.linear import LinearModel
from plywise.engine.evaluation.weights_file import Model, kind_of_model, read_model, shipped_model
from plywise.engine.playing.consulting import Consultation
from plywise.engine.playing.guess import guess_line
from plywise.engine.playing.levels import Level, level_of, play_at
from plywise.engine.playing.opening import OpeningBook
from plywise.engine.playing.preparation import begin_preparing
from plywise.engine.playing.reporting import public_line, public_score
from plywise.engine.results import Evaluation, Line, Result, Score
from plywise.engine.rules import check_playable
from plywise.engine.search.clock import TimeBudget, budget_for
from plywise.engine.search.deepening import Finding, Task
from plywise.engine.search.evaluator import begin_line, evaluate
from plywise.engine.search.hash_table import per_mille_full
from plywise.engine.search.limits import Limits, SearchControl
from plywise.engine.search.scores import DRAW, mated_in
from plywise.engine.search.searcher import Searcher, new_hash_table
from plywise.engine.search.state import position_at
from plywise.engine.settings import Settings

OnProgress = Callable[[Result], None]

# Loading kernels from the cache is worth waiting for, however soon a search is stopped.
LOADING_SECONDS = 0.25
TABLE_SETTINGS = ("endgame_tables", "endgame_path", "syzygy_path", "syzygy_probe_limit")
STILL_COMPILING = (
    "Plywise is still compiling, as it does once after installation, so this move looks only "
    "one ply ahead. `plywise prepare` compiles it ahead of time."
)


class Engine:
    """A chess engine. It does one thing at a time; `stop` may be called from any thread.

    >>> board = chess.Board("7k/8/6K1/8/8/8/8/R7 w - - 0 1")
    >>> result = Engine(hash_mb=1).play(board, Limits(depth=3))
    >>> board.san(result.move), result.score.mate
    ('Ra8#', 1)

    Keyword arguments are fields of `Settings`. `on_message` is told of problems that the engine
    works around. `plywise.books.engine_with_book` makes an engine with a `book`.
    """

    def __init__(
        self,
        *,
        on_message: Callable[[str], None] = lambda _: None,
        book: OpeningBook | None = None,
        **settings: Any,
    ) -> None:
        self.on_message = on_message
        self._book = book
        self._busy = threading.RLock()
        self._control = SearchControl()
        self._settings = Settings()
        self._file_model: Model | None = None
        self._model: Model = shipped_model(self._settings.evaluation)
        table = new_hash_table(self._settings.hash_mb)
        self._searcher = Searcher(table, self._settings.threads, self._model.for_kernels())
        self._advisor = self._advisor_for(self._settings)
        self.configure(**settings)

    @property
    def settings(self) -> Settings:
        return self._settings

    def configure(self, **changes: Any) -> None:
        """Change fields of `settings`. If that raises `PlywiseError`, nothing has changed."""
        with self._busy:
            old, new = self._settings, dataclasses.replace(self._settings, **changes)
            file_model = self._file_model
            if new.eval_file != old.eval_file:
                file_model = read_model(Path(new.eval_file).expanduser()) if new.eval_file else None
                if file_model:
                    new = dataclasses.replace(new, evaluation=kind_of_model(file_model))
            if file_model and kind_of_model(file_model) == new.evaluation:
                model = file_model
            else:
                model = shipped_model(new.evaluation)
            table = self._searcher.shared.table
            if new.hash_mb != old.hash_mb or model is not self._model:
                table = new_hash_table(new.hash_mb)  # the old one holds the old model's scores
            if table is not self._searcher.shared.table or new.threads != old.threads:
                self._searcher = Searcher(table, new.threads, model.for_kernels())
            if any(getattr(new, name) != getattr(old, name) for name in TABLE_SETTINGS):
                self._advisor = self._advisor_for(new)
            if old.endgame_tables and not new.endgame_tables:
                self._searcher.forget()  # the hash table holds what they said
            self._settings, self._file_model, self._model = new, file_model, model
            if self._book:
                self._book.configure(new, lambda message: self.on_message(message))

    def prepare(self, timeout: float | None = None) -> bool:
        """Wait until the kernels are loaded, or for `timeout` seconds. True if they are.

        The first time after installation they are compiled, which goes on in the background.
        """
        loading = begin_preparing(self._settings.search)
        if wait([loading], timeout).done:
            loading.result()
        return loading.done()

    def new_game(self) -> None:
        """Forget all that earlier searches learned."""
        with self._busy:
            self._searcher.forget()

    def play(
        self,
        board: chess.Board,
        limits: Limits,
        *,
        on_progress: OnProgress | None = None,
        control: SearchControl | None = None,
    ) -> Result:
        """Choose a move for a game. `board` brings the game's history, and is not changed.

        `on_progress` is called in this thread after each depth, and last with the final lines.
        """
        level = None if limits.mate else level_of(self._settings)
        knows_the_book = not level or board.ply() < level.book_plies
        result = self._from_book(board, limits) if knows_the_book else None
        if not result and level:
            result = self._play_at(level, board, limits, control or SearchControl())
        if not result:
            return self.analyse(board, limits, on_progress=on_progress, control=control)
        if on_progress:
            on_progress(result)
        return result

    def analyse(
        self,
        board: chess.Board,
        limits: Limits,
        *,
        on_progress: OnProgress | None = None,
        control: SearchControl | None = None,
    ) -> Result:
        """As `play`, but always at full strength and never from a book."""
        return self._analyse(board, limits, on_progress, control, self._settings.lines)

    def _analyse(
        self,
        board: chess.Board,
        limits: Limits,
        on_progress: OnProgress | None,
        control: SearchControl | None,
        lines: int,
        threads: int | None = None,
    ) -> Result:
        check_playable(board)
        moves = limits.moves_in(board)
        report = on_progress or (lambda _: None)
        with self._busy:
            self._control = control or SearchControl()
            budget = budget_for(limits, self._settings.move_overhead_ms / 1000)
            tables = Consultation(self._advisor, board, moves, lines, self._control, budget)
            if not moves:
                score = mated_in(0) if board.is_check() else DRAW
                ending = Line(moves=(), score=public_score(score, self._model.calibration))
                result = Result(lines=(ending,))
            elif answer := tables.answer(limits, self._model.calibration):
                result = answer
            elif not self._is_ready_in_time(budget):
                self.on_message(STILL_COMPILING)
                result = self._guess(board, tables.moves)
            elif found := self._search(board, tables, limits, budget, report, lines, threads):
                return found
            else:
                result = self._guess(board, tables.moves)
            report(result)
            return result

    def stop(self) -> None:
        """End the search that is running, if any. It still returns its best move."""
        self._control.stop()

    def evaluate(self, board: chess.Board) -> Evaluation:
        """Judge a position without searching."""
        with self._busy:
            terms, evaluator = self._linear_terms(board), self._searcher.workers[0].evaluator
            begin_line(evaluator)
            score = public_score(evaluate(evaluator, 0), self._model.calibration)
            return Evaluation(score=score, terms=terms)

    def _linear_terms(self, board: chess.Board) -> dict[str, int]:
        """In centipawns. This also makes `board` the searcher's root."""
        self._searcher.set_root(board)
        linear = self._model if isinstance(self._model, LinearModel) else shipped_model("linear")
        assert isinstance(linear, LinearModel)
        terms = linear.terms(position_at(self._searcher.workers[0], 0))
        return {name: linear.calibration.centipawns(term) for name, term in terms.items()}

    def _play_at(
        self, level: Level, board: chess.Board, limits: Limits, control: SearchControl
    ) -> Result:
        def search(limits: Limits, lines: int) -> Result:
            return self._analyse(board, limits, None, control, lines, threads=1)

        def glance(position: chess.Board) -> int:
            return sum(self._linear_terms(position).values())  # the network sees what hangs

        with self._busy:
            return play_at(level, board, limits, self._settings.level_seed, search, glance)

    def _from_book(self, board: chess.Board, limits: Limits) -> Result | None:
        check_playable(board)
        with self._busy:
            book = None if limits.mate else self._book
            if book and (line := book.choose(board, limits.moves_in(board))):
                return Result(lines=(Line(moves=line, score=Score(centipawns=0)),), source="book")
        return None

    def _advisor_for(self, settings: Settings) -> Advisor:
        return Advisor(
            use_own=settings.endgame_tables,
            own_path=settings.endgame_path,
            syzygy_path=settings.syzygy_path,
            syzygy_men=settings.syzygy_probe_limit,
            warn=lambda problem: self.on_message(problem),
        )

    def _is_ready_in_time(self, budget: TimeBudget) -> bool:
        """Wait for the kernels as long as this move may take."""
        control = self._control
        while not self.prepare(min(max(control.time_left(budget.hard), 0), LOADING_SECONDS)):
            if control.stopped or control.time_left(budget.hard) <= 0:
                return False
        return True

    def _guess(self, board: chess.Board, moves: list[chess.Move]) -> Result:
        lines = (guess_line(board, moves),)
        return Result(
            lines=lines, source="guess", nodes=len(moves), seconds=self._control.elapsed()
        )

    def _search(
        self,
        board: chess.Board,
        tables: Consultation,
        limits: Limits,
        budget: TimeBudget,
        report: OnProgress,
        lines: int,
        threads: int | None,
    ) -> Result | None:
        searcher, control = self._searcher, self._control

        def result_of(findings: list[Finding]) -> Result:
            lines = [public_line(each, board, self._model.calibration) for each in findings]
            return Result(
                lines=tables.amended(lines),
                nodes=searcher.nodes,
                seconds=control.elapsed(),
                hash_full=per_mille_full(searcher.shared.table),
                table_hits=searcher.table_hits + tables.hits,
            )

        searcher.set_root(board)
        searcher.shared.endgames = self._advisor.library.tables
        searcher.shared.men_to_probe = tables.men_to_probe
        searcher.shared.shuns_repetition = tables.is_winning
        encoded = [encode_move(board, move) for move in tables.moves]
        task = Task(encoded, lines, limits, budget, control, threads)
        task.housekeeping = self._advisor.library.trim
        run = searcher.run_monte_carlo if self._settings.search == "mcts" else searcher.run
        findings = run(task, lambda findings: report(result_of(findings)))
        return result_of(findings) if findings else None
