"""Array types, and small helpers on them."""

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.int64]
BoolArray = NDArray[np.bool_]
TimeArray = NDArray[np.datetime64]
TextArray = NDArray[np.object_]


def true_runs(mask: BoolArray) -> IntArray:
    """Start and stop (excluded) of each run of True, shape (runs, 2)."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def thinned(values: FloatArray, most: int = 4_000) -> FloatArray:
    """About `most` of the values that are present, evenly spread: enough for a quantile."""
    step = max(1, len(values) // most) | 1
    some = values[::step]
    some = some[~np.isnan(some)]
    if step > 1 and len(some) < most // 4:
        present = values[~np.isnan(values)]
        return present[:: max(1, len(present) // most)]
    return some


def likeness(first: FloatArray, second: FloatArray) -> float:
    """Pearson's correlation, or 0 where either is constant."""
    first, second = first - first.mean(), second - second.mean()
    sizes = float(np.linalg.norm(first) * np.linalg.norm(second))
    return float(first @ second) / sizes if sizes else 0.0
