"""Each SIMD intrinsic against NumPy. Only compiled code can call one, hence the wrappers."""

import numpy as np
import pytest

from netmark.kernels import intrinsics
from netmark.kernels.bitsets import pack_bits
from netmark.kernels.jit import kernel


@kernel
def count_trailing_zeros(word):
    return intrinsics.count_trailing_zeros(word)


@kernel
def compare_block(array, block_index, value):
    return intrinsics.compare_block(array, block_index, value)


@kernel
def count_values(values, block_index, mask, counts, row):
    intrinsics.count_values(values, block_index, mask, counts, row)


@kernel
def sum_with_prefetch(array):
    total = 0
    for index in range(len(array)):
        intrinsics.prefetch_element(array, index + 16)  # past the end for the last elements
        total += array[index]
    return total


@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.int64])
def test_allocate_aligned(dtype):
    arrays = [intrinsics.allocate_aligned(dtype, size, 3) for size in range(1, 20)]
    for size, array in enumerate(arrays, 1):
        assert array.ctypes.data % 64 == 0
        np.testing.assert_array_equal(array, np.zeros((size, 3), dtype), strict=True)


def test_count_trailing_zeros():
    words = ~np.uint64(0) << np.arange(64, dtype=np.uint64)
    assert [count_trailing_zeros(word) for word in words] == list(range(64))


@pytest.mark.parametrize(("dtype", "value"), [(np.int8, -2), (np.int16, 300)])
def test_compare_block(dtype, value):
    array = np.random.default_rng(0).choice([value, value % 128, 0], 192).astype(dtype)
    actual = [compare_block(array, block_index, value) for block_index in range(3)]
    assert actual == pack_bits(array == value).tolist()


@pytest.mark.parametrize("mask_density", [0, 0.5, 1])
def test_count_values(mask_density):
    rng = np.random.default_rng(0)
    values = rng.integers(-128, 128, 192, np.int8)
    is_counted = rng.random(64) < mask_density
    counts = rng.integers(0, 100, (3, 16))
    expected = counts.copy()
    expected[2] += np.bincount(values[64:128][is_counted] % 16, minlength=16)
    count_values(values, 1, pack_bits(is_counted)[0], counts, 2)
    np.testing.assert_array_equal(counts, expected)


def test_prefetch_element_has_no_visible_effect():
    array = np.arange(100, dtype=np.int32)
    assert sum_with_prefetch(array) == 4950
    np.testing.assert_array_equal(array, np.arange(100))
