"""Finding one value in a compressed stream. Every read is checked, since no checksum was."""

from plywise.engine.endgame.syzygy.layout import DAMAGED, LONGEST_CODE, Stream
from plywise.engine.jit import bit, inline, kernel, shl, shr

BYTE_BITS, HALF_BITS = 8, 16
SPARSE_ENTRY_FIELDS = 3


@kernel
def value_at(stream: Stream, index: int) -> int:
    """The stored value, or DAMAGED."""
    if stream.span == 0:
        return stream.constant
    # An entry of the sparse index points to the middle of its span. From there, go block by block.
    entry = index // stream.span * SPARSE_ENTRY_FIELDS
    if entry >= len(stream.sparse_index):
        return DAMAGED
    block = stream.sparse_index[entry] + shl(stream.sparse_index[entry + 1], HALF_BITS)
    place = stream.sparse_index[entry + 2]
    place += index % stream.span - stream.span // 2
    while 0 <= block < len(stream.last_in_block):
        if place > stream.last_in_block[block]:
            place -= stream.last_in_block[block] + 1
            block += 1
        elif place >= 0:
            return _value_in_block(stream, block, place)
        else:
            block -= 1
            place += stream.last_in_block[max(block, 0)] + 1
    return DAMAGED


@inline
def _value_in_block(stream: Stream, block: int, place: int) -> int:
    cursor, unread, unread_bits = block * stream.block_bytes, 0, 0
    while cursor < len(stream.blocks):
        if unread_bits < LONGEST_CODE:
            unread = shl(unread, BYTE_BITS) + stream.blocks[cursor]
            cursor, unread_bits = cursor + 1, unread_bits + BYTE_BITS
            continue
        window, length = shr(unread, unread_bits - LONGEST_CODE), stream.shortest_code
        while window < stream.first_code[length]:  # longer codes are lower, and the last is 0
            length += 1
        rank = shr(window - stream.first_code[length], LONGEST_CODE - length)
        symbol = stream.first_symbol[length] + rank
        if symbol >= len(stream.run_length):
            break
        if place < stream.run_length[symbol]:
            return _value_in_run(stream, symbol, place)
        place -= stream.run_length[symbol]
        unread_bits -= length
        unread &= bit(unread_bits) - 1  # only those remain
    return DAMAGED


@inline
def _value_in_run(stream: Stream, symbol: int, place: int) -> int:
    while stream.run_length[symbol] > 1:
        left = stream.left[symbol]
        if place < stream.run_length[left]:
            symbol = left
        else:
            symbol, place = stream.right[symbol], place - stream.run_length[left]
    return stream.left[symbol]
