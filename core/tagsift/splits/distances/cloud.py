"""Points whose distances are screened by BLAS in single precision, and measured in double.

Nearly every pair is plainly too near or too far to matter, and a rough dot product shows that. The
few others are measured from their differences, so no choice depends on the rounding of BLAS.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tagsift.arrays import FloatArray, IntArray
from tagsift.jit import kernel
from tagsift.splits.options import ClusterOptions
from tagsift.splits.rows import Rows
from tagsift.splits.scaling import axis_count

Singles = NDArray[np.float32]
Marks = tuple[IntArray, FloatArray, FloatArray]
"""Ids, squared lengths and heights: what a kernel needs of a cloud."""

# A few rows of many columns, such as spectra, keep all their products: at most 16 MB.
MOST_ROWS_KEPT = 2000
FEWEST_AXES_KEPT = 64
TILE_VALUES = 150_000  # of a block of products, which then stays in the cache
SINGLE_ROUNDING = 1.2e-7


@dataclass(frozen=True)
class Cloud:
    """The distance of two points is the Euclidean one plus the difference of their heights."""

    ids: IntArray
    squares: FloatArray
    heights: FloatArray
    singles: Singles
    all_points: FloatArray
    """Indexed by id."""
    all_products: Singles | None
    """Indexed by id. Where it is present, `singles` has no columns."""

    @staticmethod
    def of(points: FloatArray) -> "Cloud":
        count, axes = points.shape
        singles, products = points.astype(np.float32), None
        if count <= MOST_ROWS_KEPT and axes >= FEWEST_AXES_KEPT:
            singles, products = singles[:, :0], singles @ singles.T
        squares = np.einsum("ij,ij->i", points, points)
        return Cloud(np.arange(count), squares, np.zeros(count), singles, points, products)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, which: IntArray | slice) -> "Cloud":
        parts = self.ids[which], self.squares[which], self.heights[which], self.singles[which]
        return Cloud(*parts, self.all_points, self.all_products)

    @property
    def marks(self) -> Marks:
        return self.ids, self.squares, self.heights

    def with_heights(self, heights: FloatArray) -> "Cloud":
        return replace(self, heights=heights)

    def products(self, other: "Cloud") -> Singles:
        if self.all_products is not None:
            return _look_up(self.all_products, self.ids, other.ids)
        if other is self:  # NumPy would take a symmetric routine that is slower at this size
            return np.asarray(self.singles @ self.singles.copy().T)
        return np.asarray(self.singles @ other.singles.T)

    def tiles(self, partners: int) -> list[slice]:
        """Parts of this cloud to multiply with that many other points at a time."""
        step = max(TILE_VALUES, 1000 * self.singles.shape[1]) // max(partners, 1) + 1
        return [slice(start, start + step) for start in range(0, len(self), step)]


def pair_seconds(rows: Rows, options: ClusterOptions) -> float:
    """About how long one core takes to find the farthest pair and then order the rows."""
    return len(rows) ** 2 * (0.3e-9 + 2e-11 * axis_count(rows, options))


@kernel
def doubt(points: FloatArray) -> float:
    """How wrong a screened squared distance may be, as a share of the two squared lengths."""
    return float(SINGLE_ROUNDING * (4 + np.sqrt(points.shape[1])))


@kernel
def excess(product: np.float32, squares: float, height_gap: float, bound: float) -> float:
    """Has the sign of a pair's distance minus `bound`, and needs no square root."""
    room = bound - abs(height_gap)
    return squares - 2 * float(product) - room * abs(room)


@kernel
def distance(point: FloatArray, other: FloatArray, height_gap: float) -> float:
    total = 0.0
    for axis in range(len(point)):
        total += (point[axis] - other[axis]) ** 2
    return float(np.sqrt(total)) + abs(height_gap)


@kernel
def _look_up(products: Singles, rows: IntArray, columns: IntArray) -> Singles:
    found = np.empty((len(rows), len(columns)), np.float32)
    for i in range(len(rows)):
        line = products[rows[i]]
        for j in range(len(columns)):
            found[i, j] = line[np.uint64(columns[j])]
    return found
