"""The part that endgame tables play in one decision."""

from collections.abc import Sequence
from dataclasses import replace

from plywise.engine.endgame.advice import Outcome
from plywise.engine.endgame.advisor import Advisor
from plywise.engine.endgame.dtm.values import DRAW, Value
from plywise.engine.endgame.syzygy import CURSED_WIN, WIN
from plywise.engine.evaluation.scale import Calibration
from plywise.engine.playing.lines import plies_of_mate, without_unshown_mate
from plywise.engine.playing.reporting import WON, public_score
from plywise.engine.playing.request import Request
from plywise.engine.results import Line, Result, Score
from plywise.engine.search.endgames import score_of_value
from plywise.engine.search.searcher import FIRST_DEPTH_SECONDS, Searcher

SHARE_OF_TIME = 0.6  # of a move's hard limit; one slow probe must fit into the rest
DRAWN = Score(centipawns=0)
SCORES = {Outcome.WIN: WON, Outcome.DRAW: DRAWN, Outcome.LOSS: -WON}


def _score_of(value: Value, calibration: Calibration) -> Score:
    return DRAWN if value == DRAW else public_score(score_of_value(value, 0), calibration)


class Consultation:
    """Asks the tables about the root. They answer outright, narrow the moves, or say nothing."""

    def __init__(self, advisor: Advisor, request: Request) -> None:
        self._advisor, self._request, self._board = advisor, request, request.board
        self._advice = advisor.advise(request.board, request.moves, request.lines, self._is_late)
        self.moves = self._advice.candidates(request.lines) if self._advice else request.moves
        """The moves that are left to search."""
        self.hits = len(self._advice.ratings) if self._advice else 0

    def equip(self, searcher: Searcher) -> None:
        """Tell a search which tables to probe."""
        shared, advisor, advice = searcher.shared, self._advisor, self._advice
        # In a drawn ending, tables would make every move look alike, even one that drops a rook.
        is_drawn = advice is not None and advice.result == Outcome.DRAW
        shared.shuns_repetition = advice is not None and advice.result > Outcome.DRAW
        shared.endgames = advisor.library.tables
        shared.men_to_probe = 0 if is_drawn else advisor.men_to_probe(self._board)
        # Where DTZ leads the way, Syzygy would only make every capture look like the best move.
        is_led = advice is not None and advice.knows_the_clock
        shared.syzygy_men = 0 if is_drawn or is_led else advisor.syzygy_men
        shared.syzygy_depth = advisor.settings.syzygy_probe_depth
        shared.least_syzygy_win = WIN if advisor.settings.syzygy_fifty_move_rule else CURSED_WIN
        if shared.syzygy_men:
            hooks = advisor.syzygy.hooks(len(searcher.workers))
            for worker, hook in zip(searcher.workers, hooks, strict=True):
                worker.syzygy = hook

    def answer(self, calibration: Calibration) -> Result | None:
        """The result, if the tables leave nothing to search."""
        if not self._advice or not self._advice.solutions:
            return None
        longest = max(len(solution.line) for solution in self._advice.solutions)
        lines = tuple(
            Line(
                moves=tuple(solution.line),
                score=_score_of(solution.value, calibration),
                depth=max(min(longest, self._request.limits.depth or longest), 1),
                selective_depth=longest,
            )
            for solution in self._advice.solutions
        )
        lines = tuple(without_unshown_mate(self._board, line) for line in lines)
        seconds = self._request.control.elapsed()
        return Result(
            lines=lines, source="tables", nodes=self.hits, seconds=seconds, table_hits=self.hits
        )

    def amended(self, lines: Sequence[Line]) -> tuple[Line, ...]:
        """A search's lines, with the scores, the order and the mating moves that tables add."""
        lines = [without_unshown_mate(self._board, self._amended(line)) for line in lines]
        if advice := self._advice:
            lines.sort(key=lambda line: advice.ratings[line.moves[0]], reverse=True)
        return tuple(lines)

    def _amended(self, line: Line) -> Line:
        if line.score.mate is not None:
            plies = plies_of_mate(line)
            if len(line.moves) >= plies:
                return line
            rest = self._advisor.rest_of_mate(self._board, line.moves, plies, self._is_late)
            return replace(line, moves=(*line.moves, *rest))
        if not self._advice or line.moves[0] in self._advice.left_to_search:
            return line
        when_unsure = DRAWN if self._advice.knows_the_clock else line.score
        outcome = self._advice.ratings[line.moves[0]].result
        return replace(line, score=SCORES.get(outcome, when_unsure))

    def _is_late(self) -> bool:
        control = self._request.control
        if control.stopped and control.elapsed() > FIRST_DEPTH_SECONDS:
            return True
        return control.time_left(self._request.budget.hard * SHARE_OF_TIME) <= 0
