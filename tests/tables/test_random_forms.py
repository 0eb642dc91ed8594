"""Random tables, written in random forms, read back as they were."""

import csv
import gzip
import io
from datetime import datetime, timedelta

import numpy as np
import pytest

from tests.tables.reading import numbers, read, times, workbook

NAMES = ["FI-101.PV", "Feed rate", "Température", "TI 7 [°C]", "pH", "level_2", "Druck (bar)", "x"]
STATUS = ["", "", "Bad Input", "I/O Timeout", "#N/A", "?", "NaN", "[-11059] No Good Data"]
PATTERNS = ["%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p", "%d-%b-%y %H:%M:%S"]
PATTERNS += ["%d.%m.%Y %H:%M:%S", "%b %d, %Y %H:%M:%S"]


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def random_table(rng):
    rows = pick(rng, [4, 12, 60, 700])
    start = datetime(2024, pick(rng, [1, 5, 10]), 13) + timedelta(seconds=int(rng.integers(10**6)))
    step = timedelta(seconds=pick(rng, [1, 60, 3600]))
    columns = {}
    for name in rng.permutation(NAMES)[: rng.integers(2, 6)].tolist():
        values = rng.normal(pick(rng, [0, 50, 12_000]), pick(rng, [0.01, 1, 3000]), rows)
        values = values.round(pick(rng, [0, 1, 2, 5, 10])).astype(object)
        values[1:][rng.random(rows - 1) < pick(rng, [0, 0.05, 0.3])] = None
        columns[name] = values.tolist()
    # One number that can be read in only one way, as real files have.
    next(iter(columns.values()))[0] = 0.5
    return [start + i * step for i in range(rows)], columns


def number_writer(rng):
    comma, grouped = rng.random(2) < (0.5, 0.25)

    def write(value):
        if value is None:
            return pick(rng, STATUS)
        text = f"{value:,}".removesuffix(".0") if grouped else repr(value)
        return text.translate(str.maketrans(",.", ".,")) if comma else text

    return write


def arranged(rng, stamps, cells):
    """The rows in the wide, long or paired shape."""
    shape, rows = pick(rng, ["wide", "wide", "long", "pairs"]), range(len(stamps))
    if shape == "long":
        body = [[name, stamps[i], column[i]] for name, column in cells.items() for i in rows]
        return [["Tag", "Timestamp", "Value"], *body]
    if shape == "pairs":
        body = [
            [cell for column in cells.values() for cell in (stamps[i], column[i])] for i in rows
        ]
        return [[cell for name in cells for cell in ("Time", name)], *body]
    units = [["", *(pick(rng, ["kg/h", "%", "bar"]) for _ in cells)]] * rng.integers(2)
    return [["Time", *cells], *units, *zip(stamps, *cells.values(), strict=True)]


def decorated(rng, rows):
    title = pick(
        rng, [[], [], [["Line 2 export"], []], [["# site", "North"], ["Created", "2025-01-20"], []]]
    )
    footer = pick(rng, [[], [], [[], ["End of report"]], [["Average", "12"]]])
    rows = [*title, *rows[:3], *[[]] * rng.integers(2), *rows[3:], *footer]
    left, right = [""] * (rng.random() < 0.15), [""] * pick(rng, [0, 0, 1, 3])
    width = max(map(len, rows)) * (rng.random() < 0.3)
    return [[*left, *row, *[""] * (width - len(row)), *right] for row in rows]


def as_text_file(rng, rows):
    text = io.StringIO()
    separator, line_end = pick(rng, ",;\t|"), pick(rng, ["\n", "\r\n", "\r"])
    quoting = pick(rng, [csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting).writerows(rows)
    content = text.getvalue().encode(pick(rng, ["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(content) if rng.random() < 0.1 else content


def written(rng, moments, columns):
    if rng.random() < 0.15:
        return workbook(data=decorated(rng, arranged(rng, moments, columns)))
    write, pattern = number_writer(rng), pick(rng, PATTERNS)
    cells = {name: [write(value) for value in values] for name, values in columns.items()}
    stamps = [moment.strftime(pattern) for moment in moments]
    return as_text_file(rng, decorated(rng, arranged(rng, stamps, cells)))


@pytest.mark.parametrize("seed", range(200))
def test_a_random_table_in_a_random_form_reads_back(seed):
    rng = np.random.default_rng(seed)
    moments, columns = random_table(rng)
    table = read(written(rng, moments, columns)).table
    assert numbers(table) == columns
    assert times(table) == [moment.isoformat() for moment in moments]
