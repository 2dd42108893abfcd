"""The list to choose a game from."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import chess
import chess.pgn
from rich.text import Text

from plywise.engine.errors import PlywiseError
from plywise.engine.files.pgn.players import spellings
from plywise.engine.files.pgn.scanner import GameText
from plywise.engine.files.records import is_a_fen, quoted
from plywise.engine.files.text import one_line
from plywise.protocols.arena.players.options import whole_number
from plywise.protocols.terminal.chess_session import COMMON_COMMANDS, ChessSession
from plywise.protocols.terminal.drawing.board import FAINT, Look
from plywise.protocols.terminal.drawing.parts import clickable
from plywise.protocols.terminal.loading import game_from, is_a_game, load_game
from plywise.protocols.terminal.session import Command
from plywise.protocols.terminal.wording import counted

PAGE = 20
RATING_DIGITS = 4


@dataclass(frozen=True)
class ListedGame:
    """Its moves are read only when it is looked at."""

    text: GameText
    path: Path
    number: int  # in that file

    @functools.cached_property
    def tags(self) -> dict[str, str]:
        return {name.lower(): one_line(value) for name, value in self.text.tags}

    @functools.cached_property
    def _words(self) -> str:
        return " ".join(" ".join(words) for tag in self.tags.values() for words in spellings(tag))

    def mentions(self, text: str) -> bool:
        """Whether every word of `text` is somewhere in the tags, spelt as a name may be."""
        return any(all(word in self._words for word in words) for words in spellings(text))

    def row(self, width: int) -> Text:
        result = self.tags.get("result", self.text.result or "*")[: len("1/2")]
        facts = f" {result:3} {self.tags.get('date', '').strip('?.')[:10]:10}"
        row = Text()
        for side in ("white", "black"):
            rating = self.tags.get(f"{side}elo", "")
            rating = f" {rating}" if rating.isdecimal() and len(rating) <= RATING_DIGITS else ""
            name, room = Text(f" {self.tags.get(side) or '?'}"), (width - len(facts)) // 2
            name.truncate(room - len(rating), overflow="crop")
            row += name + Text(rating.ljust(room - name.cell_len))
        return row + Text(facts)

    def read(self, warn: Callable[[str], object]) -> chess.pgn.Game:
        return game_from(self.text, self.path, self.number, warn)


class GameList(ChessSession):
    keys: ClassVar = {
        "down": "next",
        "up": "back",
        "pagedown": "more",
        "pageup": "less",
        "wheel down": "next",
        "wheel up": "back",
    }
    key_help = "Up and Down choose a game, and Enter or a click opens it."
    panel_width, shows_a_list = 49, True

    def __init__(
        self, games: Sequence[ListedGame], review: Callable[[chess.pgn.Game], ChessSession]
    ) -> None:
        super().__init__()
        self._games, self._review = games, review
        self._listed = list(range(len(games)))
        self._select(0)
        self.say(f"{counted(len(games), 'game')}. Type a number to review one, or a name to find.")

    @property
    def prompt(self) -> str:
        return "Game > "

    @property
    def footer(self) -> str:
        return "Up, Down, PgUp, PgDn: choose   Enter: review   all  load  quit"

    def panel(self, look: Look, width: int, height: int) -> list[Text]:
        room = height - 1
        first, digits = self._at - self._at % room, len(str(len(self._games)))
        rows = []
        for at, index in enumerate(self._listed[first : first + room], first):
            row = Text(f"{index + 1:>{digits}}", "reverse" if at == self._at else "")
            rows.append(clickable(row + self._games[index].row(width - digits), str(index + 1)))
        if (rest := len(self._listed) - first - room) > 0:
            rows.append(clickable(Text(f"{rest:,} more", FAINT), "more"))
        return rows

    def notes(self) -> list[Text]:
        tags = self._games[self._listed[self._at]].tags
        facts = (tags.get(name, "").strip("?-") for name in ("event", "site", "round", "opening"))
        return [Text(", ".join(filter(None, facts)), FAINT)]

    def view(self) -> object:
        return self._at, self._listed

    def why_no_move(self) -> str:
        return "Choose a game first."

    def make(self, move: chess.Move) -> None:
        self.require_turn()

    def handle_enter(self) -> None:
        self._open(self._games[self._listed[self._at]].read)

    def handle_other(self, text: str) -> None:
        if (number := whole_number(text)) is not None:
            if not 1 <= number <= len(self._games):
                raise PlywiseError(f"The games are numbered 1 to {len(self._games)}.")
            if number - 1 in self._listed:
                self._select(self._listed.index(number - 1))
            self._open(self._games[number - 1].read)
        elif is_a_fen(text) or is_a_game(text):
            self.load(text)
        else:
            self.find(text)

    def find(self, text: str = "") -> None:
        found = [n for n, game in enumerate(self._games) if game.mentions(text)]
        if not found:
            raise PlywiseError(f"No game has {quoted(text)} in its tags.")
        self._listed = found
        self._select(0)
        self.say(f"{counted(len(found), 'game')}." + (" Type all to see the rest." if text else ""))

    def load(self, argument: str) -> None:
        self._open(functools.partial(load_game, argument))

    def move_by(self, rows: int) -> None:
        self._select(min(max(self._at + rows, 0), len(self._listed) - 1))

    def _open(self, read: Callable[[Callable[[str], object]], chess.pgn.Game]) -> None:
        remarks: list[str] = []
        self.child = self._review(read(remarks.append))
        for remark in remarks:
            self.child.complain(remark)
        self.child.say("Type done to come back to the list.")

    def _select(self, at: int) -> None:
        self._at = at
        try:
            self._board = self._games[self._listed[at]].read(lambda _: None).end().board()
        except PlywiseError as error:
            self._board = chess.Board(None)
            self.complain(error)

    commands: ClassVar = {
        "next": Command(functools.partial(move_by, rows=1), "choose the next game"),
        "back": Command(functools.partial(move_by, rows=-1), "choose the one before"),
        "more": Command(functools.partial(move_by, rows=PAGE), f"go {PAGE} games on"),
        "less": Command(functools.partial(move_by, rows=-PAGE), f"go {PAGE} games back"),
        "all": Command(find, "list every game again"),
        "load": Command(load, "a PGN file, a FEN or moves", "FILE"),
        "help": COMMON_COMMANDS["help"],
        "quit": COMMON_COMMANDS["quit"],
    }
