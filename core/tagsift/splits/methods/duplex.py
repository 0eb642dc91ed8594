"""The sets take turns at Kennard-Stone, so that each of them spans the data (Snee's DUPLEX)."""

import numpy as np

from tagsift.splits.distances.cloud import Cloud, pair_seconds
from tagsift.splits.distances.farthest import farthest_pair
from tagsift.splits.distances.maximin import spread_out
from tagsift.splits.problem import CALIBRATION, TEST, VALIDATION, Choice, Method, Problem
from tagsift.splits.settle import settle_proposal


def choose(problem: Problem) -> Choice:
    cloud = Cloud.of(problem.points())
    # Calibration gets whatever is left, so it need not choose once the others are full.
    calibration_turns = min(
        len(problem.rows) - problem.held_size, max(problem.test_size, problem.validation_size)
    )
    wanted = [calibration_turns, problem.test_size, problem.validation_size]

    unseeded = ~problem.forced
    seeds = [np.flatnonzero(problem.forced)] if problem.forced.any() else []
    wanted[0] += int(problem.bundles.sizes[problem.forced].sum())
    for size in wanted[len(seeds) :]:
        pair = farthest_pair(cloud, np.flatnonzero(unseeded & (size > 0)))[0][:size]
        unseeded[pair] = False
        seeds.append(pair)

    (_, test, validation), _ = spread_out(cloud, seeds, wanted, problem.bundles.sizes)
    proposal = np.full(len(cloud), CALIBRATION)
    proposal[test], proposal[validation] = TEST, VALIDATION
    return Choice(settle_proposal(problem, proposal, ~problem.forced))


METHOD = Method(
    choose, needs_inputs=True, seconds=lambda rows, rules: 1.5 * pair_seconds(rows, rules)
)
