"""The host's side of the Go Text Protocol: another program that plays Go."""

import time
from collections.abc import Sequence
from typing import Any, cast

from plywise.engine.games.go.game import Go
from plywise.engine.strategies.game import AnyGame, require
from plywise.engine.strategies.matches import Transition, move_names
from plywise.protocols.arena.players.any_game.game_player import (
    SECONDS_TO_START,
    ProcessPlayer,
    ResignationError,
)
from plywise.protocols.arena.players.faults import Fault, ForfeitError

COLORS = ("black", "white")
CLEANUP = "kgs-genmove_cleanup"  # a move, where a pass must wait until dead stones are captured


class GtpPlayer(ProcessPlayer):
    """The protocol counts whole seconds, so a time for a move is at least one."""

    def __init__(
        self,
        game: AnyGame,
        label: str,
        command: Sequence[str],
        seconds: float | None,
        margin: float,
    ) -> None:
        require(isinstance(game, Go), "GTP is for go; a program enters other games as ugi:COMMAND")
        super().__init__(game, label, command, seconds and max(seconds, 1), margin)
        self._commands: list[str] = []
        self._on_its_board: list[str] = []

    def new_game(self, seed: int, steps: list[Transition]) -> None:
        self._steps, self.last_words = steps, ""
        if self._start():
            self._commands = self._ask("list_commands", SECONDS_TO_START).split()
        self._clear_board()
        if "set_random_seed" in self._commands:
            self._ask(f"set_random_seed {seed}")

    def choose(self, state: Any) -> Any:
        color, moves = COLORS[state.player], move_names(self.game, self._steps)
        if moves[: len(self._on_its_board)] != self._on_its_board:  # some were taken back
            self._clear_board()
        for ply in range(len(self._on_its_board), len(moves)):
            self._ask(f"play {COLORS[self._steps[ply].before.player]} {moves[ply]}")
        name = self._ask(f"genmove {color}", self._patience, Fault.TIME_LOSS)
        # Most programs pass over dead stones, but here the board is scored as it stands.
        if name.lower() == "pass" and {"undo", CLEANUP} <= set(self._commands):
            self._ask("undo")
            name = self._ask(f"{CLEANUP} {color}", self._patience, Fault.TIME_LOSS)
        if name.lower() == "resign":
            raise ResignationError(f"{self.label} resigns")
        action = self._legal_action(state, name)
        self._on_its_board = [*moves, self.game.action_name(state, action)]
        return action

    def _clear_board(self) -> None:
        game, self._on_its_board = cast(Go, self.game), []
        for command in f"boardsize {game.size}", "clear_board", f"komi {game.komi:g}":
            self._ask(command)
        if self.seconds and "time_settings" in self._commands:
            self._ask(f"time_settings 0 {int(self.seconds)} 1")

    def _ask(
        self, command: str, seconds: float = SECONDS_TO_START, if_late: Fault = Fault.HANG
    ) -> str:
        """A reply begins with = or ?, and a blank line ends it."""
        reply: list[str] = []
        with self._talking() as process:
            process.send(command)
            for text, _ in process.lines_until(time.perf_counter() + seconds):
                if text.startswith(("=", "?")) or (reply and text):
                    reply.append(text)
                elif reply:
                    answer = " ".join(reply)[1:].strip()
                    if reply[0].startswith("?"):
                        raise ForfeitError(self.label, Fault.CRASH, f"refuses {command}: {answer}")
                    return answer
            raise ForfeitError(self.label, if_late, f"does not answer {command} in {seconds:g} s")
