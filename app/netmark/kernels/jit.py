"""Decorators that compile a function with numba, release the GIL and cache the code on disk.

A kernel may use kernels and constants of its own file and of this package; the cache key covers
exactly those files.
"""

import contextlib
import functools
import hashlib
import inspect
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import numba.extending
from numba.core.caching import FunctionCache

intrinsic: Callable[[Any], Any] = numba.extending.intrinsic  # a function that emits LLVM IR


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile for finite input. Sums may be reassociated, which lets LLVM vectorize loops."""
    return _compile_function(function)


def inner_kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile for a hot loop: always inlined, without allocation or reference counting."""
    return _compile_function(function, is_inlined=True)


def nan_kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile for input that may contain NaN."""
    return _compile_function(function, allows_nan=True)


def _compile_function[F: Callable[..., Any]](
    function: F, *, is_inlined: bool = False, allows_nan: bool = False
) -> F:
    fastmath = {"reassoc"} if allows_nan else {"reassoc", "contract", "nnan", "nsz"}
    inlining: dict[str, Any] = {"_nrt": False, "forceinline": True} if is_inlined else {}
    decorator = numba.njit(nogil=True, error_model="numpy", fastmath=fastmath, **inlining)
    dispatcher: Any = decorator(function)
    dispatcher._cache = _KernelCache(function)
    return cast(F, dispatcher)


class _KernelCache(FunctionCache):
    """numba's cache, with three defects corrected.

    It ignores changes to callees in other files, it raises on a truncated file, and concurrent
    processes can store the code of one signature under another.
    """

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return super()._index_key(sig, codegen), _hash_sources(inspect.getfile(self._py_func))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with contextlib.suppress(Exception):
            overload = super().load_overload(sig, target_context)
            if overload is None or overload.signature.args == tuple(sig):
                return overload
        self.flush()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        _log_compilation()
        with contextlib.suppress(OSError):  # on a full disk, the next process compiles again
            super().save_overload(sig, data)


@functools.cache
def _hash_sources(source_file: str) -> str:
    """Return the hash of `source_file` and of all modules of this package."""
    paths = [Path(source_file), *sorted(Path(__file__).parent.glob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


@functools.cache
def _log_compilation() -> None:
    logging.getLogger("netmark").info("Compiling the kernels, once for this installation.")
