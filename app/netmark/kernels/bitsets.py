"""Sets as rows of 64-bit words: item j is bit j % 64 of word j // 64."""

from collections.abc import Iterable

import numpy as np

from netmark.kernels.arrays import Bitsets, BoolArray, IntArray
from netmark.kernels.intrinsics import count_trailing_zeros
from netmark.kernels.jit import kernel

ONE = np.uint64(1)


def count_words(item_count: int) -> int:
    return -(-item_count // 64)


def pack_bits(flags: BoolArray) -> Bitsets:
    """Pack the last axis of `flags`."""
    flag_bytes = np.packbits(flags, axis=-1, bitorder="little")
    padded = np.zeros((*flags.shape[:-1], 8 * count_words(flags.shape[-1])), np.uint8)
    padded[..., : flag_bytes.shape[-1]] = flag_bytes
    return padded.view(np.uint64)


def unpack_bits(sets: Bitsets, item_count: int) -> BoolArray:
    """Return the flags of the first `item_count` items of each set."""
    flag_bytes = np.ascontiguousarray(sets).view(np.uint8)
    return np.unpackbits(flag_bytes, axis=-1, count=item_count, bitorder="little").view(np.bool_)


def create_full_sets(item_count: int) -> Bitsets:
    """Return for each item the set of all items."""
    return np.tile(pack_bits(np.ones(item_count, bool)), (item_count, 1))


def create_neighborhood_sets(item_count: int, neighbor_lists: Iterable[IntArray]) -> Bitsets:
    """Return for each item the set of itself and its entry of `neighbor_lists`."""
    sets = np.zeros((item_count, count_words(item_count)), np.uint64)
    items = np.arange(item_count)
    sets[items, items // 64] = ONE << (items % 64).astype(np.uint64)
    for bits, neighbors in zip(sets, neighbor_lists, strict=True):
        _add_items(bits, neighbors)
    return sets


@kernel
def _add_items(bits: Bitsets, items: IntArray) -> None:
    for item in items:
        bits[item >> 6] |= ONE << np.uint64(item & 63)


@kernel
def has_item(sets: Bitsets, row: int, item: int) -> bool:
    return bool(sets[row, item >> 6] >> np.uint64(item & 63) & ONE)


@kernel
def find_first_item(sets: Bitsets, row: int, candidates: IntArray) -> int:
    """Return the first of `candidates` that is in `sets[row]`, or -1."""
    for item in candidates:
        if has_item(sets, row, item):
            return int(item)
    return -1


@kernel
def list_common_items(bits: Bitsets, mask: Bitsets, output: IntArray) -> int:
    """Write the items of `bits & mask` to `output` in ascending order, and return their count."""
    count = 0
    for word_index in range(len(bits)):
        word = bits[word_index] & mask[word_index]
        while word:
            output[count] = 64 * word_index + count_trailing_zeros(word)
            word &= word - ONE
            count += 1
    return count


@kernel
def merge_bits(destination: Bitsets, source: Bitsets) -> None:
    """Add the items of the set `source` to the set `destination`."""
    for word_index in range(len(destination)):
        destination[word_index] |= source[word_index]


@kernel
def expand_neighborhoods(sets: Bitsets, offsets: IntArray, neighbors: IntArray) -> Bitsets:
    """Return neighborhoods one hop wider, given the CSR adjacency (`offsets`, `neighbors`)."""
    expanded = sets.copy()
    for row in range(len(sets)):
        for neighbor in neighbors[offsets[row] : offsets[row + 1]]:
            merge_bits(expanded[row], sets[neighbor])
    return expanded
