"""The annotated copy that `--output` writes, one finished game at a time."""

import collections
import contextlib
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

import chess.pgn

from plywise.engine.errors import FileError
from plywise.engine.files.atomic import append_whole, write_atomically, writing
from plywise.engine.files.kinds import PGN
from plywise.engine.files.outputs import claiming
from plywise.engine.files.pgn import PgnGame, pgn_text, read_games
from plywise.engine.files.text import one_line

IDENTIFYING_TAGS = ("Event", "Site", "Date", "Round", "White", "Black", "FEN")
GAME_ENDS = (b"1-0", b"0-1", b"1/2-1/2", b"*")
LONGEST_TAIL = 2**20  # bytes that are searched for the start of the last game


class AnnotatedCopy:
    """The file itself says how far the work has come, so nothing else is needed to resume."""

    def __init__(self, path: Path, destination: Path, *, append: bool, resume: bool) -> None:
        self.path, self.destination = path, destination
        self._adds, self._resumes = append or resume, resume
        self._reviewed = collections.Counter[bytes]()
        if resume and path.is_file():
            with contextlib.suppress(FileError):  # its only game is torn
                games = (each for each in read_games(path) if isinstance(each, PgnGame))
                self._reviewed.update(_identity(each.game) for each in games if _is_reviewed(each))

    def has(self, game: chess.pgn.Game) -> bool:
        """Whether an earlier run wrote it. Each copy in the file answers for one in the input."""
        identity = _identity(game)
        self._reviewed[identity] -= 1
        return self._reviewed[identity] >= 0

    def add(self, game: chess.pgn.Game) -> None:
        text = pgn_text(game).encode()
        if self._adds and self.path.is_file():
            append_whole(self.path, self._gap_before(text) + text)
        else:
            write_atomically(self.path, text)
        self._adds, self._resumes = True, False

    def _gap_before(self, text: bytes) -> bytes:
        """Also removes a torn beginning of this very game."""
        with writing(self.path), self.path.open("r+b") as file:
            start = file.seek(max(file.seek(0, os.SEEK_END) - LONGEST_TAIL, 0))
            tail = b"\n\n" + file.read()
            at = max(tail.rfind(b"\n\n[") + 2, 2)
            last, tags = tail[at:], text.partition(b"\n\n")[0]
            is_ours = last.startswith(tags) or tags.startswith(last)
            if self._resumes and is_ours and not last.rstrip().endswith(GAME_ENDS):
                file.truncate(start + at - 2)
                return b""
        return b"" if tail.endswith(b"\n\n") else b"\n" if tail.endswith(b"\n") else b"\n\n"


@contextlib.contextmanager
def annotated_copy(
    path: Path, source: Path, *, force: bool, append: bool, resume: bool
) -> Iterator[AnnotatedCopy]:
    """A copy that is to replace its own `source` grows beside it, until all games are done."""
    is_source = force and path.is_file() and source.is_file() and path.samefile(source)
    draft = path.with_stem(f"{path.stem}.reviewed") if is_source and not append else path
    with claiming(draft, PGN, [source], force=force, append=append or resume):
        yield AnnotatedCopy(draft, path, append=append, resume=resume)
        if draft != path:
            with writing(path):
                draft.replace(path.resolve())


def _is_reviewed(record: PgnGame) -> bool:
    return record.is_terminated and "Annotator" in record.game.headers


def _identity(game: chess.pgn.Game) -> bytes:
    tags = [one_line(game.headers.get(name, "")) for name in IDENTIFYING_TAGS]
    return hashlib.sha256(ascii([*tags, *game.mainline_moves()]).encode()).digest()
