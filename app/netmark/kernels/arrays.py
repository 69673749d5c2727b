"""Array types, offsets into ragged arrays, and blocks of rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type FloatArray = NDArray[np.floating[Any]]
type IntArray = NDArray[np.integer[Any]]
type BoolArray = NDArray[np.bool_]
type Bitsets = NDArray[np.uint64]

ROWS_PER_BLOCK = 256


def compute_offsets(sizes: IntArray) -> IntArray:
    """Return the start of each of the consecutive segments with these `sizes`, and the end."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def split_rows(rows: IntArray) -> list[IntArray]:
    """Split the indices `rows` into blocks, which bound the memory of temporary arrays."""
    return [rows[start : start + ROWS_PER_BLOCK] for start in range(0, len(rows), ROWS_PER_BLOCK)]
