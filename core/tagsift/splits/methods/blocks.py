"""Hold out whole stretches, spread over the record."""

import numpy as np

from tagsift.arrays import FloatArray, IntArray
from tagsift.errors import InputError
from tagsift.splits.problem import Choice, Method, Problem
from tagsift.splits.settle import settle, sizes_within
from tagsift.splits.sizes import share_out
from tagsift.splits.stretches import free_in_time_order, with_gaps

USUAL_COUNT = 5
SHORTEST_BLOCK = 15
BLOCK_TO_GAP = 4


def choose(problem: Problem) -> Choice:
    order = free_in_time_order(problem)
    sizes = problem.bundles.sizes[order]
    test, validation = _lay_out(problem, int(sizes.sum()))
    middles = np.cumsum(sizes) - sizes / 2
    for_test = order[_deepest_first(middles, test)]
    for_validation = order[_deepest_first(middles, validation)]
    return with_gaps(problem, settle(problem, for_test, for_validation))


def _lay_out(problem: Problem, room: int) -> tuple[IntArray, IntArray]:
    """Start and stop of each test and each validation stretch, among `room` rows.

    The calibration stretches between them vary in length, so that the held-out ones do not
    all fall on one phase of a daily or weekly cycle.
    """
    test_size, validation_size = sizes_within(problem, room)
    count = _block_count(problem)
    lengths = np.column_stack(
        [np.diff(np.arange(count + 1) * size // count) for size in (validation_size, test_size)]
    ).ravel()
    spare = room - test_size - validation_size
    weights = np.random.default_rng(problem.rules.seed).integers(70, 131, len(lengths) + 1)
    weights[[0, -1]] //= 2
    weights[:-1][lengths == 0] = 0
    gaps = np.where(weights > 0, problem.rules.gap, 0)
    gaps = gaps if gaps.sum() <= spare else 0 * gaps
    between = gaps + share_out(spare - int(gaps.sum()), weights, np.full(len(weights), spare))
    stops = np.cumsum(between[:-1] + lengths)
    stretches = np.column_stack([stops - lengths, stops])
    return stretches[1::2], stretches[::2]


def _block_count(problem: Problem) -> int:
    asked, gap = problem.rules.block_count, problem.rules.gap
    if asked is not None:
        if asked > problem.test_size:
            raise InputError(f"block_count {asked} is more than the {problem.test_size} test rows.")
        return asked
    smaller = min(problem.test_size, problem.validation_size or problem.test_size)
    spare = len(problem.rows) - problem.held_size
    by_gap = min(smaller, spare // 2) // max(BLOCK_TO_GAP * gap, 1)
    return max(1, min(USUAL_COUNT, smaller // SHORTEST_BLOCK, by_gap))


def _deepest_first(middles: FloatArray, stretches: IntArray) -> IntArray:
    """Positions by how far they lie inside a stretch, and then by how near they lie to one."""
    edges = np.concatenate([[-np.inf], stretches.ravel(), [np.inf]])
    after = np.searchsorted(edges, middles)
    to_edge = np.minimum(middles - edges[after - 1], edges[after] - middles)
    return np.argsort(np.where(after % 2 == 0, -to_edge, to_edge), kind="stable")


METHOD = Method(choose, holds_out_stretches=True)
