"""Whatever a notebook holds, as a table."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from tagsift.arrays import FloatArray, TextArray, TimeArray
from tagsift.errors import InputError
from tagsift.tables.clock import TIME
from tagsift.tables.inline import InlineTable
from tagsift.tables.table import Table


def as_table(data: Any) -> Table:
    """From a Table, a file's path, a pandas or Polars frame, a dict of arrays or a 2-D array."""
    if isinstance(data, Table):
        return data
    if isinstance(data, InlineTable):
        return data.to_table()
    if isinstance(data, str | os.PathLike):
        from tagsift.tables.reading import read_table

        return read_table(data).table
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if isinstance(data, pl.DataFrame):
        return _from_series(data.get_columns())
    if isinstance(data, Mapping):
        return _from_series([_series(str(name), values) for name, values in data.items()])
    if isinstance(data, np.ndarray) and data.ndim == 2:
        return _from_series([_series(f"x{i}", values) for i, values in enumerate(data.T)])
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        columns = [_series(str(name), values) for name, values in data.items()]
        if data.index.dtype.kind == "M":
            columns.insert(0, _series(str(data.index.name or "time"), data.index.to_series()))
        return _from_series(columns)
    raise InputError(
        f"data is a {type(data).__name__}; give a path, a data frame or a dict of arrays."
    )


def _series(name: str, values: Any) -> pl.Series:
    if isinstance(values, pl.Series):
        return values.alias(name)
    if hasattr(values, "iloc"):
        return _from_pandas(name, values)
    array = np.asarray(values)
    if array.ndim != 1:
        raise InputError(f"Column {name!r} has {array.ndim} dimensions instead of one.")
    if array.dtype.kind == "M":
        return pl.Series(name, array.astype(TIME))
    if array.dtype.kind in "fiub":
        return pl.Series(name, array.astype(np.float64, copy=False))
    cells = [None if cell != cell else cell for cell in array.tolist()]
    return pl.Series(name, cells, strict=False)


def _from_pandas(name: str, values: Any) -> pl.Series:
    """Through NumPy, as Polars would need PyArrow for it."""
    if zone := getattr(values.dtype, "tz", None):
        utc = _series(name, values.dt.tz_convert(None).to_numpy()).dt.replace_time_zone("UTC")
        return utc.dt.convert_time_zone(getattr(zone, "key", None) or "UTC")
    if values.dtype.kind in "fiub":
        return _series(name, values.to_numpy(dtype=np.float64, na_value=np.nan))
    if values.dtype.kind == "M":
        return _series(name, values.to_numpy())
    return _series(name, values.to_numpy(dtype=object, na_value=None))


def _from_series(columns: list[pl.Series]) -> Table:
    if not columns or len(columns[0]) == 0:
        raise InputError("The data is empty.")
    numbers: dict[str, FloatArray] = {}
    texts: dict[str, TextArray] = {}
    times: TimeArray | None = None
    time_column = zone = None
    for column in columns:
        name, dtype = column.name, column.dtype
        if len(column) != len(columns[0]):
            raise InputError(
                f"Column {name!r} has {len(column)} rows and {columns[0].name!r} "
                f"has {len(columns[0])}."
            )
        if name in numbers or name in texts or name == time_column:
            raise InputError(f"The data has more than one column named {name!r}.")
        if times is None and dtype in (pl.Datetime, pl.Date):
            time_column, zone = name, getattr(dtype, "time_zone", None)
            times = column.to_numpy().astype(TIME)
        elif dtype.is_numeric() or dtype in (pl.Boolean, pl.Null):
            values = column.cast(pl.Float64).to_numpy()
            infinite = np.isinf(values)
            numbers[name] = np.where(infinite, np.nan, values) if infinite.any() else values
        else:
            texts[name] = np.array([v if v is None else str(v) for v in column], dtype=object)
    return Table(len(columns[0]), numbers, times, time_column, zone, texts)
