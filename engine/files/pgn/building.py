"""From a game's tokens to its tree of moves. What is no move is kept as a comment, and named."""

import itertools
import re

import chess
import chess.pgn

from plywise.engine.errors import PositionError
from plywise.engine.files.notation import ENGLISH, languages_of, move_from_text
from plywise.engine.files.pgn.scanner import GameText, Token
from plywise.engine.files.pgn.tags import headers_from
from plywise.engine.files.records import quoted

DEEPEST_VARIATION = 100
HIGHEST_NAG = 255

_NAGS = {
    "!": 1, "?": 2, "!!": 3, "??": 4, "!?": 5, "?!": 6, "□": 7, "=": 10, "∞": 13, "N": 146,
    "+=": 14, "+/=": 14, "⩲": 14, "=+": 15, "=/+": 15, "⩱": 15,
    "+/-": 16, "±": 16, "-/+": 17, "∓": 17, "+-": 18, "-+": 19,
} | {f"${number}": number for number in range(HIGHEST_NAG + 1)}  # fmt: skip
_SPOILT_MOVE = re.compile(r"[^\W\d]\d")
_UNNAMED_PROMOTION = re.compile(r"([a-h].*[18])[+#]*")
_BOTH_LOST = "0-0"


def built(text: GameText, plies: int | None) -> chess.pgn.Game | None:
    """The game, or None with the fault recorded in `text`. `plies` is as in `read_games`."""
    if text.fault:
        return None
    try:
        headers = headers_from(text.tags, text.result, lambda what: text.remark(text.line, what))
    except (ValueError, PositionError) as error:
        text.reject(text.line, str(error))
        return None
    _tell_a_forfeit_from_castling(text)
    faults = []
    for language in languages_of(each.text for each in text.tokens if each.kind == "move"):
        game, builder = chess.pgn.Game(), _Builder(text, language, plies)
        game.headers = headers
        try:
            builder.read_line(game, game.board(), 0)
        except ValueError as error:
            faults.append((builder.line, str(error)))
            continue
        if language != ENGLISH:
            text.remark(text.line, f"its pieces' letters were read as {language}")
        for remark in builder.remarks:
            text.remark(*remark)
        return game
    text.reject(*faults[0])
    return None


def _tell_a_forfeit_from_castling(text: GameText) -> None:
    """Arbiters end a game that both players lost in `0-0`, and say so in its tag."""
    if ("Result", _BOTH_LOST) in text.tags and not text.result:
        moves = [at for at, token in enumerate(text.tokens) if token.kind == "move"]
        if moves and (last := text.tokens[moves[-1]]).text == _BOTH_LOST:
            text.tokens[moves[-1]] = last._replace(kind="comment")


class _Builder:
    def __init__(self, text: GameText, language: str, plies: int | None) -> None:
        self.line = text.line
        self.remarks: list[tuple[int, str]] = []
        self._tokens, self._next = text.tokens, 0
        self._language, self._plies = language, plies

    def read_line(self, start: chess.pgn.GameNode, board: chess.Board, depth: int) -> list[str]:
        """Hang the moves up to the line's end on `start`, whose position `board` has and loses.

        Returns the comments of a variation without moves. Raises `ValueError` if what was played
        in the main line is unclear.
        """
        node, waiting, last_move, odd_word = start, list[str](), "", ""
        while len(board.move_stack) != self._plies and (token := self._take()):
            notes = waiting if depth and node is start else node.comments
            if _is_meant_as_move(token):
                try:
                    move = self._move(board, token.text)
                except ValueError as error:
                    notes += self._pass_over(token, error, last_move, depth)
                    continue
                node, last_move = node.add_variation(move), token.text
                node.starting_comments, waiting = waiting, []
                board.push(move)
            elif token.kind == "open":
                notes += self._read_variation(node if node is not start else None, board, depth)
            elif token.kind == "close" and depth:
                return waiting
            elif token.kind == "number":
                # A word that stood for a move shows in the numbers that follow it.
                if odd_word and not depth and _number_of(token) > board.fullmove_number:
                    raise ValueError(f"unreadable move {quoted(odd_word)}")
            elif token.kind in ("word", "close"):
                notes.append(odd_word := self._words_from(token))
                self._remark(f"{quoted(odd_word)} is no move, and became a comment")
            elif self._plies is not None:
                continue
            elif token.kind == "glyph" and token.text in _NAGS and notes is not waiting:
                node.nags.add(_NAGS[token.text])
            elif token.text:
                notes.append(token.text)
        if depth:
            raise ValueError("a variation is never closed")
        return waiting

    def _move(self, board: chess.Board, text: str) -> chess.Move:
        try:
            return move_from_text(board, text, self._language)
        except ValueError as error:
            if not (found := _UNNAMED_PROMOTION.fullmatch(text)):
                raise
            try:
                move = move_from_text(board, f"{found[1]}=Q")
            except ValueError:
                raise error from None
            self._remark(f"{quoted(text)} names no piece, and was read as making a queen")
            return move

    def _read_variation(
        self, instead_of: chess.pgn.GameNode | None, board: chess.Board, depth: int
    ) -> list[str]:
        """Read up to its `)`, and return what of it can only be a comment. `board` is kept."""
        if depth >= DEEPEST_VARIATION:
            raise ValueError(f"variations are nested more than {DEEPEST_VARIATION} deep")
        if instead_of and instead_of.parent and self._plies is None:
            before = board.copy(stack=1)
            before.pop()
            return self.read_line(instead_of.parent, before, depth + 1)
        skipped = self._rest_of_line()
        if not self._take():
            raise ValueError("a variation is never closed")
        if self._plies is not None:
            return []
        self._remark("a variation before any move became a comment")
        return [_text_of(skipped)]

    def _pass_over(self, token: Token, error: ValueError, last_move: str, depth: int) -> list[str]:
        """Go on past a move that cannot be played, if the game is clear without it."""
        if token.text == last_move:
            self._remark(f"the second {quoted(token.text)} in a row was dropped")
            return []
        rest = [token, *self._rest_of_line()]
        moves = [each.text for each in rest if _is_meant_as_move(each)]
        # Electronic boards record the kings being put in the centre to show the result.
        is_stray = len(moves) == 1 or (len(moves) == 2 and all(each[0] == "K" for each in moves))
        if not depth and not (last_move and is_stray):
            raise error
        what = "the rest of its variation" if depth else "it ends the game, and"
        self._remark(f"{error}: {what} became a comment")
        return [_text_of(rest)]

    def _take(self) -> Token | None:
        if self._next == len(self._tokens):
            return None
        token = self._tokens[self._next]
        self._next, self.line = self._next + 1, token.line
        return token

    def _rest_of_line(self) -> list[Token]:
        """Take every token before the `)` that closes the line, or before the game's end."""
        start, depth = self._next, 0
        while self._next < len(self._tokens):
            kind = self._tokens[self._next].kind
            depth += (kind == "open") - (kind == "close")
            if depth < 0:
                break
            self._next += 1
        return self._tokens[start : self._next]

    def _words_from(self, first: Token) -> str:
        following = map(self._tokens.__getitem__, range(self._next, len(self._tokens)))
        words = list(itertools.takewhile(_is_prose, following))
        self._next += len(words)
        return _text_of([first, *words])

    def _remark(self, what: str) -> None:
        self.remarks.append((self.line, what))


def _is_meant_as_move(token: Token) -> bool:
    return token.kind == "move" or (token.kind == "word" and not _is_prose(token))


def _is_prose(token: Token) -> bool:
    return token.kind == "word" and not _SPOILT_MOVE.search(token.text)


def _number_of(token: Token) -> int:
    """0 for a figure that numbers no move, as in "3 hours"."""
    found = re.match(r"(\d{1,5})\s*\.", token.text)
    return int(found[1]) if found else 0


def _text_of(tokens: list[Token]) -> str:
    return " ".join(token.text for token in tokens)
