"""The best lines at full strength: from the tables, or else by search, or else by a guess."""

import dataclasses
from collections.abc import Callable
from concurrent.futures import wait
from pathlib import Path

import chess

from plywise.engine.board.conversion import decode_move, encode_move
from plywise.engine.endgame.tablebases import Tablebases
from plywise.engine.evaluation.linear import LinearModel
from plywise.engine.evaluation.scale import Calibration
from plywise.engine.evaluation.weights_file import Model, kind_of_model, read_model, shipped_model
from plywise.engine.playing.guess import guess_line
from plywise.engine.playing.preparation import LEVELS, SYZYGY, begin_preparing, loads, loads_within
from plywise.engine.playing.reporting import public_line, public_score
from plywise.engine.playing.request import Request
from plywise.engine.playing.root_probe import RootProbe
from plywise.engine.results import CurrentMove, Line, Result, Score
from plywise.engine.search.driver.searcher import Searcher, new_transposition_table
from plywise.engine.search.driver.task import RootMove, Snapshot, Task
from plywise.engine.search.evaluator import begin_line, evaluate
from plywise.engine.search.scores import DRAW, mated_in
from plywise.engine.search.state import position_at
from plywise.engine.search.transposition_table import EXACT
from plywise.engine.settings import Settings

TABLE_SETTINGS = (
    "endgame_tables",
    "endgame_path",
    "syzygy_path",
    "syzygy_probe_limit",
    "syzygy_probe_depth",
    "syzygy_fifty_move_rule",
)
SHARE_FOR_SYZYGY_TO_LOAD = 0.1  # of a move's hard limit
SYZYGY_STILL_COMPILING = "Syzygy's prober is still compiling, so this move is found without it."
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
        table = new_transposition_table(self.settings.hash_mb)
        self._searcher = Searcher(table, self.settings.threads, self._model.for_kernels())
        self._tablebases = Tablebases(self.settings, warn)
        self._contempt_for_white: int | None = None  # in the hash table; None while that is empty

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
            table = new_transposition_table(new.hash_mb)  # the old one holds the old model's scores
        if table is not self._searcher.shared.table or new.threads != old.threads:
            self._searcher = Searcher(table, new.threads, model.for_kernels())
        if any(getattr(new, name) != getattr(old, name) for name in TABLE_SETTINGS):
            self._tablebases = Tablebases(new, self._warn)
            if self._contempt_for_white is not None:
                self.forget()  # the hash table holds what the old ones said
            if self._tablebases.syzygy.most_men:
                begin_preparing(SYZYGY)
        if new.rating is not None:
            begin_preparing(LEVELS)
        self.settings, self._file_model, self._model = new, file_model, model

    @property
    def syzygy_summary(self) -> str:
        return self._tablebases.syzygy.summary if self._tablebases.syzygy.most_men else ""

    def prepare(self, timeout: float | None) -> bool:
        purposes = [self.settings.search, *([SYZYGY] if self._tablebases.syzygy.most_men else [])]
        purposes += [] if self.settings.rating is None else [LEVELS]
        wait([begin_preparing(purpose) for purpose in purposes], timeout)
        return all(loads(purpose, 0) for purpose in purposes)

    def forget(self) -> None:
        self._searcher.forget()
        self._contempt_for_white = None

    def think(self, request: Request) -> Result:
        if not request.moves:
            score = mated_in(0) if request.board.is_check() else DRAW
            ending = Line(moves=(), score=public_score(score, self._model.calibration))
            return Result(lines=(ending,))
        begin_preparing(self._method(request))
        if self._tablebases.syzygy.most_men:
            self._await_syzygy(request)
        tables = RootProbe(self._tablebases, request)
        if answer := tables.answer(self._model.calibration):
            return answer
        if not loads_within(self._method(request), request.budget.hard, request.control):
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

    def _method(self, request: Request) -> str:
        """Tree search can't look for a mate of a given length."""
        return "alphabeta" if request.limits.mate else self.settings.search

    def _await_syzygy(self, request: Request) -> None:
        allowed = request.budget.hard * SHARE_FOR_SYZYGY_TO_LOAD
        self._tablebases.is_syzygy_compiled = loads_within(SYZYGY, allowed, request.control)
        if not self._tablebases.is_syzygy_compiled:
            self._warn(SYZYGY_STILL_COMPILING)

    def _set_contempt(self, request: Request) -> None:
        contempt = round(request.contempt * self._model.calibration.even_odds / 100)
        for_white = contempt if request.board.turn == chess.WHITE else -contempt
        if self._contempt_for_white not in (None, for_white):
            self.forget()  # the hash table's draws have another value
        self._searcher.shared.contempt, self._contempt_for_white = contempt, for_white

    def _search(self, request: Request, tables: RootProbe) -> Result | None:
        searcher, board = self._searcher, request.board

        def result_of(progress: Snapshot) -> Result:
            calibration = self._model.calibration
            return Result(
                lines=tables.amended(
                    [public_line(f, board, calibration) for f in progress.best_lines]
                ),
                nodes=progress.counts.nodes,
                seconds=request.control.elapsed(),
                hash_full=progress.counts.hash_full,
                table_hits=progress.counts.table_hits + tables.hits,
            )

        def report(news: Snapshot | RootMove) -> None:
            if isinstance(news, Snapshot) and news.best_lines[0].bound == EXACT:
                if request.on_progress:
                    request.report(result_of(news))
            elif request.on_news and isinstance(news, RootMove):
                move = decode_move(news.move, chess960=board.chess960)
                request.on_news(CurrentMove(move=move, number=news.number, depth=news.depth))
            elif request.on_news and isinstance(news, Snapshot):
                request.on_news(result_of(news))

        self._set_contempt(request)
        searcher.set_root(board)
        tables.equip(searcher)
        encoded = [encode_move(board, move) for move in tables.moves]
        task = Task(
            encoded, request.lines, request.limits, request.budget, request.control, request.threads
        )
        task.wants_events, task.housekeeping = bool(request.on_news), self._tablebases.library.trim
        run = searcher.run_monte_carlo if self._method(request) == "mcts" else searcher.run
        best_lines = run(task, report)
        self._tablebases.tell_of_damage()
        return result_of(Snapshot(best_lines, searcher.counts())) if best_lines else None
