"""Reading games' tags without their moves.

One pattern takes a game that is written as the standard says. Any other goes to the scanner.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from plywise.engine.errors import FileError
from plywise.engine.files.pgn.scanner import LONGEST_GAME, GameText, Scanner
from plywise.engine.files.pgn.tags import KNOWN_TAGS, UNFINISHED, result_from_text
from plywise.engine.files.text import OnProgress, TextFile

_REGULAR_GAME = re.compile(
    r"""\n*+(?P<tags>(?:\[[A-Z]\w*+\ "[^"\\\n]*+"\]\n)++)
    (?P<moves>(?:[^{}\[;%"]++|\{[^{}]*+\})*+)(?=\[|\Z)""",
    re.ASCII | re.VERBOSE,
)
_TAG = re.compile(r'\[(\w+) "(.*)"\]')
_TWO_MOVES = re.compile(r"(?:(?:[\s\d.$]++|\{[^{}]*+\})*+[KQRBN]?[a-h][1-8][^\s{]*+){2}")
_RESULTS = ("1-0", "0-1", "1/2-1/2", UNFINISHED)


class GameSummary(NamedTuple):
    tags: dict[str, str]  # as they are written
    result: str  # as the standard spells it
    plies: int  # counted only up to 2: whether both players moved
    comments: str  # of a game with fewer plies than that


def read_summaries(file: TextFile, on_progress: OnProgress | None = None) -> Iterator[GameSummary]:
    is_empty = True
    for summary in _skimmed(file, on_progress):
        is_empty = False
        yield summary
    if is_empty:
        raise FileError(f"{file.path} holds no PGN games")


def _skimmed(file: TextFile, on_progress: OnProgress | None) -> Iterator[GameSummary]:
    scanner = Scanner()
    for text in _whole_games(file, on_progress):
        position = 0
        while position < len(text):
            game = scanner.is_between_games and _REGULAR_GAME.match(text, position)
            if game and (summary := _regular(dict(_TAG.findall(game["tags"])), game["moves"])):
                yield from map(summary_of, scanner.end_game())
                yield summary
                position = game.end()
            else:
                end = text.index("\n", position)
                yield from map(summary_of, scanner.read_line(text[position:end]))
                position = end + 1
    yield from map(summary_of, scanner.end_game())


def _whole_games(file: TextFile, on_progress: OnProgress | None) -> Iterator[str]:
    """The file in pieces of whole lines, cut between games where that is plain."""
    rest = ""
    for block in file.blocks():
        text = rest + block.text
        cut = text.rfind("\n\n[") + 1 or (len(text) if len(text) > LONGEST_GAME else 0)
        yield text[:cut]
        rest = text[cut:]
        if on_progress:
            on_progress(block.bytes_read)
    yield rest


def _regular(tags: dict[str, str], moves: str) -> GameSummary | None:
    result = tags.get("Result", "")
    if not ("White" in tags and "Black" in tags and result in _RESULTS):
        return None
    if moves.strip() == result:
        return GameSummary(tags, result, 0, "")
    is_plain = _TWO_MOVES.match(moves) and moves.rstrip().endswith(result)
    return GameSummary(tags, result, 2, "") if is_plain else None


def summary_of(game: GameText) -> GameSummary:
    tags = {KNOWN_TAGS.get(name.lower(), name): value for name, value in game.tags}
    tagged = result_from_text(tags.get("Result", ""))
    result = tagged if tagged and tagged != UNFINISHED else game.result or UNFINISHED
    # Moves that are spelt in no known way were still played. `0-0` alone is a result.
    played = [
        each
        for each in game.tokens
        if (each.kind == "move" and each.text not in ("--", "Z0", "0-0"))
        or (each.kind == "word" and re.search(r"\w\d", each.text))
    ]
    if len(played) >= 2 or game.fault:
        return GameSummary(tags, result, 2, "")
    comments = " ".join(each.text for each in game.tokens if each.kind in ("comment", "word"))
    return GameSummary(tags, result, len(played), comments)
