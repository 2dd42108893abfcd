"""Reading games' tags without their moves.

One pattern takes a game that is written as the standard says. Any other goes to the scanner.
"""

import re
from collections.abc import Iterator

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
_RESULTS = ("1-0", "0-1", "1/2-1/2", UNFINISHED)


def read_tags(file: TextFile, on_progress: OnProgress | None = None) -> Iterator[dict[str, str]]:
    """Each game's tags. `Result` is spelt as the standard has it, and is there even with no tag."""
    is_empty = True
    for tags in _skimmed(file, on_progress):
        is_empty = False
        yield tags
    if is_empty:
        raise FileError(f"{file.path} holds no PGN games")


def _skimmed(file: TextFile, on_progress: OnProgress | None) -> Iterator[dict[str, str]]:
    scanner = Scanner()
    for text in _whole_games(file, on_progress):
        position = 0
        while position < len(text):
            game = scanner.is_between_games and _REGULAR_GAME.match(text, position)
            if game and _is_regular(tags := dict(_TAG.findall(game["tags"])), game["moves"]):
                yield from map(_tags_of, scanner.end_game())
                yield tags
                position = game.end()
            else:
                end = text.index("\n", position)
                yield from map(_tags_of, scanner.read_line(text[position:end]))
                position = end + 1
    yield from map(_tags_of, scanner.end_game())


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


def _is_regular(tags: dict[str, str], moves: str) -> bool:
    result = tags.get("Result")
    has_players = "White" in tags and "Black" in tags
    return has_players and result in _RESULTS and moves.rstrip().endswith(result)


def _tags_of(game: GameText) -> dict[str, str]:
    tags = {KNOWN_TAGS.get(name.lower(), name): value for name, value in game.tags}
    tagged = result_from_text(tags.get("Result", ""))
    tags["Result"] = tagged if tagged and tagged != UNFINISHED else game.result or UNFINISHED
    return tags
