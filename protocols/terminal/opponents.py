"""Whoever plays the other side: Plywise itself, or another program."""

import dataclasses
import time
from collections.abc import Callable
from typing import Protocol

import chess
from chess.engine import Cp, Mate

from plywise.books import engine_with_book
from plywise.engine import Clock, Engine, Limits, Result, SearchControl
from plywise.engine.settings import FULL_STRENGTH, Settings
from plywise.protocols.players.engine_spec import EngineSpec
from plywise.protocols.players.faults import EngineError
from plywise.protocols.players.launch import launch
from plywise.protocols.players.player import Reply, Thought, Turn
from plywise.protocols.terminal.saved_games import Terms


class Opponent(Protocol):
    @property
    def name(self) -> str: ...

    def play(self, turn: Turn) -> Reply:
        """Runs in a thread of its own, one call at a time."""

    def move_now(self) -> None:
        """Cut `play` short, if it has begun."""

    def close(self) -> None: ...


class OwnEngine:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._control = SearchControl()

    @property
    def name(self) -> str:
        settings = self._engine.settings
        if settings.limit_strength:
            return f"Plywise, Elo {settings.elo}"
        return "Plywise" if settings.level == FULL_STRENGTH else f"Plywise, level {settings.level}"

    def play(self, turn: Turn) -> Reply:
        def report(result: Result) -> None:
            if turn.on_thought:
                turn.on_thought(thought_of(result))

        own = turn.clock
        clock = Clock(own.remaining, own.control.increment, own.moves_to_go) if own else None
        limits = Limits(seconds=turn.limits.move_time, nodes=turn.limits.nodes, clock=clock)
        self._control, began = SearchControl(), time.monotonic()
        result = self._choose(turn.board, limits, report)
        return Reply(result.move, time.monotonic() - began, thought_of(result))

    def move_now(self) -> None:
        self._control.stop()

    def close(self) -> None:
        self.move_now()

    def _choose(
        self, board: chess.Board, limits: Limits, report: Callable[[Result], None]
    ) -> Result:
        return self._engine.play(board, limits, on_progress=report, control=self._control)


class Analyst(OwnEngine):
    """Gives hints and scores at full strength, whatever the opponent's level."""

    def _choose(
        self, board: chess.Board, limits: Limits, report: Callable[[Result], None]
    ) -> Result:
        return self._engine.analyse(board, limits, on_progress=report, control=self._control)


class OtherProgram:
    """Started again if it has failed, or if the game changes to or from Chess960."""

    def __init__(self, command: str, chess960: bool) -> None:
        self._spec = EngineSpec.parse(command)
        self._start(chess960)

    @property
    def name(self) -> str:
        return self._player.name

    def play(self, turn: Turn) -> Reply:
        if not self._player.process.is_running or turn.board.chess960 != self._player.chess960:
            self._player.close()
            self._start(turn.board.chess960)
        own = self._spec.limits
        if not turn.clock and (own.move_time or own.nodes or own.depth):
            limits = dataclasses.replace(own, time_control=None)
        else:
            limits = dataclasses.replace(turn.limits, nodes=own.nodes, depth=own.depth)
        try:
            return self._player.play(dataclasses.replace(turn, limits=limits))
        except EngineError:
            self._player.process.kill()
            raise

    def move_now(self) -> None:
        self._player.move_now()

    def close(self) -> None:
        self._player.close()

    def _start(self, chess960: bool) -> None:
        self._player = launch(self._spec, chess960=chess960)
        self._player.new_game()


def opponent_for(
    terms: Terms, settings: Settings, chess960: bool, warn: Callable[[str], None]
) -> Opponent:
    if terms.engine is not None:
        return OtherProgram(terms.engine, chess960)
    settings = dataclasses.replace(
        settings, level=terms.level, limit_strength=bool(terms.elo), elo=terms.elo or settings.elo
    )
    return OwnEngine(engine_with_book(on_message=warn, **dataclasses.asdict(settings)))


def thought_of(result: Result) -> Thought:
    mate, line = result.score.mate, tuple(map(chess.Move.uci, result.lines[0].moves))
    return Thought(result.depth, Cp(result.score.centipawns) if mate is None else Mate(mate), line)
