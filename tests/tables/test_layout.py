"""Containers and layouts: each gives the table of the clean file."""

import gzip
import io
import json
from datetime import datetime

import polars as pl
import pytest
import xlwt

from tagsift.tables.files import source
from tests.tables.reading import numbers, read, refusal, times, workbook

T = ["2024-01-15T10:00:00", "2024-01-15T10:01:00", "2024-01-15T10:02:00"]
EXPECTED = {"flow": [1.5, 2.25, 3.0], "temp": [10.0, None, 30.5]}
BODY = f"{T[0]},1.5,10\n{T[1]},2.25,\n{T[2]},3,30.5\n"
CLEAN = "time,flow,temp\n" + BODY
LINES = CLEAN.splitlines()
ROWS = [[datetime.fromisoformat(t), a, b] for t, a, b in zip(T, *EXPECTED.values(), strict=True)]
HEADER = ["time", "flow", "temp"]
RECORDS = [dict(zip(HEADER, [t, *row[1:]], strict=True)) for t, row in zip(T, ROWS, strict=True)]


def xls():
    book, buffer = xlwt.Workbook(), io.BytesIO()
    sheet, dated = book.add_sheet("data"), xlwt.easyxf(num_format_str="DD/MM/YYYY hh:mm")
    for r, row in enumerate([HEADER, *ROWS]):
        for c, cell in enumerate(row):
            sheet.write(r, c, cell, *([dated] if isinstance(cell, datetime) else []))
    book.save(buffer)
    return buffer.getvalue()


def parquet(frame):
    buffer = io.BytesIO()
    frame.write_parquet(buffer)
    return buffer.getvalue()


FORMS = {
    "clean": CLEAN,
    "no last line end": CLEAN.rstrip(),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "end-of-file mark": CLEAN + "\x1a",
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "utf-8 mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in LINES),
    "quoted and padded": "".join('"' + line.replace(",", '", "') + '"\n' for line in LINES),
    "padded": CLEAN.replace(",", " , "),
    "title": "Plant 7, line 2\nExported 2024-02-01 by J\n\n" + CLEAN,
    "title padded with commas": "Report,,\nFrom,2024-01-15,\nInterval,60,\n,,\n" + CLEAN,
    "title that is a date": "2024-02-01\n" + CLEAN,
    "comments": "# a, b, c\n# more\n" + CLEAN.replace("10\n", "10\n# recalibrated, by J\n"),
    "commented header": "# " + CLEAN,
    "units": "time,flow,temp\n,m3/h,°C\n" + BODY,
    "descriptions": "time,flow,temp\n,Feed flow to the drum,Outlet temperature\n" + BODY,
    "ranges": "time,flow,temp\nMin,0,0\nMax,100,100\n" + BODY,
    "empty rows": "\n" + CLEAN.replace("10\n", "10\n\n,,\n") + ",,\n\n",
    "empty columns": "".join("," + line.replace(",", ",,") + ",\n" for line in LINES),
    "trailing separator in data": "time,flow,temp\n" + BODY.replace("\n", ",\n"),
    "trailing separator in header": "time,flow,temp,\n" + BODY,
    "short row": CLEAN.replace("2.25,", "2.25"),
    "footer": CLEAN + "\nAverage,2.25,20.25\nEnd of report, page 1, of 1, by J\n",
    "pasted together": CLEAN.replace("10\n", "10\ntime,flow,temp\n"),
    "header with another separator": "time flow temp\n" + BODY.replace(",", ";"),
    "aligned": "time                  flow   temp\n"
    "2024-01-15 10:00:00    1.5     10\n"
    "2024-01-15 10:01:00   2.25\n"
    "2024-01-15 10:02:00      3   30.5\n",
    "single blanks": "time flow temp\n" + BODY.replace("2.25,", "2.25,Bad Input").replace(",", " "),
    "xlsx": workbook(data=[HEADER, *ROWS]),
    "xlsx with a margin": workbook(
        data=[[], [None, "Title"], [], *([None, *r] for r in [HEADER, *ROWS])]
    ),
    "xlsx with a cover": workbook(cover=[["Report"]], data=[HEADER, *ROWS]),
    "xls": xls(),
    "parquet": parquet(pl.DataFrame(ROWS, schema=HEADER, orient="row")),
    "parquet of text": parquet(pl.read_csv(CLEAN.encode(), infer_schema=False)),
    "json": json.dumps(RECORDS, indent=1),
    "json lines": "\n".join(map(json.dumps, RECORDS)),
    "wrapped json": json.dumps({"count": 3, "items": RECORDS}),
    "json columns": json.dumps({"time": T, **EXPECTED}),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_table(form):
    table = read(FORMS[form]).table
    assert numbers(table) == EXPECTED
    assert (times(table), table.time_column, dict(table.texts)) == (T, "time", {})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_units_and_names_keep_their_characters(encoding):
    table = read(("Zeit;Größe;T\n;[m³/h];°C\n" + BODY.replace(",", ";")).encode(encoding)).table
    assert table.units == {"Größe": "m³/h", "T": "°C"}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding):
    text = "x,grade\n" + "1.5,A\n" * 60_000 + "2,Qualité supérieure\n"
    assert read(text.encode(encoding)).table.texts["grade"][-1] == "Qualité supérieure"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\n1\n2\n", {"x": [1, 2]}),
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("x\n1\n\n2\n", {"x": [1, None, 2]}),
        ("x,y\n1,2\n", {"x": [1], "y": [2]}),
        ("1,2\n3,4\n", {"column_1": [1, 3], "column_2": [2, 4]}),
        ("a,a, a ,a_2\n1,2,3,4\n", {"a": [1], "a_3": [2], "a_4": [3], "a_2": [4]}),
        ('"feed\nrate",y\n1,2\n', {"feed rate": [1], "y": [2]}),
        ("Run 5, day shift\nx,y\n1,2\n3,4\n", {"x": [1, 3], "y": [2, 4]}),
        ("A,V,m\n1,2,3\n", {"A": [1], "V": [2], "m": [3]}),
        ("x,y\nkg/h,bar\n1,2\n", {"x": [1], "y": [2]}),
        ("x,y\n1,2\n,\n3,4\n", {"x": [1, None, 3], "y": [2, None, 4]}),
        ("x,y\n1,2\n\n  \n3,4\n", {"x": [1, 3], "y": [2, 4]}),
        ("x,y\n?,?\n1,2\n3,4\n?,?\n", {"x": [None, 1, 3, None], "y": [None, 2, 4, None]}),
        ("g,x\nA,\nB,1\nC,2\nD,\n", {"x": [None, 1, 2, None]}),
        ("g,x\nA,1\nB,2\nEnd of report\n", {"x": [1, 2]}),
        ("id,x\n#1,1\n#2,2\n", {"x": [1, 2]}),
        ("x,y\nOops,2\n1,3\n3,4\n", {"x": [None, 1, 3], "y": [2, 3, 4]}),
        ("x,y\n1,2\n3,4\nTotal,6\nPrinted today\n", {"x": [1, 3], "y": [2, 4]}),
        ("x,y\n1,2\nx,y\n3,4\n", {"x": [1, 3], "y": [2, 4]}),
        ("x,y,dead\n1,2,\n3,4,\n", {"x": [1, 3], "y": [2, 4], "dead": [None, None]}),
        (
            "octane,900,902\n85,0.1,0.2\n86,0.3,0.4\n",
            {"octane": [85, 86], "900": [0.1, 0.3], "902": [0.2, 0.4]},
        ),
        ("0,1,2\n5,3,9\n4,8,1\n", {"0": [5, 4], "1": [3, 8], "2": [9, 1]}),
        ('x,pipe\n1,6" steel\n2,8" steel\n3,"a, b"\n', {"x": [1, 2, 3]}),
        (
            "Feed rate  Outlet temp\n1.5        20\n2.5        21\n",
            {"Feed rate": [1.5, 2.5], "Outlet temp": [20, 21]},
        ),
        (
            "  a    b    c\n1.5    2    3\n2.5         4\n3.5    6    7\n",
            {"a": [1.5, 2.5, 3.5], "b": [2, None, 6], "c": [3, 4, 7]},
        ),
        ("=cmd(),<script>\n1,2\n", {"=cmd()": [1], "<script>": [2]}),
        ("#,y\n1,2\n", {"#": [1], "y": [2]}),
        ("error,bad\n1,2\n", {"error": [1], "bad": [2]}),
    ],
)
def test_tables_without_times(text, expected):
    assert numbers(read(text).table) == expected


def test_the_report_names_what_the_options_override():
    text = "Title\ntime;flow;temp\n;m3/h;°C\n" + BODY.replace(",", ";") + "Sum;1;2\n"
    report = read(text).report
    found = report.model_dump(include={"separator", "header_line", "units_line", "data_line"})
    assert found == {"separator": ";", "header_line": 2, "units_line": 3, "data_line": 4}
    assert report.footer_rows == 1
    assert numbers(read(text, **found, footer_rows=1, encoding=report.encoding).table) == EXPECTED
    table = read(text, header_line=3, units_line=0, data_line=5, footer_rows=2).table
    assert numbers(table) == {"m3/h": [2.25], "°C": [None]}
    assert numbers(read("1,2\n3,4\n", header_line=1).table) == {"1": [3], "2": [4]}
    assert numbers(read("x\n1,5\n", header_line=0, separator=",").table)["column_2"] == [5]


def test_a_sheet_is_chosen_by_name_or_number():
    book = workbook(first=[["x"], [1]], second=[["y"], [2]])
    assert "not second" in read(book).report.notes[-1]
    assert (
        numbers(read(book, sheet="second").table)
        == numbers(read(book, sheet="2").table)
        == {"y": [2]}
    )
    assert "first, second" in refusal(book, sheet="third")


def test_blocks_join_without_a_seam(monkeypatch):
    monkeypatch.setattr(source, "BLOCK_SIZE", 500)
    rows = [f'{i}.5,"line\n{i}",{"Bad" if i % 97 == 96 else i}' for i in range(2000)]
    table = read("\r\n".join(["x,note,y", *rows])).table
    assert numbers(table)["x"] == [i + 0.5 for i in range(2000)]
    assert numbers(table)["y"] == [None if i % 97 == 96 else i for i in range(2000)]
    assert table.texts["note"].tolist() == [f"line\n{i}" for i in range(2000)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        ("x,y\n", "no rows"),
        ("a,b\nfoo,bar\n", "no rows of numbers"),
        (f"time,note\n{T[0]},foo\n", "no column of numbers"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "2 names"),
        ("x,y\n1,2\n3,4\n5,6,7\n8,9\n", "Row 2"),
        ("x,y\n1,2\n3,4\n5,6,,7\n8,9\n", "Row 2"),
        ('x,y\n1,a\n2,"b\n3,c\n', "quotes"),
        ("a b c\n1 2 3\n4 5 6\n7 8\n1 2 3\n", "separator"),
        (bytes(range(256)) * 4, "encoding"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
        (FORMS["xlsx"][:900], "workbook"),
        (FORMS["xls"][:900], "workbook"),
        (FORMS["parquet"][:-9], "Parquet"),
        ('[{"x": 1}, {"x"', "JSON"),
        ("[[1, 2]]", "records"),
        ("[]", "no rows"),
    ],
    ids=lambda value: ascii(value[:4] if isinstance(value, bytes) else value)[:30],
)
def test_what_cannot_be_read_is_refused_with_its_cause(content, cause):
    assert cause in refusal(content)


def test_a_preamble_with_a_line_for_each_tag():
    names = [f"tag{i}" for i in range(300)]
    preamble = "".join(f"{name},0,100\n" for name in names)
    body = "".join(f"2024-01-15 {i // 60}:{i % 60:02}" + ",1.5" * 300 + "\n" for i in range(700))
    table = read(preamble + ",".join(["time", *names]) + "\n" + body).table
    assert (table.row_count, list(table.numbers)) == (700, names)
