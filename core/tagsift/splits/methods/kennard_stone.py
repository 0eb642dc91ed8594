"""Calibrate on the two rows farthest apart, then always on the row farthest from those chosen."""

import numpy as np

from tagsift.arrays import IntArray
from tagsift.splits.distances.cloud import Cloud, pair_seconds
from tagsift.splits.distances.farthest import farthest_pair
from tagsift.splits.distances.maximin import spread_out
from tagsift.splits.problem import Choice, Method, Problem
from tagsift.splits.settle import settle


def choose(problem: Problem) -> Choice:
    return Choice(split_by_distance(problem, Cloud.of(problem.points())))


def split_by_distance(problem: Problem, cloud: Cloud) -> IntArray:
    """Calibration takes the first rows in that order, validation the next, and test the last."""
    forced = np.flatnonzero(problem.forced)
    seeds = forced if len(forced) else farthest_pair(cloud)[0]
    wanted = len(problem.rows) - problem.test_size
    [chosen], left = spread_out(cloud, [seeds], [wanted], problem.bundles.sizes)
    last_first = np.concatenate([chosen, left])[len(forced) :][::-1]
    return settle(problem, last_first, last_first)


METHOD = Method(choose, needs_inputs=True, seconds=pair_seconds)
