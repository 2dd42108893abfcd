"""Whoever plays the other side: Plywise itself, or another program."""

import dataclasses
import random
from collections.abc import Callable
from typing import Protocol

import chess

from plywise.books import engine_with_book
from plywise.books.library.imitation import Imitation
from plywise.books.library.store import open_library
from plywise.engine import Clock, Engine, Limits, Line, Result, Score, SearchControl
from plywise.engine.settings import FULL_STRENGTH, Settings
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.players.player import Turn
from plywise.protocols.arena.players.program import OtherProgram
from plywise.protocols.terminal.play.behaviour import thinking_time
from plywise.protocols.terminal.play.saved_games import GameSetup


class Opponent(Protocol):
    @property
    def name(self) -> str: ...

    def play(self, turn: Turn) -> Result:
        """Runs in a thread of its own, one call at a time."""

    def move_now(self) -> None:
        """Cut `play` short, if it has begun."""

    def close(self) -> None: ...


class OwnEngine:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._control = SearchControl()
        self.takes_its_time = False

    @property
    def name(self) -> str:
        settings = self._engine.settings
        if settings.limit_strength:
            return f"Plywise, Elo {settings.elo}"
        return "Plywise" if settings.level == FULL_STRENGTH else f"Plywise, level {settings.level}"

    @property
    def rating(self) -> int | None:
        """None at full strength."""
        return self._engine.settings.rating

    def play(self, turn: Turn) -> Result:
        own = turn.clock
        clock = Clock(own.remaining, own.control.increment, own.moves_to_go) if own else None
        limits = Limits(seconds=turn.limits.move_time, nodes=turn.limits.nodes, clock=clock)
        control = self._control = SearchControl()
        result = self._engine.play(turn.board, limits, control=control)
        if self.takes_its_time and self.rating and result.source != "book":
            self._pause_to_think(turn, self.rating, control)
        return result

    def move_now(self) -> None:
        self._control.stop()

    def close(self) -> None:
        self.move_now()

    def _pause_to_think(self, turn: Turn, rating: int, control: SearchControl) -> None:
        if self._engine.prepare(0):
            chances = self._engine.human_chances(turn.board, rating)
            seconds = thinking_time(turn, max(chances.values()))
            while not control.stopped and (left := control.time_left(seconds)) > 0:
                control.sleep(left)


class Imitator(OwnEngine):
    """It keeps Plywise's name, or its games would count as that player's in the library."""

    def __init__(self, engine: Engine, name: str) -> None:
        super().__init__(engine)
        self._chance = random.Random(engine.settings.book_seed or None)
        with open_library() as library:
            self.imitation = Imitation(library, name, lambda _: None)
        self.imitation.move(chess.Board(), self._chance)  # compiles before any clock runs

    def play(self, turn: Turn) -> Result:
        if move := self.imitation.move(turn.board, self._chance):
            return Result(lines=(Line(moves=(move,), score=Score(centipawns=0)),), source="book")
        return super().play(turn)


def opponent_for(
    setup: GameSetup, settings: Settings, chess960: bool, warn: Callable[[str], None]
) -> Opponent:
    if setup.engine is not None:
        spec = EngineSpec.parse(setup.engine)
        for setting in spec.given("tc", "ponder", "restart"):
            warn(f"{setting} is for matches, and has no effect here.")
        return OtherProgram(spec, chess960)
    settings = dataclasses.replace(
        settings, level=setup.level, limit_strength=bool(setup.elo), elo=setup.elo or settings.elo
    )
    engine = engine_with_book(on_message=warn, **dataclasses.asdict(settings))
    return OwnEngine(engine) if setup.imitate is None else Imitator(engine, setup.imitate)
