"""SIMD operations on blocks of 64 integers, which numba does not generate by itself.

They emit LLVM's portable vector types, so they compile for any processor. Only kernels can call
them, arrays must be C-contiguous, and no index is checked.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from netmark.kernels.arrays import IntArray
from netmark.kernels.jit import intrinsic

_INT32 = ir.IntType(32)
_INT64 = ir.IntType(64)
_BYTE_VECTOR = ir.VectorType(ir.IntType(8), 64)


def allocate_aligned(dtype: type[np.integer[Any]], *shape: int) -> IntArray:
    """Return zeros that start on a cache line, so that no 64-byte vector spans two lines."""
    size = math.prod(shape)
    buffer = np.zeros(size + 64, dtype)
    start = -buffer.ctypes.data % 64 // buffer.itemsize
    return buffer[start : start + size].reshape(shape)


@intrinsic
def count_trailing_zeros(_: Any, word: Any) -> Any:
    """Return the index of the lowest set bit of `word`, which must not be 0."""

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(1))

    return types.int64(word), emit_code


@intrinsic
def compare_block(_: Any, array: Any, block_index: Any, value: Any) -> Any:
    """Return a word whose bit i is set if `array[64 * block_index + i] == value`."""

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array, block_index, value = _unpack_arguments(context, builder, signature, args)
        expected = _create_broadcast(builder, value, 64)
        address = _get_vector_address(builder, array, block_index, expected.type)
        is_equal = builder.icmp_signed("==", builder.load(address, align=1), expected)
        return builder.bitcast(is_equal, _INT64)

    return types.uint64(array, types.int64, array.dtype), emit_code


@intrinsic
def count_values(_: Any, values: Any, block_index: Any, mask: Any, counts: Any, row: Any) -> Any:
    """For each bit i of `mask`, increment `counts[row, values[64 * block_index + i] % 16]`.

    Each of the four low bits of the values defines a set. The 16 intersections of those sets and
    their complements are computed in one vector, followed by one population count.
    """

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        arguments = _unpack_arguments(context, builder, signature, args)
        values, block_index, mask, counts, row = arguments
        address = _get_vector_address(builder, values, block_index, _BYTE_VECTOR)
        block = builder.load(address, align=1)
        matches = _create_broadcast(builder, mask, 16)
        set_vector = matches.type
        for bit in (1, 2, 4, 8):
            masked = builder.and_(block, _BYTE_VECTOR([bit] * 64))
            has_bit = builder.icmp_signed("!=", masked, _BYTE_VECTOR(None))
            bit_sets = _create_broadcast(builder, builder.bitcast(has_bit, _INT64), 16)
            complement = set_vector([0 if value & bit else -1 for value in range(16)])
            matches = builder.and_(matches, builder.xor(bit_sets, complement))
        sizes = _call_function(builder, "llvm.ctpop.v16i64", set_vector, matches)
        _add_vector(builder, _get_vector_address(builder, counts, row, set_vector), sizes)

    return types.void(values, types.int64, types.uint64, counts, types.int64), emit_code


@intrinsic
def prefetch_element(_: Any, array: Any, index: Any) -> Any:
    """Start to load `array.flat[index]` into the processor's cache."""

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        array, index = _unpack_arguments(context, builder, signature, args)
        address = builder.gep(array.data, [index])
        flags = [_INT32(0), _INT32(3), _INT32(1)]  # read access, highest locality, data cache
        _call_function(builder, "llvm.prefetch.p0", ir.VoidType(), address, *flags)

    return types.void(array, types.int64), emit_code


def _unpack_arguments(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """Return `args`, with each array as a structure that has `data`, `shape` and `nitems`."""
    return [
        context.make_array(argument_type)(context, builder, argument)
        if isinstance(argument_type, types.Array)
        else argument
        for argument_type, argument in zip(signature.args, args, strict=True)
    ]


def _get_vector_address(builder: Any, array: Any, index: Any, vector_type: Any) -> Any:
    """Return the address of element `index` of `array`, viewed as an array of `vector_type`."""
    return builder.gep(builder.bitcast(array.data, vector_type.as_pointer()), [index])


def _add_vector(builder: Any, address: Any, vector: Any) -> None:
    builder.store(builder.add(builder.load(address, align=1), vector), address, align=1)


def _create_broadcast(builder: Any, value: Any, lane_count: int) -> Any:
    """Return a vector with `value` in each of `lane_count` lanes."""
    vector = builder.insert_element(ir.VectorType(value.type, lane_count)(None), value, _INT32(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, lane_count)(None))


def _call_function(builder: Any, name: str, return_type: Any, *args: Any) -> Any:
    function_type = ir.FunctionType(return_type, [argument.type for argument in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, name), args)
