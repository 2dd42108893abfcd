"""The best lines at full strength: from the tables, or else by search, or else by a guess."""

import dataclasses
from collections.abc import Callable
from concurrent.futures import wait
from pathlib import Path

import chess

from plywise.engine.board.conversion import encode_move
from plywise.engine.endgame.advisor import Advisor
from plywise.engine.evaluation.linear import LinearModel
from plywise.engine.evaluation.scale import Calibration
from plywise.engine.evaluation.weights_file import Model, kind_of_model, read_model, shipped_model
from plywise.engine.playing.consulting import Consultation
from plywise.engine.playing.guess import guess_line
from plywise.engine.playing.preparation import begin_preparing
from plywise.engine.playing.reporting import public_line, public_score
from plywise.engine.playing.request import Request
from plywise.engine.results import Line, Result, Score
from plywise.engine.search.deepening import Finding, Task
from plywise.engine.search.evaluator import begin_line, evaluate
from plywise.engine.search.hash_table import per_mille_full
from plywise.engine.search.scores import DRAW, mated_in
from plywise.engine.search.searcher import Searcher, new_hash_table
from plywise.engine.search.state import position_at
from plywise.engine.settings import Settings

# Loading kernels from the cache is worth waiting for, however soon a search is stopped.
LOADING_SECONDS = 0.25
TABLE_SETTINGS = ("endgame_tables", "endgame_path", "syzygy_path", "syzygy_probe_limit")
STILL_COMPILING = (
    "Plywise is still compiling, as it does once after installation, so this move looks only "
    "one ply ahead. `plywise prepare` compiles it ahead of time."
)


class Thinker:
    """Holds the evaluation, the search's memory and the tables, as `settings` ask."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self.settings, self._warn = Settings(), warn
        self._file_model: Model | None = None
        self._model: Model = shipped_model(self.settings.evaluation)
        table = new_hash_table(self.settings.hash_mb)
        self._searcher = Searcher(table, self.settings.threads, self._model.for_kernels())
        self._advisor = self._advisor_for(self.settings)

    @property
    def calibration(self) -> Calibration:
        return self._model.calibration

    def configure(self, new: Settings) -> None:
        """If this raises `PlywiseError`, nothing has changed."""
        old, file_model = self.settings, self._file_model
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
            self.forget()  # the hash table holds what they said
        self.settings, self._file_model, self._model = new, file_model, model

    def prepare(self, timeout: float | None) -> bool:
        loading = begin_preparing(self.settings.search)
        if wait([loading], timeout).done:
            loading.result()
        return loading.done()

    def forget(self) -> None:
        self._searcher.forget()

    def think(self, request: Request) -> Result:
        if not request.moves:
            score = mated_in(0) if request.board.is_check() else DRAW
            ending = Line(moves=(), score=public_score(score, self._model.calibration))
            return Result(lines=(ending,))
        tables = Consultation(self._advisor, request)
        if answer := tables.answer(self._model.calibration):
            return answer
        if not self._is_ready_in_time(request):
            self._warn(STILL_COMPILING)
        elif found := self._search(request, tables):
            return found
        lines, seconds = (guess_line(request.board, tables.moves),), request.control.elapsed()
        return Result(lines=lines, source="guess", nodes=len(tables.moves), seconds=seconds)

    def static_score(self, board: chess.Board) -> Score:
        self._searcher.set_root(board)
        evaluator = self._searcher.workers[0].evaluator
        begin_line(evaluator)
        return public_score(evaluate(evaluator, 0), self._model.calibration)

    def linear_terms(self, board: chess.Board) -> dict[str, int]:
        """In centipawns."""
        self._searcher.set_root(board.copy(stack=False))
        linear = self._model if isinstance(self._model, LinearModel) else shipped_model("linear")
        assert isinstance(linear, LinearModel)
        terms = linear.terms(position_at(self._searcher.workers[0], 0))
        return {name: linear.calibration.centipawns(term) for name, term in terms.items()}

    def _advisor_for(self, settings: Settings) -> Advisor:
        return Advisor(
            use_own=settings.endgame_tables,
            own_path=settings.endgame_path,
            syzygy_path=settings.syzygy_path,
            syzygy_men=settings.syzygy_probe_limit,
            warn=self._warn,
        )

    def _is_ready_in_time(self, request: Request) -> bool:
        """Wait for the kernels as long as this move may take."""
        control, allowed = request.control, request.budget.hard
        while not self.prepare(min(max(control.time_left(allowed), 0), LOADING_SECONDS)):
            if control.stopped or control.time_left(allowed) <= 0:
                return False
        return True

    def _search(self, request: Request, tables: Consultation) -> Result | None:
        searcher, board = self._searcher, request.board

        def result_of(findings: list[Finding]) -> Result:
            lines = [public_line(each, board, self._model.calibration) for each in findings]
            return Result(
                lines=tables.amended(lines),
                nodes=searcher.nodes,
                seconds=request.control.elapsed(),
                hash_full=per_mille_full(searcher.shared.table),
                table_hits=searcher.table_hits + tables.hits,
            )

        def report(findings: list[Finding]) -> None:
            if request.on_progress:
                request.report(result_of(findings))

        searcher.set_root(board)
        searcher.shared.endgames = self._advisor.library.tables
        searcher.shared.men_to_probe = tables.men_to_probe
        searcher.shared.shuns_repetition = tables.is_winning
        encoded = [encode_move(board, move) for move in tables.moves]
        task = Task(
            encoded, request.lines, request.limits, request.budget, request.control, request.threads
        )
        task.housekeeping = self._advisor.library.trim
        run = searcher.run_monte_carlo if self.settings.search == "mcts" else searcher.run
        findings = run(task, report)
        return result_of(findings) if findings else None
