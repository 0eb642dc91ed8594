"""Numbers, status words and codes."""

import numpy as np
import pytest

from tagsift.tables.files import source
from tests.tables.reading import numbers, read, refusal, workbook


def column(cells, separator=";", **options):
    """The cells beside a counter that says nothing about the decimal mark."""
    lines = [f'{row}{separator}"{cell}"' for row, cell in enumerate(cells)]
    return read("\n".join([f"n{separator}x", *lines]), **options)


@pytest.mark.parametrize("separator", [";", ",", "\t"])
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "-2,25", "3"], [1.5, -2.25, 3]),
        (["1.234,5", "1.000", "12,5"], [1234.5, 1000, 12.5]),
        (["1,234.5", "1,000", "12.5"], [1234.5, 1000, 12.5]),
        (["1,234,567", "1,000"], [1234567, 1000]),
        (["1 234,5", "1\u00a0000", "2\u202f000,25"], [1234.5, 1000, 2000.25]),
        (["1'234.5", "12"], [1234.5, 12]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["1.234", "5.678"], [1.234, 5.678]),
        (["1.5e3", "2E-002", "1.5D+02", "+.5", "5."], [1500, 0.02, 150, 0.5, 5]),
        (["1,234E+03", "2,5e-1"], [1234, 0.25]),
        (["−1.5", "2.5-", "(3.5)"], [-1.5, -2.5, -3.5]),
        (["45%", "12.5 %"], [45, 12.5]),
        (["ON", "off", "Bad", "On"], [1, 0, None, 1]),
        (["TRUE", "False"], [1, 0]),
        (["12.5", "Off", "13.5"], [12.5, None, 13.5]),
        (["<0.5", "0.7", "> 100"], [0.5, 0.7, 100]),
        (["1.5", "2,5", "3.5"], [1.5, 2.5, 3.5]),
        (["1", "inf", "NaN", "-inf", "1e999", "2"], [1, None, None, None, None, 2]),
    ],
)
def test_spellings(cells, expected, separator):
    assert numbers(column(cells, separator).table)["x"] == expected


def test_every_double_reads_back_exactly():
    bits = np.random.default_rng(0).integers(0, 2**63, 3000).view(np.float64)
    values = [*bits[np.isfinite(bits)].tolist(), 5e-324, 0.1 + 0.2, -0.0]
    for mark in ".,":
        cells = [repr(value).replace(".", mark) for value in values]
        for written in (cells, [f" {cell} " for cell in cells]):
            assert column(written).table.numbers["x"].tobytes() == np.array(values).tobytes()


@pytest.mark.parametrize(
    ("cells", "separator"), [(["1,234", "5,678"], ","), (["1,234"], "\t"), (["987", "1.012"], ";")]
)
def test_a_fraction_or_thousands_is_not_guessed(cells, separator):
    text = f"n{separator}x\n" + "".join(f'1{separator}"{cell}"\n' for cell in cells)
    assert "decimal" in refusal(text)
    as_point, as_comma = (
        read(text, decimal=mark).table.numbers["x"][-1] for mark in ("point", "comma")
    )
    assert max(as_point, as_comma) == pytest.approx(1000 * min(as_point, as_comma))


def test_other_columns_settle_the_mark():
    assert numbers(read('a,b\n0.5,"1,234"\n').table)["b"] == [1234]
    assert numbers(read("a;b\n0,5;1.234\n").table)["b"] == [1234]
    assert numbers(read("a;b\n0,5;1.234\n1,5;0.5\n").table)["b"] == [1.234, 0.5]


@pytest.mark.parametrize(
    ("usual", "late", "expected"),
    [("12,5", "1.234", (12.5, 1234)), ("1.234", "0,5", (1234, 0.5)), ("7", "1,5", (7, 1.5))],
)
def test_the_last_row_counts_as_much_as_the_first(usual, late, expected):
    values = column([usual] * 2000 + [late]).table.numbers["x"]
    assert (values[0], values[-1]) == expected


def test_a_workbook_number_is_never_taken_for_thousands():
    book = workbook(data=[["a", "b", "c"], [1.234, "2,5", 1.234], [2.345, "3,5", "4,5"]])
    assert numbers(read(book).table) == {"a": [1.234, 2.345], "b": [2.5, 3.5], "c": [1.234, 4.5]}


def test_status_words_are_counted_however_late_they_begin(monkeypatch):
    monkeypatch.setattr(source, "BLOCK_SIZE", 2**20)
    words = [
        "Bad Input",
        "I/O Timeout",
        "[-11059] No Good Data For Calculation",
        "#N/A",
        "?",
        "Kaputt",
    ]
    reading = read("a,b\n" + "1.5,2\n" * 500_000 + "".join(f"3,{word}\n" for word in words * 2))
    assert np.isnan(reading.table.numbers["b"]).sum() == 12
    assert reading.table.row_count == 500_012
    assert reading.report.columns[0].status_words == dict.fromkeys(words, 2)


@pytest.mark.parametrize("word", ["Bad Input", "Wartung"])
def test_a_column_that_is_mostly_status_words_holds_numbers(word):
    values = column([word] * 900 + [f"{i}.5" for i in range(20)]).table.numbers["x"]
    assert np.isnan(values[:900]).all()
    assert values[-1] == 19.5


@pytest.mark.parametrize(
    "cells", [["A", "B", "1", "A"], ["B-001", "007", "B-003"], ["OFF"] * 9 + ["AUTO"], ["1.2.3"]]
)
def test_labels_stay_text(cells):
    assert column(cells).table.texts["x"].tolist() == cells


def test_a_column_kind_can_be_set():
    assert column(["007", "8"], text_columns=["x"]).table.texts["x"].tolist() == ["007", "8"]
    assert numbers(column(["A", "B", "1"], number_columns=["x"]).table)["x"] == [None, None, 1]
    assert "Did you mean 'flow'" in refusal("flow\n1\n", text_columns=["flw"])


@pytest.mark.parametrize(("rule", "expected"), [("half", [0.25, 9]), ("missing", [None, None])])
def test_censored_results(rule, expected):
    reading = column(["<0.5", ">9"], censored=rule)
    assert numbers(reading.table)["x"] == expected
    assert reading.report.columns[0].censored == 2


@pytest.mark.parametrize(
    ("low", "high", "code", "is_missing"),
    [
        (20, 80, -9999, True),
        (20, 80, -200, True),
        (600, 2000, -200, True),
        (-5, 40, -200, True),
        (20, 80, 9999, True),
        (20, 80, 1e30, True),
        (20, 80, -3.4028235e38, True),
        (-250, 250, -200, False),
        (-199, 300, -200, False),
        (-197, -190, -200, False),
        (5000, 9900, 9999, False),
        (0, 8000, 9999, False),
        (-12000, 12000, -9999, False),
        (1e29, 9e29, 1e30, False),
    ],
)
def test_a_code_is_missing_only_where_it_is_no_measurement(low, high, code, is_missing):
    cells = [*np.random.default_rng(0).uniform(low, high, 200).tolist(), code, code]
    reading = column(cells)
    assert numbers(reading.table)["x"] == cells[:200] + [None if is_missing else code] * 2
    assert bool(reading.report.columns) == is_missing


def test_a_setting_that_moves_in_steps_is_no_code():
    for levels in ([-200, 0, 200], [-200, 0], [-200, -100, 0, 100, 200], [-200]):
        assert numbers(column(levels * 5).table)["x"] == levels * 5


def test_codes_are_reported_and_can_be_overridden():
    cells = [1.5, 2.5, 3.5, 4.5, -9999, -999, 0]
    assert column(cells).report.columns[0].missing_codes == {"-9999": 1, "-999": 1}
    assert numbers(column(cells, keep_codes=True).table)["x"] == cells
    only_zero = column(cells, keep_codes=True, missing_codes=[0])
    assert numbers(only_zero.table)["x"] == [*cells[:-1], None]
