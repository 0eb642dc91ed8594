"""Small files as particular programs save them, with the values that they must give."""

import pytest

from tests.tables.reading import numbers, read, refusal, times

TIMES = ["2024-03-14T13:00:00", "2024-03-14T13:01:00", "2024-03-14T13:02:00"]


def rows(pattern, *cells):
    """Three lines, with the minute as {m} and each of `cells` as {0}, {1}, …"""
    return "".join(
        pattern.format(*row, m=m) + "\n" for m, row in enumerate(zip(*cells, strict=True))
    )


VALUES = ["1.5", "2.5", "0.5"]
TIMED = {
    "a footer's time among dates": "Date,Time,a\n"
    + rows("14.03.2024,13:0{m}:00,{0}", VALUES)
    + "Generated on 2024-03-15 10:00\n",
    "dates at midnight": "Date,Time,a\n" + rows("3/14/2024 12:00:00 AM,1:0{m} PM,{0}", VALUES),
    "Spanish afternoons": "Fecha,a\n" + rows("14/03/2024 1:0{m}:00 p. m.,{0}", VALUES),
    "Db2": "ts,a\n" + rows("2024-03-14-13.0{m}.00.000000,{0}", VALUES),
    "SQLplus": "NAME   IP_TREND_TIME        IP_TREND_VALUE\n"
    "------ -------------------- --------------\n"
    + rows("a      14-MAR-24 13:0{m}:00.0            {0}", VALUES),
    "sqlcmd": "time,a\n--------,-----\n" + rows("2024-03-14 13:0{m},{0}", VALUES),
    "DataLink's count": ",a\nNumber of Values:,3\n" + rows("14-Mar-24 13:0{m}:00,{0}", VALUES),
}


@pytest.mark.parametrize("form", TIMED)
def test_each_form_gives_the_same_table(form):
    table = read(TIMED[form]).table
    assert (times(table), numbers(table), table.units) == (TIMES, {"a": [1.5, 2.5, 0.5]}, {})


@pytest.mark.parametrize("written", ["01.03.2024", "03/01/2024"])
def test_wincc_serials_tell_day_from_month(written):
    lines = rows("a;" + written + " 10:0{m}:00;{0};1;45352416666,7", [1, 2, 3])
    table = read("VarName;TimeString;VarValue;Validity;Time_ms\n" + lines).table
    assert times(table)[0] == "2024-03-01T10:00:00"


def test_ignition_has_a_column_for_each_type_of_value():
    table = read(
        "tagid,intvalue,floatvalue,stringvalue,dataintegrity,t_stamp\n"
        "1,,1.5,,192,1710410400000\n2,3,,,192,1710410400000\n"
        "1,,1.6,,0,1710410460000\n2,4,,,192,1710410460000\n"
    ).table
    assert numbers(table) == {"1": [1.5, None], "2": [3, 4]}


def test_a_status_column_after_each_tag_is_that_tags():
    lines = rows("2024-03-14 13:0{m},{0},{1},7,Good", VALUES, ["Good", "Bad", "Good"])
    table = read("time,a,Status,b,Status\n" + lines).table
    assert numbers(table) == {"a": [1.5, None, 0.5], "b": [7, 7, 7]}


@pytest.mark.parametrize(
    "labels",
    [["001", "002", "010"], ["1E5", "2E5", "3E1"], ["101", "103A", "104"], ["1", "2", "9" * 20]],
)
@pytest.mark.parametrize("name", ["batch", "Lot No.", "sample_id"])
def test_labels_keep_their_spelling(name, labels):
    table = read(f"{name},a\n" + rows("{0},{1}", labels, VALUES)).table
    assert list(table.texts[name]) == labels


def test_numbers_stay_numbers_whatever_their_name_or_padding():
    table = read("batch,charge,level\n1,1.25,007\n2,1e-04,012\n2,3.125,100\n").table
    assert numbers(table) == {
        "batch": [1, 2, 2],
        "charge": [1.25, 1e-4, 3.125],
        "level": [7, 12, 100],
    }


@pytest.mark.parametrize("first", ["Bad Input,I/O Timeout", "#N/A,#N/A", "<LOD,BDL"])
def test_a_first_row_of_status_words_is_neither_names_nor_units(first):
    table = read(f"a,b\n{first}\n1,2\n2,3\n").table
    assert (numbers(table), table.units) == ({"a": [None, 1, 2], "b": [None, 2, 3]}, {})


@pytest.mark.parametrize("title", ["# by x, y\n", "Report: unit 3, line 2\n\n"])
def test_a_title_with_a_comma_names_no_columns(title):
    table = read(title + rows("{0},7,8,9", VALUES)).table
    assert numbers(table)["column_1"] == [1.5, 2.5, 0.5]


def test_r_writes_no_name_over_its_row_labels():
    table = read('"a" "b"\n"1" 1.5 2\n"2" NA 3\n"3" 3.5 1\n').table
    assert numbers(table) == {"column_1": [1, 2, 3], "a": [1.5, None, 3.5], "b": [2, 3, 1]}


@pytest.mark.parametrize(("others", "expected"), [((1.2, 1.3), None), ((0, 50), -200)])
def test_a_code_among_three_rows(others, expected):
    assert numbers(read(f"a\n{others[0]}\n-200\n{others[1]}\n").table)["a"][1] == expected


def test_symbols_do_not_sway_the_encoding():
    table = read("n,x\n1,−1.5\n2,+2\n3,(3.5)\n4,≤0.1\n").table
    assert numbers(table)["x"] == [-1.5, 2, -3.5, 0.1]
    assert list(numbers(read("±,²\n1,2\n3,4\n".encode("cp1252")).table)) == ["±", "²"]


def test_json_of_nested_lists_is_refused():
    assert "records" in refusal('{"columns":["a","b"],"index":[0,1],"data":[[1,2],[3,4]]}')


def test_tags_of_a_long_file_keep_their_zeros():
    lines = rows("001,2024-03-14 13:0{m},{0}\n01,2024-03-14 13:0{m},7", VALUES)
    assert numbers(read("tag,time,value\n" + lines).table) == {
        "001": [1.5, 2.5, 0.5],
        "01": [7] * 3,
    }


def test_a_lab_sheet_with_a_persons_name_is_not_long():
    lines = rows("2024-03-14 13:0{m},{0},{1},7", ["Ann", "Bob", "Ann"], VALUES)
    assert list(numbers(read("time,name,result,ph\n" + lines).table)) == ["result", "ph"]


@pytest.mark.parametrize("name", ["update_count", "candidate", "uptime_ms", "time_id"])
@pytest.mark.parametrize("first", [45363, 1710410400])
def test_counts_of_the_size_of_times_stay_numbers(name, first):
    table = read(f"{name},a\n" + rows("{0},{1}", range(first, first + 3), VALUES)).table
    assert (table.times, numbers(table)[name]) == (None, [first, first + 1, first + 2])


def test_epoch_counts_go_before_a_column_of_days():
    lines = rows("2024-03-14,{0},{1}", range(1710421200, 1710421380, 60), VALUES)
    assert times(read("date,timestamp,a\n" + lines).table) == [t + "+00:00" for t in TIMES]


def test_a_pandas_frame_without_names_keeps_its_header():
    assert numbers(read(",0,1\n" + rows("{m},{0},7", VALUES)).table)["0"] == [1.5, 2.5, 0.5]


def test_a_false_good_flag_blanks_its_value():
    lines = rows("2024-03-14 13:0{m},{0},kg,{1}", VALUES, ["true", "false", "true"])
    assert numbers(read("Timestamp,Value,Units,Good\n" + lines).table)["Value"] == [1.5, None, 0.5]
