"""Keeps each forfeit's transcript, and tells the engine's author how to replay it."""

import dataclasses
import shlex
from pathlib import Path

from plywise.engine.storage.atomic import write_atomically
from plywise.engine.storage.folders import data_folder
from plywise.protocols.arena.game import GameResult
from plywise.protocols.arena.match import Arena
from plywise.protocols.arena.players.launch import folder_of
from plywise.protocols.arena.players.process import LOG
from plywise.protocols.arena.settings import Match


def keep_transcript(arena: Arena[Match, GameResult], game: GameResult) -> None:
    if game.transcript:
        write_atomically(_path(arena, game), game.transcript)
        LOG.warning("Game %d: %s.%s", game.number, game.reason, *replay_lines(arena, game))
    for engine, warning in game.warnings:
        LOG.warning("Game %d, %s: %s", game.number, arena.standings.names[engine], warning)


def replay_lines(arena: Arena[Match, GameResult], game: GameResult) -> list[str]:
    if not game.transcript or game.culprit is None:
        return []
    engine = arena.match.engines[game.culprit]
    # With its folder, the line works wherever it is typed.
    engine = dataclasses.replace(engine, folder=folder_of(engine) or str(Path.cwd()))
    command = ["plywise", "check", engine.program, "--replay", str(_path(arena, game))]
    return [f"  Replay: {shlex.join(command)}"]


def _path(arena: Arena[Match, GameResult], game: GameResult) -> Path:
    return data_folder().absolute() / "forfeits" / f"{arena.host.identity}-{game.number}.txt"
