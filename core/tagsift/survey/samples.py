"""The record on its regular time grid, as every stage sees it."""

from dataclasses import dataclass

from tagsift.arrays import FloatArray
from tagsift.tables.grid import Grid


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
