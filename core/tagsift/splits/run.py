"""The library's way in. `data` is a path, a pandas or Polars frame, a dict of arrays or a Table."""

from typing import Any

from tagsift.errors import InputError
from tagsift.schema import checked
from tagsift.splits.clustering.clusters import describe_clusters
from tagsift.splits.divide import split_rows
from tagsift.splits.options import ClusterOptions, ComparisonOptions, SplitOptions
from tagsift.splits.plot import plot_points
from tagsift.splits.results import Clustering, Comparison, Split
from tagsift.splits.rows import usable_rows
from tagsift.tables.convert import as_table
from tagsift.tables.table import Table


def split(data: Any, target: str | None = None, **options: Any) -> Split:
    """Divide the rows into calibration, validation and test sets. See `SplitOptions`."""
    return split_table(as_table(data), checked(SplitOptions, {"target": target, **options}))


def cluster(data: Any, **options: Any) -> Clustering:
    """Cluster the rows by k-means on their inputs. See `ClusterOptions`."""
    return cluster_table(as_table(data), checked(ClusterOptions, options))


def compare_splits(data: Any, target: str, **options: Any) -> Comparison:
    """Fit a model on each method's split, and recommend a method. See `ComparisonOptions`."""
    return compare_table(as_table(data), checked(ComparisonOptions, {"target": target, **options}))


def split_table(table: Table, options: SplitOptions) -> Split:
    rows, notes = usable_rows(table, options)
    return split_rows(rows, options, notes)


def cluster_table(table: Table, options: ClusterOptions) -> Clustering:
    from tagsift.splits.clustering.search import find_clusters  # imports scikit-learn

    rows, notes = usable_rows(table, options)
    clusters = find_clusters(rows, options)
    if clusters is None:
        raise InputError("inputs: there is nothing to cluster, as no input varies.")
    return describe_clusters(
        clusters, rows, notes, plot_points(rows, options, clusters.labels, None)
    )


def compare_table(table: Table, options: ComparisonOptions) -> Comparison:
    from tagsift.splits.comparison.compare import compare_rows  # imports scikit-learn

    rows, notes = usable_rows(table, options)
    return compare_rows(rows, options, notes)
