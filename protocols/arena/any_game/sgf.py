"""A match's games of Go in the Smart Game Format, version 4."""

import re
import string
import textwrap
from collections.abc import Sequence

from plywise.engine.files.text import one_line
from plywise.engine.games.go.game import COLUMNS, Go
from plywise.engine.strategies.matches import state_after
from plywise.engine.version import VERSION
from plywise.protocols.arena.any_game.settings import AnyGameResult
from plywise.protocols.arena.players.faults import Fault

COLORS = "BW"


def sgf_of(go: Go, names: Sequence[str], game: AnyGameResult) -> str:
    """One game tree. Several in a row make a collection."""
    black, white = (names[entrant] for entrant in game.seats)
    root = {"GM": 1, "FF": 4, "CA": "UTF-8", "SZ": go.size, "KM": f"{go.komi:g}", "RU": "Chinese"}
    root |= {"GN": game.number, "RO": game.round, "PB": black, "PW": white, "RE": _result(go, game)}
    if game.forfeit:
        root["GC"] = f"{names[game.seats[game.forfeit.seat]]} {game.forfeit.deed}"
    properties = "".join(f"{key}[{_escaped(str(value))}]" for key, value in root.items())
    moves = (f";{COLORS[ply % 2]}[{_point(go.size, move)}]" for ply, move in enumerate(game.moves))
    return f"(;{properties}AP[Plywise:{VERSION}]\n{textwrap.fill(' '.join(moves), 100)})\n"


def _point(size: int, move: str) -> str:
    """Rows are counted from the top, and a pass is empty.

    >>> _point(9, "J1"), _point(9, "pass")
    ('ii', '')
    """
    if move == "pass":
        return ""
    letters = string.ascii_lowercase
    return letters[COLUMNS.index(move[0])] + letters[size - int(move[1:])]


def _result(go: Go, game: AnyGameResult) -> str:
    state, (black, white) = state_after(go, " ".join(game.moves)), game.utilities
    if black == white:
        return "0"
    how = "R"
    if game.forfeit:
        how = "T" if game.fault == Fault.TIME_LOSS else "F"
    elif go.is_terminal(state):
        how = f"{abs(go.score(state.stones)):g}"
    return f"{COLORS[white > black]}+{how}"


def _escaped(text: str) -> str:
    return re.sub(r"[\\\]]", r"\\\g<0>", one_line(text))
