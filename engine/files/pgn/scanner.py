"""Splits PGN text into games and tokens.

python-chess's own reader ends a game at a blank line and passes over what it cannot match, so it
joins games, splits them, and reads the German `Sf3` as a pawn move. Here a game ends at its result,
at the next game's tags or at a new first move, and every word of it is accounted for.
"""

import itertools
import re
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import chess

from plywise.engine.files.notation import move_from_text
from plywise.engine.files.pgn import patterns
from plywise.engine.files.pgn.tags import KNOWN_TAGS, result_from_text
from plywise.engine.files.records import quoted

LONGEST_GAME = 2_000_000  # characters
MOST_REMARKS = 10  # on one game
MOST_LINES_OF_A_TAG = 8


class Token(NamedTuple):
    kind: str  # the name of a group in patterns.TOKEN
    text: str
    line: int


@dataclass
class GameText:
    line: int
    tags: list[tuple[str, str]] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)
    result: str | None = None
    result_line: int = 0
    fault: tuple[int, str] | None = None  # the line and the reason
    remarks: list[tuple[int, str]] = field(default_factory=list)
    size: int = 0
    has_moves: bool = False
    has_numbers: bool = False
    depth: int = 0  # of variations

    def reject(self, line: int, reason: str) -> None:
        self.fault = self.fault or (line, reason)

    def remark(self, line: int, what: str) -> None:
        if len(self.remarks) < MOST_REMARKS:
            self.remarks.append((line, what))


def begins_with_a_tag(line: str) -> bool:
    return patterns.TAG_START.match(line.lstrip()) is not None


def begins_a_game(line: str) -> bool:
    """Also after a comment."""
    start = line.find("}") + 1 if line.lstrip().startswith("{") else 0
    return begins_with_a_tag(line[start:]) or patterns.BARE_MOVES.match(line, start) is not None


def scan_games(lines: Iterable[str]) -> Iterator[GameText]:
    scanner = Scanner()
    for line in lines:
        yield from scanner.read_line(line)
    yield from scanner.end_game()


class Scanner:
    def __init__(self) -> None:
        self.number = 0  # of the last line read
        self._game: GameText | None = None
        self._comment: list[str] | None = None  # the lines of one that is still open
        self._preface = GameText(0)  # holds the comments that stand before the next game
        self._broken_tag: list[str] = []  # its lines so far
        self._ended: list[GameText] = []  # held back, since text may follow that needs a remark
        self._has_named_prose = False  # since that game

    @property
    def is_between_games(self) -> bool:
        """Whether a tag would begin a new game, with nothing left to say about it."""
        is_open = self._comment is not None or self._broken_tag or self._preface.tokens
        return not (is_open or self._is_among_tags)

    @property
    def _is_among_tags(self) -> bool:
        return bool(self._game and not (self._game.has_moves or self._game.result))

    def read_line(self, line: str) -> Iterator[GameText]:
        self.number += 1
        if not self._broken_tag:
            yield from self._read(line)
            return
        self._broken_tag.append(line.strip())
        joined = " ".join(filter(None, self._broken_tag))
        has_room = len(self._broken_tag) < MOST_LINES_OF_A_TAG
        if patterns.WHOLE_TAG.match(joined) and not begins_with_a_tag(line):
            yield from self._read_held([joined])
        elif not (has_room and patterns.BROKEN_TAG.match(joined)) or begins_with_a_tag(line):
            yield from self._read_held(self._broken_tag)

    def _read_held(self, lines: list[str]) -> Iterator[GameText]:
        """Read `lines` in place of those that were held as a broken tag."""
        last, self.number = self.number, self.number - len(self._broken_tag) + 1
        self._broken_tag = []
        position = yield from self._read_token(lines[0], 0)
        yield from self._read_tokens(lines[0], position)
        for line in lines[1:]:
            yield from self.read_line(line)
        self.number = last

    def _read(self, line: str) -> Iterator[GameText]:
        line, position = line.rstrip(), 0
        game = self._game or self._preface
        game.size += len(line) + 1
        if game.size > LONGEST_GAME:
            game.reject(game.line, f"longer than {LONGEST_GAME:,} characters")
        if self._comment is not None:
            if begins_with_a_tag(line) and "}" not in line:
                yield from self._close_game()
            else:
                position = self._continue_comment(line)
        elif line.startswith("%"):
            return
        elif self._game and self._ends_the_game(self._game, line):
            yield from self._close_game()
        yield from self._read_tokens(line, position)

    def _read_tokens(self, line: str, position: int) -> Iterator[GameText]:
        while position < len(line):
            if patterns.BROKEN_TAG.match(line, position):
                self._broken_tag = [line[position:].strip()]
                return
            position = yield from self._read_token(line, position)

    def end_game(self) -> Iterator[GameText]:
        """For the end of the text, or of what the scanner gets of it."""
        yield from self._close_game()
        if self._ended and self._preface.tokens:
            last, after, self._preface = self._ended[-1], self._preface, GameText(0)
            last.tokens += after.tokens
            for remark in after.remarks:
                last.remark(*remark)
        ended, self._ended = self._ended, []
        yield from ended

    def _close_game(self) -> Iterator[GameText]:
        while self._broken_tag:
            yield from self._read_held(self._broken_tag)
        game, comment = self._game, self._comment
        self._game = self._comment = None
        if not game:
            if comment is not None:
                self._keep(self._preface, "the unclosed", " ".join(comment))
            return
        if comment is not None:
            line, text = self.number - len(comment), " ".join(comment)
            if patterns.NUMBERED_MOVE.search(text) or not game.has_moves:
                game.reject(line, "a comment is never closed")
            game.remark(line, "its last comment is never closed")
            self._add(game, "comment", f"{{{text}}}")
        self._ended = _listed_openings(game) or [game]

    def _ends_the_game(self, game: GameText, line: str) -> bool:
        if not line:
            return bool(game.result) or (game.has_moves and not (game.tags or game.has_numbers))
        return game.has_moves and game.depth <= 0 and patterns.FIRST_MOVE.match(line) is not None

    def _begin_game(self) -> Generator[GameText, None, GameText]:
        yield from self._close_game()
        ended, self._ended, self._has_named_prose = self._ended, [], False
        yield from ended
        self._game = GameText(
            self.number, tokens=self._preface.tokens, remarks=self._preface.remarks
        )
        self._preface = GameText(0)
        return self._game

    def _read_token(self, line: str, position: int) -> Generator[GameText, None, int]:
        match, game = patterns.TOKEN.match(line, position), self._game
        assert match and match.lastgroup
        kind, start = match.lastgroup, match.start(match.lastgroup)
        if kind == "tag" and (end := (yield from self._read_tag(line, start))):
            return end
        if not game and line[start] == "{":
            game = self._preface
        elif not game or (game.result and kind != "comment"):
            is_afterthought = (
                game is not None and patterns.LATER_MOVE.match(line, start) is not None
            )
            if is_afterthought or not patterns.BARE_MOVES.match(line, start):
                return self._pass_over(line, start, is_afterthought)
            game = yield from self._begin_game()
        self._add(game, "word" if kind == "tag" else kind, match[kind])
        return match.end()

    def _pass_over(self, line: str, start: int, is_afterthought: bool) -> int:
        """Text between games, such as a title, up to a tag. What trails a result is kept."""
        tag = None if line[start] in ";#" else patterns.TAG_START.search(line, start)
        end = tag.start() if tag else len(line)
        if (game := self._game) and (is_afterthought or game.result_line == self.number):
            game.remark(self.number, f"{quoted(line[start:end])} after the result became a comment")
            self._add(game, "comment", f"{{{line[start:end]}}}")
        elif line[start] in ";#":
            return end
        elif patterns.END_OF_A_TAG.search(line, start, end):
            self._keep(self._preface, "the unreadable tag", line[start:end])
        elif len(patterns.NUMBERED_MOVE.findall(line, start, end)) > 1:
            self._keep(self._preface, "outside the game,", line[start:end])
        elif (game or self._ended) and patterns.PROSE.search(line, start, end):
            if not self._has_named_prose:
                what = f"the text after it was passed over, from {quoted(line[start:end])} on"
                (game or self._ended[-1]).remark(self.number, what)
            self._has_named_prose = True
        return end

    def _keep(self, game: GameText, what: str, text: str) -> None:
        game.remark(self.number, f"{what} {quoted(text)} became a comment")
        self._add(game, "comment", f"{{{text}}}")

    def _read_tag(self, line: str, start: int) -> Generator[GameText, None, int]:
        """Where the tag ends, or 0 if the bracket begins none."""
        game, is_among_tags = self._game, self._is_among_tags
        match = patterns.TAG.match(line, start) or patterns.UNQUOTED_TAG.match(line, start)
        is_known = match and match[1].lower() in KNOWN_TAGS
        if not (is_among_tags or is_known or patterns.TAG_START.match(line, start)):
            return 0
        # The first tag again: the game before had tags and nothing else.
        repeated = game and game.tags and match and match[1] == game.tags[0][0]
        if not game or not is_among_tags or repeated:
            game = yield from self._begin_game()
        if not match:
            self._keep(game, "the unreadable tag", line[start:])
            return len(line)
        if not game.fault:
            game.tags.append((match[1], re.sub(r'\\(["\\])', r"\1", match[2] or match[3] or "")))
        return match.end()

    def _add(self, game: GameText, kind: str, text: str) -> None:
        if kind == "comment":
            if text.startswith("{") and not text.endswith("}"):
                self._comment = [text[1:]]
                return
            text = text[1:-1] if text.startswith("{") else text[1:]
        game.has_moves |= kind == "move"
        game.has_numbers |= kind == "number"
        game.depth = max(game.depth + (kind == "open") - (kind == "close"), 0)
        # Annotators quote whole games in variations, results and all.
        if kind == "result" and not game.depth:
            game.result, game.result_line = result_from_text(text), self.number
        elif kind != "filler" and not game.fault:
            game.tokens.append(Token(kind, text.strip(), self.number))

    def _continue_comment(self, line: str) -> int:
        assert self._comment is not None
        game = self._game or self._preface
        text, closed, _ = line.partition("}")
        if not game.fault:
            self._comment.append(text.strip())
        if closed:
            whole, self._comment = " ".join(filter(None, self._comment)), None
            self._add(game, "comment", f"{{{whole}}}")
        return len(text) + len(closed)


def _listed_openings(game: GameText) -> list[GameText]:
    """Lines with no tags, numbers or result are as many games, if each can be played as one."""
    if game.tags or game.has_numbers or game.result or game.fault:
        return []
    rows = itertools.groupby(game.tokens, lambda token: token.line)
    games = [GameText(line, tokens=list(tokens)) for line, tokens in rows]
    if len(games) < 2 or not all(map(_is_an_opening, games)):
        return []
    games[0].remark(games[0].line, f"each of {len(games):,} lines was read as a game of its own")
    return games


def _is_an_opening(game: GameText) -> bool:
    board = chess.Board()
    try:
        for token in game.tokens:
            if token.kind == "move":
                board.push(move_from_text(board, token.text))
    except ValueError:
        return False
    return bool(board.move_stack)
