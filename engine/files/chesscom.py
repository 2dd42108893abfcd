"""A month of games as chess.com serves it: JSON, with each game's PGN as a string."""

import collections
import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from plywise.engine.errors import FileError

LONGEST_JSON = 200_000_000  # characters; a month of ten thousand games has a fifth of that
RULES = ("chess", "chess960", "oddschess")

_TITLE = re.compile(r"(?:[^\S\n]*+(?:[^\[{\n].*+)?\n){0,20}+\s*+")
_JSON = re.compile(r'(?:\[\s*+)?\{\s*+"\w++"\s*+:')
_GAMES = re.compile(r'"games"\s*+:\s*+\[|"pgn"\s*+:\s*+"')
_BLANKS = re.compile(r"\s*")


def begins_a_month(text: str) -> bool:
    """Also under a title."""
    return bool(_JSON.match(text, _end_of(_TITLE, text, 0)) and _GAMES.search(text))


def pgn_of_months(pieces: Iterable[str], path: Path, tell: Callable[[str], object]) -> str:
    """The games of one month, or of several that are joined end to end."""
    pgn = playable_pgn(pieces, path, left_out := collections.Counter[str]())
    if left_out:
        counts = ", ".join(f"{count:,} {why}" for why, count in left_out.items())
        tell(f"Games of {path} left out: {counts}.")
    return pgn


def playable_pgn(pieces: Iterable[str], path: Path, left_out: collections.Counter[str]) -> str:
    games = []
    for game in _games(whole_json(pieces, path), path):
        if not isinstance(game, dict) or not isinstance(game.get("pgn"), str) or not game["pgn"]:
            left_out["with no PGN"] += 1
        elif str(game.get("rules") or "chess").strip().lower() not in RULES:
            left_out["with other rules"] += 1
        else:
            games.append(re.sub(r"\r\n?", "\n", game["pgn"]))
    return "\n\n".join(games).encode(errors="replace").decode()  # JSON can spell lone surrogates


def whole_json(pieces: Iterable[str], path: Path) -> str:
    kept, size = [], 0
    for piece in pieces:
        kept.append(piece)
        if (size := size + len(piece)) > LONGEST_JSON:
            raise FileError(f"{path} is JSON of over {LONGEST_JSON:,} characters")
    return "".join(kept).strip()


def _games(text: str, path: Path) -> Iterator[Any]:
    """Of each month, or as a tool such as jq leaves them: in a list, or one after another."""
    at = _end_of(_TITLE, text, 0)
    if text and not _JSON.match(text, at):
        at = 0
    while at < len(text):
        try:
            month, end = json.JSONDecoder().raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            raise FileError(f"{path} is truncated or damaged JSON: {error}") from error
        for each in month if isinstance(month, list) else [month]:
            if isinstance(each, dict) and isinstance(each.get("games"), list):
                yield from each["games"]
            elif isinstance(each, dict) and ("pgn" in each or "rules" in each):
                yield each
            else:
                raise FileError(f"{path} holds JSON that is not a month of games")
        at = _end_of(_BLANKS, text, end)


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start
