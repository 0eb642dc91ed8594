"""Array types, and runs of equal values."""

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
