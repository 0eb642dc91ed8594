"""Files that are too large, or small and would grow into something huge."""

import gzip
import io
import json

import polars as pl
import pytest
import xlsxwriter

from tagsift.errors import LimitError
from tagsift.tables.reading import ReadLimits
from tests.tables.reading import read, workbook

TABLE = "a,b\n" + "1,2\n" * 100


def limit_of(content, **limits):
    with pytest.raises(LimitError) as caught:
        read(content, ReadLimits(**limits))
    return str(caught.value)


def parquet(frame):
    buffer = io.BytesIO()
    frame.write_parquet(buffer)
    return buffer.getvalue()


def test_the_default_limits_are_as_promised():
    limits = ReadLimits()
    assert min(limits.max_bytes, limits.max_json_bytes) >= 10**9
    assert limits.max_rows >= 5_000_000
    assert limits.max_columns >= 5000


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        gzip.compress(TABLE.encode()),
        json.dumps([{"a": 1, "b": 2}] * 100),
        parquet(pl.DataFrame({"a": [1] * 100, "b": 2})),
        workbook(data=[["a", "b"]] + [[1, 2]] * 100),
    ],
    ids=["csv", "gzip", "json", "parquet", "xlsx"],
)
def test_each_limit_holds_exactly_in_each_container(content):
    assert (
        read(content, ReadLimits(max_rows=100, max_columns=2, max_cells=200)).table.row_count == 100
    )
    assert "99 rows" in limit_of(content, max_rows=99)
    assert "1 columns" in limit_of(content, max_columns=1)
    assert "199 cells" in limit_of(content, max_cells=199)
    assert "300 bytes" in limit_of(content, max_bytes=300)


def test_five_thousand_columns():
    text = ";".join(f"t{i}" for i in range(5000)) + ("\n" + ";".join(["1,5"] * 5000)) * 3
    assert len(read(text).table.numbers) == 5000


def test_a_gzip_file_that_unpacks_a_thousandfold():
    assert "unpacks" in limit_of(gzip.compress(b"0" * 2**20) * 100)


def test_an_endless_line():
    assert "line" in limit_of("x" * 5 * 2**20)


def test_many_columns_over_many_short_rows():
    header = ",".join(f"t{i}" for i in range(2000))
    assert "empty" in limit_of(header + ("\n1" + ",1" * 1999) * 600 + "\n1" * 100_000)


def test_records_that_each_have_their_own_key():
    assert "empty" in limit_of(json.dumps([{f"t{i % 9000}": 1} for i in range(20_000)]))


def test_many_tags_that_share_no_time():
    rows = [f"t{i % 2000},2024-01-15 10:00:00.{i:06},1" for i in range(30_000)]
    text = "\n".join(["tag,time,value", *rows])
    assert "align_seconds" in limit_of(text)
    assert read(text, align_seconds=0.01).table.row_count == 4


def test_a_workbook_with_one_far_cell():
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 1, 2])
        sheet.write(1_000_000, 16_000, 3)
    assert "far from the data" in limit_of(buffer.getvalue())


def test_a_long_text_that_is_stored_once_and_used_often():
    text = "x" * 30_000
    assert "unpacks" in limit_of(workbook(data=[["a", "b"]] + [[1, text]] * 5000))
    frame = pl.select(a=pl.repeat(1, 20_000), b=pl.lit(text, pl.Enum([text])))
    assert "unpacks" in limit_of(parquet(frame))
