"""The names of the common openings, known by position so that transpositions count."""

import functools
from importlib import resources

import chess

DEEPEST_PLY = 30


def opening_name(board: chess.Board) -> str | None:
    """The name of the game's latest position that has one."""
    names, replay = _names(), board.root()
    name = names.get(replay.epd())
    for move in board.move_stack[:DEEPEST_PLY]:
        replay.push(move)
        name = names.get(replay.epd(), name)
    return name


def named_lines() -> list[tuple[str, list[str]]]:
    """Each name with its moves. An indented line continues the last line that is not."""
    text = (resources.files(__package__) / "data" / "openings.txt").read_text(encoding="utf-8")
    lines: list[tuple[str, list[str]]] = []
    for line in text.splitlines():
        name, _, moves = line.partition(" = ")
        if not line.startswith(" "):
            family, start = name, moves.split()
            lines.append((family, start))
        else:
            lines.append((f"{family}: {name.strip()}", start + moves.split()))
    return lines


@functools.cache
def _names() -> dict[str, str]:
    names = {}
    for name, moves in named_lines():
        board = chess.Board()
        for move in moves:
            board.push_san(move)
        names[board.epd()] = name
    return names
