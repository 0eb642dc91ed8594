"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Fast-math without the "nnan" and "ninf" flags: NaN marks a missing value in every kernel.
FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}
_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile with reordered arithmetic, so that sums use vector instructions."""
    return cast(Function, numba.njit(fastmath=FAST_MATH, **_OPTIONS)(function))


def exact_kernel(function: Function) -> Function:
    """Compile with arithmetic in the written order, where the last bit decides a tie."""
    return cast(Function, numba.njit(**_OPTIONS)(function))
