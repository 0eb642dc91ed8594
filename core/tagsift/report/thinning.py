"""Few enough points to draw, with every spike and every long gap still showing."""

import numpy as np

from tagsift.arrays import FloatArray, IntArray

BUCKETS = 1_500  # more than a plot has pixels across


def extremes(values: FloatArray, buckets: int = BUCKETS) -> IntArray:
    """Positions of the lowest and highest value of each bucket, in order.

    A bucket without any value gives the position of a NaN, which breaks the line there.
    """
    count = len(values)
    if count <= 2 * buckets:
        return np.arange(count)
    width = -(-count // buckets)
    rows = np.pad(values, (0, -count % width), constant_values=np.nan).reshape(-1, width)
    missing = np.isnan(rows)
    lowest = np.where(missing, np.inf, rows).argmin(axis=1)
    highest = np.where(missing, -np.inf, rows).argmax(axis=1)
    starts = np.arange(len(rows)) * width
    return np.unique(np.concatenate([starts + lowest, starts + highest]))
