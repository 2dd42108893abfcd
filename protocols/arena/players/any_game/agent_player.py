"""A user's agent as a player. It runs in a process of its own, which speaks UGI."""

import re
import sys
from typing import NamedTuple

from plywise.engine.strategies.authors.loading import is_users_file
from plywise.engine.strategies.authors.submissions import AGENT, is_submission
from plywise.engine.strategies.game import AnyGame
from plywise.engine.strategies.matches import Transition
from plywise.protocols.arena.players.any_game.game_player import SECONDS_TO_START
from plywise.protocols.arena.players.any_game.ugi_player import UgiPlayer
from plywise.protocols.arena.players.faults import Fault, ForfeitError

REFUSAL = "Error: "  # begins the last line of a command that names what is wrong

# As faulthandler writes them.
_TIMEOUT = re.compile(r"^Timeout \(.*\)!$", re.MULTILINE)
_FRAME = re.compile(r'^  File "(.*)", line (\d+) in ', re.MULTILINE)


class AgentLimits(NamedTuple):
    load_seconds: float | None = None  # for its imports and its constructor
    memory: int | None = None  # megabytes


NO_LIMITS = AgentLimits()


class AgentPlayer(UgiPlayer):
    def __init__(
        self,
        game: AnyGame,
        game_spec: str,
        spec: str,
        seconds: float | None,
        margin: float,
        limits: AgentLimits,
    ) -> None:
        self._load_seconds = limits.load_seconds or SECONDS_TO_START
        options = [f"--load-seconds={self._load_seconds}"]
        options += [f"--memory={limits.memory}"] if limits.memory else []
        options += [f"--folder={spec}"] if is_submission(spec) else []
        command = [sys.executable, "-P", "-m", "plywise.cli", "ugi", *options, "--", game_spec]
        command.append(AGENT if is_submission(spec) else spec)
        super().__init__(game, spec, command, seconds, margin)
        self.seconds_to_start += self._load_seconds  # the process keeps that time itself

    def new_game(self, seed: int, steps: list[Transition]) -> None:
        try:
            super().new_game(seed, steps)
        except ForfeitError as error:
            if not (timeout := _TIMEOUT.search(self.last_words)):
                raise
            frames = _FRAME.findall(self.last_words, timeout.end())
            places = [f" ({file}, line {line})" for file, line in frames if is_users_file(file)]
            self.last_words = self.last_words[: timeout.start()]
            deed = f"is still loading after {self._load_seconds:g} s{''.join(places[:1])}"
            raise ForfeitError(self.label, Fault.HANG, deed) from error

    def try_loading(self) -> ForfeitError | None:
        """How that fails, if it does. Then `last_words` say more."""
        try:
            self.new_game(0, [])
        except ForfeitError as error:
            return error
        return None

    @property
    def refusal(self) -> str:
        """After a failure: the mistake that the process named, if it was no crash."""
        last = self.last_words.strip().rpartition("\n")[2]
        return last.removeprefix(REFUSAL) if last.startswith(REFUSAL) else ""
