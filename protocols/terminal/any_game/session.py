"""One game between people and strategies, a line at a time."""

import os
import re
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import Any, ClassVar

from plywise.engine.errors import PlywiseError
from plywise.engine.strategies.catalogue import default_strategy, make_strategy
from plywise.engine.strategies.game import CHANCE, MAX_PLIES, AnyGame, Strategy
from plywise.engine.strategies.matches import Transition, action_names, reached, read_moves
from plywise.protocols.terminal.any_game.saved_game import load_moves, save_game
from plywise.protocols.terminal.session import QUIT, Command, Session

TEXT_WIDTH = 78


class GameSession(Session):
    """Strategies choose in `wait`, in the main thread, so an agent can print and be debugged."""

    def __init__(self, game: AnyGame, spec: str, moves: str, load: Path | None, rng: Random):
        """It begins after the moves in `load`, then `moves`, then whatever chance does."""
        super().__init__()
        self.game, self._rng = game, rng
        self.steps = read_moves(game, moves, load_moves(load, game) if load else [])
        self.strategies: Sequence[Strategy | None] = [None] * game.players
        """In order of play, with None for a person."""
        self.clear_screen: Callable[[], None] | None = None
        """If set, it keeps people who share the terminal from seeing each other's secrets."""
        self.explain: Callable[[Strategy, Any], tuple[Any, list[str]]] | None = None
        """If set, it lets a strategy choose in a state, and gives the action and the reasons."""
        self._most_steps = len(self.steps) + MAX_PLIES
        self._file = Path(re.split(r"[:/\\]", spec.partition(",")[0])[-1].lower() + ".game")
        self._own_files = {load}  # from which it was loaded, or where it was saved
        self._adviser: Strategy | None = None
        self._viewer: int | None = None  # whose secrets are on the screen
        self._wants_a_move = self._wants_enter = False
        while not self.is_over and self._player == CHANCE:
            self._add(game.roll(self.state, rng))

    @property
    def state(self) -> Any:
        return reached(self.game, self.steps)

    @property
    def is_over(self) -> bool:
        return self.game.is_terminal(self.state) or len(self.steps) >= self._most_steps

    @property
    def prompt(self) -> str:
        return "> "

    @property
    def is_busy(self) -> bool:
        return not self._wants_a_move and not self._wants_enter

    def wait(self) -> None:
        if self.is_over:
            self.has_quit = True
        elif self._player == CHANCE:
            self._play(self.game.roll(self.state, self._rng))
        elif (strategy := self.strategies[self._player]) is not None:
            action, reasons = self._consult(strategy)
            self._play(action)
            self._give(reasons)
        else:
            self._ask()

    def handle(self, line: str) -> None:
        if self._wants_enter:
            self._wants_enter = False
        else:
            super().handle(line)

    def command_in(self, line: str) -> Command | None:
        """A move that is named like a command is the move."""
        is_a_move = line.strip().lower() in map(str.lower, action_names(self.game, self.state))
        return None if is_a_move else super().command_in(line)

    def handle_other(self, text: str) -> None:
        self._play(self.game.parse_action(self.state, text))

    def handle_enter(self) -> None:
        self._help()

    @property
    def _player(self) -> int:
        return self.game.to_move(self.state)

    def _ask(self) -> None:
        game, player, viewer = self.game, self._player, self._viewer
        self._viewer = player
        if self.clear_screen and game.has_secrets and viewer not in (None, player):
            self.clear_screen()
            self.say(f"{game.player_name(player)}, press Enter when only you can see.")
            self._wants_enter = True
        else:
            self._show(game.render_view(game.observe(self.state, player)))
            self.say(f"{game.player_name(player)}, your move (? or quit).")
            self._wants_a_move = True

    def _consult(self, strategy: Strategy) -> tuple[Any, list[str]]:
        if self.explain:
            return self.explain(strategy, self.state)
        return strategy.choose(self.state), []

    def _give(self, reasons: list[str]) -> None:
        for line in reasons:
            self.say(f"  {line}")

    def _play(self, action: Any) -> None:
        game, state, player = self.game, self.state, self._player
        people = [each for each, strategy in enumerate(self.strategies) if strategy is None]
        self._add(action)
        self._wants_a_move = False
        if not people and player != CHANCE:
            self._show(game.render(state))
        if not game.has_secrets or people in ([], [player]):
            actor = "Chance gives" if player == CHANCE else f"{game.player_name(player)} plays"
            self.say(f"{actor} {game.action_name(state, action)}")

    def _add(self, action: Any) -> None:
        self.steps.append(Transition(self.state, action, self.game.result(self.state, action)))

    def _show(self, picture: object) -> None:
        for row in ("", *str(picture).splitlines(), ""):
            self.say(row)

    def _undo(self) -> None:
        movers = [self.game.to_move(step.before) for step in self.steps]
        if not (own := [at for at, mover in enumerate(movers) if mover == self._player]):
            raise PlywiseError("You have made no move to take back.")
        del self.steps[own[-1] :]
        self._wants_a_move = False

    def _hint(self) -> None:
        if self._adviser is None:
            self._adviser = make_strategy(self.game, default_strategy(self.game), Random(0))
        action, reasons = self._consult(self._adviser)
        self.say(f"Hint: {self.game.action_name(self.state, action)}")
        self._give(reasons)

    def _save(self, argument: str) -> None:
        name = argument.strip("\"' ")
        path = Path(os.path.expanduser(name)) if name else self._file  # noqa: PTH111
        save_game(path, self.game, self.steps, path in self._own_files)
        self._file = path
        self._own_files.add(path)
        self.say(f"Saved. To go on from here, add --load {path} to the command.")

    def _help(self) -> None:
        moves = " ".join(action_names(self.game, self.state))
        for row in textwrap.wrap(f"Legal moves: {moves}", TEXT_WIDTH, break_on_hyphens=False):
            self.say(row)
        self.list_commands()

    commands: ClassVar = {
        "undo": Command(_undo, "take back your last move"),
        "hint": Command(_hint, "suggest a move"),
        "save": Command(_save, "keep the game for --load", "[FILE]"),
        "help": Command(_help, "show this"),
        "quit": QUIT,
    }
