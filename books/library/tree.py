"""The explorer's counts for the library, made for each position as it is reached."""

import collections
import functools

import chess

from plywise.books.explorer import PlayedMove
from plywise.books.library.filters import GameFilter
from plywise.books.library.games import BYTES_PER_MOVE, unpacked
from plywise.books.library.searching import hits
from plywise.books.library.store import GameLibrary
from plywise.engine.files.pgn.main_lines.reading import RESULTS

COLUMNS = ("result", "white_rating", "black_rating")


class LibraryTree:
    """As `OpeningTree`, to any depth. For one player's tree, the filter has names and a colour."""

    plies, is_cut = 0, False

    def __init__(self, library: GameLibrary, wanted: GameFilter) -> None:
        self.games = library.games(wanted).count()
        self._library, self._wanted = library, wanted
        self._moves_at = functools.lru_cache(maxsize=2**10)(self._count)

    def moves(self, board: chess.Board) -> list[PlayedMove]:
        """The most played first."""
        return list(self._moves_at(board.epd(), board.chess960))

    def games_past_the_depth(self, board: chess.Board) -> int:
        return 0

    def _count(self, epd: str, chess960: bool) -> list[PlayedMove]:
        board, player = chess.Board(epd, chess960=chess960), self._wanted.color
        rated_side = board.turn if player is None else not player
        counts = collections.defaultdict[bytes, collections.Counter[str]](collections.Counter)
        last, seen = None, set[bytes]()
        for row, ply in hits(self._library.database, self._wanted, COLUMNS, board):
            game, _, moves, result, white, black = row
            if game != last:
                last, seen = game, set()
            code = moves[ply * BYTES_PER_MOVE : (ply + 1) * BYTES_PER_MOVE]
            if any(code) and code not in seen:
                seen.add(code)
                count = counts[code]
                count[result] += 1
                if rating := white if rated_side == chess.WHITE else black:
                    count["ratings"] += rating
                    count["rated"] += 1
        played = []
        for code, count in counts.items():
            wins, draws, losses, unfinished = (count[result] for result in RESULTS)
            rating = round(count["ratings"] / count["rated"]) if count["rated"] else None
            move = unpacked(board, int.from_bytes(code, "little"))
            played.append(PlayedMove(move, wins, draws, losses, unfinished, rating))
        return sorted(played, key=lambda each: (-each.games, each.move.uci()))
