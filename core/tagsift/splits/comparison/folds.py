"""Folds that no split method has a say in."""

from dataclasses import dataclass

import numpy as np

from tagsift.arrays import IntArray
from tagsift.splits.bundles import bundle_rows
from tagsift.splits.rows import Rows

FOLDS = 5
STRETCHES = 20


@dataclass(frozen=True)
class Folds:
    """Deals out parts that stay whole: identical rows, groups, or stretches of alike rows."""

    part_of_row: IntArray
    seed: int

    @staticmethod
    def of(rows: Rows, in_stretches: bool, seed: int) -> "Folds":
        if not in_stretches:
            return Folds(bundle_rows(len(rows), rows.values, rows.groups).of_row, seed)
        order, stretch = rows.time_order(), np.zeros(len(rows), dtype=np.int64)
        stretch[order] = np.arange(len(order)) * STRETCHES // len(order)
        groups = bundle_rows(len(rows), None, rows.groups)
        return Folds(stretch[groups.first_rows][groups.of_row], seed)

    def deal(self, rows: IntArray, count: int = FOLDS) -> list[tuple[IntArray, IntArray]]:
        """`count` divisions of `rows` into the rest and a fold, dealt anew after each full round.

        Empty if the rows are all of one part.
        """
        parts, part_of_row = np.unique(self.part_of_row[rows], return_inverse=True)
        folds = min(FOLDS, len(parts))
        random = np.random.default_rng(self.seed)
        divisions: list[tuple[IntArray, IntArray]] = []
        while folds > 1 and len(divisions) < count:
            fold = (random.permutation(len(parts)) % folds)[part_of_row]
            divisions += [(rows[fold != each], rows[fold == each]) for each in range(folds)]
        return divisions[:count]
