"""Splits PGN text into games and tokens, without playing a move.

python-chess's own reader ends a game at a blank line and passes over what it cannot match, so it
joins games, splits them, and reads the German `Sf3` as a pawn move. Here a game ends at its result
or at the next game's tags, and every word of it is accounted for.
"""

import re
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from plywise.engine.files.records import quoted

LONGEST_GAME = 2_000_000  # characters

_TAG_NAME = r"[A-Za-z0-9][\w+#=:-]*"
_TAG_START = re.compile(rf"\[\s*{_TAG_NAME}\s*[\"“]", re.ASCII)
_TAG = re.compile(
    rf"""\[\s*({_TAG_NAME})\s*(?:
        "((?:\\.|[^"\\])*+)"\s*\]
        | ["“](.*?)["”]\s*(?:\]|$)  # as careless programs write it: nothing escaped
    )""",
    re.ASCII | re.VERBOSE,
)
_MOVE = r"(?:[KQRBNP♔-♟]?[a-h]?[1-8]?[-x:]?[a-h][1-8](?:=?[QRBNqrbn])?|[O0o](?:[-–][O0o]){1,2})"
_TOKEN = re.compile(
    rf"""\s*(?:
        (?P<comment>\{{[^}}]*\}}?|;.*)
        | (?P<tag>\[)
        | (?P<result>\*|(?:1[-–]0|0[-–]1|1/2[-–]1/2|½[-–]½)(?!\w))
        | (?P<move>{_MOVE}|--|Z0|0000|@@@@)(?:\+\+?(?![-=/])|\#)?(?:\s?e\.p\.|(?![a-zA-Z0-9]))
        | (?P<filler>\d+\s*[.…]+|\d+(?!\S)|[.…,]+)
        | (?P<open>\() | (?P<close>\))
        | (?P<glyph>\$\d{{1,3}}(?!\d)|[!?]{{1,2}}|[-+=/]+|[±∓⩲⩱∞□]|N(?!\w))
        | (?P<unknown>[^\s(){{;\[]+)
    )""",
    re.VERBOSE,
)
# How a game without tags begins, as a title such as "1. Open" does not.
_BARE_MOVES = re.compile(
    rf"""\s*(?:\{{[^}}]*\}}\s*)?(?:
        \d+\s*[.…][.\s]*{_MOVE}(?!\w)
        | (?:{_MOVE}[+\#]?(?:\s+|$)){{2}}
        | 1\.\s*\S+\s+\S+\s+2\.  # numbered like moves, if in another language
    )""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str  # the name of a group in _TOKEN
    text: str
    line: int


@dataclass
class GameText:
    line: int
    tags: dict[str, str] = field(default_factory=dict)
    tokens: list[Token] = field(default_factory=list)
    result: str | None = None
    fault: tuple[int, str] | None = None  # the line and the reason
    size: int = 0
    has_moves: bool = False
    depth: int = 0  # of variations

    def reject(self, line: int, reason: str) -> None:
        self.fault = self.fault or (line, reason)


def begins_a_game(line: str) -> bool:
    return bool(_TAG_START.match(line.lstrip()) or _BARE_MOVES.match(line))


def scan_games(lines: Iterable[str]) -> Iterator[GameText]:
    scanner = _Scanner()
    for line in lines:
        yield from scanner.read_line(line.rstrip())
    yield from scanner.end_game()


class _Scanner:
    def __init__(self) -> None:
        self.number = 0
        self.game: GameText | None = None
        self.comment: list[str] | None = None  # the lines of one that is still open

    def read_line(self, line: str) -> Iterator[GameText]:
        self.number += 1
        if self.game:
            self.game.size += len(line) + 1
            if self.game.size > LONGEST_GAME:
                self.game.reject(self.game.line, f"longer than {LONGEST_GAME:,} characters")
        position = 0
        if self.comment is not None:
            if "}" not in line and _TAG.match(line.lstrip()):
                yield from self.end_game()
            else:
                position = self._continue_comment(line)
        elif line.startswith("%"):
            return
        while position < len(line):
            position = yield from self._read_token(line, position)
        if self.game and self.game.result and self.comment is None:
            yield from self.end_game()

    def end_game(self) -> Iterator[GameText]:
        if self.game:
            if self.comment is not None:
                self.game.reject(self.number - len(self.comment), "a comment is never closed")
            yield self.game
        self.game = self.comment = None

    def _read_token(self, line: str, position: int) -> Generator[GameText, None, int]:
        match = _TOKEN.match(line, position)
        assert match and match.lastgroup
        kind, start = match.lastgroup, match.start(match.lastgroup)
        if kind == "tag" and _TAG_START.match(line, start):
            return (yield from self._read_tag(line, start))
        if self.game is None or (self.game.result and kind != "comment"):
            if not _BARE_MOVES.match(line, start):
                # A title, or other text between games. Only a tag can follow it on its line.
                tag = None if line[start] in ";#" else _TAG_START.search(line, start)
                return tag.start() if tag else len(line)
            yield from self.end_game()
            self.game = GameText(self.number)
        if kind == "tag":
            self.game.reject(self.number, f"unreadable tag {quoted(line[start:])}")
            return len(line)
        self._add(self.game, kind, match[kind])
        return match.end()

    def _read_tag(self, line: str, start: int) -> Generator[GameText, None, int]:
        match, game = _TAG.match(line, start), self.game
        # The first tag again: the game before had tags and nothing else.
        repeated = game and match and match[1] == next(iter(game.tags), None)
        if game is None or game.has_moves or game.result or repeated:
            yield from self.end_game()
            game = self.game = GameText(self.number)
        if not match:
            game.reject(self.number, f"unreadable tag {quoted(line[start:])}")
            return len(line)
        if game.size <= LONGEST_GAME:
            game.tags[match[1]] = re.sub(r'\\(["\\])', r"\1", match[2] or match[3] or "")
        return match.end()

    def _add(self, game: GameText, kind: str, text: str) -> None:
        if kind == "comment":
            if text.startswith("{") and not text.endswith("}"):
                self.comment = [text[1:]]
                return
            text = text[1:-1] if text.startswith("{") else text[1:]
        game.has_moves |= kind == "move"
        game.depth += (kind == "open") - (kind == "close")
        if kind == "result":
            # Annotators quote whole games in variations, results and all.
            if game.depth <= 0:
                game.result = text.replace("–", "-").replace("½", "1/2")
        elif kind != "filler" and not game.fault:
            game.tokens.append(Token(kind, text.strip(), self.number))

    def _continue_comment(self, line: str) -> int:
        assert self.game and self.comment is not None
        text, closed, _ = line.partition("}")
        if not self.game.fault:
            self.comment.append(text.strip())
        if closed:
            whole, self.comment = " ".join(self.comment), None
            self._add(self.game, "comment", f"{{{whole}}}")
        return len(text) + len(closed)
