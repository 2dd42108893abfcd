"""The host's side of the Universal Game Interface: another process that chooses moves."""

import time
from collections.abc import Sequence

from plywise.engine.strategies.game import AnyGame
from plywise.engine.strategies.matches import Step
from plywise.protocols.arena.players.faults import Fault, ForfeitError
from plywise.protocols.arena.players.process import EngineProcess

SECONDS_TO_START = 60.0
REMARK = "info string "


class UgiProgram:
    """It is started when first needed, and again after a fault. Faults raise `ForfeitError`."""

    def __init__(self, label: str, command: Sequence[str]) -> None:
        self.label, self.command = label, command
        self.last_words = ""  # its last `info string`, or the end of its standard error once ended
        self._process: EngineProcess | None = None
        self._takes_seed = False

    def new_game(self, seed: int) -> None:
        if self._process is None:
            self._process = EngineProcess(self.label, self.command, None, {})
            lines = self._ask(["ugi"], "ugiok", SECONDS_TO_START, Fault.HANG)
            self._takes_seed = any(line.startswith("option name Seed ") for line in lines)
        seeding = [f"setoption name Seed value {seed}"] if self._takes_seed else []
        self._ask([*seeding, "uginewgame", "isready"], "readyok", SECONDS_TO_START, Fault.HANG)

    def best_move(
        self, game: AnyGame, steps: Sequence[Step], seconds: float | None, patience: float
    ) -> str:
        start = f"fen {game.start_fen}" if game.start_fen else "startpos"
        moves = [game.protocol_name(step.before, step.action) for step in steps]
        position = " ".join(["position", start, *(["moves", *moves] if moves else [])])
        go = "go" if seconds is None else f"go movetime {max(round(seconds * 1000), 1)}"
        answer = self._ask([position, go], "bestmove", patience, Fault.TIME_LOSS)[-1]
        return "".join(answer.split()[1:2])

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
