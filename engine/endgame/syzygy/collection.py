"""The tables in a user's folders. Each is mapped when a probe first needs it."""

import mmap
import re
import threading
from collections.abc import Callable
from pathlib import Path

import chess
import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.conversion import load_playable
from plywise.engine.board.pieces import PIECE_LETTERS, Piece
from plywise.engine.board.position import Position
from plywise.engine.endgame.syzygy.header import ALIGNMENT, CHECKSUM_SIZE, DamageError, read_header
from plywise.engine.endgame.syzygy.indexing import worth_in_material
from plywise.engine.endgame.syzygy.layout import MOST_MEN, NO_ANSWER, Table, Wdl
from plywise.engine.endgame.syzygy.probing import FILES_PER_ENDING, WDL_FILE, Prober, probe
from plywise.engine.errors import FileError
from plywise.engine.jit import Hook, hook_to_entry, hook_to_python, new, new_array, wrap

SUFFIXES = (".rtbw", ".rtbz")  # of a WDL_FILE and a DTZ_FILE
NAME = re.compile(r"K[QRBNP]*vK[QRBNP]*")
# A mapped file stays open, and some systems allow a process only 256.
MOST_OPEN_FILES = 128
_WORTH = {letter: worth_in_material(piece) for piece, letter in enumerate(PIECE_LETTERS)}


def _men_in(name: str) -> list[Piece]:
    white, black = name.split("v")
    return [PIECE_LETTERS.index(letter) for letter in white + black.lower()]


def _material_of(name: str) -> int:
    """The same, whichever side is named first."""
    white, black = name.split("v")
    colorings = (white + black.lower(), black + white.lower())
    return min(sum(_WORTH[letter] for letter in letters) for letters in colorings)


def _name_of(board: chess.Board) -> str:
    """As its files are named: the side with more men first, or else the stronger."""
    sides = [
        [kind for kind in reversed(chess.PIECE_TYPES) for _ in board.pieces(kind, color)]
        for color in chess.COLORS
    ]
    sides.sort(key=lambda side: (len(side), side), reverse=True)
    return "v".join("".join(map(chess.piece_symbol, side)).upper() for side in sides)


class Syzygy:
    """A probe gives None where a table is missing. Any thread may probe.

    Of two copies of a file, the one in the earlier folder is used.
    """

    def __init__(self, folders: list[Path], warn: Callable[[str], object]) -> None:
        self._paths: dict[tuple[int, int], Path] = {}  # by material and kind
        for folder in folders:
            try:
                for path in sorted(folder.glob("*.rtb[wz]")):
                    self._add(path, warn)
            except OSError as error:
                warn(f"cannot read {folder}: {error.strerror or error}")
        names = [path.stem for (_, kind), path in self._paths.items() if kind == WDL_FILE]
        self.most_men = max((len(_men_in(name)) for name in names), default=0)
        self.summary = (
            f"Syzygy: found {len(names)} WDL and {len(self._paths) - len(names)} DTZ tables, "
            f"of up to {self.most_men} men"
        )
        if folders and not names:
            warn(f"there are no Syzygy tables (.rtbw) in {', '.join(map(str, folders))}")
        self._materials = sorted({material for material, _ in self._paths})
        self._lock, self._position = threading.RLock(), new(Position)
        self._problems: list[str] = []
        self.close()

    def _add(self, path: Path, warn: Callable[[str], object]) -> None:
        if NAME.fullmatch(path.stem) and len(_men_in(path.stem)) <= MOST_MEN and path.is_file():
            if path.stat().st_size % ALIGNMENT == CHECKSUM_SIZE:
                kind = SUFFIXES.index(path.suffix.lower())
                self._paths.setdefault((_material_of(path.stem), kind), path)
            else:
                warn(f"{path} is truncated or damaged: no Syzygy table has its size")

    def wdl(self, board: chess.Board) -> Wdl | None:
        """Raises `FileError` the first time that a table turns out to be damaged."""
        return self._probe(board, wants_distance=False)

    def dtz(self, board: chess.Board) -> int | None:
        """The plies to the next capture, pawn move or mate, or one fewer; negative in a loss."""
        return self._probe(board, wants_distance=True)

    def rounded_dtz(self, board: chess.Board) -> tuple[int, bool] | None:
        """`dtz`, and whether it may be one short. Cursed wins and their losses do not say."""
        with self._lock:
            plies = self.dtz(board)
            return None if plies is None else (plies, bool(self._prober.is_rounded))

    def hooks(self, threads: int) -> list[Hook]:
        """For each thread's kernels, a call that gives a position's `Wdl` or NO_ANSWER."""
        while len(self._hooks) < threads:
            self._hooks.append(hook_to_entry(probe, self._new_prober()))
        return self._hooks[:threads]

    def new_problems(self) -> list[str]:
        """What probes have met since this was last asked."""
        with self._lock:
            for number in [each for each in self._open if self._tables[each].is_damaged]:
                self._problems.append(f"{self._open.pop(number)} is damaged")
            problems, self._problems = self._problems, []
        return problems

    def missing_files(self, board: chess.Board) -> list[str]:
        name = _name_of(board)
        material = _material_of(name)
        return [
            name + end for kind, end in enumerate(SUFFIXES) if (material, kind) not in self._paths
        ]

    def contradiction(self, board: chess.Board) -> FileError:
        name = _name_of(board)
        path = self._paths.get((_material_of(name), WDL_FILE), name)
        return FileError(f"{path}, or a table that it leads to, is damaged")

    def close_if_crowded(self) -> None:
        if len(self._open) > MOST_OPEN_FILES:
            self.close()

    def close(self) -> None:
        """Let go of every file, until a probe needs it again. No search may be running."""
        self._tables = new_array(Table, len(self._materials) * FILES_PER_ENDING)
        self._tried: set[int] = set()
        self._open: dict[int, Path] = {}
        self._hooks: list[Hook] = []
        self._prober = self._new_prober()

    def _new_prober(self) -> Prober:
        prober = new(Prober)
        prober.materials, prober.tables = wrap(np.array(self._materials, np.int64)), self._tables
        prober.has_asked_for = new_array(bool, len(self._tables))
        prober.opener = hook_to_python(lambda: self._open_table(prober.wanted))
        return prober

    def _open_table(self, number: int) -> None:
        ending, kind = divmod(number, FILES_PER_ENDING)
        path, table = self._paths.get((self._materials[ending], kind)), self._tables[number]
        with self._lock:
            if not path or number in self._tried:
                return
            self._tried.add(number)
            try:
                read_header(table, _mapped(path), _men_in(path.stem), is_wdl=kind == WDL_FILE)
            except (DamageError, ValueError):  # an empty file cannot be mapped
                self._problems.append(f"{path} is damaged")
            except OSError as error:
                self._problems.append(f"cannot read {path}: {error.strerror or error}")
            else:
                table.is_open, self._open[number] = True, path

    def _probe(self, board: chess.Board, *, wants_distance: bool) -> int | None:
        if board.clean_castling_rights() or board.piece_count() > self.most_men:
            return None
        with self._lock:
            load_playable(self._position, board)
            self._prober.wants_distance = wants_distance
            answer = probe(self._prober, self._position)
        if answer == NO_ANSWER and (problems := self.new_problems()):
            raise FileError("; ".join(problems))
        return None if answer == NO_ANSWER else answer


def _mapped(path: Path) -> NDArray[np.uint8]:
    with path.open("rb") as file:
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if hasattr(mmap, "MADV_RANDOM"):
        memory.madvise(mmap.MADV_RANDOM)  # a probe reads one block; reading ahead is waste
    return np.frombuffer(memory, np.uint8)
