"""Rows that must stay in one set: identical rows, and the rows of a group."""

from dataclasses import dataclass

import numpy as np

from tagsift.arrays import BoolArray, FloatArray, IntArray
from tagsift.jit import exact_kernel

MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Bundles:
    """Numbered in the order of their first rows. Most often each row is a bundle of its own."""

    of_row: IntArray
    first_rows: IntArray
    sizes: IntArray

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def are_single_rows(self) -> bool:
        return len(self.sizes) == len(self.of_row)

    def holding(self, rows: BoolArray | IntArray) -> BoolArray:
        """Whether each bundle holds any of these rows."""
        found = np.zeros(len(self), dtype=bool)
        found[self.of_row[rows]] = True
        return found

    def mean(self, values: FloatArray) -> FloatArray:
        """Each bundle's mean along the first axis; that of identical rows is exact."""
        if self.are_single_rows:
            return values
        means = values[self.first_rows]
        later = np.flatnonzero(self.first_rows[self.of_row] != np.arange(len(values)))
        owners = self.of_row[later]
        np.add.at(means, owners, ((values[later] - means[owners]).T / self.sizes[owners]).T)
        return means


def bundle_rows(row_count: int, values: FloatArray | None, groups: IntArray | None) -> Bundles:
    """Join the rows that are identical in `values`, shape (columns, rows), or share a group."""
    every = np.arange(row_count)
    first = every if values is None else first_identical(values)
    if groups is not None:
        first = _join_groups(first, groups)
    is_first = first == every
    of_row = (np.cumsum(is_first) - 1)[first]
    return Bundles(of_row, np.flatnonzero(is_first), np.bincount(of_row))


def first_identical(values: FloatArray) -> IntArray:
    """For each row of shape (columns, rows), the first row with the same values."""
    return _first_identical(values, values.view(np.uint64))


@exact_kernel
def _first_identical(values: FloatArray, bits: IntArray) -> IntArray:
    columns, rows = values.shape
    hashes = np.zeros(rows, np.uint64)
    for column in range(columns):
        for row in range(rows):
            word = bits[column, row] if values[column, row] != 0 else np.uint64(0)  # -0 is 0
            mixed = hashes[row] ^ word
            hashes[row] = (mixed ^ (mixed >> np.uint64(32))) * MIXER

    slots = np.full(2 * rows + 1, -1)
    first = np.arange(rows)
    for row in range(rows):
        slot = np.int64((hashes[row] >> np.uint64(24)) % np.uint64(len(slots)))
        while slots[slot] >= 0:
            other = slots[slot]
            if hashes[other] == hashes[row] and _same_row(values, row, other):
                first[row] = other
                break
            slot = (slot + 1) % len(slots)
        else:
            slots[slot] = row
    return first


@exact_kernel
def _same_row(values: FloatArray, row: int, other: int) -> bool:
    column = 0
    while column < len(values) and values[column, row] == values[column, other]:
        column += 1
    return column == len(values)


def _join_groups(first: IntArray, groups: IntArray) -> IntArray:
    """The first row that each row is tied to. Identical rows can chain several groups."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows, grouped = len(first), np.flatnonzero(groups >= 0)
    starts = np.concatenate([np.arange(rows), grouped])
    ends = np.concatenate([first, rows + groups[grouped]])
    nodes = rows + int(groups.max()) + 1
    ties = coo_array((np.ones(len(starts)), (starts, ends)), shape=(nodes, nodes))
    labels = connected_components(ties, directed=False)[1][:rows]
    _, first_rows, of_row = np.unique(labels, return_index=True, return_inverse=True)
    return first_rows[of_row]
