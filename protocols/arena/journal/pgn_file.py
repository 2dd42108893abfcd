"""The user's PGN file, which a journal adds to and mends. It may hold other games too."""

import re
from pathlib import Path

from plywise.engine.storage.atomic import append_whole, writing

BLANK_LINE = b"\n\n"


def numbers_in(pgn: Path, identity: str) -> set[int]:
    """Of the games of one match whose `GameId` tags are in the file."""
    if not pgn.is_file():
        return set()
    tag = re.compile(rb'\[GameId "%b-(\d{1,12})"\]' % re.escape(identity.encode()))
    with writing(pgn), pgn.open("rb") as file:
        blocks = iter(lambda: file.read(2**20) + file.readline(), b"")
        return {int(number) for block in blocks for number in tag.findall(block)}


def append_game(pgn: Path, text: str) -> None:
    is_apart = _tail(pgn, len(BLANK_LINE)) in (b"", BLANK_LINE)
    append_whole(pgn, (b"" if is_apart else BLANK_LINE) + text.encode())


def finish_torn_game(pgn: Path, last_present: str, first_absent: str) -> bool:
    """A kill can tear the last game whose tag reached the file, or else the first whose did not.

    Returns whether it was the latter, which is then whole.
    """
    present, absent = last_present.encode(), first_absent.encode()
    of_present, of_absent = _written(pgn, present), _written(pgn, absent)
    if of_present > of_absent and b"[GameId " in present[:of_present]:
        append_whole(pgn, present[of_present:])
    elif of_absent and of_absent >= of_present:
        append_whole(pgn, absent[of_absent:])
        return True
    return False


def _written(pgn: Path, text: bytes) -> int:
    """How much of the beginning of `text` the file ends with, after a blank line."""
    tail = BLANK_LINE + _tail(pgn, len(text) + len(BLANK_LINE))
    starts = (found.end() for found in re.finditer(rb"(?<=\n\n)", tail))
    return next((len(tail) - start for start in starts if text.startswith(tail[start:])), 0)


def _tail(path: Path, size: int) -> bytes:
    with writing(path):
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - size, 0))
            return file.read()
