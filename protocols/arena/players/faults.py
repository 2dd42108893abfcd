"""The ways in which an engine forfeits a game."""

import enum

from plywise.engine.errors import PlywiseError
from plywise.engine.files.text import one_line
from plywise.engine.rules import Cause


class Fault(enum.StrEnum):
    CRASH = "crash"
    HANG = "hang"
    ILLEGAL_MOVE = "illegal move"
    TIME_LOSS = "time loss"

    @property
    def cause(self) -> Cause:
        return Cause[self.name]


class EngineError(PlywiseError):
    """An engine is missing, does not start, or cannot do what the user asks of it."""


class HandshakeError(EngineError):
    """A program started, but did not become ready to play."""


class ForfeitError(EngineError):
    """A running engine failed. `deed` completes a sentence that starts with its name."""

    def __init__(self, engine: str, fault: Fault, deed: str) -> None:
        super().__init__(engine, fault, deed)
        self.engine, self.fault, self.deed = engine, fault, one_line(deed, 300)

    def __str__(self) -> str:
        return f"{self.engine} {self.deed}"
