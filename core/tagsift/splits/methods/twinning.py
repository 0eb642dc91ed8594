"""Give every set the same distribution of inputs and target (Vakayil and Joseph's twinning)."""

import numpy as np

from tagsift.arrays import BoolArray
from tagsift.splits.distances.cloud import Singles
from tagsift.splits.distances.twins import smaller_twin, twin_seconds
from tagsift.splits.problem import CALIBRATION, TEST, VALIDATION, Choice, Method, Problem
from tagsift.splits.scaling import z_scores
from tagsift.splits.settle import settle_proposal


def choose(problem: Problem) -> Choice:
    target = problem.bundles.mean(z_scores(problem.rows.values[len(problem.rows.input_names) :]))
    points = np.hstack([problem.points(), target], dtype=np.float32)

    free = np.flatnonzero(~problem.forced)
    offered = points[free] if problem.forced.any() else points
    held_share = problem.held_size / max(problem.bundles.sizes[free].sum(), problem.held_size)
    held = free[_twin(offered, held_share, problem.rules.seed)]
    proposal = np.full(len(points), CALIBRATION)
    proposal[held] = TEST
    if problem.validation_size:
        share = problem.validation_size / problem.held_size
        proposal[held[_twin(points[held], share, problem.rules.seed)]] = VALIDATION
    return Choice(settle_proposal(problem, proposal, ~problem.forced))


def _twin(points: Singles, share: float, seed: int) -> BoolArray:
    """Which points belong to the twin that has this share of them."""
    count = round(share * len(points))
    smaller = min(count, len(points) - count)
    in_smaller = np.zeros(len(points), dtype=bool)
    if smaller:
        start = int(np.random.default_rng(seed).integers(len(points)))
        in_smaller[smaller_twin(points, smaller, start)] = True
    return in_smaller if smaller == count else ~in_smaller


METHOD = Method(choose, seconds=twin_seconds)
