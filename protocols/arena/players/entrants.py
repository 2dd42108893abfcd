"""From how a user names an entrant at any game to its player."""

import os
import shlex
import sys

from plywise.engine.strategies.algorithms.deepening import DEFAULT_SECONDS
from plywise.engine.strategies.authors.agents import agent_class
from plywise.engine.strategies.game import AnyGame, GameError, require
from plywise.engine.strategies.specs import read_settings, split_spec
from plywise.protocols.arena.players.game_player import GamePlayer, StrategyPlayer
from plywise.protocols.arena.players.ugi_player import UgiPlayer

PROGRAMS = {"ugi": UgiPlayer}  # by the protocol that is written before a command


def player_for(
    game: AnyGame, game_spec: str, spec: str, seconds: float | None, margin: float
) -> GamePlayer:
    """Users' code runs in a process of its own, where it can be stopped."""
    if command := command_of(spec):
        protocol = spec.partition(":")[0]
        require(
            not game.has_secrets,
            f"{protocol.upper()} would show a program this game's hidden moves",
        )
        return PROGRAMS[protocol](game, spec, command, seconds or DEFAULT_SECONDS, margin)
    name, settings = split_spec(spec)
    if ":" not in name:
        return StrategyPlayer(game, spec, seconds)
    read_settings(name, agent_class(name), settings)
    command = [sys.executable, "-P", "-m", "plywise.cli", "ugi", "--", game_spec, spec]
    return UgiPlayer(game, spec, command, seconds, margin)


def command_of(spec: str) -> list[str]:
    """Its words, if the entrant is another program."""
    protocol, colon, text = spec.partition(":")
    if not colon or protocol not in PROGRAMS:
        return []
    try:
        words = shlex.split(text.replace("\\", "\\\\") if os.name == "nt" else text)
    except ValueError as error:
        raise GameError(f"cannot read the command {text[:80]!r}: {error}") from error
    require(bool(words), f"{protocol}: needs a command after it")
    return words
