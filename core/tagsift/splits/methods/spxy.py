"""Kennard-Stone on the sum of input and target distances, each divided by its largest."""

import numpy as np

from tagsift.splits.distances.cloud import Cloud, pair_seconds
from tagsift.splits.distances.farthest import farthest_pair
from tagsift.splits.methods.kennard_stone import split_by_distance
from tagsift.splits.problem import Choice, Method, Problem
from tagsift.splits.scaling import z_scores


def choose(problem: Problem) -> Choice:
    cloud = Cloud.of(problem.points())
    _, widest = farthest_pair(cloud)
    target = problem.bundles.mean(z_scores(problem.rows.target[None])[:, 0])
    # Stretching the target to the inputs' width gives the same order as shrinking both to 1.
    heights = target * (widest or 1.0) / (np.ptp(target) or 1.0)
    return Choice(split_by_distance(problem, cloud.with_heights(heights)))


METHOD = Method(
    choose,
    needs_target=True,
    needs_inputs=True,
    seconds=lambda rows, rules: 1.5 * pair_seconds(rows, rules),
)
