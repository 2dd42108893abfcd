"""The main lines of many games at once, as arrays of Polyglot keys and moves.

The result is that of `read_games`. A kernel reads the plain games, and that reader the others.
"""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.conversion import position_from
from plywise.engine.errors import FileError
from plywise.engine.files.pgn.main_lines import kernel
from plywise.engine.files.pgn.main_lines.kernel import GameRow, MoveRow, Skimmer
from plywise.engine.files.pgn.main_lines.texts import WholeGame, plain_game, whole_game
from plywise.engine.files.pgn.main_lines.trees import (
    every_row,
    has_variations,
    main_line_rows,
    repertoire_rows,
)
from plywise.engine.files.pgn.reading import record_of
from plywise.engine.files.pgn.scanner import LONGEST_GAME, GameText, Scanner, begins_with_a_tag
from plywise.engine.files.pgn.skimming import summary_of
from plywise.engine.files.pgn.tags import UNFINISHED, rating_from
from plywise.engine.files.polyglot_keys import key_of
from plywise.engine.files.records import Remark, Unreadable
from plywise.engine.files.text import Block, TextFile
from plywise.engine.jit import new, signed, wrap
from plywise.engine.rules import DRAW
from plywise.engine.storage.unpacking import TruncatedError

RESULTS = ("1-0", DRAW, "0-1", UNFINISHED)
"""By a game's `result`."""
GAME = np.dtype(GameRow)
MOVE = np.dtype([("key", np.uint64), ("move", np.int64), ("ply", np.int64)])
SHORTEST_GAME, SHORTEST_MOVE = len('[a ""]\n*'), len("e4")


@dataclass(frozen=True)
class MainLines:
    """Some games that follow each other in a file."""

    games: NDArray[Any]
    """The readable ones, with the fields of `GameRow`."""
    moves: NDArray[Any]
    """Game after game: `key`, `move` and `ply`. A game that repeats a move has it once."""
    remarks: list[Remark]
    """Among them an `Unreadable` for each game that is left out."""
    games_read: int  # so far, of the file
    bytes_read: int
    names: list[tuple[str, str]]
    """White's and Black's in each game, if they were asked for."""
    whole_games: list[WholeGame]
    """Only from `read_whole_games`."""

    def per_move(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each move, its game's value."""
        return np.repeat(values, self.games["moves"], axis=0)


@dataclass(frozen=True)
class Repertoires:
    """Games of which every line is read: the unfinished ones, or all as if they were."""

    plies: int
    are_all: bool = False


def read_main_lines(
    source: Path | TextFile,
    plies: int,
    skip: int = 0,
    *,
    with_names: bool = False,
    repertoires: Repertoires | None = None,
) -> Iterator[MainLines]:
    """Stream each game's moves up to ply `plies` or a null move, but for the first `skip` games.

    Raises `FileError` as `read_games` does; for a packed file that breaks off, after its games.
    """
    file = TextFile.of(source)
    return _read(file, _MainLineReader(file.path, plies, skip, with_names, repertoires))


def read_whole_games(file: TextFile) -> Iterator[MainLines]:
    """Stream each game's tags and text too, and all of its main line, even null moves."""
    return _read(file, _MainLineReader(file.path, LONGEST_GAME, 0, False, None, is_whole=True))


def _read(file: TextFile, reader: "_MainLineReader") -> Iterator[MainLines]:
    for block in _cut_between_games(file.blocks()):
        yield reader.read(block)
    yield reader.finish(file.size or 0)
    if not reader.skimmer.number:
        raise FileError(f"{file.path} holds no PGN games")


def _cut_between_games(blocks: Iterable[Block]) -> Iterator[Block]:
    """Only for speed: a game that lies in two blocks is not plain."""
    rest = Block("", 1, 0)
    try:
        for block in blocks:
            cut = block.text.rfind("\n\n[") + 2 if "\n\n[" in block.text else len(block.text)
            yield Block(rest.text + block.text[:cut], rest.first_line, block.bytes_read)
            line = block.first_line + block.text.count("\n", 0, cut)
            rest = Block(block.text[cut:], line, block.bytes_read)
    except TruncatedError:
        yield rest
        raise
    yield rest


class _MainLineReader:
    def __init__(
        self,
        path: Path,
        plies: int,
        skip: int,
        with_names: bool,
        repertoires: Repertoires | None,
        is_whole: bool = False,
    ) -> None:
        self.skimmer = new(Skimmer)
        self.skimmer.reads_whole_games = self._is_whole = is_whole
        self._whole_games: list[WholeGame] = []
        self.skimmer.plies, self.skimmer.skip = plies, skip
        self.skimmer.start = position_from(chess.Board())
        self.skimmer.reads_repertoires = repertoires is not None
        self._path, self._scanner, self._repertoires = path, Scanner(), repertoires
        self._may_skim = not (repertoires and repertoires.are_all)
        self._games: list[NDArray[Any]] = []
        self._moves: list[NDArray[Any]] = []
        self._remarks: list[Remark] = []
        self._with_names, self._names = with_names, list[tuple[str, str]]()

    def read(self, block: Block) -> MainLines:
        text, skimmer, scanner = block.text.encode() + b"\0", self.skimmer, self._scanner
        games = np.empty(len(text) // SHORTEST_GAME + 1, GAME)
        moves = np.empty(len(text) // SHORTEST_MOVE + 1, MOVE)
        skimmer.text = wrap(np.frombuffer(text, np.uint8))
        skimmer.games, skimmer.moves = wrap(games, GameRow), wrap(moves, MoveRow)
        skimmer.at, skimmer.line = 0, block.first_line
        lines = block.text.split("\n") if self._with_names or self._is_whole else []
        while line := self._next_line(text):
            if self._may_skim and scanner.is_between_games and begins_with_a_tag(line):
                self._add(scanner.end_game())
                skimmer.game_count = skimmer.move_count = 0
                kernel.skim(skimmer)
                self._games.append(games[: skimmer.game_count].copy())
                self._moves.append(moves[: skimmer.move_count].copy())
                if lines:
                    bounds = np.append(self._games[-1]["line"], skimmer.line) - block.first_line
                    self._add_texts(lines, bounds.tolist())
                if not (line := self._next_line(text)):
                    break
            scanner.number = skimmer.line - 1
            self._add(scanner.read_line(line))
            skimmer.at, skimmer.line = text.index(b"\n", skimmer.at) + 1, skimmer.line + 1
        return self._gathered(block.bytes_read)

    def finish(self, bytes_read: int) -> MainLines:
        self._add(self._scanner.end_game())
        return self._gathered(bytes_read)

    def _next_line(self, text: bytes) -> str:
        return text[self.skimmer.at : text.find(b"\n", self.skimmer.at) + 1].decode()

    def _add_texts(self, lines: list[str], bounds: list[int]) -> None:
        """Of the games that the kernel has just read."""
        games = [plain_game(lines[start:end]) for start, end in itertools.pairwise(bounds)]
        if self._is_whole:
            self._whole_games += games
        else:
            self._names += [(g.tags.get("white", "?"), g.tags.get("black", "?")) for g in games]

    def _add(self, texts: Iterable[GameText]) -> None:
        for text in texts:
            self.skimmer.number += 1
            if self.skimmer.number > self.skimmer.skip:
                self._add_game(text)

    def _add_game(self, text: GameText) -> None:
        whole = self._repertoires
        if whole and not whole.are_all and summary_of(text).result != UNFINISHED:
            whole = None
        plies = self.skimmer.plies
        with_notes = whole or self._is_whole
        record = record_of(text, self._path, self.skimmer.number, None if with_notes else plies)
        if isinstance(record, Unreadable):
            self._remarks.append(record)
            return
        self._remarks += record.remarks
        tags = record.game.headers
        if whole:
            rows, remarks = repertoire_rows(record.game, whole.plies)
            self._remarks += [Remark(self._path, record.line, r, record.number) for r in remarks]
        elif self._is_whole:
            rows = every_row(record.game)
            self._whole_games.append(whole_game(record.game))
        else:
            rows = main_line_rows(record.game, plies)
        game = [record.number, record.line, RESULTS.index(UNFINISHED if whole else tags["Result"])]
        game += [rating_from(tags.get(name, "")) or 0 for name in ("WhiteElo", "BlackElo")]
        game += [min(record.game.board().ply(), 2**31), len(rows)]
        last_key = signed(key_of(record.game.end().board())) if self._is_whole else 0
        self._games.append(np.array([(*game, not whole and has_variations(text), last_key)], GAME))
        self._moves.append(np.array(rows, MOVE))
        if self._with_names:
            self._names.append((tags["White"], tags["Black"]))

    def _gathered(self, bytes_read: int) -> MainLines:
        games = np.concatenate([np.empty(0, GAME), *self._games])
        moves = np.concatenate([np.empty(0, MOVE), *self._moves])
        lines = MainLines(
            games,
            moves,
            self._remarks,
            self.skimmer.number,
            bytes_read,
            self._names,
            self._whole_games,
        )
        self._whole_games = []
        self._games, self._moves, self._remarks, self._names = [], [], [], []
        return lines
