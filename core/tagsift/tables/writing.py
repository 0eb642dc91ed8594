"""Columns as a file to download."""

import io
from collections.abc import Container, Mapping
from typing import Any, Literal

import polars as pl
from numpy.typing import NDArray

from tagsift.tables.clock import TIME, in_zone, iso_series
from tagsift.tables.table import Table

FileFormat = Literal["csv", "parquet"]
MEDIA_TYPES = {"csv": "text/csv; charset=utf-8", "parquet": "application/vnd.apache.parquet"}
Columns = Mapping[str, NDArray[Any]]
# A spreadsheet runs a cell that starts like this as a formula, unless an apostrophe leads it.
FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"


def table_columns(table: Table) -> dict[str, NDArray[Any]]:
    """The times, numbers and texts of a table, ready to write or to add to."""
    columns: dict[str, NDArray[Any]] = {**table.numbers, **table.texts}
    if table.times is None:
        return columns
    return {unused_name(table.time_column or "time", columns): table.times, **columns}


def unused_name(name: str, taken: Container[str]) -> str:
    """`name`, or else `name_2`, `name_3` and so on."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def file_bytes(columns: Columns, file_format: FileFormat, time_zone: str | None = None) -> bytes:
    """NaN and None are written as missing. Times are in UTC if `time_zone` is given."""
    return (csv_bytes if file_format == "csv" else parquet_bytes)(columns, time_zone)


def csv_bytes(columns: Columns, time_zone: str | None = None) -> bytes:
    """CSV in which no name or text can run as a spreadsheet formula."""
    cells = []
    for index, values in enumerate(columns.values()):
        if values.dtype.kind == "M":
            column = iso_series(values.astype(TIME), time_zone)
        else:
            column = _series(values)
            column = _as_plain_text(column) if column.dtype == pl.String else column
        cells.append(column.alias(str(index)))
    names = _as_plain_text(pl.Series(list(columns), dtype=pl.String))
    buffer = io.BytesIO()
    # Without the byte order mark, Excel garbles names such as "°C".
    marked = not "".join(columns).isascii()
    names.to_frame().transpose().write_csv(buffer, include_header=False, include_bom=marked)
    pl.DataFrame(cells).write_csv(buffer, include_header=False)
    return buffer.getvalue()


def parquet_bytes(columns: Columns, time_zone: str | None = None) -> bytes:
    frame = {name: _series(values) for name, values in columns.items()}
    for name, column in frame.items():
        if time_zone is not None and column.dtype == pl.Datetime:
            frame[name] = in_zone(column.to_numpy(), time_zone)
    buffer = io.BytesIO()
    pl.DataFrame(frame).write_parquet(buffer)
    return buffer.getvalue()


def _series(values: NDArray[Any]) -> pl.Series:
    if values.dtype.kind in "OUT":
        return pl.Series(values.tolist(), dtype=pl.String)
    return pl.Series(values.astype(TIME) if values.dtype.kind == "M" else values, nan_to_null=True)


def _as_plain_text(texts: pl.Series) -> pl.Series:
    return texts.str.replace(FORMULA_START, "'${1}")
