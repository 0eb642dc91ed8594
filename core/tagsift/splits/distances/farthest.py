"""The two points that lie farthest apart."""

import numpy as np

from tagsift.arrays import FloatArray, IntArray
from tagsift.jit import kernel
from tagsift.splits.distances.cloud import Cloud, distance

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

    pair, widest = cloud.ids[:2], 0.0
    start, size = 0, FIRST_BLOCK
    while start < len(cloud) and 2 * radii[start] > widest:
        block = cloud[start : start + size]
        partners = cloud[start : int(np.count_nonzero(radii > widest - radii[start]))]
        for tile in partners.tiles(len(block)):
            part = partners[tile]
            found, i, j = _farther(
                block.products(part),
                block.squares,
                block.heights,
                part.squares,
                part.heights,
                widest,
            )
            if found > widest and block.ids[i] != part.ids[j]:
                pair, widest = np.array([block.ids[i], part.ids[j]]), found
        start, size = start + size, min(2 * size, LARGEST_BLOCK)
    return np.sort(pair), widest


@kernel
def _farther(
    products: FloatArray,
    squares: FloatArray,
    heights: FloatArray,
    other_squares: FloatArray,
    other_heights: FloatArray,
    widest: float,
) -> tuple[float, int, int]:
    """The largest distance above `widest`, and where it is."""
    best_i = best_j = 0
    for i in range(len(products)):
        line, square, height = products[i], squares[i], heights[i]
        farther = 0  # counting vectorises, and keeping track of a maximum does not
        for j in range(len(line)):
            apart = distance(line[j], square + other_squares[j], height - other_heights[j])
            farther += apart > widest
        for j in range(len(line) if farther else 0):
            apart = distance(line[j], square + other_squares[j], height - other_heights[j])
            if apart > widest:
                widest, best_i, best_j = apart, i, j
    return widest, best_i, best_j
