"""The two points that lie farthest apart."""

import numpy as np

from tagsift.arrays import FloatArray, IntArray
from tagsift.jit import kernel
from tagsift.splits.distances.cloud import Cloud, Marks, Singles, distance, doubt, excess

FIRST_BLOCK = 16
LARGEST_BLOCK = 256


def farthest_pair(cloud: Cloud, among: IntArray | None = None) -> tuple[IntArray, float]:
    """Their ids, lower first, and their distance. Fewer than two points are returned as they are.

    No two points are farther apart than the sum of their distances from the centre. So they are
    tried from the outermost in, and in few dimensions hardly any pair needs to be measured.
    """
    among = cloud.ids if among is None else among
    if len(among) < 2:
        return among, 0.0
    radii = (np.sqrt(cloud.squares) + np.abs(cloud.heights))[among]
    order = np.argsort(-radii, kind="stable")
    cloud, radii = cloud[among[order]], radii[order]

    pair, widest = cloud.ids[:2].copy(), 0.0
    start, size = 0, FIRST_BLOCK
    while start < len(cloud) and 2 * radii[start] > widest:
        block = cloud[start : start + size]
        partners = cloud[start : int(np.count_nonzero(radii > widest - radii[start]))]
        for tile in partners.tiles(len(block)):
            part = partners[tile]
            products = block.products(part)
            widest = _widen(pair, widest, products, cloud.all_points, block.marks, part.marks)
        start, size = start + size, min(2 * size, LARGEST_BLOCK)
    return np.sort(pair), widest


@kernel
def _widen(
    pair: IntArray, widest: float, products: Singles, points: FloatArray, block: Marks, part: Marks
) -> float:
    """Replace `pair` with any that is farther apart than `widest`, and return its distance."""
    ids, squares, heights = part
    most = 1 + doubt(points)
    for i in range(len(products)):
        line, own, square, height = products[i], block[0][i], block[1][i], block[2][i]
        suspects = 0  # counting vectorises, and keeping track of a maximum does not
        for j in range(len(line)):
            suspects += (
                excess(line[j], most * (square + squares[j]), height - heights[j], widest) > 0
            )
        for j in range(len(line) if suspects else 0):
            gap = height - heights[j]
            if excess(line[j], most * (square + squares[j]), gap, widest) > 0:
                apart = distance(points[own], points[ids[j]], gap)
                if apart > widest:
                    widest, pair[0], pair[1] = apart, own, ids[j]
    return widest
