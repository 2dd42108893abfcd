"""Reading a file's header into a `Table`. All that the kernels take on trust is checked here.

After the magic number come each part's men, each part's Huffman code and symbols, a DTZ file's
lists of distances, and then all the sparse indices, all the blocks' lengths, and all the blocks.
"""

import itertools
import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.pieces import BLACK, KING, PAWN, WHITE, Piece, piece_of, type_of
from plywise.engine.board.squares import SQUARES
from plywise.engine.endgame.syzygy import layout, numbering
from plywise.engine.endgame.syzygy.decoding import SPARSE_ENTRY_FIELDS
from plywise.engine.endgame.syzygy.indexing import recolored, worth_in_material
from plywise.engine.endgame.syzygy.layout import LONGEST_CODE, PARTS_PER_FILE, Part, Stream, Table
from plywise.engine.jit import U16, new_array, wrap

WDL_MAGIC, DTZ_MAGIC = b"\x71\xe8\x23\x5d", b"\xd7\x66\x0c\xa5"
ALIGNMENT, CHECKSUM_SIZE = 64, 16  # a file is whole blocks of this size, then a checksum
# A part's flags.
BLACK_TO_MOVE, HAS_LISTS, WINS_IN_PLIES, LOSSES_IN_PLIES, WIDE_LISTS, CONSTANT = 1, 2, 4, 8, 16, 128
# In the order of their lists of distances, each with the flag that says it is not in whole moves.
LISTED_RESULTS = {
    layout.WIN: WINS_IN_PLIES,
    layout.LOSS: LOSSES_IN_PLIES,
    layout.CURSED_WIN: 0,
    layout.BLESSED_LOSS: 0,
}
LEADERS = {layout.LEADING_PAWNS: 1, layout.TWO_KINGS: 2, layout.THREE_UNIQUE_MEN: 3}
NIBBLE = 16
BLACK_MAN = 8  # added to a man's code, which runs from 1 for a pawn to 6 for a king
NO_SYMBOL = 0xFFF
LONGEST_RUN = 256
LARGEST_SIZE_BITS = 30


class DamageError(Exception):
    """The header contradicts itself, the file's size or the file's name."""


def _require(is_sound: object) -> None:
    if not is_sound:
        raise DamageError


class _Cursor:
    def __init__(self, data: NDArray[np.uint8]) -> None:
        self.data, self.offset = data, 0

    def take(self, count: int, kind: str = "u1") -> NDArray[Any]:
        start, self.offset = self.offset, self.offset + count * np.dtype(kind).itemsize
        _require(self.offset <= len(self.data))
        return self.data[start : self.offset].view(kind)

    def number(self, kind: str = "u1") -> int:
        return int(self.take(1, kind)[0])

    def align(self, size: int) -> None:
        self.offset += -self.offset % size


@dataclass
class _Extent:
    """What the first sections say of a part, and the later ones need."""

    part: Part
    flags: int
    sparse_index: int = 0
    blocks: int = 0
    spare_lengths: int = 0


def read_header(table: Table, data: NDArray[np.uint8], men: list[Piece], is_wdl: bool) -> None:
    """Fill in `table` from a file whose name lists `men`, or raise `DamageError`."""
    cursor = _Cursor(data)
    _require(cursor.take(len(WDL_MAGIC)).tobytes() == (WDL_MAGIC if is_wdl else DTZ_MAGIC))
    cursor.number()  # flags that repeat what the name says
    is_symmetric = sorted(map(recolored, men)) == sorted(men)
    by_place = _read_men(cursor, table, men, has_both_sides=is_wdl and not is_symmetric)
    cursor.align(2)
    # A DTZ file's flags say whose move it holds. Between equal pawnless forces, either will do.
    names_its_side = not is_wdl and (table.lead == layout.LEADING_PAWNS or not is_symmetric)
    extents = []
    for place, positions in by_place.items():
        flags = cursor.number()
        part = table.parts[place + BLACK if names_its_side and flags & BLACK_TO_MOVE else place]
        part.is_stored = True
        extents.append(_Extent(part, flags))
        if flags & CONSTANT:
            constant = cursor.number()
            part.stream.constant = constant if is_wdl else 0
        else:
            _read_sizes(cursor, extents[-1], positions)
            _read_code(cursor, part.stream)
            _read_symbols(cursor, part.stream)
    if not is_wdl:
        for extent in extents:
            _read_scales(cursor, extent)
        cursor.align(2)
    _read_contents(cursor, [extent for extent in extents if not extent.flags & CONSTANT])


def _read_men(
    cursor: _Cursor, table: Table, men: list[Piece], *, has_both_sides: bool
) -> dict[int, int]:
    """The number of positions in each part that the file lists, by its place."""
    counts = Counter(men)
    pawn_groups = sum(type_of(piece) == PAWN for piece in counts)
    has_unique_man = any(n == 1 and type_of(piece) != KING for piece, n in counts.items())
    pawnless_lead = layout.THREE_UNIQUE_MEN if has_unique_man else layout.TWO_KINGS
    table.lead = layout.LEADING_PAWNS if pawn_groups else pawnless_lead
    files = numbering.PAWN_FILES if pawn_groups else 1
    table.parts = new_array(Part, files * PARTS_PER_FILE)
    positions: dict[int, int] = {}
    first: list[Piece] = []
    for file in range(files):
        for_black, for_white = divmod(cursor.take(max(pawn_groups, 1) + len(men)), NIBBLE)
        for side in (WHITE, BLACK):
            codes = (for_black if side == BLACK and has_both_sides else for_white).tolist()
            orders, lineup = codes[: -len(men)], list(map(_piece_of_code, codes[-len(men) :]))
            first = first or lineup
            _require(Counter(first) in (counts, Counter(map(recolored, men))))
            _require(sorted(lineup) == sorted(first) and (not pawn_groups or lineup[0] == first[0]))
            place = file * PARTS_PER_FILE + side
            size = _arrange(table.parts[place], table.lead, lineup, orders, file)
            if side == WHITE or has_both_sides:
                positions[place] = size
    table.material = sum(map(worth_in_material, first))
    return positions


def _piece_of_code(code: int) -> Piece:
    return piece_of(code % BLACK_MAN - 1, BLACK if code >= BLACK_MAN else WHITE)


def _arrange(part: Part, lead: int, lineup: list[Piece], orders: list[int], file: int) -> int:
    """Give each group its factor, and return the number of positions.

    The factors rise through the lineup, but `orders` say where among them the leaders come, and
    the other side's pawns if both have some.
    """
    groups = [(piece, len(list(like))) for piece, like in itertools.groupby(lineup)]
    _require(len(groups) == len(set(lineup)))
    part.leaders, part.group_count = LEADERS[lead], len(groups)
    taken = sum(count for _, count in groups[: part.leaders])
    if lead == layout.LEADING_PAWNS:
        _require(all(type_of(piece) == PAWN for piece, _ in groups[: len(orders)]))
        ways = {0: numbering.pawn_placements(taken, file)}
    else:
        _require(taken == part.leaders)
        ways = {0: numbering.KING_PAIRS if lead == layout.TWO_KINGS else numbering.TRIPLES}
    for place, (piece, count) in enumerate(groups):
        part.groups[place].piece = piece
        if place >= part.leaders:
            squares = numbering.PAWN_SQUARES if type_of(piece) == PAWN else SQUARES
            ways[place], taken = math.comb(squares - taken, count), taken + count
    _require(len(set(orders)) == len(orders) and max(orders) < len(ways))
    placed, others = dict(zip(orders, ways, strict=False)), iter(list(ways)[len(orders) :])
    positions = 1
    for order in range(len(ways)):
        place = placed[order] if order in placed else next(others)
        part.groups[place].factor = positions
        positions *= ways[place]
    return positions


def _read_sizes(cursor: _Cursor, extent: _Extent, positions: int) -> None:
    block_bits, span_bits, extent.spare_lengths = cursor.take(3).tolist()
    _require(block_bits <= LARGEST_SIZE_BITS and 0 < span_bits <= LARGEST_SIZE_BITS)
    stream = extent.part.stream
    stream.block_bytes, stream.span = 2**block_bits, 2**span_bits
    extent.sparse_index = math.ceil(positions / stream.span)
    extent.blocks = cursor.number("<u4")


def _read_code(cursor: _Cursor, stream: Stream) -> None:
    """A canonical Huffman code, given by the first symbol of each length."""
    longest, shortest = cursor.take(2).tolist()
    _require(0 < shortest <= longest <= LONGEST_CODE)
    stream.shortest_code, code = shortest, 0
    for length, symbol in enumerate(cursor.take(longest - shortest + 1, "<u2").tolist(), shortest):
        stream.first_symbol[length] = symbol
    for length in reversed(range(shortest, longest)):
        code = (code + stream.first_symbol[length] - stream.first_symbol[length + 1]) // 2
        _require(0 <= code <= 2**length)
        stream.first_code[length] = code * 2 ** (LONGEST_CODE - length)


def _read_symbols(cursor: _Cursor, stream: Stream) -> None:
    """Each is two numbers of twelve bits."""
    count = cursor.number("<u2")
    low, middle, high = cursor.take(3 * count).reshape(count, 3).T.astype(np.uint16)
    cursor.align(2)
    left, right = low + middle % NIBBLE * NIBBLE**2, middle // NIBBLE + high * NIBBLE
    (pairs,) = np.nonzero(right != NO_SYMBOL)
    firsts, seconds, lengths = left[pairs], right[pairs], np.ones(count, np.uint16)
    _require((firsts < count).all() and (seconds < count).all())
    while ((sums := lengths[firsts] + lengths[seconds]) != lengths[pairs]).any():
        _require(sums.max() <= LONGEST_RUN)  # or else a symbol contains itself
        lengths[pairs] = sums
    stream.left, stream.right, stream.run_length = wrap(left), wrap(right), wrap(lengths)


def _read_scales(cursor: _Cursor, extent: _Extent) -> None:
    kind = "<u2" if extent.flags & WIDE_LISTS else "u1"
    for result, in_plies in LISTED_RESULTS.items():
        scale = extent.part.scales[result - layout.LOSS]
        scale.plies_per_unit = 1 if extent.flags & in_plies else 2
        scale.distances = new_array(U16, 0)
        if extent.flags & HAS_LISTS:
            cursor.align(np.dtype(kind).itemsize)
            scale.distances = wrap(cursor.take(cursor.number(kind), kind).astype(np.uint16))


def _read_contents(cursor: _Cursor, extents: list[_Extent]) -> None:
    for each in extents:
        each.part.stream.sparse_index = wrap(
            cursor.take(each.sparse_index * SPARSE_ENTRY_FIELDS, "u2")
        )
    for each in extents:
        each.part.stream.last_in_block = wrap(cursor.take(each.blocks + each.spare_lengths, "u2"))
    for each in extents:
        cursor.align(ALIGNMENT)
        each.part.stream.blocks = wrap(cursor.data[cursor.offset :])
        cursor.take(each.blocks * each.part.stream.block_bytes)
    cursor.take(CHECKSUM_SIZE)
