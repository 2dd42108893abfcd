"""Writing PGN that is valid by the standard, whatever was read."""

import re
from collections.abc import Callable

import chess.pgn

from plywise.engine.files.pgn.tags import UNFINISHED, result_from_text
from plywise.engine.files.text import one_line

COLUMNS = 80  # counts the space after a line's last word
UNKNOWN_DATE = "????.??.??"
NOTATIONS: dict[str, Callable[[chess.Board, chess.Move], str]] = {
    "san": chess.Board.san,
    "lan": chess.Board.lan,  # this and the next are not standard, but some tools want them
    "uci": chess.Board.uci,
}

_DATES = [
    re.compile(r"(?P<year>[\d?]{4})(?:[-./](?P<month>[\d?]{1,2})(?:[-./](?P<day>[\d?]{1,2}))?)?"),
    re.compile(r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})"),
]
# No line may begin with `%`, and many readers take one that begins with `[` for a tag.
_UNBROKEN = re.compile(r"[^ ]+(?: +(?:\[%[^\[\]]{0,40}\]|[\[%}])[^ ]*)*")


def pgn_text(game: chess.pgn.Game, notation: str = "san") -> str:
    """A game as PGN, ending in a blank line. No text in a tag or comment can escape from it."""
    return game.accept(_Exporter(notation)) + "\n\n"


def copy_of(game: chess.pgn.Game) -> chess.pgn.Game:
    return game.accept(chess.pgn.GameBuilder[chess.pgn.Game]())


class _Exporter(chess.pgn.StringExporter):
    """python-chess escapes quotes. This also drops control characters and wraps comments."""

    def __init__(self, notation: str) -> None:
        super().__init__(columns=COLUMNS)
        self._spelt = NOTATIONS[notation]

    def begin_game(self) -> None:
        self._tags = dict(chess.pgn.Headers())

    def visit_header(self, tagname: str, tagvalue: str) -> None:
        name, value = re.sub(r"\W", "_", tagname), one_line(tagvalue)
        self._tags[name] = value or self._tags.get(name, "")

    def end_headers(self) -> None:
        tags = self._tags
        tags["Result"] = result_from_text(tags["Result"]) or UNFINISHED
        if not (date := standard_date(tags["Date"])):
            tags["OriginalDate"] = tags["Date"]
        tags["Date"] = date or UNKNOWN_DATE
        if "FEN" in tags:
            tags["SetUp"] = "1"
        for name, value in tags.items():
            super().visit_header(name, value)
        super().end_headers()

    def visit_move(self, board: chess.Board, move: chess.Move) -> None:
        if board.turn == chess.WHITE or self.force_movenumber:
            self.write_token(f"{board.fullmove_number}{'.' if board.turn else '...'} ")
        self.write_token(f"{self._spelt(board, move)} ")
        self.force_movenumber = False

    def visit_comment(self, comment: str | list[str]) -> None:
        for each in [comment] if isinstance(comment, str) else comment:
            if not (text := one_line(each.replace("{", "").replace("}", ""))):
                continue
            whole = f"{{ {text} }}"
            for piece in [whole] if len(whole) < COLUMNS else _UNBROKEN.findall(whole):
                self.write_token(f"{piece} ")
            self.force_movenumber = True

    def visit_result(self, result: str) -> None:
        super().visit_result(self._tags["Result"])


def standard_date(text: str) -> str | None:
    """None for one such as 01/02/2024, which may be in January or in February."""
    if not (found := next(filter(None, (each.fullmatch(text) for each in _DATES)), None)):
        return None
    parts = [found[name] or "?" for name in ("month", "day")]
    return ".".join([found["year"], *("??" if "?" in part else part.zfill(2) for part in parts)])
