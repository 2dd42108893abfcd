"""`plywise games play`."""

import contextlib
import os
import re
import sys
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

import click

from plywise.cli.games.shared import (
    game_argument,
    moves_option,
    opened,
    seed_option,
    show,
    verdict,
    warn_of_blind_searches,
)
from plywise.cli.support.file_options import FILE
from plywise.cli.support.printing import say
from plywise.engine.errors import PlywiseError
from plywise.engine.files.text import one_line

if TYPE_CHECKING:
    from plywise.engine.strategies.game import AnyGame, Strategy
    from plywise.engine.strategies.matches import Step

HUMAN = "human"
LONGEST_LINE = 10_000
COMMANDS = "undo, hint, save [FILE], quit"
CLEAR_WITH_SCROLLBACK = "\x1b[2J\x1b[3J\x1b[H"
PROGRAMS_MARGIN = 60.0  # seconds; nobody forfeits a friendly game for being a little late


@click.command("play")
@game_argument
@click.argument("players", nargs=-1, metavar="[PLAYER]...")
@moves_option
@click.option("--load", type=FILE, help="Go on with a game that was saved in this file.")
@seed_option
def command(spec: str, players: tuple[str, ...], moves: str, load: Path | None, seed: int) -> None:
    """Play or watch a game.

    Each PLAYER, in order of play, is `human`, a strategy or your own file.py:Class. By default
    you move first, against a strategy that suits the game. At your turn you can also type undo,
    hint, save or quit.
    """
    from plywise.engine.strategies import matches
    from plywise.engine.strategies.catalogue import default_strategy, make_strategy
    from plywise.protocols.contest.referee import UGI, Visitor
    from plywise.protocols.terminal.any_game.saved_game import load_moves

    with opened(spec) as game, contextlib.ExitStack() as programs:
        if len(players) > game.players:
            raise click.UsageError(f"this game is for {game.players}, not {len(players)} players")
        names, rng = [*(players or [HUMAN])], Random(seed)
        names += [default_strategy(game)] * (game.players - len(names))
        steps = matches.read_moves(game, moves, load_moves(load, game) if load else [])
        dice = [matches.RandomPlayer(game, rng)] * game.players
        for step in matches.play(game, matches.reached(game, steps), dice, rng):
            if game.to_move(step.before) >= 0:
                break
            steps.append(step)
        humans = [seat for seat, name in enumerate(names) if name == HUMAN]
        sitting = Sitting(game, spec, steps, humans, rng)
        sitting.own_files.add(load)
        seats: list[Strategy] = []
        for name in names:
            if name.startswith(UGI):
                seats.append(visitor := Visitor(game, spec, name, None, PROGRAMS_MARGIN))
                programs.callback(visitor.close)
                visitor.new_game(seed, steps)
            else:
                seats.append(sitting if name == HUMAN else make_strategy(game, name, rng))
        warn_of_blind_searches(game, names)
        say(*(f"{game.player_name(player)}: {name}" for player, name in enumerate(names)))
        sitting.run(seats)


class TakenBackError(Exception):
    """Unwinds the game, so that it goes on from an earlier state."""


class Sitting:
    """One game at the terminal. As a strategy, it asks a person for the move."""

    def __init__(
        self, game: "AnyGame", spec: str, steps: list["Step"], humans: list[int], rng: Random
    ) -> None:
        self.game, self.steps, self.humans, self.rng = game, steps, humans, rng
        self.file = Path(re.split("[:/\\\\]", spec.partition(",")[0])[-1].lower() + ".game")
        self.own_files: set[Path | None] = set()  # from which it was loaded, or where saved
        self._adviser: Strategy | None = None
        self._viewer: int | None = None  # whose secrets are on the screen

    def run(self, seats: list["Strategy"]) -> None:
        from plywise.engine.strategies import matches

        game, steps = self.game, self.steps
        while True:
            with contextlib.suppress(TakenBackError):
                for step in matches.play(game, matches.reached(game, steps), seats, self.rng):
                    steps.append(step)
                    self._announce(step)
                break
        state = matches.reached(game, steps)
        show(game.render(state))
        say(f"Game over: {verdict(game, matches.outcome(game, state))}.")

    def choose(self, state: Any) -> Any:
        from plywise.engine.strategies.matches import action_names

        game, player = self.game, self.game.to_move(state)
        if game.has_secrets and self._viewer not in (None, player):
            self._hand_over(player)
        self._viewer = player
        show(game.render_view(game.observe(state, player)))
        while True:
            text = _answer_to(f"{game.player_name(player)}, your move (? or quit): ")
            word, _, rest = text.partition(" ")
            names = action_names(game, state)
            try:
                if text in names or word not in ("", "?", "help", "undo", "hint", "save", "quit"):
                    return game.parse_action(state, text)
                if word == "quit":
                    raise click.exceptions.Exit
                if word == "undo":
                    self._undo(player)
                elif word == "hint":
                    say(f"Hint: {game.action_name(state, self._hint(state))}")
                elif word == "save":
                    self._save(rest.strip("\"' "))
                else:
                    say(*click.wrap_text("Legal moves: " + " ".join(names)).splitlines())
                    say(f"Commands: {COMMANDS}")
            except PlywiseError as error:
                say(error)

    def _hand_over(self, player: int) -> None:
        """People who share a terminal must not see each other's views."""
        if sys.stdin.isatty() and sys.stdout.isatty():
            click.echo(CLEAR_WITH_SCROLLBACK, nl=False)
            _answer_to(f"{self.game.player_name(player)}, press Enter when only you can see:")

    def _announce(self, step: "Step") -> None:
        game, player = self.game, self.game.to_move(step.before)
        if game.has_secrets and self.humans and self.humans != [player]:
            return
        if not self.humans and player >= 0:
            show(game.render(step.before))
        actor = "Chance gives" if player < 0 else f"{game.player_name(player)} plays"
        say(f"{actor} {game.action_name(step.before, step.action)}")

    def _undo(self, player: int) -> None:
        """Back to before this player's last move."""
        own = [at for at, step in enumerate(self.steps) if self.game.to_move(step.before) == player]
        if not own:
            raise PlywiseError("you have made no move to take back")
        del self.steps[own[-1] :]
        raise TakenBackError

    def _hint(self, state: Any) -> Any:
        from plywise.engine.strategies.catalogue import default_strategy, make_strategy

        if self._adviser is None:
            self._adviser = make_strategy(self.game, default_strategy(self.game), Random(0))
        return self._adviser.choose(state)

    def _save(self, name: str) -> None:
        from plywise.protocols.terminal.any_game.saved_game import save_game

        path = Path(os.path.expanduser(name)) if name else self.file  # noqa: PTH111
        save_game(path, self.game, self.steps, path in self.own_files)
        self.file = path
        self.own_files.add(path)
        say(f"Saved. To go on from here, add --load {path} to the command.")


def _answer_to(prompt: str) -> str:
    click.echo(one_line(prompt) + " ", nl=False)
    line = sys.stdin.buffer.readline(LONGEST_LINE)
    text = one_line(line.decode("utf-8-sig", "replace"))
    if not line or not sys.stdin.isatty():
        say(text)
    if not line:
        raise click.exceptions.Exit
    return text
