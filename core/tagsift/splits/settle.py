"""From a method's preferences to sets of the exact size."""

import numpy as np

from tagsift.arrays import BoolArray, IntArray
from tagsift.splits.problem import CALIBRATION, TEST, VALIDATION, Problem
from tagsift.splits.sizes import take, take_both

GOLDEN_RATIO = (5**0.5 - 1) / 2


def settle(problem: Problem, for_test: IntArray, for_validation: IntArray) -> IntArray:
    """The set of each row, given the free bundles in the order that each set wants them."""
    sizes = problem.bundles.sizes
    test_size, validation_size = sizes_within(problem, int(sizes[for_test].sum()))
    claims = [(TEST, for_test, test_size), (VALIDATION, for_validation, validation_size)]
    sets, miss = _claim(sizes, claims)
    if miss and validation_size:
        # The test set may have used up the small bundles that validation needed.
        other, other_miss = _claim(sizes, claims[::-1])
        if other_miss < miss and (other == TEST).any():
            sets, miss = other, other_miss
    if miss and validation_size:
        # Each set may need a bundle that the other takes when it chooses first.
        both = take_both(sizes[for_test], test_size, validation_size)
        if both and len(both[0]) + len(both[1]) < len(sizes):
            sets[:] = CALIBRATION
            sets[for_test[both[0]]], sets[for_test[both[1]]] = TEST, VALIDATION
    return sets[problem.bundles.of_row]


def settle_proposal(
    problem: Problem, proposal: IntArray, free: BoolArray, order: IntArray | None = None
) -> IntArray:
    """The set of each row, given a proposed set for each bundle.

    Where bundles of several rows make the sizes inexact, a few change sets. They are spread
    evenly along `order`, which defaults to the rows' own.
    """
    sets = proposal[problem.bundles.of_row]
    if problem.has_exact_sizes(sets):
        return sets
    movable = np.flatnonzero(free) if order is None else order[free[order]]
    movable = movable[np.argsort((np.arange(len(movable)) * GOLDEN_RATIO + 0.5) % 1)]

    def wanted_by(*preferred: int) -> IntArray:
        return np.concatenate([movable[proposal[movable] == name] for name in preferred])

    return settle(
        problem, wanted_by(TEST, CALIBRATION, VALIDATION), wanted_by(VALIDATION, CALIBRATION, TEST)
    )


def sizes_within(problem: Problem, room: int) -> tuple[int, int]:
    """Test and validation sizes, both cut in proportion if only `room` rows are free."""
    if room >= problem.held_size:
        return problem.test_size, problem.validation_size
    validation_size = room * problem.validation_size // problem.held_size
    return room - validation_size, validation_size


def _claim(sizes: IntArray, claims: list[tuple[int, IntArray, int]]) -> tuple[IntArray, int]:
    """The set of each bundle, and by how many rows the sizes are missed."""
    sets = np.full(len(sizes), CALIBRATION)
    left, miss = len(sizes), 0
    for name, order, wanted in claims:
        available = order[sets[order] == CALIBRATION]
        taken = available[take(sizes[available], wanted)][: left - 1]  # calibration keeps one
        sets[taken] = name
        left -= len(taken)
        miss += abs(int(sizes[taken].sum()) - wanted)
    return sets, miss
