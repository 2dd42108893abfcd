"""Where games left a repertoire, and the gaps in it that they show."""

import collections
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import chess

from plywise.books.library.filters import GameFilter
from plywise.books.library.store import GameLibrary
from plywise.books.repertoire.graph import Repertoire, RepertoireMove

DETOUR = 6  # plies that another move order may take longer


class Departure(NamedTuple):
    """The move after which a game never came back into the repertoire."""

    ply: int  # counted from 1
    position: str
    move: chess.Move
    name: str  # of the move, with its number
    is_own: bool
    expected: list[RepertoireMove]
    """Empty where the line had ended."""


@dataclass(frozen=True, kw_only=True)
class CheckedGame:
    number: int  # in its file, or in the library
    white: str
    black: str
    date: str
    repertoire: Repertoire
    points: float | None  # the player's
    departure: Departure | None
    """None if the game ended within the repertoire."""


class Gap(NamedTuple):
    """A move that the repertoire has no answer to, or else one that the player forgot."""

    repertoire: Repertoire
    position: str
    move: chess.Move | None
    """None where a line ends with the opponent's move."""
    games: int
    score: float | None


def plies_to_read(repertoires: Iterable[Repertoire]) -> int:
    return max(each.deepest_ply for each in repertoires) + DETOUR


def departure_from(repertoire: Repertoire, board: chess.Board) -> Departure | None:
    """Takes back the board's moves. Raises `LookupError` if it was never in the repertoire."""
    move = None
    while board not in repertoire:
        move = board.pop()
    if move is None:
        return None
    position, is_own = board.epd(), board.turn == repertoire.color
    name = f"{board.fullmove_number}{'. ' if board.turn else '...'}{board.san(move)}"
    ply = len(board.move_stack) + 1
    return Departure(ply, position, move, name, is_own, repertoire.moves_at(position))


def checked_library(
    library: GameLibrary, repertoire: Repertoire, names: frozenset[str]
) -> Iterator[CheckedGame | None]:
    """The player's games with that colour. None for one that began somewhere else."""
    plies = plies_to_read([repertoire])
    for game in library.games(GameFilter(names=names, color=repertoire.color)):
        try:
            departure = departure_from(repertoire, game.board(plies))
        except LookupError:
            yield None
            continue
        yield CheckedGame(
            number=game.id,
            white=game.white,
            black=game.black,
            date=game.date_text,
            repertoire=repertoire,
            points=game.points(repertoire.color),
            departure=departure,
        )


def gaps_in(games: Iterable[CheckedGame], *, forgotten: bool = False) -> list[Gap]:
    """The most met first and then the worst scoring; or else the moves that were `forgotten`."""
    results = collections.defaultdict(list)
    for game in games:
        left = game.departure
        if left and left.move and forgotten == bool(left.is_own and left.expected):
            move = None if left.is_own and not left.expected else left.move
            results[game.repertoire, left.position, move].append(game.points)
    gaps = []
    for place, points in results.items():
        known = [each for each in points if each is not None]
        gaps.append(Gap(*place, len(points), sum(known) / len(known) if known else None))
    return sorted(gaps, key=lambda gap: (-gap.games, gap.score or 0))
