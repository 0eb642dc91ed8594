"""Times in every spelling."""

from datetime import datetime, timedelta

import pytest

from tests.tables.reading import numbers, read, refusal, times, workbook

MOMENTS = [datetime(2024, 3, 12, 23, 30) + timedelta(minutes=30 * i) for i in range(30)]
ISO = [moment.isoformat() for moment in MOMENTS]


def file(cells, header="time"):
    return f"{header};x\n" + "".join(f"{cell};{row}\n" for row, cell in enumerate(cells))


def every(start, count, pattern, **step):
    return [(start + i * timedelta(**step)).strftime(pattern) for i in range(count)]


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M",
        "%Y/%m/%d %H:%M:%S.000",
        "%Y-%m-%d %H:%M:%S,%f",
        "%Y-%m-%d_%H:%M",
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %H:%M",
        "%-m/%-d/%y %-I:%M %p",
        "%m/%d/%Y, %I:%M:%S%p",
        "%d.%m.%Y %H.%M.%S",
        "%d.%m.%y %H:%M",
        "%d-%m-%y %H:%M",
        "%y-%m-%d %H:%M",
        "%y/%m/%d %H:%M",
        "%d-%b-%y %H:%M:%S",
        "%d%b%Y:%H:%M:%S",
        "%d %B %Y %Hh%M",
        "%b %d, %Y %I:%M %p",
        "%A, %B %d, %Y %H:%M",
        "%a %d/%m/%Y %H:%M",
        "%a %b %d %H:%M:%S %Y",
        "%H:%M:%S %d/%m/%Y",
        "%Y年%m月%d日 %H:%M",
        "%Y%m%dT%H%M%S",
        "%Y%m%d %H%M",
        "%Y%m%d%H%M%S",
        "%Y%m%d%H%M",
    ],
)
def test_spellings(pattern):
    assert times(read(file(moment.strftime(pattern) for moment in MOMENTS)).table) == ISO


@pytest.mark.parametrize("month", ["mars", "Mrz", "März", "marzo", "MAR", "mars."])
def test_month_names_in_other_languages(month):
    assert times(read(file([f"05 {month} 2024 10:00"])).table) == ["2024-03-05T10:00:00"]


@pytest.mark.parametrize(
    ("header", "pattern"),
    [
        ("Date;Time", "%d/%m/%Y;%H:%M:%S"),
        ("Time;Date", "%H:%M;%d/%m/%Y"),
        ("Datum;Uhrzeit", "%d.%m.%Y;%H.%M.%S"),
        ("d;t", "%m/%d/%Y;%I:%M %p"),
        ("Date;Time", "%Y-%m-%d 00:00:00;%H:%M"),
        ("Date;Time", "%Y%m%d;%H%M%S"),
        ("Date;Time", "%Y-%m-%d;%H%M"),
        ("Year;Month;Day;Hour;Minute", "%Y;%m;%d;%H;%M"),
    ],
)
def test_separate_columns(header, pattern):
    table = read(file((moment.strftime(pattern) for moment in MOMENTS), header)).table
    assert (times(table), list(table.numbers), list(table.texts)) == (ISO, ["x"], [])


def test_separate_columns_in_a_workbook():
    rows = [[moment.date(), moment.time(), 1] for moment in MOMENTS]
    assert times(read(workbook(data=[["Date", "Time", "x"], *rows])).table) == ISO


def test_midnight_written_as_a_bare_date_or_as_hour_24():
    cells = ["13/03/2024 23:00", "14/03/2024", "14/03/2024 24:00"]
    expected = ["2024-03-13T23:00:00", "2024-03-14T00:00:00", "2024-03-15T00:00:00"]
    assert times(read(file(cells)).table) == expected


@pytest.mark.parametrize("decimals", [5, 6, 8, 10])
def test_excel_serials(decimals):
    days = [(moment - datetime(1899, 12, 30)) / timedelta(days=1) for moment in MOMENTS]
    assert times(read(file(f"{day:.{decimals}f}".replace(".", ",") for day in days)).table) == ISO


@pytest.mark.parametrize("scale", [1, 10**3, 10**6, 10**9])
def test_epoch_counts_are_in_utc(scale):
    seconds = [(moment - datetime(1970, 1, 1)) // timedelta(seconds=1) for moment in MOMENTS]
    table = read(file(second * scale for second in seconds)).table
    assert times(table) == [f"{moment}+00:00" for moment in ISO]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Time", range(100)),
        ("Time", range(40_000, 40_100)),
        ("time_s", [40_000 + i / 3 for i in range(100)]),
        ("total", range(1_700_000_000, 1_700_000_100)),
        ("residence_time", [40_000.123, 41_000.777, 39_000.2]),
    ],
)
def test_other_numbers_are_no_times(header, cells):
    table = read(file(cells, header)).table
    assert table.times is None
    assert numbers(table)[header] == list(cells)


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (every(datetime(2024, 2, 1), 60, "%d/%m/%Y %H:%M", hours=1), "2024-02-01"),
        (every(datetime(2024, 2, 1), 60, "%m/%d/%Y %H:%M", hours=1), "2024-02-01"),
        (every(datetime(2024, 2, 9), 60, "%d/%m/%y %H:%M", hours=-1), "2024-02-09"),
        (every(datetime(2024, 2, 1), 13, "%m/%d/%Y", days=1), "2024-02-01"),
        ([f"01/{m:02}/{y}" for y in (2023, 2024) for m in range(1, 13)][1:], "2023-02-01"),
        (["05/05/2024 10:00", "05/05/2024 11:00"], "2024-05-05"),
        (["15/03/99 10:00"], "1999-03-15"),
    ],
)
def test_day_and_month_are_told_apart_by_the_column_and_its_spacing(cells, first):
    assert times(read(file(cells)).table)[0][:10] == first


@pytest.mark.parametrize(
    "cells",
    [
        every(datetime(2024, 4, 3), 20, "%d/%m/%Y %H:%M", minutes=1),
        every(datetime(2024, 4, 3), 20, "%d.%m.%y %H:%M", minutes=1),
        every(datetime(2024, 4, 3), 8, "%d/%m/%Y", days=1),
    ],
)
def test_day_and_month_are_not_guessed(cells):
    assert "date_order" in refusal(file(cells))
    assert times(read(file(cells), date_order="dmy").table)[0].startswith("2024-04-03")
    assert times(read(file(cells), date_order="mdy").table)[0].startswith("2024-03-04")


def test_a_column_must_keep_to_one_order():
    assert "date_order" in refusal(file(["13/03/2024", "14/03/2024", "03/15/2024"]))
    assert "13/03/2024" in refusal(file(["13/03/2024"]), date_order="mdy")


def test_offsets():
    cells = ["2024-10-27T02:30:00+02:00", "2024-10-27 02:30:00 +0100", "2024-10-27T02:30:00.25Z"]
    cells += ["2024-10-26 22:00:00-05:30", "27.10.2024 05:30 CET"]
    hours = [time[11:].removesuffix("+00:00") for time in times(read(file(cells)).table)]
    assert hours == ["00:30:00", "01:30:00", "02:30:00.250", "03:30:00", "04:30:00"]


def test_times_with_and_without_an_offset_need_a_zone():
    text = file(["2024-07-01T10:00:00Z", "2024-07-01T13:00:00"])
    assert "time_zone" in refusal(text)
    expected = ["2024-07-01T12:00:00+02:00", "2024-07-01T13:00:00+02:00"]
    assert times(read(text, time_zone="Europe/Berlin").table) == expected
    assert "time_zone" in refusal(text, time_zone="Berlin")


@pytest.mark.parametrize("direction", [1, -1])
def test_a_named_zone_tells_the_repeated_hour_apart(direction):
    clocks = ["01:30", "02:00", "02:30", "02:00", "02:30", "03:00"]
    text = file([f"2024-10-27 {clock}" for clock in clocks][::direction])
    offsets = [time[-4] for time in times(read(text, time_zone="Europe/Berlin").table)]
    assert offsets[::direction] == list("222111")


def test_a_row_without_a_time_keeps_its_place():
    reading = read(file([*ISO[:3], "", "2024-13-45 10:00", *ISO[3:]]))
    assert times(reading.table) == [*ISO[:3], None, None, *ISO[3:]]
    assert "no time in 2 rows" in reading.report.notes[0]


def test_times_that_are_not_understood_are_never_passed_over():
    assert "time_format" in refusal(file(f"{moment} Mars time" for moment in MOMENTS))
    assert "time_format" in refusal(file([*ISO, *(f"{moment} Mars time" for moment in MOMENTS)]))
    text = file(moment.strftime("%Y day %j %H%M") for moment in MOMENTS)
    assert "evenly spaced" in read(text).report.notes[0]
    assert times(read(text, time_format="%Y day %j %H%M").table) == ISO
    assert "time_format" in refusal(text, time_format="%Q%")


def test_the_time_column_can_be_chosen_or_ignored():
    text = file((f"2024-01-01;{moment}" for moment in ISO), "batch start;time")
    assert times(read(text).table) == ISO
    assert set(times(read(text, time_column="batch start").table)) == {"2024-01-01T00:00:00"}
    assert list(read(text, ignore_times=True).table.texts) == ["batch start", "time"]
    elapsed = read(file([0, 1.5]), time_column="time", time_format="epoch_s").table
    assert times(elapsed)[1] == "1970-01-01T00:00:01.500+00:00"


def test_a_further_column_of_unclear_dates_stays_text():
    table = read(file((f"{moment};01/02/2024" for moment in ISO), "time;due")).table
    assert (times(table), list(table.texts)) == (ISO, ["due"])


def test_the_time_of_day_alone_is_used_on_request():
    text = file(["23:59:30", "00:00:00", "00:00:30"])
    assert "time_column" in read(text).report.notes[0]
    assert times(read(text, time_column="time").table)[1] == "1970-01-02T00:00:00"
