"""Times that are spread over columns for the year, month, day and so on."""

import re

import numpy as np
import polars as pl

from tagsift.tables.files.cells import Cells
from tagsift.tables.files.layout import Heading
from tagsift.tables.files.options import ReadOptions
from tagsift.tables.files.values import numbers_in

PART_NAMES = ("year|yr|yyyy", "month|mo", "day|dd", "hour|hr|hh", "minute|min", "second|sec")
FEWEST_PARTS = 3


def with_date_parts_joined(columns: list[Cells], options: ReadOptions) -> list[Cells]:
    """The columns with one of written times in place of its parts, if nearly all make dates."""
    if options.ignore_times or options.time_column:
        return columns
    free = [c for c in columns if c.name not in (*options.number_columns, *options.text_columns)]
    parts: list[Cells] = []
    for names in PART_NAMES:
        part = next((cells for cells in free if re.fullmatch(names, cells.name, re.I)), None)
        if part is None:
            break
        parts.append(part)
    if len(parts) < FEWEST_PARTS:
        return columns
    values = [numbers_in(part) for part in parts]
    year, month, day = values[:FEWEST_PARTS]
    is_date = (
        (year >= 1900) & (year < 2200) & np.isin(month, range(1, 13)) & (day >= 1) & (day <= 31)
    )
    if is_date.mean() < 0.9:
        return columns
    values += [np.zeros(len(year))] * (len(PART_NAMES) - len(values))
    digits = pl.DataFrame(values, nan_to_null=True).select(
        pl.all().cast(pl.String).str.strip_suffix(".0").str.replace(r"^(\d)(\.|$)", "0${1}${2}")
    )
    texts = digits.select(pl.format("{}-{}-{} {}:{}:{}", *digits.columns)).to_series()
    rows = np.flatnonzero(texts.is_not_null().to_numpy())
    times = Cells(Heading("time"), len(texts), rows=rows, texts=texts.drop_nulls())
    return [times, *(cells for cells in columns if not any(cells is part for part in parts))]
