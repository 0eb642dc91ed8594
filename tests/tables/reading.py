"""Shorthand for the tests of reading."""

import io

import numpy as np
import pytest
import xlsxwriter

from tagsift.errors import TagsiftError
from tagsift.tables.clock import iso_times
from tagsift.tables.reading import ReadOptions, read_table


def read(content, limits=None, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_table(io.BytesIO(content), ReadOptions(**options), limits)


def refusal(content, limits=None, **options):
    with pytest.raises(TagsiftError) as caught:
        read(content, limits, **options)
    return str(caught.value)


def numbers(table):
    """Each number column as a list, with None for missing."""
    return {
        name: [None if np.isnan(value) else value for value in values.tolist()]
        for name, values in table.numbers.items()
    }


def times(table):
    return iso_times(table.times, table.time_zone)


def workbook(**sheets):
    buffer = io.BytesIO()
    options = {"in_memory": True, "default_date_format": "dd/mm/yyyy hh:mm:ss"}
    with xlsxwriter.Workbook(buffer, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return buffer.getvalue()
