"""Silhouettes of many clusterings from one pass over the distances."""

import numpy as np

from tagsift.arrays import FloatArray, IntArray
from tagsift.jit import kernel
from tagsift.splits.clustering.cores import on_cores
from tagsift.splits.distances.cloud import Cloud, distance

BLOCK = 128
ROUNDING = 1e-14  # of the squared lengths: a smaller squared distance is that of identical rows


def silhouettes(points: FloatArray, labelings: list[IntArray]) -> FloatArray:
    """Shape (labelings, points): (b − a) / max(a, b), and 0 in a cluster of one.

    a is the mean distance to the rest of a point's cluster, and b that to the nearest other.
    """
    # Sorted, the points that share all their labels follow one another, and are added as one.
    order = np.lexsort(labelings[::-1])
    starts = np.cumsum([0, *(labels.max() + 1 for labels in labelings)])
    slots = np.column_stack(labelings)[order] + starts[:-1]
    ends_run = np.append((slots[1:] != slots[:-1]).any(axis=1), True)
    sizes = np.bincount(slots.ravel())
    cloud = Cloud.of(points[order])

    def of_block(start: int) -> FloatArray:
        block = cloud[start : start + BLOCK]
        sums, run = np.zeros((len(sizes), len(block))), np.zeros(len(block))
        for tile in cloud.tiles(len(block)):
            part = cloud[tile]
            products = part.products(block)
            _add(sums, run, products, part.squares, block.squares, slots[tile], ends_run[tile])
        return _from_sums(sums, sizes, starts, slots[start : start + BLOCK])

    found = np.empty((len(labelings), len(points)))
    blocks = on_cores(of_block, range(0, len(points), BLOCK), values=BLOCK * len(points) // 10)
    found[:, order] = np.hstack(blocks)
    return found


@kernel
def _add(
    sums: FloatArray,
    run: FloatArray,
    products: FloatArray,
    squares: FloatArray,
    block_squares: FloatArray,
    slots: IntArray,
    ends_run: IntArray,
) -> None:
    """Add each point's distances from the block to the sums of the clusters that it is in."""
    for point in range(len(products)):
        line, square = products[point], squares[point]
        for lane in range(len(run)):
            both = square + block_squares[lane]
            apart = distance(line[lane], both, 0.0)
            run[lane] += apart if apart * apart > ROUNDING * both else 0.0
        if ends_run[point]:
            for slot in slots[point]:
                cluster_sums = sums[slot]
                for lane in range(len(run)):
                    cluster_sums[lane] += run[lane]
            run[:] = 0


@kernel
def _from_sums(sums: FloatArray, sizes: IntArray, starts: IntArray, slots: IntArray) -> FloatArray:
    found = np.zeros((slots.shape[1], len(slots)))
    for lane in range(len(slots)):
        for labeling in range(slots.shape[1]):
            own = slots[lane, labeling]
            within, nearest = sums[own, lane] / max(sizes[own] - 1, 1), np.inf
            for other in range(starts[labeling], starts[labeling + 1]):
                if other != own and sizes[other]:
                    nearest = min(nearest, sums[other, lane] / sizes[other])
            if sizes[own] > 1 and 0 < max(within, nearest) < np.inf:
                found[labeling, lane] = (nearest - within) / max(within, nearest)
    return found
