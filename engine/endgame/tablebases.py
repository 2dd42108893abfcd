"""The engine's one door to endgame tables: ours first, then Syzygy's."""

from collections.abc import Callable, Sequence

import chess

from plywise.engine.endgame.by_dtm import rank_by_dtm
from plywise.engine.endgame.by_dtz import rank_by_dtz
from plywise.engine.endgame.dtm.endings import ENDINGS, Endgame, men_besides_kings
from plywise.engine.endgame.dtm.library import Library, Warn
from plywise.engine.endgame.dtm.probing import MOST_MEN
from plywise.engine.endgame.dtm.storage import SHIPPED_MEN
from plywise.engine.endgame.dtm.values import DRAW, UNKNOWN, plies_to_mate
from plywise.engine.endgame.late_mates import settle_late_mates
from plywise.engine.endgame.ranking import UNSURE, RootRanking
from plywise.engine.endgame.syzygy import Syzygy
from plywise.engine.errors import FileError
from plywise.engine.rules import recent_part
from plywise.engine.settings import Settings
from plywise.engine.storage.folders import folders_in

# From more men than this, a search so seldom gets down to four that only the small tables are used.
NEAR_THE_END = 12
SMALL_ENDINGS = [ending for ending in ENDINGS if ending.men <= SHIPPED_MEN]


class Tablebases:
    """Each problem with a table is told once."""

    def __init__(self, settings: Settings, warn: Warn) -> None:
        self._warn, self._told, self.settings = warn, set[str](), settings
        self._use_own, self._own_path = settings.endgame_tables, settings.endgame_path
        own_folders = folders_in(self._own_path, self._tell) if self._use_own else []
        self.library = Library(own_folders, self._tell)
        self.syzygy = Syzygy(folders_in(settings.syzygy_path, self._tell), self._tell)
        self.is_syzygy_compiled = False

    @property
    def syzygy_men(self) -> int:
        """The most for which Syzygy can be probed now."""
        most = min(self.syzygy.most_men, self.settings.syzygy_probe_limit)
        return most if self.is_syzygy_compiled else 0

    def tell_of_damage(self) -> None:
        """That a search has met."""
        for problem in self.syzygy.new_problems():
            self._tell(problem)

    def men_to_probe(self, board: chess.Board) -> int:
        """Up to how many men a search from `board` should look positions up."""
        if not self._use_own:
            return 0
        return MOST_MEN if board.piece_count() <= NEAR_THE_END else SHIPPED_MEN

    def rank_root_moves(
        self, board: chess.Board, moves: list[chess.Move], lines: int, is_late: Callable[[], bool]
    ) -> RootRanking | None:
        """Open the tables that a search will need, and rank `moves` if tables cover the root."""
        self.syzygy.close_if_crowded()
        if self.men_to_probe(board) == MOST_MEN:
            self.library.open_for(board, is_late)
        elif self._use_own:
            self.library.open(SMALL_ENDINGS)
        if board.clean_castling_rights() or board.is_insufficient_material():
            return None
        own = self._by_own_tables(board, moves, lines, is_late)
        is_drawn_by_rule = own and own.knows_the_clock and self.settings.syzygy_fifty_move_rule
        if not own or (own.result in UNSURE and not is_drawn_by_rule):
            syzygy = self._by_syzygy(board, moves, lines, is_late)
            if not own or (syzygy and syzygy.knows_the_clock):
                return syzygy
        return settle_late_mates(self.library, board, own, lines, is_late)

    def rest_of_mate(
        self,
        board: chess.Board,
        line: Sequence[chess.Move],
        plies: int,
        is_late: Callable[[], bool],
    ) -> list[chess.Move]:
        """The moves that complete a mate in `plies`, if `line` stops where a table took over."""
        end = board.copy(stack=False)
        for move in line:
            end.push(move)
        value = self.library.value_of(end)
        if value in (DRAW, UNKNOWN) or len(line) + plies_to_mate(value) != plies:
            return []
        return self.library.best_line(end, is_late)

    def _by_own_tables(
        self, board: chess.Board, moves: list[chess.Move], lines: int, is_late: Callable[[], bool]
    ) -> RootRanking | None:
        if not self._use_own or board.piece_count() > MOST_MEN:
            return None
        ending = Endgame.of(piece for piece, _ in men_besides_kings(board))
        if self._own_path and not self.library.has(ending) and not is_late():
            self._tell(f"there is no usable table {ending.name}.dtm in {self._own_path}")
        return rank_by_dtm(self.library, recent_part(board), moves, lines, is_late)

    def _by_syzygy(
        self, board: chess.Board, moves: list[chess.Move], lines: int, is_late: Callable[[], bool]
    ) -> RootRanking | None:
        if board.piece_count() > self.syzygy_men:
            return None
        if missing := self.syzygy.missing_files(board):
            self._tell(f"the Syzygy folders have no usable {' or '.join(missing)}")
        try:
            has_rule = self.settings.syzygy_fifty_move_rule
            return rank_by_dtz(self.syzygy, recent_part(board), moves, is_late, has_rule, lines)
        except FileError as error:
            self._tell(str(error))
            return None

    def _tell(self, problem: str) -> None:
        if problem not in self._told:
            self._told.add(problem)
            self._warn(problem)
