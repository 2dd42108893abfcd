"""What makes two matches one: all that decides how games go, but not how many there are."""

import dataclasses
import hashlib
import json
from typing import Any

from plywise.engine.storage.unpacking import reading
from plywise.protocols.arena.settings import Match

INCIDENTAL = (
    *("games", "seed", "sprt", "timeout", "wait", "strict", "trinomial"),
    *("event", "site", "comments", "has_comments", "keeps_moves", "notation"),
)
# The first journals hashed all of these. Never add to them: any other field counts only when it
# differs from its default, so that a new one leaves every match's identity as it was.
FIRST_FIELDS = {
    "Match": "engines limits margin ponder chess960 gauntlet openings adjudication",
    "EngineSpec": "command name folder protocol options limits ponder",
    "MoveLimits": "time_control move_time nodes depth",
    "TimeControl": "seconds increment moves",
    "Openings": "path plies shuffled",
    "Adjudication": "resign draw max_moves syzygy",
}


def terms_of(match: Match) -> dict[str, Any]:
    terms = {name: value for name, value in _described(match).items() if name not in INCIDENTAL}
    if path := match.openings.path:
        with reading(path), path.open("rb") as file:
            terms["openings"]["path"] = hashlib.file_digest(file, "sha256").hexdigest()
    if match.swiss:  # it can gain rounds, but nothing that would have changed a pairing
        terms["swiss"] = match.games
    return terms


def fingerprints(match: Match) -> list[str]:
    """The match's own, then those of the matches that it extends by its last engines."""
    settings = terms_of(match)
    engines = settings["engines"]
    texts = (
        json.dumps({**settings, "engines": engines[:count]}, sort_keys=True)
        for count in ([len(engines)] if match.swiss else range(len(engines), 1, -1))
    )
    return [hashlib.sha256(text.encode()).hexdigest() for text in texts]


def _described(value: Any) -> Any:
    """`value` as JSON's types, all the way down, less the later fields that have their defaults."""
    if isinstance(value, list | tuple):
        return list(map(_described, value))
    if not dataclasses.is_dataclass(value):
        return value
    first = FIRST_FIELDS.get(type(value).__name__, "").split()
    return {
        field.name: _described(getattr(value, field.name))
        for field in dataclasses.fields(value)
        if field.name in first or getattr(value, field.name) != _default(field)
    }


def _default(field: dataclasses.Field[Any]) -> object:
    return (
        field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
    )
