"""Split many texts and number their tokens in one compiled pass.

The pass knows only ASCII. No token holds a space, so it can hand back each distinct stretch
between two spaces that has any other character, for ``split_cleaned`` to divide.
"""

from collections.abc import Sequence

import numpy as np

from labelfold.features.words import PUNCTUATION
from labelfold.numerics.compiled import kernel
from labelfold.typing import Booleans, Integers

# No UTF-8 holds this byte.
_END = 0xFF
_SPACE, _APOSTROPHE, _PLUS, _HASH = b" '+#"
_IS_LETTER, _IS_ALPHANUMERIC, _IS_PUNCTUATION = (
    np.array([code < 128 and test(chr(code)) for code in range(256)])
    for test in (str.isalpha, str.isalnum, PUNCTUATION.__contains__)
)
_MAX_BUCKETS = 2**18


def scan(texts: Sequence[str]) -> tuple[Integers, list[str]]:
    """The pieces of cleaned texts, as indices into the distinct ones. The empty one ends a text."""
    encoded = [text.encode(errors="surrogatepass") for text in texts]
    data = np.frombuffer(bytes([_END]).join([*encoded, b""]), np.uint8)
    buckets = np.zeros(min(_MAX_BUCKETS, 2 ** len(data).bit_length()), np.int32)
    # NumPy allocates, since no more than the part that is used then takes memory.
    ids, earlier = np.empty(len(data), np.int32), np.empty(len(data) + 1, np.int32)
    written, starts = np.empty(2 * len(data), np.uint8), np.empty(len(data) + 2, np.int64)
    n_ids, n_bytes = _scan(data, _IS_PUNCTUATION, (buckets, earlier, written, starts), ids)
    pieces = written[:n_bytes].tobytes().decode(errors="surrogatepass").split(" ")
    return ids[:n_ids].copy(), ["", *pieces[:-1]]


@kernel
def _scan(
    data: Integers,
    is_punctuation: Booleans,
    table: tuple[Integers, Integers, Integers, Integers],
    ids: Integers,
) -> tuple[int, int]:
    """Piece k is ``written`` from ``starts[k]`` on, with a space after it.

    A bucket holds the latest piece with its hash, and ``earlier`` leads on to the others.
    """
    buckets, earlier, written, starts = table
    at = stretch_end = n_ids = n_pieces = starts[1] = 0
    while at < len(data):
        byte, stop = data[at], at + 1
        if byte == _END:
            ids[n_ids] = 0
            n_ids += 1
        if byte in (_SPACE, _END):
            at = stop
            continue
        bits = 0
        if at >= stretch_end:
            stretch_end = at
            while data[stretch_end] != _SPACE and data[stretch_end] != _END:
                bits |= data[stretch_end]
                stretch_end += 1
        if bits >= 128:
            stop = stretch_end
        elif _IS_LETTER[byte] and data[stop] == _HASH:
            stop += 1
        elif _IS_LETTER[byte] and data[stop] == _PLUS and data[stop + 1] == _PLUS:
            stop += 2
        elif _IS_ALPHANUMERIC[byte]:
            while _IS_ALPHANUMERIC[data[stop]]:
                stop += 1
            if data[stop] == _APOSTROPHE and _IS_ALPHANUMERIC[data[stop + 1]]:
                stop += 1
                while _IS_ALPHANUMERIC[data[stop]]:
                    stop += 1
        elif not is_punctuation[byte]:
            at = stop
            continue

        code, length = 0, stop - at
        for place in range(at, stop):
            code = (code * 31 + data[place]) & 0xFFFFFFFF
        bucket = (code * 0x2C1B3C6D >> 20) & (len(buckets) - 1)
        piece = buckets[bucket]
        while piece:
            start, same = starts[piece], 0
            while same < length and written[start + same] == data[at + same]:
                same += 1
            if same == length and written[start + same] == _SPACE:
                break
            piece = earlier[piece]
        if not piece:
            piece = n_pieces = n_pieces + 1
            earlier[piece], buckets[bucket] = buckets[bucket], piece
            start = starts[piece]
            for offset in range(length):
                written[start + offset] = data[at + offset]
            written[start + length], starts[piece + 1] = _SPACE, start + length + 1
        ids[n_ids] = piece
        at, n_ids = stop, n_ids + 1
    return n_ids, starts[n_pieces + 1]
