"""Names for the mistakes that new engines make."""

import contextlib
import re

import chess

from plywise.engine.rules import side_name
from plywise.protocols.arena.players.faults import ForfeitError
from plywise.protocols.arena.players.process import EngineProcess

SECONDS_TO_FLUSH = 1
SECOND_MOVE = "second bestmove"

_COORDINATES = re.compile(r"[a-h][1-8][a-h][1-8][qrbn]?")
_FIELDS = "depth|seldepth|time|nodes|multipv|currmovenumber|hashfull|nps|tbhits|cp|mate"
_NO_NUMBER = re.compile(rf"\s({_FIELDS})(?!\S)(?!\s+[-+]?\d+(?!\S))")
_NO_UNIT = re.compile(r"\sscore(?!\s+(?:(?:lower|upper)bound\s+)?(?:cp|mate)\b)")
_FIRST_MOVE = re.compile(r"\spv\s+(\S+)")
_NO_MOVE = re.compile(rf"{_FIELDS}|score|0000|\(none\)")


def info_mistake(text: str) -> str | None:
    """What keeps hosts from reading a UCI `info` line.

    >>> info_mistake("info depth 3 score cp 0.25 pv e2e4")
    'cp needs a whole number'
    """
    text = text.partition(" string ")[0]
    if _NO_UNIT.search(text):
        return "score needs cp or mate after it"
    if field := _NO_NUMBER.search(text):
        return f"{field[1]} needs a whole number"
    first = _FIRST_MOVE.search(text)
    if first and not _COORDINATES.fullmatch(first[1]) and not _NO_MOVE.fullmatch(first[1]):
        return "pv needs moves such as g1f3"
    return None


def move_mistake(board: chess.Board, word: str) -> str | None:
    """Why `word` is no legal move in UCI's notation, if that can be told.

    >>> move_mistake(chess.Board(), "Nf3")
    'that is SAN, and UCI needs g1f3'
    """
    if not _COORDINATES.fullmatch(word.lower()):
        with contextlib.suppress(ValueError):
            if move := board.parse_san(word):
                return f"that is SAN, and UCI needs {board.uci(move)}"
        return None
    if word[:2] == word[2:4]:
        return None
    move = chess.Move.from_uci(word.lower())
    if len(board.move_stack) > 1 and move == board.move_stack[-2]:
        return f"its last move again, so probably a {SECOND_MOVE}"
    if board.color_at(move.from_square) == (not board.turn):
        return f"that piece is {side_name(not board.turn)}'s"
    if board.is_legal(chess.Move(move.from_square, move.to_square, chess.QUEEN)):
        return f"a promotion names its piece, as in {word[:4]}q"
    return "it leaves the king in check" if board.is_pseudo_legal(move) else None


def illegal_move(board: chess.Board, word: str) -> str:
    """Completes a sentence that starts with the engine's name."""
    mistake = move_mistake(board, word)
    return f"makes an illegal move: {word or 'none'}" + (f" ({mistake})" if mistake else "")


def held_back(process: EngineProcess, answer: str) -> str | None:
    """Why an engine that seems silent is not. This ends its input, and so the engine."""
    if answer in process.unfinished_line:
        return f"writes '{answer}' without a line break"
    with contextlib.suppress(ForfeitError):
        if any(line.text.startswith(answer) for line in process.lines_for(0)):
            return None  # it was only late
        process.end_input("quit")
        if any(line.text.startswith(answer) for line in process.lines_for(SECONDS_TO_FLUSH)):
            return f"gives '{answer}' only as it exits, so it probably does not flush its output"
    return None


def handshake_mistake(process: EngineProcess) -> str | None:
    """Why no `uciok` came."""
    if mistake := held_back(process, "uciok"):
        return mistake
    said = [each.text for each in process.transcript.game]
    if "uciok" not in said and any(text.startswith(("id ", "option name ")) for text in said):
        return "introduces itself, but never says 'uciok'"
    return None
