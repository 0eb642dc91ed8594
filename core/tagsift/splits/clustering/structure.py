"""Whether clusters are real.

The silhouette alone cannot tell: one evenly spread input scores 0.62 when it is cut in two.
"""

import numpy as np

from tagsift.arrays import FloatArray
from tagsift.splits.clustering.cores import on_cores
from tagsift.splits.clustering.kmeans import kmeans
from tagsift.splits.clustering.silhouette import silhouettes
from tagsift.splits.scaling import principal_components

WEAK = 0.25
STRONG = 0.85
REFERENCE_ROWS = 300
MARGIN = 0.02
LUCK = 0.55  # times 1 / √rows: how far a few rows without clusters may score above the reference


def has_structure(points: FloatArray, k: int, silhouette: float) -> bool:
    """Whether the score beats that of points which evenly fill a box of the same variances."""
    if not WEAK < silhouette < STRONG:
        return silhouette >= STRONG
    random = np.random.default_rng(0)
    sketch = points[random.permutation(len(points))[:REFERENCE_ROWS]]
    _, shares = principal_components(sketch - sketch.mean(axis=0))
    even = random.random((max(REFERENCE_ROWS, 2 * k), len(shares))) * np.sqrt(shares)
    [fit] = on_cores(lambda seed: kmeans(even, k, 1, seed), [0], even.size)
    chance = silhouettes(even, [fit.labels]).mean()
    return bool(silhouette > chance + MARGIN + LUCK / np.sqrt(len(points)))
