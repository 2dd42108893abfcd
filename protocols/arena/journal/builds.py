"""Whether the engines of a resumed match are still the programs that played its games."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from plywise.engine.files.resuming import changed_since, differences
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.game import GameResult
from plywise.protocols.arena.journal.journal import Header, begun_at
from plywise.protocols.arena.players.builds import files_of
from plywise.protocols.arena.players.faults import EngineError
from plywise.protocols.arena.settings import Match

WITHOUT_BUILDS = "Plywise 1.0.0"  # the release whose journals have none


def changed_builds(
    path: Path, header: Header, match: Match, builds: Sequence[str], games: Iterable[GameResult]
) -> str:
    """What has changed, in words, or nothing."""
    if header.builds:
        subjects = [f"the program of {each.label}" for each in match.engines]
        known = subjects[: min(len(header.builds), len(builds))]
        before, now = (dict(zip(known, each, strict=False)) for each in (header.builds, builds))
        return differences(before, now)
    names = {
        index: found[1]
        for game in games
        for side, index in (("White", game.white), ("Black", game.black))
        if (found := re.search(rf'^\[{side} "(.*)"\]$', game.pgn, re.MULTILINE))
    }
    changes = (
        _evidence(match.engines[index], build, names[index], begun_at(path))
        for index, build in enumerate(builds)
        if index in names
    )
    return next(filter(None, changes), "")


def _evidence(engine: EngineSpec, build: str, name: str, since: int) -> str:
    """Where no build was recorded, the name in the games and the files' dates must tell."""
    subject, name = f"the program of {engine.label}", re.sub(r"\\(.)", r"\1", name)
    is_plywise = build.startswith("Plywise")
    if is_plywise and not build.startswith(WITHOUT_BUILDS):
        return differences({subject: WITHOUT_BUILDS}, {subject: build})
    if name != engine.name:
        return differences({subject: name}, {subject: engine.name})
    try:
        changed = changed_since(files_of(engine, is_plywise), since)
    except EngineError:
        return f"{subject} is on another machine, and the journal does not say which it was"
    return f"{changed[0]} has changed since {engine.label} began its games" if changed else ""
