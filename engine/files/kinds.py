"""What a file is. Its content decides, never its name."""

from pathlib import Path

from plywise.engine.errors import FileError
from plywise.engine.files.epd import begins_a_position
from plywise.engine.files.pgn.scanner import begins_a_game, begins_with_a_tag
from plywise.engine.files.text import TextFile
from plywise.engine.storage.unpacking import is_packed, reading

PGN, EPD, BOOK, PAGE = "PGN", "EPD", "Polyglot book", "HTML"
SGF, PACKED, OTHER = "SGF", "compressed", "other"
BOOK_ENTRY_SIZE, BOOK_KEY_SIZE = 16, 8
SAMPLE = 4096  # bytes


def pgn_or_epd(source: Path | TextFile) -> str:
    """`PGN` or `EPD`, or raise `FileError`. To read a pipe afterwards, pass a `TextFile`."""
    file = TextFile.of(source)
    for line in file.opening().split("\n"):
        if begins_a_position(line):
            return EPD
        if begins_a_game(line):
            return PGN
    raise FileError(f"{file.path} holds neither PGN games nor EPD positions")


def kind_of(path: Path) -> str:
    """One of the constants above, or the `kind` of the `Format` that wrote the file."""
    from plywise.engine.storage.container import stated_kind  # imports NumPy

    with reading(path), path.open("rb") as file:
        start, size = file.read(SAMPLE), path.stat().st_size
    if kind := stated_kind(start):
        return kind
    if size % BOOK_ENTRY_SIZE == 0 and _has_sorted_keys(start):
        return BOOK
    if is_packed(start):
        return PACKED
    if start.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return PAGE
    if start.lstrip().startswith(b"(;"):
        return SGF
    try:
        kind = pgn_or_epd(text := TextFile(path, tell=lambda _: None))
    except FileError:
        return OTHER
    # Notes may quote some moves, but don't begin with them.
    lines = text.opening().strip().split("\n")
    is_notes = (
        kind == PGN and not begins_a_game(lines[0]) and not any(map(begins_with_a_tag, lines))
    )
    return OTHER if is_notes or text.is_json else kind


def _has_sorted_keys(start: bytes) -> bool:
    keys = [start[at : at + BOOK_KEY_SIZE] for at in range(0, len(start), BOOK_ENTRY_SIZE)]
    return 0 in start and keys == sorted(keys)
