"""The host's side of the Universal Game Interface: another process that chooses moves."""

import time
from typing import Any

from plywise.engine.strategies.algorithms.deepening import DEFAULT_SECONDS
from plywise.engine.strategies.matches import Transition
from plywise.protocols.arena.players.any_game.game_player import SECONDS_TO_START, ProcessPlayer
from plywise.protocols.arena.players.faults import Fault, ForfeitError

REMARK = "info string "


class UgiPlayer(ProcessPlayer):
    """Its `last_words` are its last `info string`, or the end of its standard error."""

    usual_seconds = DEFAULT_SECONDS
    seconds_to_start = SECONDS_TO_START
    _takes_seed = False

    def new_game(self, seed: int, steps: list[Transition]) -> None:
        self._steps, self.last_words = steps, ""
        if self._start():
            lines = self._ask(["ugi"], "ugiok", self.seconds_to_start, Fault.HANG)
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
        return self._legal_action(state, "".join(answer.split()[1:2]))

    def _ask(
        self, commands: list[str], last_word: str, seconds: float, if_late: Fault
    ) -> list[str]:
        """The lines that matter, up to the one that starts with `last_word`."""
        lines: list[str] = []
        with self._talking() as process:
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
