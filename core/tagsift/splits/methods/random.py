"""Hold out rows at random."""

import numpy as np

from tagsift.splits.problem import Choice, Method, Problem
from tagsift.splits.settle import settle


def choose(problem: Problem) -> Choice:
    order = np.random.default_rng(problem.rules.seed).permutation(np.flatnonzero(~problem.forced))
    return Choice(settle(problem, order, order))


METHOD = Method(choose)
