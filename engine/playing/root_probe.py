"""The part that endgame tables play in one decision."""

from collections.abc import Sequence
from dataclasses import replace

from plywise.engine.endgame.dtm.values import DRAW, Value
from plywise.engine.endgame.ranking import Outcome
from plywise.engine.endgame.syzygy import CURSED_WIN, WIN
from plywise.engine.endgame.tablebases import Tablebases
from plywise.engine.evaluation.scale import Calibration
from plywise.engine.playing.lines import plies_of_mate, without_unshown_mate
from plywise.engine.playing.reporting import WON, public_score
from plywise.engine.playing.request import Request
from plywise.engine.results import Line, Result, Score
from plywise.engine.search.driver.searcher import FIRST_DEPTH_SECONDS, Searcher
from plywise.engine.search.endgames import score_of_value

SHARE_OF_TIME = 0.6  # of a move's hard limit; one slow probe must fit into the rest
DRAWN = Score(centipawns=0)
SCORES = {Outcome.WIN: WON, Outcome.DRAW: DRAWN, Outcome.LOSS: -WON}


def _score_of(value: Value, calibration: Calibration) -> Score:
    return DRAWN if value == DRAW else public_score(score_of_value(value, 0), calibration)


class RootProbe:
    """Asks the tables about the root. They answer outright, narrow the moves, or say nothing."""

    def __init__(self, tablebases: Tablebases, request: Request) -> None:
        self._tablebases, self._request, self._board = tablebases, request, request.board
        self._ranking = tablebases.rank_root_moves(
            request.board, request.moves, request.lines, self._is_late
        )
        self.moves = self._ranking.candidates(request.lines) if self._ranking else request.moves
        """The moves that are left to search."""
        self.hits = len(self._ranking.ranks) if self._ranking else 0

    def equip(self, searcher: Searcher) -> None:
        """Tell a search which tables to probe."""
        shared, tablebases, ranking = searcher.shared, self._tablebases, self._ranking
        # In a drawn ending, tables would make every move look alike, even one that drops a rook.
        is_drawn = ranking is not None and ranking.result == Outcome.DRAW
        shared.shuns_repetition = ranking is not None and ranking.result > Outcome.DRAW
        shared.endgames = tablebases.library.tables
        shared.men_to_probe = 0 if is_drawn else tablebases.men_to_probe(self._board)
        # Where DTZ leads the way, Syzygy would only make every capture look like the best move.
        is_led = ranking is not None and ranking.knows_the_clock
        shared.syzygy_men = 0 if is_drawn or is_led else tablebases.syzygy_men
        shared.syzygy_depth = tablebases.settings.syzygy_probe_depth
        shared.least_syzygy_win = WIN if tablebases.settings.syzygy_fifty_move_rule else CURSED_WIN
        if shared.syzygy_men:
            hooks = tablebases.syzygy.hooks(len(searcher.workers))
            for worker, hook in zip(searcher.workers, hooks, strict=True):
                worker.syzygy = hook

    def answer(self, calibration: Calibration) -> Result | None:
        """The result, if the tables leave nothing to search."""
        if not self._ranking or not self._ranking.solutions:
            return None
        longest = max(len(solution.line) for solution in self._ranking.solutions)
        lines = tuple(
            Line(
                moves=tuple(solution.line),
                score=_score_of(solution.value, calibration),
                depth=max(min(longest, self._request.limits.depth or longest), 1),
                selective_depth=longest,
            )
            for solution in self._ranking.solutions
        )
        lines = tuple(without_unshown_mate(self._board, line) for line in lines)
        seconds = self._request.control.elapsed()
        return Result(
            lines=lines, source="tables", nodes=self.hits, seconds=seconds, table_hits=self.hits
        )

    def amended(self, lines: Sequence[Line]) -> tuple[Line, ...]:
        """A search's lines, with the scores, the order and the mating moves that tables add."""
        lines = [without_unshown_mate(self._board, self._amended(line)) for line in lines]
        if ranking := self._ranking:
            lines.sort(key=lambda line: ranking.ranks[line.moves[0]], reverse=True)
        return tuple(lines)

    def _amended(self, line: Line) -> Line:
        if line.score.mate is not None:
            plies = plies_of_mate(line)
            if len(line.moves) >= plies:
                return line
            rest = self._tablebases.rest_of_mate(self._board, line.moves, plies, self._is_late)
            return replace(line, moves=(*line.moves, *rest))
        if not self._ranking or line.moves[0] in self._ranking.left_to_search:
            return line
        when_unsure = DRAWN if self._ranking.knows_the_clock else line.score
        outcome = self._ranking.ranks[line.moves[0]].result
        return replace(line, score=SCORES.get(outcome, when_unsure))

    def _is_late(self) -> bool:
        control = self._request.control
        if control.stopped and control.elapsed() > FIRST_DEPTH_SECONDS:
            return True
        return control.time_left(self._request.budget.hard * SHARE_OF_TIME) <= 0
