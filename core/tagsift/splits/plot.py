"""Two coordinates a row, to draw clusters and sets."""

import numpy as np

from tagsift.arrays import FloatArray, IntArray
from tagsift.splits.options import ClusterOptions
from tagsift.splits.results import PlotPoints
from tagsift.splits.rows import Rows
from tagsift.splits.scaling import principal_components, scaled_points
from tagsift.splits.summary import SET_NAMES

MOST_PLOTTED_VALUES = 5_000_000


def plot_points(
    rows: Rows, options: ClusterOptions, labels: IntArray | None, sets: IntArray | None
) -> PlotPoints | None:
    if options.plot_points == 0:
        return None
    count = min(options.plot_points, MOST_PLOTTED_VALUES // len(rows.values))
    shown = np.random.default_rng(0).permutation(len(rows)) < count
    rows = rows.where(shown)
    (x_label, x), (y_label, y) = _axes(rows, options)
    return PlotPoints(
        x_label=x_label,
        y_label=y_label,
        rows=rows.numbers.tolist(),
        x=x.tolist(),
        y=y.tolist(),
        clusters=None if labels is None else labels[shown].tolist(),
        sets=None if sets is None else [SET_NAMES[code] for code in sets[shown]],
    )


def _axes(rows: Rows, options: ClusterOptions) -> list[tuple[str, FloatArray]]:
    if len(rows.input_names) > 2 and len(rows) > 1:
        # Those of the pca scaling have equal variances, and so no leading two.
        scaling = "none" if options.scaling == "none" else "standard"
        points, _ = scaled_points(rows.inputs, options.model_copy(update={"scaling": scaling}))
        scores, shares = principal_components(points)
        return [
            (f"Component {axis + 1} ({shares[axis]:.0%} of the variance)", scores[:, axis])
            for axis in range(2)
        ]
    names = [*rows.input_names, rows.target_name or ""]
    axes = list(zip(names, rows.values, strict=False))[:2]
    return axes if len(axes) == 2 else [("Row", rows.numbers.astype(float)), *axes]
