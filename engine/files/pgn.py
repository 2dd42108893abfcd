"""The one reader and the one writer of PGN."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import chess
import chess.pgn

from plywise.engine.errors import FileError, PositionError
from plywise.engine.files.pgn_scanner import GameText, Token, scan_games
from plywise.engine.files.records import Unreadable, board_from_fen, move_from_text, quoted
from plywise.engine.files.text import OnProgress, TextFile, one_line

DEEPEST_VARIATION = 100

_ORDINARY_CHESS = {"", "standard", "normal", "chess", "classical", "from position"}
_PLAIN_MOVE = str.maketrans("♔♕♖♗♘♚♛♜♝♞–:o", "KQRBNKQRBN-xO", "♙♟P")
_NAGS = {
    "!": 1, "?": 2, "!!": 3, "??": 4, "!?": 5, "?!": 6, "□": 7, "=": 10, "∞": 13, "N": 146,
    "+=": 14, "+/=": 14, "⩲": 14, "=+": 15, "=/+": 15, "⩱": 15,
    "+/-": 16, "±": 16, "-/+": 17, "∓": 17, "+-": 18, "-+": 19,
}  # fmt: skip


@dataclass(frozen=True)
class PgnGame:
    """A game with its tags, comments and variations. Its moves are legal or null."""

    number: int  # from 1, counting unreadable games too
    line: int
    game: chess.pgn.Game
    is_terminated: bool  # its moves end in a result or `*`


def read_games(
    source: Path | TextFile, on_progress: OnProgress | None = None, *, plies: int | None = None
) -> Iterator[PgnGame | Unreadable]:
    """Stream a file's games: one item for each, whether it can be read or not.

    With `plies`, only that much of each main line is read and checked, and no notes: much faster.
    Raises `FileError` if the file itself cannot be read, or holds no game at all.
    """
    file = TextFile.of(source)
    path, number = file.path, 0
    for number, text in enumerate(scan_games(file.lines(on_progress)), 1):
        game = None if text.fault else _built(text, plies)
        if game is not None:
            yield PgnGame(number, text.line, game, text.result is not None)
        elif text.fault:
            yield Unreadable(path, *text.fault, game=number)
    if not number:
        raise FileError(f"{path} holds no PGN games")


def pgn_text(game: chess.pgn.Game) -> str:
    """A game as PGN, ending in a blank line. No text in a tag or comment can escape from it."""
    return game.accept(_SafeExporter()) + "\n\n"


class _SafeExporter(chess.pgn.StringExporter):
    """python-chess escapes quotes and drops braces; this also drops control characters."""

    def visit_header(self, tagname: str, tagvalue: str) -> None:
        super().visit_header(tagname, one_line(tagvalue))

    def visit_comment(self, comment: str | list[str]) -> None:
        comments = [comment] if isinstance(comment, str) else comment
        super().visit_comment([one_line(each) for each in comments])


def _built(text: GameText, plies: int | None) -> chess.pgn.Game | None:
    """The game, or None with the fault recorded in `text`."""
    builder = chess.pgn.GameBuilder()
    builder.begin_game()
    line = text.line
    try:
        builder.game.headers.update(text.tags)
        boards = [_starting_board(builder.game.headers)]
        for token in text.tokens if plies is None else _main_line(text.tokens, plies):
            line = token.line
            _apply(token, builder, boards)
        if len(boards) > 1 or text.depth > 0:
            raise ValueError("a variation is never closed")
    except (ValueError, PositionError) as error:
        text.reject(line, str(error))
        return None
    if text.result:
        builder.visit_result(text.result)
    return builder.result()


def _starting_board(tags: chess.pgn.Headers) -> chess.Board:
    variant = tags.get("Variant", "")
    if not tags.is_chess960() and variant.lower() not in _ORDINARY_CHESS:
        raise ValueError(f"the variant {quoted(variant)} is not supported")
    # Game.board() reads these tags again, and must find the same position.
    for name in ("Variant", "FEN"):
        if name in tags and not tags[name].strip():
            del tags[name]
    if "FEN" not in tags:
        return chess.Board(chess960=tags.is_chess960())
    board = board_from_fen(tags["FEN"], tags.is_chess960())
    if not tags.board().is_valid():
        tags["FEN"] = board.fen()
    return board


def _main_line(tokens: list[Token], plies: int) -> Iterator[Token]:
    depth = 0
    for token in tokens:
        if plies <= 0:
            return
        depth += (token.kind == "open") - (token.kind == "close")
        if depth < 0 or (depth == 0 and token.kind in ("move", "unknown")):
            plies -= 1
            yield token


def _apply(
    token: Token, builder: chess.pgn.GameBuilder[chess.pgn.Game], boards: list[chess.Board]
) -> None:
    board = boards[-1]
    match token.kind:
        case "move" | "unknown":
            plain = token.text.translate(_PLAIN_MOVE) if token.kind == "move" else token.text
            move = move_from_text(board, plain)
            builder.visit_move(board, move)
            board.push(move)
        case "comment":
            builder.visit_comment(token.text)
        case "glyph" if token.text.startswith("$"):
            builder.visit_nag(int(token.text[1:]))
        case "glyph" if token.text in _NAGS:
            builder.visit_nag(_NAGS[token.text])
        case "open":
            if not board.move_stack:
                raise ValueError("a variation comes before any move")
            if len(boards) > DEEPEST_VARIATION:
                raise ValueError(f"variations are nested more than {DEEPEST_VARIATION} deep")
            builder.begin_variation()
            boards.append(board.copy(stack=1))
            boards[-1].pop()
        case "close":
            if len(boards) == 1:
                raise ValueError("')' closes no variation")
            builder.end_variation()
            boards.pop()
