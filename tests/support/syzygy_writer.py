"""Writes Syzygy files of king and rook against king, compressed by pairs and Huffman codes."""

import heapq
import itertools
import struct
from collections import Counter

import numpy as np

WDL_MAGIC, DTZ_MAGIC = b"\x71\xe8\x23\x5d", b"\xd7\x66\x0c\xa5"
MEN = (6, 4, 14)  # White's king and rook, and Black's king
HAS_LISTS = 2
NO_SYMBOL, LONGEST_RUN, MOST_PAIRS = 0xFFF, 256, 80
BLOCK_BITS, SIGNPOST_BITS = 5, 8


def placements():
    """The squares of three unlike men, in the order of their index."""
    below = [square for square in range(64) if square // 8 < square % 8]
    triangle, diagonal = [1, 2, 3, 10, 11, 19], range(0, 64, 9)
    anywhere = range(64)
    cases = [
        (triangle, anywhere, anywhere),
        (diagonal[:4], below, anywhere),
        (diagonal[:4], diagonal, below),
        (diagonal[:4], diagonal, diagonal),
    ]
    return [men for case in cases for men in itertools.product(*case) if len(set(men)) == 3]


def paired(values):
    """The values as symbols, once the commonest neighbours have been joined again and again.

    Each symbol is its two halves, or a value and NO_SYMBOL, and then how many values it holds.
    """
    leaves, text = np.unique(values, return_inverse=True)
    symbols = [(int(value), NO_SYMBOL, 1) for value in leaves]
    for _ in range(MOST_PAIRS):
        runs = np.array([run for _, _, run in symbols])
        pairs = text[:-1] * len(symbols) + text[1:]
        commonest = np.bincount(pairs[runs[text[:-1]] + runs[text[1:]] <= LONGEST_RUN]).argmax()
        places = []
        for place in np.flatnonzero(pairs == commonest).tolist():
            if not places or place > places[-1] + 1:
                places.append(place)
        left, right = divmod(int(commonest), len(symbols))
        text[places] = len(symbols)
        text = np.delete(text, np.array(places) + 1)
        symbols.append((left, right, int(runs[left] + runs[right])))
    return symbols, text.tolist()


def code_lengths(text):
    """By Huffman's method. A symbol that occurs only inside others has none."""
    trees, lengths = sorted((count, [each]) for each, count in Counter(text).items()), Counter()
    while len(trees) > 1:
        (first, some), (second, others) = heapq.heappop(trees), heapq.heappop(trees)
        lengths.update(some + others)
        heapq.heappush(trees, (first + second, some + others))
    return lengths


def canonical_code(symbols, lengths):
    """Each symbol's bits, and the header's account of them. Longer codes come first."""
    order = sorted(range(len(symbols)), key=lambda each: -lengths[each])
    longest, shortest = max(lengths.values()), min(lengths.values())
    codes, filled = {}, 0
    for each in order[: len(lengths)]:
        codes[each] = f"{filled >> longest - lengths[each]:0{lengths[each]}b}"
        filled += 1 << longest - lengths[each]
    firsts = [sum(each > n for each in lengths.values()) for n in range(shortest, longest + 1)]
    header = struct.pack(f"<BB{len(firsts)}HH", longest, shortest, *firsts, len(symbols))
    for left, right, run in (symbols[each] for each in order):
        halves = (order.index(left), order.index(right)) if run > 1 else (left, right)
        header += (halves[0] | halves[1] << 12).to_bytes(3, "little")
    return codes, header + bytes(len(symbols) % 2)


def compressed(values, flags=0):
    """One part's header, signposts, lengths of blocks, and blocks."""
    symbols, text = paired(values)
    codes, code_header = canonical_code(symbols, code_lengths(text))
    blocks, counts, room = [""], [0], 8 << BLOCK_BITS
    for each in text:
        if len(blocks[-1]) + len(codes[each]) > room:
            blocks.append("")
            counts.append(0)
        blocks[-1] += codes[each]
        counts[-1] += symbols[each][2]
    starts, span, signposts = np.cumsum([0, *counts[:-1]]), 1 << SIGNPOST_BITS, b""
    for middle in range(span // 2, len(values) + span // 2, span):
        block = starts.searchsorted(middle, "right") - 1
        signposts += struct.pack("<IH", block, middle - starts[block])
    return (
        struct.pack("<4BI", flags, BLOCK_BITS, SIGNPOST_BITS, 0, len(blocks)) + code_header,
        signposts,
        b"".join(struct.pack("<H", count - 1) for count in counts),
        b"".join(int(bits.ljust(room, "0"), 2).to_bytes(room // 8, "big") for bits in blocks),
    )


def table(magic, parts, lists=b""):
    headers, signposts, lengths, streams = zip(*parts, strict=True)
    content = magic + bytes([1, 0, *(17 * man for man in MEN), 0]) + b"".join(headers) + lists
    content += bytes(len(content) % 2) + b"".join(signposts + lengths)
    for stream in streams:
        content += bytes(-len(content) % 64) + stream
    return content + bytes(-len(content) % 64 + 16)


def wdl_table(for_white, for_black):
    """From each placement's result for the side to move, -2 to 2."""
    return table(WDL_MAGIC, [compressed(np.add(each, 2)) for each in (for_white, for_black)])


def dtz_table(whole_moves):
    """From the whole moves that White plays before the mating one, in each placement."""
    listed = [value for value, _ in Counter(whole_moves).most_common()]
    part = compressed([listed.index(each) for each in whole_moves], HAS_LISTS)
    return table(DTZ_MAGIC, [part], bytes([len(listed), *listed, 0, 0, 0]))
