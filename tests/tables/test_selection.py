"""Leaving out rows and values, and choosing inputs."""

from dataclasses import replace

import numpy as np
import pytest

from tagsift.errors import InputError
from tagsift.tables.roles import default_inputs, resolve_inputs
from tagsift.tables.selection import Selection, apply_selection
from tagsift.tables.table import Table
from tests.tables.reading import numbers, read

TABLE = read(
    "time,feed,grade\n"
    + "".join(
        f"2024-07-15 1{i}:00,{cells}\n"
        for i, cells in enumerate(["9,A", "4,A", ",B", "7,", "900,B"])
    )
).table


def select(table=TABLE, **fields):
    return apply_selection(table, Selection(**fields))


@pytest.mark.parametrize(
    ("fields", "kept"),
    [
        ({}, [0, 1, 2, 3, 4]),
        (
            {"time_range": {"start_time": "2024-07-15T11:00", "stop_time": "2024-07-15T13:00"}},
            [1, 2, 3],
        ),
        ({"exclude_spans": [{"start": 1, "stop": 3}, {"start": 4}]}, [0, 3]),
        ({"exclude_spans": [{"stop_time": "2024-07-15T11:00"}]}, [2, 3, 4]),
        ({"exclude_where": [{"column": "feed", "operator": "lt", "value": 5}]}, [0, 2, 3, 4]),
        ({"exclude_where": [{"column": "grade", "operator": "eq", "text": "B"}]}, [0, 1, 3]),
        ({"exclude_where": [{"column": "grade", "operator": "ne", "text": "B"}]}, [2, 3, 4]),
    ],
)
def test_rows_kept(fields, kept):
    assert np.flatnonzero(select(**fields).keep).tolist() == kept


def test_values_outside_a_valid_range_are_missing_in_a_copy():
    selected = select(valid_ranges=[{"column": "feed", "low": 7, "high": 100}])
    assert numbers(selected.table) == {"feed": [9, None, None, 7, None]}
    assert numbers(TABLE)["feed"][4] == 900


@pytest.mark.parametrize(
    "start", ["2024-07-15T15:00", "2024-07-15T13:00Z", "2024-07-15T09:00-04:00"]
)
def test_a_range_is_read_in_the_zone_of_the_data(start):
    selected = select(replace(TABLE, time_zone="Europe/Berlin"), time_range={"start_time": start})
    assert np.flatnonzero(selected.within).tolist() == [3, 4]


def test_a_condition_on_a_tag_with_its_own_times_holds_until_its_next_value():
    records = ["feed,9", "y,1", "feed,2", "y,1", "y,1", "feed,8", "y,1"]
    text = "time,tag,value\n" + "".join(f"2024-07-15 1{i}:00,{r}\n" for i, r in enumerate(records))
    low_feed = {"column": "feed", "operator": "lt", "value": 5}
    assert np.flatnonzero(select(read(text).table, exclude_where=[low_feed]).keep).tolist() == [
        0,
        1,
        5,
        6,
    ]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"time_range": {"start_time": "2030-01-01T00:00"}}, "no row"),
        ({"time_range": {"start_time": "2024-07-15T11:00Z"}}, "offset"),
        ({"exclude_spans": [{}]}, "neither"),
        ({"exclude_spans": [{"start": 0}]}, "no row"),
        ({"exclude_spans": [{"start": 3, "stop": 1}]}, "before"),
        ({"valid_ranges": [{"column": "fed"}]}, "Did you mean 'feed'"),
        ({"valid_ranges": [{"column": "feed", "low": 2, "high": 1}]}, "above"),
        ({"exclude_where": [{"column": "grade", "operator": "eq", "value": 1}]}, "holds text"),
        ({"exclude_where": [{"column": "feed", "operator": "eq"}]}, "give value"),
    ],
)
def test_an_impossible_selection_names_its_fault(fields, cause):
    with pytest.raises(InputError, match=cause):
        select(**fields)


def test_default_inputs_leave_out_the_target_and_counters():
    rng = np.random.default_rng(0)
    columns = {
        "row": np.arange(100.0),
        "elapsed": np.cumsum(rng.normal(1, 0.01, 100)),
        "total": np.cumsum(rng.uniform(0.1, 2, 100)),
        "y": rng.normal(size=100),
    }
    assert default_inputs(Table(100, columns), "y")[0] == ["total"]
    times = np.arange(100)[::-1].astype("datetime64[us]")
    newest_first = Table(100, {name: values[::-1] for name, values in columns.items()}, times)
    assert default_inputs(newest_first, "y")[0] == ["total"]


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ([], "empty"),
        (["grade"], "text"),
        (["feed", "feed"], "more than once"),
        (["x"], "not a column"),
    ],
)
def test_inputs_are_checked(inputs, cause):
    with pytest.raises(InputError, match=cause):
        resolve_inputs(TABLE, None, inputs)
