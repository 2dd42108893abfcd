"""Moves as people and old programs spell them."""

# ruff: noqa: RUF001 (Cyrillic letters that look like Latin ones are meant)

import re
from collections.abc import Iterable, Iterator

import chess

from plywise.engine.files.records import quoted

LONGEST_MOVE = 40  # characters, with all its signs
ENGLISH = "English"
PIECE_LETTERS = {  # king, queen, rook, bishop, knight
    ENGLISH: "K Q R B N",
    "German": "K D T L S",
    "Spanish": "R D T A C",
    "French": "R D T F C",
    "Portuguese": "R D T B C",
    "Dutch": "K D T L P",
    "Polish": "K H W G S",
    "Czech": "K D V S J",
    "Hungarian": "K V B F H",
    "Russian": "Кр Ф Л С К",
}

_PIECE = "Кр|[A-ZФЛСК]"
_FILE = "[a-hA-Hасе]"  # the last three are Cyrillic
_TAKES = "[-–—‑xX:×х]"
_PAWN_FILES = "|".join(
    f"{a}[x:]?{b}|{b}[x:]?{a}" for a, b in zip("abcdefg", "bcdefgh", strict=True)
)
CASTLING = "[O0oО](?:[-–—‑][O0oО]){1,2}|OOO?"
MOVE = rf"""(?:
    {_FILE}?[27]?{_TAKES}?{_FILE}[18](?:[=/]?(?:{_PIECE}|[qrbn♕-♘♛-♞])|\([QRBN]\))
    | (?:{_PIECE}|[kqrbn♔-♟])?{_FILE}?[1-8]?{_TAKES}?{_FILE}[1-8]
    | {_PAWN_FILES} | {CASTLING}
)"""
"""A verbose pattern for whatever may be a move, without its signs for check."""

_PLAIN = str.maketrans("♔♕♖♗♘♚♛♜♝♞–—‑:×хасе/(", "KQRBNKQRBN---xxxace==", "♙♟)")
_SIGNS = re.compile(r"(?<=[\w)])(?:[+#!?†‡:]|\s?e\.?p\.?)+$")
_PIECE_IN_MOVE = re.compile(rf"^(?:{_PIECE})(?=.*[a-hасе][1-8])|(?<=[18=/])(?:{_PIECE})$")


def move_from_text(board: chess.Board, text: str, language: str = ENGLISH) -> chess.Move:
    """A legal or null move from SAN or coordinates. Raises `ValueError` with the cause."""
    faults = {"unreadable"}
    for spelling in _spellings(board, text, language) if len(text) <= LONGEST_MOVE else ():
        try:
            return board.parse_san(spelling)
        except chess.AmbiguousMoveError:
            faults.add("ambiguous")
        except chess.IllegalMoveError:
            faults.add("illegal")
        except ValueError:
            continue
    number = f"{board.fullmove_number}{'.' if board.turn else '...'}"
    raise ValueError(f"{min(faults)} move {quoted(f'{number} {text}')}")


def languages_of(moves: Iterable[str]) -> list[str]:
    """Those in which `moves` may be written, the likeliest first. English is always the last."""
    used = {letter for move in set(moves) for letter in _PIECE_IN_MOVE.findall(move)}
    fitting = [name for name, letters in PIECE_LETTERS.items() if used <= set(letters.split())]
    return [ENGLISH] if ENGLISH in fitting else [*fitting, ENGLISH]


def _spellings(board: chess.Board, text: str, language: str) -> Iterator[str]:
    """What `text` may stand for in SAN, the likeliest first."""
    if language != ENGLISH:
        letters = dict(zip(PIECE_LETTERS[language].split(), "KQRBN", strict=True))
        text = _PIECE_IN_MOVE.sub(lambda found: letters.get(found[0], found[0]), text)
    if not text.startswith("bb"):  # python-chess would take a small bishop for a pawn
        yield text
    text = _SIGNS.sub("", text)
    if re.fullmatch(CASTLING, text):
        yield "O-O-O" if len(re.findall(r"\w", text)) == len("OOO") else "O-O"
        return
    text = re.sub(r"(?<=.)X(?=[a-h])", "x", text.translate(_PLAIN)).removeprefix("P")
    if text.isupper():
        yield text[0] + text[1:].lower()
        text = text.lower()
    if re.fullmatch(r"[a-h]x?[a-h]", text):  # a pawn's capture, without its rank
        captures = [board.san(move) for move in board.generate_legal_captures()]
        ranks = {san[3] for san in captures if san.startswith(f"{text[0]}x{text[-1]}")}
        yield text + (ranks.pop() if len(ranks) == 1 else "")
    if not text.startswith("bb"):
        yield text
    if re.fullmatch(r"[kqrn].*\d|b\D.*\d", text):
        yield text.capitalize()
