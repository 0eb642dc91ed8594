"""Thin a long series for a plot without losing its spikes."""

import numpy as np

from tagsift.arrays import FloatArray, IntArray


def thinned(values: FloatArray, points: int) -> IntArray:
    """At most `points` positions, in order: the lowest and the highest of each stretch."""
    if len(values) <= points:
        return np.arange(len(values))
    width = -(-len(values) // (points // 2))
    stretches = np.pad(values, (0, -len(values) % width), mode="edge").reshape(-1, width)
    lowest = np.nan_to_num(stretches, nan=np.inf).argmin(axis=1)
    highest = np.nan_to_num(stretches, nan=-np.inf).argmax(axis=1)
    starts = np.arange(0, len(values), width)
    return np.unique(np.concatenate([starts + lowest, starts + highest]))
