"""Test on the latest rows, and validate on those before them."""

import numpy as np

from tagsift.arrays import IntArray
from tagsift.splits.problem import CALIBRATION, TEST, VALIDATION, Choice, Method, Problem
from tagsift.splits.settle import sizes_within
from tagsift.splits.stretches import free_in_time_order, with_gaps


def choose(problem: Problem) -> Choice:
    # Groups are never swapped to make a size exact: that would calibrate on the future.
    latest_first = free_in_time_order(problem)[::-1][: len(problem.bundles) - 1]
    sizes = problem.bundles.sizes[latest_first]
    test_size, validation_size = sizes_within(problem, int(sizes.sum()))
    test_stop = _nearest_count(sizes, test_size)
    gap_ends = np.cumsum(sizes[test_stop:]) - sizes[test_stop:] >= problem.rules.gap
    earlier = latest_first[test_stop:][gap_ends]
    validation_stop = _nearest_count(problem.bundles.sizes[earlier], validation_size)

    sets = np.full(len(problem.bundles), CALIBRATION)
    sets[latest_first[:test_stop]] = TEST
    sets[earlier[:validation_stop]] = VALIDATION
    return with_gaps(problem, sets[problem.bundles.of_row])


def _nearest_count(sizes: IntArray, wanted: int) -> int:
    """How many of the first bundles come nearest to `wanted` rows."""
    if wanted == 0 or len(sizes) == 0:
        return 0
    return int(np.abs(np.cumsum(sizes) - wanted).argmin()) + 1


METHOD = Method(choose, holds_out_stretches=True)
