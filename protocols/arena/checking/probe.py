"""What a check is, and how it talks to the engine."""

import contextlib
import dataclasses
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import chess

from plywise.engine.results import Result
from plywise.protocols.arena.clock import ChessClock, MoveLimits, TimeControl
from plywise.protocols.arena.players.faults import Fault, ForfeitError
from plywise.protocols.arena.players.mistakes import illegal_move
from plywise.protocols.arena.players.player import Player, Turn

EVERY_HOST = "every host"
PATIENCE = 4  # seconds for an answer that should come at once, on an idle machine
QUIET = 0.3  # seconds for which an engine is watched when it should say nothing
BRISK = MoveLimits(TimeControl(1), depth=4)  # an engine that knows only one of the two is quick too


class CheckFailedError(Exception):
    """Its message completes a sentence that starts with the engine's name."""


class AdviceError(CheckFailedError):
    """No host forfeits a game for it, even in a check that is required."""


class NotApplicableError(Exception):
    """The engine does not claim what the check is about."""


@dataclass(frozen=True)
class Check:
    name: str
    hosts: str  # those that a failure breaks
    run: Callable[["EngineProbe"], object]
    is_required: bool = True


class EngineProbe:
    """`slowness` stretches every wait, so that a busy machine fails no sound engine."""

    def __init__(self, player: Player, slowness: float) -> None:
        self.player, self.process, self.slowness = player, player.process, slowness
        self.patience = PATIENCE * slowness
        self.objections: list[str] = []
        self.is_spent = False
        """Whether the engine has been left in a state that the next check must not meet."""

    def run(self, check: Check) -> None:
        """Sound engines often ignore what is not required, so that is not waited for as long."""
        seconds = PATIENCE if check.is_required else PATIENCE / 3
        self.patience = self.player.timeout = seconds * self.slowness
        self.begin()
        check.run(self)

    def begin(self) -> None:
        """Only what follows is shown with a failure."""
        self.player.new_game()
        self.process.transcript.begin_game()

    def play(self, board: chess.Board, limits: MoveLimits = BRISK, grace: float = 0) -> Result:
        """As in a game. With `grace`, the limits' time counts, and may be overstepped by that."""
        control, clock, theirs = limits.time_control, None, None
        if control:
            clock = ChessClock(control)
            theirs = ChessClock(dataclasses.replace(control, seconds=600)) if grace else clock
        seconds = control.seconds if control else limits.move_time or 0
        allowance = seconds + (grace * self.slowness or self.patience)
        turn = Turn(board, limits, clock, theirs, allowance, on_objection=self.objections.append)
        try:
            result = self.player.play(turn)
        except ForfeitError as error:
            if error.fault == Fault.TIME_LOSS and not grace:
                raise CheckFailedError("searches on past its limit, until it is stopped") from error
            raise
        if not result.move:
            raise AdviceError("resigns")
        return result

    def ask(self, *commands: str, answer: str | tuple[str, ...]) -> list[str]:
        """All that it says, up to and with the line that begins with `answer`."""
        self.process.send(*commands)
        said = []
        for line in self.process.lines_for(self.patience):
            said.append(line.text)
            if line.text.startswith(answer):
                return said
        wanted = answer if isinstance(answer, str) else answer[0]
        raise CheckFailedError(f"gives no '{wanted.strip()}' within {self.patience:.0f} s")

    def listen(self, *commands: str, seconds: float = QUIET) -> list[str]:
        self.process.send(*commands)
        return [line.text for line in self.process.lines_for(seconds)]

    def expect_exit(self, occasion: str) -> None:
        self.is_spent = True
        deadline = time.perf_counter() + self.patience
        with contextlib.suppress(ForfeitError):
            for _ in self.process.lines_until(deadline):  # so that a full pipe does not hold it
                pass
        if (status := self.process.wait(max(deadline - time.perf_counter(), QUIET))) is None:
            raise CheckFailedError(f"is still running {self.patience:.0f} s after {occasion}")
        if status:
            ending = f"dies of signal {-status}" if status < 0 else f"exits with status {status}"
            raise AdviceError(f"{ending} after {occasion}")


def position(fen: str = chess.STARTING_FEN, moves: str = "") -> chess.Board:
    board = chess.Board(fen)
    for move in moves.split():
        board.push_uci(move)
    return board


def legal_move(board: chess.Board, words: Sequence[str]) -> chess.Move:
    """From the words of a `bestmove`."""
    word = "".join(words[1:2])
    with contextlib.suppress(ValueError):
        if move := board.parse_uci(word):
            return move
    raise CheckFailedError(illegal_move(board, word))
