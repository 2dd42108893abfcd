"""The commands that programs put in PGN comments, such as [%clk 0:04:59] and [%eval 0.3]."""

import re

import chess.pgn

SECONDS_A_MINUTE = 60

_TIME = re.compile(r"\d{1,6}(:\d{1,2}){0,2}([.,]\d{1,9})?")


def _command(name: str) -> re.Pattern[str]:
    return re.compile(rf"\[\s*%\s*{name}\b([^\[\]]*)\]", re.IGNORECASE)


def remove_from_comments(node: chess.pgn.GameNode, unwanted: re.Pattern[str]) -> None:
    """A comment that held nothing else goes too. One without a match stays as it is."""
    kept = []
    for comment in node.comments:
        rest, count = unwanted.subn(" ", comment)
        if not count or rest.strip():
            kept.append(" ".join(rest.split()) if count else comment)
    node.comments = kept


def remove_command(node: chess.pgn.GameNode, name: str) -> None:
    """However its value is written, so that the one put in its place stands alone."""
    remove_from_comments(node, _command(name))


def clock_of(node: chess.pgn.GameNode) -> float | None:
    """The seconds left after a move, or None unless a comment gives them readably."""
    return _seconds_in(node, "clk")


def elapsed_of(node: chess.pgn.GameNode) -> float | None:
    """The seconds that a move took, if a comment gives them."""
    return _seconds_in(node, "emt")


def values_of(node: chess.pgn.GameNode, name: str) -> list[str]:
    """Of each such command after a move."""
    return [value.strip() for value in _command(name).findall(" ".join(node.comments))]


def _seconds_in(node: chess.pgn.GameNode, name: str) -> float | None:
    for text in values_of(node, name):
        if _TIME.fullmatch(text):
            parts = reversed(text.replace(",", ".").split(":"))
            return sum(float(part) * SECONDS_A_MINUTE**n for n, part in enumerate(parts))
    return None
