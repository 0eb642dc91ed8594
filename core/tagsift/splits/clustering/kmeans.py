"""scikit-learn's k-means, with labels in order of size."""

from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.cluster import KMeans

from tagsift.arrays import FloatArray, IntArray


@dataclass(frozen=True)
class Fit:
    labels: IntArray
    centres: FloatArray
    inertia: float


def kmeans(points: FloatArray, k: int, starts: int, seed: int) -> Fit:
    return _fit(KMeans(k, n_init=starts, random_state=seed), points)


def kmeans_from(points: FloatArray, centres: FloatArray, steps: int) -> Fit:
    return _fit(KMeans(len(centres), init=centres, n_init=1, max_iter=steps), points)


def _fit(model: KMeans, points: FloatArray) -> Fit:
    with config_context(assume_finite=True, skip_parameter_validation=True):
        model.fit(points)
    found, first_rows, sizes = np.unique(model.labels_, return_index=True, return_counts=True)
    order = found[np.lexsort((first_rows, -sizes))]
    renamed = np.zeros(model.n_clusters, dtype=np.int64)
    renamed[order] = np.arange(len(order))
    return Fit(renamed[model.labels_], model.cluster_centers_[order], float(model.inertia_))
