"""`plywise games play`."""

import contextlib
import sys
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    from plywise.engine.strategies.game import Strategy

HUMAN = "human"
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
    from plywise.protocols.arena.players.entrants import command_of, player_for
    from plywise.protocols.terminal.any_game.session import GameSession
    from plywise.protocols.terminal.running import run_session

    with opened(spec) as game, contextlib.ExitStack() as programs:
        if len(players) > game.players:
            raise click.UsageError(f"this game is for {game.players}, not {len(players)} players")
        names, rng = [*(players or [HUMAN])], Random(seed)
        names += [default_strategy(game)] * (game.players - len(names))
        session = GameSession(game, spec, moves, load, rng)
        strategies: list[Strategy | None] = []
        for name in names:
            if command_of(name):
                strategies.append(program := player_for(game, spec, name, None, PROGRAMS_MARGIN))
                programs.callback(program.close)
                program.new_game(seed, session.steps)
            else:
                strategies.append(None if name == HUMAN else make_strategy(game, name, rng))
        warn_of_blind_searches(game, names)
        say(*(f"{game.player_name(player)}: {name}" for player, name in enumerate(names)))
        session.strategies = strategies
        if sys.stdin.isatty() and sys.stdout.isatty():
            session.clear_screen = lambda: click.echo(CLEAR_WITH_SCROLLBACK, nl=False)
        run_session(session)
        if session.is_over:
            show(game.render(session.state))
            say(f"Game over: {verdict(game, matches.outcome(game, session.state))}.")
