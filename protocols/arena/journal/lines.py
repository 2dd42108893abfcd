"""A chess journal's lines. What is read is checked, since users can edit it."""

import dataclasses
from pathlib import Path
from types import NoneType
from typing import Any

from plywise.engine.errors import FileError
from plywise.engine.rules import DRAW
from plywise.engine.storage.journal import Entry, JournalFormat, NewerFormatError
from plywise.protocols.arena.game import GameResult
from plywise.protocols.arena.journal.journal import Header
from plywise.protocols.arena.players.faults import Fault
from plywise.protocols.arena.settings import Match
from plywise.protocols.arena.tournament import MOST_GAMES

JOURNAL = JournalFormat("plywise match journal", 3)


def read_header(path: Path) -> Header | None:
    """None if the file is no journal, or its header is damaged."""
    try:
        header = Header(**(JOURNAL.header(path) or {}))
        _require(header.terms, kind=dict)
        _require(header.seed, header.first_games, header.games, kind=int)
        _require(header.arguments, header.builds, kind=list)
        _require(header.pgn, kind=(str, NoneType))
        texts = [header.identity, header.fingerprint, header.folder, header.pgn or ""]
        is_sound = "\0" not in "".join([*texts, *header.arguments, *header.builds])
    except NewerFormatError:
        raise
    except (FileError, TypeError):
        return None
    is_sound &= header.identity.isascii() and 0 <= header.first_games <= MOST_GAMES
    return header if is_sound else None


def read_game(entry: Entry | None, match: Match) -> GameResult | None:
    """None unless the entry is a game that `match` could have played."""
    try:
        game = GameResult(**(entry or {}))
        _require(game.number, game.round, game.white, game.black, kind=int)
        _require(game.culprit, kind=(int, NoneType))
        _require(game.result, game.reason, game.digest, game.pgn, kind=str)
        game.pgn.encode()
        warnings = tuple((engine, text) for engine, text in game.warnings)
        _require(*(text for _, text in warnings), kind=str)
    except (ValueError, TypeError, RecursionError):
        return None
    first, second = sorted((game.white, game.black))
    is_sound = (
        0 <= first < second < len(match.engines)
        and (first < match.seeds or not match.gauntlet)
        and min(game.number, game.round) >= 1
        and game.result in ("1-0", "0-1", DRAW)
        and game.fault in (None, *Fault)
    )
    return dataclasses.replace(game, warnings=warnings) if is_sound else None


def _require(*values: object, kind: Any) -> None:
    if not all(isinstance(value, kind) for value in values):
        raise TypeError
