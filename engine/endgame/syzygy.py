"""Opening and probing Syzygy tables, through python-chess."""

from collections.abc import Callable
from pathlib import Path

import chess
import chess.syzygy

from plywise.engine.errors import FileError

# Win, draw or loss for the side to move, just after a capture or a pawn move.
Wdl = int
LOSS, BLESSED_LOSS, DRAW, CURSED_WIN, WIN = range(-2, 3)  # the fifty-move rule draws the inner two
ALIGNMENT, CHECKSUM_SIZE = 64, 16  # a file is whole blocks, then a checksum


def _name_of(board: chess.Board) -> str:
    return chess.syzygy.normalize_tablename(chess.syzygy.calc_key(board))


class Syzygy:
    """The tables in some folders. A probe gives None where a table is missing."""

    def __init__(self, folders: list[Path], warn: Callable[[str], object]) -> None:
        self._tablebase = chess.syzygy.Tablebase()
        self.paths: dict[str, Path] = {}
        """The tables by file name. Of two copies, the one in the earlier folder is used."""
        for folder in folders:
            try:
                for path in sorted(folder.glob("*.rtb[wz]")):
                    if path.name not in self.paths and self._add(path, warn):
                        self.paths[path.name] = path
            except OSError as error:
                warn(f"cannot read {folder}: {error.strerror or error}")
        names = [path.stem for path in self.paths.values() if path.suffix == ".rtbw"]
        self.most_men = max((len(name.replace("v", "")) for name in names), default=0)
        if folders and not names:
            warn(f"there are no Syzygy tables (.rtbw) in {', '.join(map(str, folders))}")

    def _add(self, path: Path, warn: Callable[[str], object]) -> bool:
        if path.is_file() and path.stat().st_size % ALIGNMENT != CHECKSUM_SIZE:
            warn(f"{path} is truncated or damaged: no Syzygy table has its size")
            return False
        return self._tablebase.add_file(path) > 0

    def wdl(self, board: chess.Board) -> Wdl | None:
        wdl = self._probe(self._tablebase.probe_wdl, board, ".rtbw")
        if wdl is not None and not LOSS <= wdl <= WIN:
            raise self.damage(board, ".rtbw")
        return wdl

    def dtz(self, board: chess.Board) -> int | None:
        """The plies to the next capture, pawn move or mate; negative for the losing side."""
        return self._probe(self._tablebase.probe_dtz, board, ".rtbz")

    def missing_files(self, board: chess.Board) -> list[str]:
        names = [_name_of(board) + suffix for suffix in (".rtbw", ".rtbz")]
        return [name for name in names if name not in self.paths]

    def damage(self, board: chess.Board, suffix: str) -> FileError:
        name = _name_of(board) + suffix
        return FileError(f"{self.paths.get(name, name)}, or a table that it leads to, is damaged")

    def close(self) -> None:
        self._tablebase.close()

    def _probe(
        self, probe: Callable[[chess.Board], int], board: chess.Board, suffix: str
    ) -> int | None:
        if board.clean_castling_rights() or board.piece_count() > self.most_men:
            return None
        try:
            return probe(board.copy(stack=False))
        except chess.syzygy.MissingTableError:
            return None
        except OSError as error:
            raise FileError(f"cannot use a Syzygy table: {error}") from error
        except Exception as error:  # python-chess leaves a damaged file's behaviour undefined
            raise self.damage(board, suffix) from error
