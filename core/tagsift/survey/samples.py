"""The record on its regular time grid, as every stage sees it."""

from dataclasses import dataclass

import numpy as np

from tagsift.arrays import FloatArray
from tagsift.survey.plan import Plan
from tagsift.survey.record import select_record
from tagsift.tables.grid import Grid
from tagsift.tables.gridding import grid_from_rules
from tagsift.tables.table import Table


@dataclass(frozen=True)
class Samples:
    grid: Grid
    input_names: list[str]
    inputs: FloatArray
    """Shape (inputs, samples), C order. Short gaps hold the last value; longer ones are NaN."""
    target_name: str
    target: FloatArray
    """Shape (samples,). NaN where there is no value; never filled."""
    development: int
    """The samples before this one are for development, and the rest is the test part."""
    units: dict[str, str]


def load_samples(table: Table, plan: Plan, target_table: Table | None = None) -> Samples:
    settings = plan.settings
    record = select_record(table, settings, target_table)
    process = record.process
    grid = grid_from_rules(process.table, plan.grid, process.keep, within=process.within)
    inputs = np.empty((len(settings.inputs), grid.sample_count))
    for row, name in zip(inputs, settings.inputs, strict=True):
        row[:] = record.input_on(grid, name)
    units = {name: table.units[name] for name in settings.inputs if name in table.units}
    if record.target_unit:
        units[settings.target] = record.target_unit
    return Samples(
        grid=grid,
        input_names=settings.inputs,
        inputs=inputs,
        target_name=settings.target,
        target=record.target_on(grid),
        development=plan.development,
        units=units,
    )
