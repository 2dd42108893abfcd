"""What passed between the host and one engine, kept so that a failure can be played again."""

import collections
import re
from typing import NamedTuple

SENT, HEARD, ERROR = ">", "<", "!"
MOST_OUTPUT = 40  # lines, besides the answers
MOST_EXCHANGES = 20_000  # an engine that only analyses never begins a new game

ANSWER = re.compile(r"uciok|readyok|bestmove|pong\b|move\b|\d+\.? \.\.\.|My move|feature.*done=1")
"""The lines for which a host waits."""


class Exchange(NamedTuple):
    time: float  # by time.perf_counter
    direction: str
    text: str


class Transcript:
    """The handshake, every command and answer of the latest game, and the last other output."""

    def __init__(self) -> None:
        self.handshake: list[Exchange] = []
        self._game = collections.deque[Exchange](maxlen=MOST_EXCHANGES)
        self._output = collections.deque[Exchange](maxlen=MOST_OUTPUT)

    def sent(self, time: float, text: str) -> None:
        self._game.append(Exchange(time, SENT, text))

    def heard(self, time: float, text: str) -> None:
        kept = self._game if ANSWER.match(text) else self._output
        kept.append(Exchange(time, HEARD, text))

    def end_handshake(self) -> None:
        self.handshake = list(self._game)
        self.begin_game()

    def begin_game(self) -> None:
        self._game.clear()
        self._output.clear()

    @property
    def game(self) -> list[Exchange]:
        """In the order of time. Lines that came together keep theirs: an answer is the last."""
        return sorted([*self._output, *self._game], key=lambda each: each.time)
