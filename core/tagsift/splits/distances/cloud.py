"""Points whose distances come from dot products, so that BLAS does the arithmetic."""

from dataclasses import dataclass, replace

import numpy as np

from tagsift.arrays import FloatArray, IntArray
from tagsift.jit import kernel
from tagsift.splits.options import ClusterOptions
from tagsift.splits.rows import Rows
from tagsift.splits.scaling import axis_count

# A few rows of many columns, such as spectra, keep all their products: at most 32 MB.
MOST_ROWS_KEPT = 2000
FEWEST_AXES_KEPT = 64
TILE_VALUES = 100_000  # of a block of products, which then stays in the cache


@dataclass(frozen=True)
class Cloud:
    """The distance of two points is the Euclidean one plus the difference of their heights."""

    ids: IntArray
    vectors: FloatArray
    squares: FloatArray
    heights: FloatArray
    all_products: FloatArray | None
    """Where present, it is indexed by `ids`, and `vectors` has no columns."""

    @staticmethod
    def of(points: FloatArray) -> "Cloud":
        count, axes = points.shape
        ids, heights = np.arange(count), np.zeros(count)
        squares = np.einsum("ij,ij->i", points, points)
        if count <= MOST_ROWS_KEPT and axes >= FEWEST_AXES_KEPT:
            return Cloud(ids, np.empty((count, 0)), squares, heights, points @ points.T)
        return Cloud(ids, points, squares, heights, None)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, which: IntArray | slice) -> "Cloud":
        parts = self.ids[which], self.vectors[which], self.squares[which], self.heights[which]
        return Cloud(*parts, self.all_products)

    def with_heights(self, heights: FloatArray) -> "Cloud":
        return replace(self, heights=heights)

    def products(self, other: "Cloud") -> FloatArray:
        if self.all_products is not None:
            return _look_up(self.all_products, self.ids, other.ids)
        if other is self:  # NumPy would take a symmetric routine that is slower at this size
            return self.vectors @ self.vectors.T.copy()
        return self.vectors @ other.vectors.T

    def tiles(self, partners: int) -> list[slice]:
        """Parts of this cloud to multiply with that many other points at a time."""
        step = max(TILE_VALUES, 2000 * self.vectors.shape[1]) // max(partners, 1) + 1
        return [slice(start, start + step) for start in range(0, len(self), step)]


def pair_seconds(rows: Rows, options: ClusterOptions) -> float:
    """About how long one core takes to find the farthest pair and then order the rows."""
    axes = axis_count(rows, options)
    return len(rows) ** 2 * (0.6e-9 + 2.5e-11 * axes)


@kernel
def distance(product: float, squares: float, height_gap: float) -> float:
    """`squares` is the sum of the two points' squared lengths."""
    squared = squares - 2 * product
    return float(np.sqrt(squared if squared > 0 else 0.0)) + abs(height_gap)


@kernel
def _look_up(products: FloatArray, rows: IntArray, columns: IntArray) -> FloatArray:
    found = np.empty((len(rows), len(columns)))
    for i in range(len(rows)):
        line = products[rows[i]]
        for j in range(len(columns)):
            found[i, j] = line[np.uint64(columns[j])]
    return found
