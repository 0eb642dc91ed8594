"""From columns in their own units to points between which distances mean something."""

import numpy as np

from tagsift.arrays import FloatArray
from tagsift.errors import InputError
from tagsift.jit import exact_kernel, kernel
from tagsift.splits.options import ClusterOptions
from tagsift.splits.rows import Rows

# Z-scores are rounded to this many steps a unit. A change of unit moves only their last bits,
# but those would otherwise decide between equal distances.
STEPS = 2.0**34
ROUNDING_NOISE = 1e-15
EXPLAINED_VARIANCE = 0.99
MOST_COMPONENTS = 20
NO_VARIANCE = 1e-12


def scaled_points(inputs: FloatArray, options: ClusterOptions) -> tuple[FloatArray, float]:
    """Centred points, shape (rows, axes), and the length of their unit in the options' scale."""
    if options.scaling == "none":
        means, deviations = moments(inputs)
        unit = float(np.hypot.reduce(deviations) / np.sqrt(len(deviations) or 1)) or 1.0
        return _standardise(inputs, means, np.where(deviations > 0, unit, 0.0)), unit
    points = z_scores(inputs)
    if options.scaling == "standard":
        return points, 1.0
    scores, shares = principal_components(points)
    count = _component_count(shares, options.components)
    return z_scores(np.ascontiguousarray(scores[:, :count].T)), 1.0


def axis_count(rows: Rows, options: ClusterOptions) -> int:
    """At most how many coordinates a scaled point has."""
    if options.scaling == "pca":
        return min(options.components or MOST_COMPONENTS, len(rows.input_names))
    return len(rows.input_names)


def z_scores(columns: FloatArray) -> FloatArray:
    """Shape (columns, rows) to (rows, columns). A constant column becomes zeros."""
    return _standardise(columns, *moments(columns))


def principal_components(points: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Scores of centred points on their axes, largest first, and each one's share of variance."""
    wide = points.shape[1] > len(points)
    variances, vectors = np.linalg.eigh(points @ points.T if wide else points.T @ points)
    variances, vectors = np.maximum(variances[::-1], 0), vectors[:, ::-1]
    scores = vectors * np.sqrt(variances) if wide else points @ vectors
    return scores, variances / (variances.sum() or 1.0)


def _component_count(shares: FloatArray, asked: int | None) -> int:
    available = max(1, int((shares > NO_VARIANCE).sum()))
    if asked is None:
        enough = int(np.searchsorted(np.cumsum(shares), EXPLAINED_VARIANCE)) + 1
        return min(enough, available, MOST_COMPONENTS)
    if asked > available:
        raise InputError(f"components is {asked}, but the inputs have only {available}.")
    return asked


@kernel
def moments(columns: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Mean and population deviation of each of shape (columns, rows)."""
    means, deviations = np.empty(len(columns)), np.empty(len(columns))
    for position in range(len(columns)):
        column = columns[position]
        shift = spread = squares = 0.0
        for row in range(len(column)):
            step = column[row] - column[0]
            shift += step
            spread += abs(step)
        mean = column[0] + shift / len(column)
        spread /= len(column)
        means[position], deviations[position] = mean, 0.0
        if spread > max(ROUNDING_NOISE * abs(mean) / len(column), 1e-300):
            for row in range(len(column)):
                squares += ((column[row] - mean) / spread) ** 2
            deviation = spread * np.sqrt(squares / len(column))
            if deviation > ROUNDING_NOISE * abs(mean):
                deviations[position] = deviation
    return means, deviations


@exact_kernel
def _standardise(columns: FloatArray, means: FloatArray, scales: FloatArray) -> FloatArray:
    count, rows = columns.shape
    points = np.empty((rows, count))
    factors = np.zeros(count)
    for position in range(count):
        if scales[position] > 0:
            factors[position] = 1 / scales[position]
    for row in range(rows):
        for position in range(count):
            score = (columns[position, row] - means[position]) * factors[position]
            points[row, position] = np.rint(score * STEPS) / STEPS
    return points
