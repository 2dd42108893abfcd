"""The host's side of the Universal Game Interface: another process that chooses moves."""

import time
from collections.abc import Sequence
from typing import Any

from plywise.engine.strategies.game import AnyGame, GameError
from plywise.engine.strategies.matches import Transition
from plywise.protocols.arena.players.faults import Fault, ForfeitError
from plywise.protocols.arena.players.game_player import GamePlayer
from plywise.protocols.arena.players.process import EngineProcess

SECONDS_TO_START = 60.0
UNTIMED_PATIENCE = 60.0  # seconds for a move, in a match with no limit
REMARK = "info string "


class UgiPlayer(GamePlayer):
    """It is started when first needed, and again after a fault.

    Its `last_words` are its last `info string`, or the end of its standard error once it has ended.
    """

    def __init__(
        self,
        game: AnyGame,
        label: str,
        command: Sequence[str],
        seconds: float | None,
        margin: float,
    ) -> None:
        self.game, self.label, self.command, self.seconds = game, label, command, seconds
        self._patience = seconds + margin if seconds else UNTIMED_PATIENCE
        self._process: EngineProcess | None = None
        self._steps: list[Transition] = []
        self._takes_seed = False

    def new_game(self, seed: int, steps: list[Transition]) -> None:
        self._steps, self.last_words = steps, ""
        if self._process is None:
            self._process = EngineProcess(self.label, self.command, None, {})
            lines = self._ask(["ugi"], "ugiok", SECONDS_TO_START, Fault.HANG)
            self._takes_seed = any(line.startswith("option name Seed ") for line in lines)
        seeding = [f"setoption name Seed value {seed}"] if self._takes_seed else []
        self._ask([*seeding, "uginewgame", "isready"], "readyok", SECONDS_TO_START, Fault.HANG)

    def choose(self, state: Any) -> Any:
        game, seconds = self.game, self.seconds
        start = f"fen {game.start_fen}" if game.start_fen else "startpos"
        moves = [game.protocol_name(step.before, step.action) for step in self._steps]
        position = " ".join(["position", start, *(["moves", *moves] if moves else [])])
        go = "go" if seconds is None else f"go movetime {max(round(seconds * 1000), 1)}"
        answer = self._ask([position, go], "bestmove", self._patience, Fault.TIME_LOSS)[-1]
        name = "".join(answer.split()[1:2])
        try:
            return game.parse_action(state, name)
        except GameError:
            deed = f"plays {name[:80] or 'nothing'}, which is not legal"
            raise ForfeitError(self.label, Fault.ILLEGAL_MOVE, deed) from None

    def close(self) -> None:
        if self._process:
            self._process.quit()
        self._process = None

    def _ask(
        self, commands: list[str], last_word: str, seconds: float, if_late: Fault
    ) -> list[str]:
        """The lines that matter, up to the one that starts with `last_word`."""
        process = self._process
        lines: list[str] = []
        assert process
        try:
            process.send(*commands)
            for text, _ in process.lines_until(time.perf_counter() + seconds):
                if text.split()[:1] == [last_word]:
                    return [*lines, text]
                if text.startswith("option name Seed "):
                    lines = [text]
                if text.startswith(REMARK):
                    self.last_words = text.removeprefix(REMARK)
            process.quit()  # which lets an agent say where it was stuck
            raise ForfeitError(self.label, if_late, f"sends no {last_word} within {seconds:g} s")
        except BaseException:
            process.kill()
            self._process, self.last_words = None, process.errors
            raise
