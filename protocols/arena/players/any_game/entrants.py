"""From how a user names an entrant at any game to its player."""

import os
import shlex

from plywise.engine.strategies.authors.submissions import is_submission
from plywise.engine.strategies.game import AnyGame, GameError, require
from plywise.engine.strategies.specs import split_spec
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.players.any_game.agent_player import (
    NO_LIMITS,
    AgentLimits,
    AgentPlayer,
)
from plywise.protocols.arena.players.any_game.game_player import (
    GamePlayer,
    ProcessPlayer,
    StrategyPlayer,
)
from plywise.protocols.arena.players.any_game.gtp_player import GtpPlayer
from plywise.protocols.arena.players.any_game.ugi_player import UgiPlayer
from plywise.protocols.arena.players.launch import program_of

# By the protocol that is written before a command.
PROGRAMS: dict[str, type[ProcessPlayer]] = {"ugi": UgiPlayer, "gtp": GtpPlayer}


def player_for(
    game: AnyGame,
    game_spec: str,
    spec: str,
    seconds: float | None,
    margin: float,
    limits: AgentLimits = NO_LIMITS,
) -> GamePlayer:
    """Users' code runs in a process of its own, where it can be stopped."""
    if command := command_of(spec):
        protocol = spec.partition(":")[0]
        require(
            not game.has_secrets,
            f"{protocol.upper()} would show a program this game's hidden moves",
        )
        kind, found = PROGRAMS[protocol], program_of(EngineSpec(tuple(command)))
        return kind(game, spec, [*found, *command[1:]], seconds or kind.usual_seconds, margin)
    if is_strategy(spec):
        return StrategyPlayer(game, spec, seconds)
    return AgentPlayer(game, game_spec, spec, seconds, margin, limits)


def is_strategy(spec: str) -> bool:
    """Whether the entrant is none of a program, a submission and an agent."""
    return not (command_of(spec) or is_submission(spec) or ":" in split_spec(spec)[0])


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
