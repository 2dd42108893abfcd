"""Helpers for the tests of the other games."""

import shlex

from click.testing import CliRunner

from plywise.cli import main
from plywise.engine.games.catalogue import load_game
from plywise.engine.jit.specialising import interpreted
from plywise.engine.strategies.compiled import CompiledGame


def uncompiled(spec):
    """A game whose methods interpret its kernels: no compiling, and checked indices."""
    game = load_game(spec)
    if isinstance(game, CompiledGame):
        game._entries = interpreted(game._entries)
    return game


def in_python(game):
    """The game as a user's subclass would be, so that the algorithms are interpreted too."""
    game.result = game.result
    return game


def run_games(command, typed="", status=0):
    arguments = ["games", *shlex.split(command)]
    result = CliRunner().invoke(main, arguments, typed, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def games(command, typed="", status=0):
    return run_games(command, typed, status).output
