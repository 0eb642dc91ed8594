"""Read a file as a table."""

import os
from dataclasses import dataclass

import polars as pl

from tagsift.tables.convert import as_table
from tagsift.tables.table import Table


@dataclass(frozen=True)
class Reading:
    table: Table


def read_table(path: str | os.PathLike[str]) -> Reading:
    frame = pl.read_csv(os.fspath(path), try_parse_dates=True, infer_schema_length=None)
    return Reading(as_table(frame))
