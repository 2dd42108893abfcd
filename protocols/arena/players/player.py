"""A running engine as a game sees it, whichever protocol it speaks.

python-chess has clients for both protocols, but they refuse XBoard engines without `setboard`, and
cannot tell when a move arrived, which a clock must know to leave out the host's own work.
"""

import abc
import dataclasses
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import chess

from plywise.engine.files.text import one_line
from plywise.engine.results import Result
from plywise.protocols.arena.clock import ChessClock, MoveLimits
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.players.faults import Fault, ForfeitError
from plywise.protocols.arena.players.mistakes import held_back, illegal_move
from plywise.protocols.arena.players.options import DeclaredOptions
from plywise.protocols.arena.players.process import EngineProcess
from plywise.protocols.arena.players.reports import Report, legal_start, objections

DEFAULT_TIMEOUT = 30.0  # seconds for an engine to start, or to answer anything but a search
UNTIMED_MOVE_TIMEOUTS = 10  # a move with no time limit may take this many time-outs
SECONDS_TO_STOP = 3  # an overdue engine that moves within this is late, not hung
MOST_WARNINGS = 200  # in one game
LONGEST_NAME = 60
LONGEST_LABEL = 90  # leaves room for a number that tells two of them apart
SECONDS_TO_COMPILE = 900
# In no book and no table, so that only a search can answer it.
WARM_UP_FEN = "1k1r3r/pp1q1pp1/2n1bn1p/3p4/P2P3P/1QN1BN2/1P3PP1/R3R1K1 w - - 0 19"
WARM_UP_DEPTH = 6


@dataclass(frozen=True)
class Turn:
    """A request for a move. `allowance` is the seconds after which it is lost on time."""

    board: chess.Board
    limits: MoveLimits
    clock: ChessClock | None = None
    opponents_clock: ChessClock | None = None
    allowance: float | None = None
    on_progress: Callable[[Result], object] | None = None
    on_objection: Callable[[str], object] | None = None
    """If given, every line is checked, and this is told of each fault."""
    wants_line: bool = True
    """Whether the answer needs more than its first move. Reading a line takes time."""


class Player(abc.ABC):
    """Any method may raise `ForfeitError`, after which only `close` is of use."""

    protocol: str
    move_word: str  # what its answer to a search begins with

    def __init__(
        self, process: EngineProcess, spec: EngineSpec, timeout: float, chess960: bool
    ) -> None:
        self.process, self.spec, self.timeout, self.chess960 = process, spec, timeout, chess960
        self.own_name = ""
        self.options = DeclaredOptions(spec.label)
        self.signature = ""
        """Tells one build of Plywise from another, which its name and its launcher do not."""
        self.warnings: list[str] = []
        """Mistakes that cost no game, each a kind, a colon and the details. A game takes them."""
        self._shake_hands()
        self.skipped_options: list[str] = []
        if spec.skips_unknown_options:
            known = {name: value for name, value in spec.options.items() if name in self.options}
            self.skipped_options = [name for name in spec.options if name not in known]
            self.spec = dataclasses.replace(spec, options=known)
        self.name = one_line(spec.name or self.own_name or spec.label, LONGEST_LABEL)
        # Until it has compiled, Plywise answers on the clock with a guess.
        self.is_plywise = self.own_name.startswith("Plywise")
        if self.is_plywise:
            warm_up = self._warm_up()
            self.signature = f"{warm_up.nodes} {warm_up.score}"
        self._configure()
        if self.is_plywise and spec.options:  # which may call for more code
            self._warm_up()
        process.transcript.end_handshake()

    @abc.abstractmethod
    def _shake_hands(self) -> None:
        """Learn the engine's name and options."""

    @abc.abstractmethod
    def _configure(self) -> None:
        """Set the options of the specification, or raise `EngineError`."""

    @staticmethod
    @abc.abstractmethod
    def _read_move(board: chess.Board, word: str) -> chess.Move:
        """A legal or null move, or `ValueError`."""

    @abc.abstractmethod
    def set_options(self, values: Mapping[str, str]) -> None:
        """Between games."""

    @abc.abstractmethod
    def new_game(self) -> None:
        """Forget the last game."""

    @abc.abstractmethod
    def play(self, turn: Turn) -> Result:
        """Search any position; it need not follow from the last one.

        The answer's moves are legal, and there are none if the engine resigns.
        """

    @abc.abstractmethod
    def ponder(self, turn: Turn) -> None:
        """Think on the opponent's time, if so set. The board has this player's move on it."""

    @abc.abstractmethod
    def move_now(self) -> None:
        """Cut `play` short. Call it from another thread or a signal handler."""

    @abc.abstractmethod
    def end_game(self, result: str) -> None:
        """Stop pondering."""

    @property
    def is_reusable(self) -> bool:
        """Whether it may play another game without being started again."""
        return not self.spec.restart

    def close(self) -> None:
        self.process.quit()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _introduce(self, name: str) -> None:
        self.own_name = one_line(name, LONGEST_NAME)

    def _warm_up(self) -> Result:
        board = chess.Board(WARM_UP_FEN, chess960=self.chess960)
        result = self.play(
            Turn(board, MoveLimits(depth=WARM_UP_DEPTH), None, None, SECONDS_TO_COMPILE)
        )
        self.end_game("*")
        return result

    def _tell_progress(self, turn: Turn, report: Report, seconds: float) -> None:
        assert turn.on_progress
        if report.score and (moves := legal_start(turn.board, report.words, self._read_move)):
            turn.on_progress(report.result(moves, seconds))

    def _answer(
        self, turn: Turn, word: str, seconds: float, main: Report, reports: Iterable[Report]
    ) -> Result:
        """`word` is the engine's move, and `main` its last report on the best line."""
        try:
            move = self._read_move(turn.board, word)
        except ValueError:
            move = chess.Move.null()
        if not move:
            raise self._forfeit(Fault.ILLEGAL_MOVE, illegal_move(turn.board, word))
        if turn.on_objection:
            for objection in objections(turn.board, reports, main, move, self._read_move):
                turn.on_objection(objection)
        line = legal_start(turn.board, main.words, self._read_move) if turn.wants_line else []
        return main.result(line if line[:1] == [move] else [move], max(seconds, 0))

    def _forfeit(self, fault: Fault, deed: str) -> ForfeitError:
        return ForfeitError(self.spec.label, fault, deed)

    def _silence(self, command: str, mistake: str | None = None) -> ForfeitError:
        deed = mistake or f"does not answer '{command}' in {self.timeout:g} s"
        return self._forfeit(Fault.HANG, deed)

    def _warn(self, warning: str) -> None:
        if len(self.warnings) < MOST_WARNINGS:
            self.warnings.append(one_line(warning, 300))

    def _deadline(self, turn: Turn, start: float) -> float:
        untimed = self.timeout * UNTIMED_MOVE_TIMEOUTS
        if turn.allowance is not None:
            return start + turn.allowance
        planned = turn.clock.remaining if turn.clock else turn.limits.move_time
        return start + (planned or 0) + untimed

    def _overdue(self, turn: Turn, start: float, is_move: Callable[[str], object]) -> ForfeitError:
        """Tell an engine that is late from one that has hung."""
        self.move_now()
        if turn.allowance is not None:
            for line in self.process.lines_for(min(SECONDS_TO_STOP, self.timeout)):
                if is_move(line.text):
                    taken = f"{line.arrival - start:.3f} s of {turn.allowance:.3f} s"
                    return self._forfeit(Fault.TIME_LOSS, f"loses on time, taking {taken}")
        mistake = held_back(self.process, self.move_word)
        return self._forfeit(Fault.HANG, mistake or "hangs, making no move")
