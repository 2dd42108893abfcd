"""Where games start: an endless, seeded series of openings, from a file or of our own."""

import functools
import itertools
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import chess

from plywise.books.opening_lines import LINES
from plywise.books.polyglot import Book, BookMove
from plywise.engine.errors import FileError
from plywise.engine.files.epd import EpdPosition, read_positions
from plywise.engine.files.kinds import PGN, pgn_or_epd
from plywise.engine.files.pgn import read_games
from plywise.engine.files.records import Unreadable
from plywise.engine.files.text import OnProgress, TextFile
from plywise.engine.rules import ending_by_rules

BOOK_PLIES = 16
BOOK_TRIES = 20  # for a line that no earlier game had
CHESS960_POSITIONS = 960
NO_RISK = (False, 0, False)

Moves = tuple[str, ...]
OnRemark = Callable[[str], object]
"""Is told of what was dropped or mended in reading a file."""


@dataclass(frozen=True, slots=True)
class Opening:
    fen: str = chess.STARTING_FEN
    moves: str = ""  # in UCI's notation

    @classmethod
    def leading_to(cls, board: chess.Board) -> "Opening":
        return cls(board.root().fen(), " ".join(move.uci() for move in board.move_stack))

    def board(self, chess960: bool) -> chess.Board:
        board = chess.Board(self.fen, chess960=chess960)
        for move in self.moves.split():
            board.push_uci(move)
        return board


@dataclass(frozen=True)
class Openings:
    path: Path | None = None  # EPD, PGN or Polyglot; None for the built-in ones
    plies: int | None = None  # at most, from a PGN game or a book; with no file, 0 is the start
    shuffled: bool = True
    first: int = 1  # of a file's openings, in their order or as shuffled

    def series(
        self,
        seed: int,
        chess960: bool,
        on_progress: OnProgress | None = None,
        on_remark: OnRemark | None = None,
    ) -> Iterator[Opening]:
        """A file is read and checked at once, so that a bad one stops a match before it starts."""
        chance = random.Random(seed)
        if self.path is None:
            if self.plies == 0 and not chess960:
                return itertools.repeat(Opening())
            return _own_openings(chance, chess960)
        if self.path.suffix.lower() in (".bin", ".book"):
            plies = BOOK_PLIES if self.plies is None else self.plies
            lines = _book_lines(Book(self.path), plies, chance)
            return itertools.chain([next(lines)], lines)
        openings = list(_listed(self.path, self.plies, chess960, on_progress, on_remark))
        if self.shuffled:
            chance.shuffle(openings)
        skipped = (self.first - 1) % max(len(openings), 1)
        return itertools.cycle(openings[skipped:] + openings[:skipped])


def _listed(
    path: Path,
    plies: int | None,
    chess960: bool,
    on_progress: OnProgress | None,
    on_remark: OnRemark | None,
) -> Iterator[Opening]:
    file = TextFile(path)
    records = (
        read_games(file, on_progress, plies=plies)
        if pgn_or_epd(file) == PGN
        else read_positions(file, on_progress, chess960=chess960)
    )
    for record in records:
        if isinstance(record, Unreadable):
            raise FileError(str(record))
        for remark in record.remarks:
            if on_remark:
                on_remark(str(remark))
        if isinstance(record, EpdPosition):
            board, number = record.board, None
        else:
            board, number = record.game.end().board(), record.number
        if reason := _unplayable(board, chess960):
            raise FileError(str(Unreadable(path, record.line, reason, number)))
        yield Opening.leading_to(board)


def _unplayable(board: chess.Board, chess960: bool) -> str | None:
    if not chess960 and board.root().has_chess960_castling_rights():
        return "its castling rights are those of Chess960 (add --chess960)"
    if not all(board.move_stack):
        return "an opening cannot have a null move"
    if ending := ending_by_rules(board):
        advice = " (shorten the openings with --plies)" if board.move_stack else ""
        return f"the game is already over: {ending.reason}{advice}"
    return None


def _book_lines(book: Book, plies: int, chance: random.Random) -> Iterator[Opening]:
    if not book.moves(chess.Board()):
        raise FileError(f"{book.path} is not a Polyglot book with a move for the start position")
    used: set[Moves] = set()

    @functools.cache  # a small book is walked many times over
    def choices(line: Moves) -> list[BookMove] | None:
        """None if the game is over."""
        board = _after(chess.Board(), line)
        return None if ending_by_rules(board) else book.moves(board)

    while True:
        for _ in range(BOOK_TRIES):
            line: Moves = ()
            while len(line) < plies and (moves := choices(line)):
                line += (chance.choices(moves, [each.weight for each in moves])[0].move.uci(),)
            if choices(line) is None:
                line = line[:-1]
            if line not in used:
                break
        used.add(line)
        yield Opening(moves=" ".join(line))


def _after(board: chess.Board, line: Moves) -> chess.Board:
    for move in line:
        board.push(chess.Move.from_uci(move))
    return board


def _own_openings(chance: random.Random, chess960: bool) -> Iterator[Opening]:
    """Every main line or Chess960 position once; then again, with quiet moves to make each new."""
    start: Callable[[int], chess.Board] = chess.Board.from_chess960_pos if chess960 else _main_line
    order = list(range(CHESS960_POSITIONS if chess960 else len(LINES)))
    chance.shuffle(order)
    used: set[object] = set()
    nodes: dict[int, OpeningNode] = {}
    for index in itertools.cycle(order):
        node = nodes[index] = nodes.get(index) or OpeningNode(start(index))
        while node.position in used:
            for _ in chess.COLORS:
                node = node.after_quiet_move(chance)
        used.add(node.position)
        yield node.opening


def _main_line(index: int) -> chess.Board:
    board = chess.Board()
    for move in LINES[index].split():
        board.push_san(move)
    return board


class OpeningNode:
    """A position that remembers what is found out about it, since many openings pass through."""

    def __init__(self, board: chess.Board, opening: Opening | None = None) -> None:
        self.opening = opening or Opening.leading_to(board)
        self._board = board.copy(stack=False)
        self._risks: dict[int, tuple[bool, int, bool]] = {}
        self._next: dict[int, OpeningNode] = {}

    @functools.cached_property
    def position(self) -> tuple[object, ...]:
        """All that EPD would say, and much sooner."""
        board = self._board
        men = (board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings)
        rights = board.clean_castling_rights(), board.has_legal_en_passant() and board.ep_square
        return (*men, board.occupied_co[chess.WHITE], board.turn, *rights)

    @functools.cached_property
    def _moves(self) -> list[chess.Move]:
        return sorted(self._board.legal_moves, key=chess.Move.uci)

    def after_quiet_move(self, chance: random.Random) -> "OpeningNode":
        """A random one of the moves that leave the least to be taken, so it stays a contest."""
        order = list(range(len(self._moves)))
        chance.shuffle(order)
        is_safe = (index for index in order if self._risk_of(index) == NO_RISK)
        if (index := next(is_safe, None)) is None:
            index = min(order, key=self._risk_of)
        if index not in self._next:
            board, move = self._board.copy(), self._moves[index]
            board.push(move)
            opening = Opening(self.opening.fen, f"{self.opening.moves} {move}".lstrip())
            self._next[index] = OpeningNode(board, opening)
        return self._next[index]

    def _risk_of(self, index: int) -> tuple[bool, int, bool]:
        if index not in self._risks:
            self._risks[index] = _risk(self._board, self._moves[index])
        return self._risks[index]


def _risk(board: chess.Board, move: chess.Move) -> tuple[bool, int, bool]:
    mover = board.turn
    walks_king = move.from_square == board.king(mover) and not board.is_castling(move)
    board.push(move)
    exposed = 0
    attacked = 0
    for square in chess.scan_forward(board.occupied_co[not mover]):
        attacked |= board.attacks_mask(square)
    for square in chess.scan_forward(board.occupied_co[mover] & attacked):
        attackers, victim = board.attackers(not mover, square), board.piece_type_at(square) or 0
        cheapest = min(board.piece_type_at(each) or 0 for each in attackers)
        if cheapest < victim or len(attackers) > len(board.attackers(mover, square)):
            exposed += victim
    checks = board.is_check()
    board.pop()
    return checks, exposed, walks_king
