"""Which moves of a game show how people play."""

import itertools
import re
import zlib
from dataclasses import dataclass

import chess
import chess.pgn
import numpy as np

from plywise.engine.playing.human.decisions import RatedGame
from plywise.engine.playing.human.policy import rating_in
from plywise.engine.rules import side_name

LEAST_GAME_SECONDS, USUAL_MOVES = 180, 40  # Lichess's definition of bullet
LEAST_SECONDS_LEFT = 30
LONGEST_GAME = 600  # plies; the rest is left out
HELD_OUT_ONE_IN = 16


@dataclass(frozen=True)
class MoveFilter:
    """Bullet games, bots' moves and moves made in time trouble never count."""

    player: tuple[str, ...] | None = None
    """If given, the White and Black tags of the only player whose moves count."""
    rating: int | None = None
    """Of the players who have none. Without it, they are left out."""

    def of(self, game: chess.pgn.Game) -> RatedGame | None:
        """None if no move of it counts."""
        if _is_bullet(game.headers):
            return None
        start, mainline = game.board(), itertools.islice(game.mainline(), LONGEST_GAME)
        nodes = list(itertools.takewhile(lambda node: node.move, mainline))
        ratings: dict[int, int] = {}
        for first, color in enumerate((start.turn, not start.turn)):
            if rating := self._rating_of(game.headers, color):
                plies = range(first, len(nodes), len(chess.COLORS))
                ratings |= {ply: rating for ply in plies if not _is_hurried(nodes[ply])}
        moves = [node.move for node in nodes]
        return RatedGame.of(start, moves, dict(sorted(ratings.items()))) if ratings else None

    def _rating_of(self, tags: chess.pgn.Headers, color: chess.Color) -> int | None:
        side = side_name(color)
        if self.player and tags[side] not in self.player:
            return None
        if not self.player and tags.get(f"{side}Title") == "BOT":
            return None
        return rating_in(tags, color) or self.rating


def _is_bullet(tags: chess.pgn.Headers) -> bool:
    found = re.fullmatch(r"([0-9]{1,9})(?:\+([0-9]{1,9}))?", tags.get("TimeControl", ""))
    return bool(found and int(found[1]) + USUAL_MOVES * int(found[2] or 0) < LEAST_GAME_SECONDS)


def _is_hurried(node: chess.pgn.ChildNode) -> bool:
    seconds = node.clock() if node.comments else None
    return seconds is not None and seconds < LEAST_SECONDS_LEFT


def is_held_out(game: RatedGame) -> bool:
    """By its moves alone, so that a game is on the same side of the split in any file."""
    return zlib.crc32(np.array(game.moves, "<u2").tobytes()) % HELD_OUT_ONE_IN == 0
