"""Finding a position or a balance of material, by replaying the games that pass the other tests."""

import itertools
import operator
import re
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

import chess
import numpy as np

from plywise.books.library import kernel
from plywise.books.library.filters import GameFilter
from plywise.books.library.games import BYTES_PER_MOVE
from plywise.books.library.kernel import ANY, MATERIAL_OF, Mailbox, Scan
from plywise.engine.board.pieces import BLACK, NO_PIECE, PIECE_LETTERS, WHITE
from plywise.engine.board.squares import NO_SQUARE
from plywise.engine.errors import PlywiseError, PositionError
from plywise.engine.files.records import board_from_fen, quoted
from plywise.engine.jit import new, signed, wrap

BATCH = 2**12  # games
TURN, CASTLING, EN_PASSANT = 1, 2, 3  # among a FEN's fields

Row = tuple[Any, ...]  # a game's id, fen and moves, and any further columns

_MATERIAL = re.compile(r"(K[QRBNP]{0,15})\s*(?:VS?\.?|-)?\s*(K[QRBNP]{0,15})")


def first_plies(database: sqlite3.Connection, wanted: GameFilter) -> Iterator[tuple[int, int]]:
    """Each game that passes, and the first ply with the position or else the material."""
    last = None
    for row, ply in hits(database, wanted):
        if row is not last:
            yield row[0], ply
        last = row


def hits(
    database: sqlite3.Connection,
    wanted: GameFilter,
    columns: Sequence[str] = (),
    board: chess.Board | None = None,
) -> Iterator[tuple[Row, int]]:
    """Every time that a game which passes has the position of `board`, or else of the filter."""
    scans = [_for_material(wanted.material)] if wanted.material else []
    scans += [_for_position(wanted.fen)] if wanted.fen else []
    scans += [_for_position(board.fen())] if board else []
    condition, values = wanted.as_sql()
    names = ", ".join(["id", "fen", "moves", *columns])
    cursor = database.execute(f"SELECT {names} FROM games WHERE {condition}", values)
    while rows := cursor.fetchmany(BATCH):
        found: list[tuple[Row, int]] = []
        for scan in scans:
            found = list(_scanned(scan, rows))
            rows = list(dict.fromkeys(row for row, _ in found)) if scan is not scans[-1] else []
        yield from found


def _scanned(scan: Scan, rows: list[Row]) -> Iterator[tuple[Row, int]]:
    for fen, group in itertools.groupby(rows, operator.itemgetter(1)):
        games = list(group)
        blobs = [row[2] for row in games]
        lengths = np.fromiter(map(len, blobs), np.int64, len(blobs)) // BYTES_PER_MOVE
        moves = np.frombuffer(b"".join(blobs), "<u2")
        hit_games, hit_plies = np.empty((2, len(moves) + len(games)), np.int64)
        start = chess.Board(fen or chess.STARTING_FEN, chess960=True)
        pieces = _set_up(scan.start, start)
        scan.start.differences = sum(map(operator.ne, pieces, _pieces_of(scan.target)))
        scan.moves, scan.lengths = wrap(moves), wrap(lengths)
        scan.hit_games, scan.hit_plies = wrap(hit_games), wrap(hit_plies)
        count = kernel.scan_games(scan)
        found = map(games.__getitem__, hit_games[:count].tolist())
        yield from zip(found, hit_plies[:count].tolist(), strict=True)


def _for_position(fen: str) -> Scan:
    scan, fields = new(Scan), fen.strip("\"' ").split()
    try:
        board = board_from_fen(" ".join(fields))
    except PositionError as error:
        if len(fields) != TURN:
            raise
        try:
            board = board_from_fen(f"{fields[0]} b")  # Black may be in check
        except PositionError:
            raise error from None
    _set_up(scan.target, board)
    passed = board.ep_square if board.has_legal_en_passant() else None
    scan.target.en_passant = passed or NO_SQUARE
    white, black = (board.pieces_mask(chess.PAWN, color) for color in chess.COLORS)
    scan.home_pawns = signed((white & chess.BB_RANK_2) | (black & chess.BB_RANK_7))
    for square in chess.SquareSet(chess.BB_RANK_6 if board.turn else chess.BB_RANK_3):
        board.ep_square = square
        scan.capturable |= board.has_legal_en_passant() << square
    for field, name in ((TURN, "turn"), (CASTLING, "castling_rooks"), (EN_PASSANT, "en_passant")):
        if len(fields) <= field:
            setattr(scan.target, name, ANY)
    return scan


def _for_material(text: str) -> Scan:
    if not (sides := _MATERIAL.fullmatch(text.strip().upper())):
        raise PlywiseError(f"{quoted(text)} is no material: write each side's men, as in KRPvKR")
    scan, men = new(Scan), sides[1] + sides[2].lower()
    scan.seeks_material, scan.target.men = True, len(men)
    scan.target.material, scan.other_material = (
        sum(MATERIAL_OF[PIECE_LETTERS.index(letter)] for letter in each)
        for each in (men, men.swapcase())
    )
    return scan


def _set_up(mailbox: Mailbox, board: chess.Board) -> list[int]:
    pieces = [NO_PIECE] * len(chess.SQUARES)
    for square, piece in board.piece_map().items():
        pieces[square] = PIECE_LETTERS.index(piece.symbol())
    for square, code in enumerate(pieces):
        mailbox.piece_on[square] = code
    mailbox.turn = WHITE if board.turn == chess.WHITE else BLACK
    mailbox.castling_rooks = signed(board.clean_castling_rights())
    mailbox.en_passant = board.ep_square or NO_SQUARE
    mailbox.men = board.occupied.bit_count()
    mailbox.material = sum(MATERIAL_OF[code] for code in pieces)
    return pieces


def _pieces_of(mailbox: Mailbox) -> list[int]:
    return [mailbox.piece_on[square] for square in chess.SQUARES]
