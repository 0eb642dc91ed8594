"""Hold out rows at even steps along the sorted target, and keep its extremes in calibration."""

import numpy as np

from tagsift.splits.problem import Choice, Method, Problem
from tagsift.splits.ranking import rank_split


def choose(problem: Problem) -> Choice:
    return Choice(rank_split(problem, np.zeros(len(problem.rows), dtype=np.int64)))


METHOD = Method(choose, needs_target=True)
