"""Clusters as arrays, and as the caller gets them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagsift.arrays import FloatArray, IntArray
from tagsift.splits.results import Clustering, PlotPoints, ScanPoint
from tagsift.splits.rows import Rows


@dataclass(frozen=True)
class Clusters:
    labels: IntArray
    """One per usable row. Label 0 is the largest cluster."""
    sample: IntArray
    """The rows that have a silhouette: all, unless there are very many."""
    silhouettes: FloatArray
    has_structure: bool
    scan: list[ScanPoint]
    notes: list[str]


def describe_clusters(
    clusters: Clusters, rows: Rows, notes: list[str], points: PlotPoints | None = None
) -> Clustering:
    sizes = np.bincount(clusters.labels)
    sums = np.column_stack([np.bincount(clusters.labels, column) for column in rows.inputs])
    return Clustering(
        k=len(sizes),
        inputs=rows.input_names,
        labels=_per_table_row(clusters.labels, rows.numbers, rows.table_rows),
        centers=(sums / sizes[:, None]).tolist(),
        sizes=sizes.tolist(),
        silhouette=float(clusters.silhouettes.mean()),
        silhouettes=_per_table_row(
            clusters.silhouettes, rows.numbers[clusters.sample], rows.table_rows
        ),
        has_structure=clusters.has_structure,
        scan=clusters.scan,
        points=points,
        notes=[*notes, *clusters.notes],
    )


def _per_table_row(values: NDArray[Any], numbers: IntArray, table_rows: int) -> list[Any]:
    cells = np.full(table_rows, None)
    cells[numbers] = values
    return list(cells)
