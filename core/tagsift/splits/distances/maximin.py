"""Grow sets by the point that is farthest from all that a set has so far.

One point at a time, this reads every other point for each choice and is bound by memory. But a
point's distance to a set only ever falls. So the choices can be made among a shortlist of the
farthest points for as long as they beat the best point outside it, and the rest are then brought
up to date with one matrix product. The choices are the same.
"""

import numpy as np

from tagsift.arrays import FloatArray, IntArray
from tagsift.jit import kernel
from tagsift.splits.distances.cloud import Cloud, Marks, Singles, distance, doubt, excess

SHORTLIST_RANGE = (96, 384)
TAKEN = -1.0
RUN = 128  # points that are screened together
MOST_TAKEN_SHARE = 0.1  # of the pool, before it is copied without them


def spread_out(
    cloud: Cloud, seeds: list[IntArray], wanted: list[int], sizes: IntArray
) -> tuple[list[IntArray], IntArray]:
    """Let the sets choose in turn until each has its wanted number of rows.

    `sizes` gives the rows that each point stands for. Returns each set's points in the order
    chosen, seeds first, and the points left over, farthest from the first set first.
    """
    chosen = [[own] for own in seeds]
    missing = np.array([size - sizes[own].sum() for size, own in zip(wanted, seeds, strict=True)])
    pool, nearest = cloud, np.full((len(seeds), len(cloud)), np.inf)
    nearest[:, np.concatenate(seeds)] = TAKEN
    for own, distances in zip(seeds, nearest, strict=True):
        _approach(distances, pool, cloud[own])

    left, turn = len(cloud) - sum(map(len, seeds)), 0
    while left and (missing > 0).any():
        if left < (1 - MOST_TAKEN_SHARE) * len(pool):
            keep = np.flatnonzero(nearest[0] != TAKEN)
            pool, nearest = pool[keep], nearest.take(keep, axis=1)
        listed, floors = _shortlist(nearest, missing, left)
        short = pool[listed]
        picks, owners, turn = _take_turns(
            short.products(short),
            cloud.all_points,
            short.marks,
            nearest.take(listed, axis=1),
            floors,
            sizes[short.ids],
            missing,
            turn,
        )
        left -= len(picks)
        nearest[:, listed[picks]] = TAKEN
        for owner, distances in enumerate(nearest):
            gained = short[picks[owners == owner]]
            chosen[owner].append(gained.ids)
            _approach(distances, pool, gained)
    rest = pool.ids[np.argsort(-nearest[0], kind="stable")[:left]]
    return [np.concatenate(own) for own in chosen], rest


def _shortlist(nearest: FloatArray, missing: IntArray, left: int) -> tuple[IntArray, FloatArray]:
    """The farthest points from each unfilled set, and a distance that no other point exceeds."""
    length = min(max(left // 24, SHORTLIST_RANGE[0]), SHORTLIST_RANGE[1], left)
    floors = np.partition(nearest, -length, axis=1)[:, -length].copy()
    listed = np.zeros(nearest.shape[1], dtype=bool)
    for distances, floor in zip(nearest[missing > 0], floors[missing > 0], strict=True):
        listed |= distances > floor
        listed[np.flatnonzero(distances == floor)[:length]] = True
    return np.flatnonzero(listed), floors if length < left else np.zeros(len(floors))


def _approach(nearest: FloatArray, pool: Cloud, added: Cloud) -> None:
    """Lower each point's distance to a set that has gained the points `added`."""
    for start in range(0, len(added), SHORTLIST_RANGE[1]):
        new = added[start : start + SHORTLIST_RANGE[1]]
        for tile in pool.tiles(len(new)):
            part = pool[tile]
            _lower(nearest[tile], new.products(part), pool.all_points, new.marks, part.marks)


@kernel
def _lower(
    nearest: FloatArray, products: Singles, points: FloatArray, new: Marks, part: Marks
) -> None:
    for i in range(len(products)):
        _lower_by_one(nearest, products[i], points, new, i, part)


@kernel
def _lower_by_one(
    nearest: FloatArray, products: Singles, points: FloatArray, new: Marks, i: int, part: Marks
) -> None:
    ids, squares, heights = part
    own, square, height = new[0][i], new[1][i], new[2][i]
    least = 1 - doubt(points)
    for start in range(0, len(nearest), RUN):
        first, last = np.uint64(start), np.uint64(min(start + RUN, len(nearest)))
        suspects = 0
        for j in range(first, last):
            both = least * (square + squares[j])
            suspects += excess(products[j], both, height - heights[j], nearest[j]) < 0
        for j in range(first, last if suspects else first):
            gap = height - heights[j]
            if excess(products[j], least * (square + squares[j]), gap, nearest[j]) < 0:
                nearest[j] = min(nearest[j], distance(points[own], points[ids[j]], gap))


@kernel
def _take_turns(
    products: Singles,
    points: FloatArray,
    short: Marks,
    nearest: FloatArray,
    floors: FloatArray,
    sizes: IntArray,
    missing: IntArray,
    turn: int,
) -> tuple[IntArray, IntArray, int]:
    """Choices within a shortlist, their sets, and whose turn is next. Counts `missing` down."""
    sets, length = nearest.shape
    picks, owners = np.empty(length, np.int64), np.empty(length, np.int64)
    count = passes = 0
    while passes < sets:
        passes += 1
        if missing[turn] > 0:
            distances = nearest[turn]
            best, farthest = 0, TAKEN
            for j in range(length):
                if distances[j] > farthest:
                    best, farthest = j, distances[j]
            if farthest < floors[turn]:
                break
            _lower_by_one(distances, products[best], points, short, best, short)
            for each in range(sets):
                nearest[each, best] = TAKEN
            picks[count], owners[count] = best, turn
            missing[turn] -= sizes[best]
            count, passes = count + 1, 0
        turn = (turn + 1) % sets
    return picks[:count], owners[:count], turn
