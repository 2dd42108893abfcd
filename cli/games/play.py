"""`plywise games play`."""

import contextlib
import functools
import sys
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

import click

from plywise.cli.games.analyse import ranked_moves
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
    from plywise.engine.strategies.game import AnyGame, Strategy

HUMAN = "human"
EXPLAINED_MOVES = 5
CLEAR_WITH_SCROLLBACK = "\x1b[2J\x1b[3J\x1b[H"
PROGRAMS_MARGIN = 60.0  # seconds; nobody forfeits a friendly game for being a little late


@click.command("play")
@game_argument
@click.argument("players", nargs=-1, metavar="[PLAYER]...")
@moves_option
@click.option("--load", type=FILE, help="Go on with a game that was saved in this file.")
@click.option("--explain", is_flag=True, help="Give the reasons for each strategy's move and hint.")
@seed_option
def command(
    spec: str, players: tuple[str, ...], moves: str, load: Path | None, explain: bool, seed: int
) -> None:
    """Play or watch a game.

    Each PLAYER, in order of play, is `human`, a strategy or your own file.py:Class. By default
    you move first, against a strategy that suits the game. At your turn you can also type undo,
    hint, save or quit.
    """
    from plywise.engine.strategies import matches
    from plywise.engine.strategies.catalogue import default_strategy, make_strategy
    from plywise.protocols.arena.players.any_game.entrants import command_of, player_for
    from plywise.protocols.arena.players.any_game.game_player import ResignationError
    from plywise.protocols.terminal.any_game.session import GameSession
    from plywise.protocols.terminal.running import run_session

    with opened(spec) as game, contextlib.ExitStack() as programs:
        if len(players) > game.players:
            raise click.UsageError(f"this game is for {game.players}, not {len(players)} players")
        names, rng = [*(players or [HUMAN])], Random(seed)
        names += [default_strategy(game)] * (game.players - len(names))
        if explain and game.has_secrets and HUMAN in names and set(names) != {HUMAN}:
            raise click.UsageError("--explain would tell you your opponent's secrets")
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
        if explain:
            others = [s for s, name in zip(strategies, names, strict=True) if command_of(name)]
            session.explain = functools.partial(_explained, game, others)
        if sys.stdin.isatty() and sys.stdout.isatty():
            session.clear_screen = lambda: click.echo(CLEAR_WITH_SCROLLBACK, nl=False)
        try:
            run_session(session)
        except ResignationError as resignation:
            say(f"Game over: {resignation}.")
        if session.is_over:
            show(game.render(session.state))
            say(f"Game over: {verdict(game, matches.outcome(game, session.state))}.")


def _explained(
    game: "AnyGame", programs: list[Any], strategy: "Strategy", state: Any
) -> tuple[Any, list[str]]:
    """Another program's search cannot be watched."""
    from plywise.engine.strategies.tracing.watching import trace
    from plywise.protocols.report.laboratory.wording import TraceWording

    if strategy in programs:
        return strategy.choose(state), []
    wording = TraceWording(found := trace(game, strategy, state), "")
    if len(game.actions(state)) == 1:
        return found.action, found.notes
    return found.action, [
        f"{wording.work()}.",
        *found.notes,
        *ranked_moves(wording, EXPLAINED_MOVES),
    ]
