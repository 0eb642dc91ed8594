"""A table to train any other kind of model on, with the verdict's delays applied."""

import numpy as np

from tagsift.arrays import FloatArray
from tagsift.errors import InputError
from tagsift.models.filters import delayed
from tagsift.survey.recommend.on_samples import stopped_samples
from tagsift.survey.samples import Samples
from tagsift.survey.verdict.findings import Findings
from tagsift.survey.verdict.usable import usable_target
from tagsift.tables.table import Table
from tagsift.tables.writing import unused_name


def training_set(samples: Samples, findings: Findings) -> Table:
    """One row for each usable measurement of the target, beside the inputs that caused it.

    Each input's column holds its value one delay earlier. `split` is `development` or `test`.
    """
    columns = delayed_columns(samples, findings)
    kept = np.flatnonzero(np.all([~np.isnan(column) for column in columns.values()], axis=0))

    numbers = {name: column[kept] for name, column in columns.items()}
    times = samples.grid.times()
    if times is None:
        numbers = {unused_name("sample", numbers): kept.astype(np.float64), **numbers}
    split = np.array(["development", "test"], dtype=object)[1 * (kept >= samples.development)]
    return Table(
        row_count=len(kept),
        numbers=numbers,
        times=None if times is None else times[kept],
        time_zone=samples.grid.time_zone,
        texts={unused_name("split", numbers): split},
        units={name: unit for name, unit in samples.units.items() if name in numbers},
    )


def delayed_columns(samples: Samples, findings: Findings) -> dict[str, FloatArray]:
    """The delayed drivers, then the target: one value for each sample, NaN where unusable."""
    if not findings.inputs:
        raise InputError("The survey found no input that drives the target.")
    stopped = stopped_samples(samples, findings)
    columns = {}
    for driver in findings.inputs:
        values = samples.inputs[samples.input_names.index(driver.name)]
        columns[driver.name] = delayed(np.where(stopped, np.nan, values), driver.delay)
        columns[driver.name][: driver.delay] = np.nan
    columns[samples.target_name] = usable_target(samples, findings)
    return columns
