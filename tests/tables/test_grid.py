"""From rows to samples. A column that holds each row's true sample shows where it went."""

from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tagsift.errors import InputError, LimitError
from tagsift.tables.grid_rules import GridRules
from tagsift.tables.gridding import build_grid, grid_from_rules
from tagsift.tables.table import INVALID, Table
from tests.tables.reading import read

NAN = np.nan
START = np.datetime64("2024-01-15T00:00", "us")


def table_at(seconds, start=START, zone=None, **columns):
    times = start + np.rint(np.asarray(seconds) * 1e6).astype("timedelta64[us]")
    numbers = {name: np.asarray(values, dtype=float) for name, values in columns.items()}
    return Table(len(times), numbers, times, "time", zone)


def rows_of(table, rows):
    numbers = {name: values[rows] for name, values in table.numbers.items()}
    return replace(
        table, row_count=len(table.times[rows]), numbers=numbers, times=table.times[rows]
    )


def placed(table, name="x", **options):
    return build_grid(table, **options).place_input(name, table.numbers[name])


def from_events(**tags):
    """A table of tags that each come as (seconds, values)."""
    seconds = np.unique(np.concatenate([times for times, _ in tags.values()]))
    columns = {name: np.full(len(seconds), NAN) for name in tags}
    for name, (times, values) in tags.items():
        columns[name][np.searchsorted(seconds, times)] = values
    return table_at(seconds, **columns)


@pytest.mark.parametrize("step", [0.1, 1, 7, 61, 900, 86400, 7 * 86400])
def test_regular_rows_are_the_samples(step):
    table = table_at(13 + step * np.arange(50), x=np.arange(50))
    grid = build_grid(table)
    assert (grid.sample_seconds, grid.notes) == (step, [])
    assert_array_equal(grid.times(), table.times)
    assert_array_equal(grid.sample_of_row, np.arange(50))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("jitter", [0.02, 0.2, 0.3])
@pytest.mark.parametrize(("step", "phase"), [(60, 0), (60, 30), (30, 7), (120, 0), (1, 0.5)])
def test_jitter_disorder_and_holes(step, phase, jitter, seed):
    rng = np.random.default_rng(seed)
    true = np.setdiff1d(np.arange(2000), np.r_[100:160, 700:703, 1500:1800])
    true = [true, true[::-1], rng.permutation(true)][seed]
    table = table_at(phase + step * (true + rng.uniform(-jitter, jitter, len(true))), x=true)
    grid = build_grid(table)
    assert grid.sample_seconds == step
    assert_array_equal(grid.sample_of_row, true)
    assert grid.rules.on_change == {}


def test_a_logger_that_restarts_on_another_second_loses_no_row():
    true = np.arange(1000)
    seconds = (
        60 * true + np.where(true < 600, 0, 30) + np.random.default_rng(0).uniform(-2, 2, 1000)
    )
    assert len(set(build_grid(table_at(seconds, x=true)).sample_of_row)) == 1000


def test_an_input_holds_for_max_gap_and_a_target_not_at_all():
    table = table_at(60 * np.r_[0:20, 24:40], x=[NAN, *range(1, 20), *range(24, 40)])
    grid = build_grid(table, max_gap=2)
    assert_array_equal(grid.place(table.numbers["x"])[19:25], [19, NAN, NAN, NAN, NAN, 24])
    assert_array_equal(
        placed(table, max_gap=2)[[0, *range(19, 25)]], [NAN, 19, 19, 19, NAN, NAN, 24]
    )


@pytest.mark.parametrize("direction", [1, -1])
def test_of_duplicates_the_one_logged_last_counts(direction):
    table = table_at([0, 60, 60, 120, 120, 180, 240], x=[0, 9, 1, 2, NAN, 3, 4])
    assert_array_equal(placed(rows_of(table, slice(None, None, direction))), np.arange(5))


def test_without_times_rows_are_samples():
    table = Table(4, {"x": np.array([1, NAN, 3, 4.0])})
    grid = build_grid(table, keep=np.array([True, True, False, True]))
    assert_array_equal(grid.place_input("x", table.numbers["x"]), [1, 1, NAN, 4])
    assert (grid.sample_seconds, grid.times(), grid.span(0, 2).start_time) == (None, None, None)
    with pytest.raises(InputError, match="sample_seconds"):
        build_grid(table, sample_seconds=60)


def test_nothing_is_held_across_excluded_rows_and_a_range_cuts_the_grid():
    table = table_at(60 * np.arange(8), x=[0, 1, 2, 3, NAN, 5, 6, 7])
    within = np.arange(8) >= 1
    keep = within & ~np.isin(np.arange(8), [1, 3])
    assert_array_equal(placed(table, keep=keep, within=within), [NAN, 2, NAN, NAN, 5, 6, 7])


@pytest.mark.parametrize("order", ["logged", "newest first", "sorted by text"])
@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(
    ("zone", "day", "step"),
    [
        ("Europe/Berlin", "2024-10-27", 60),
        ("Europe/Berlin", "2024-03-31", 60),
        ("America/Chicago", "2023-11-05", 3600),
        ("America/Chicago", "2023-03-12", 900),
        ("Europe/Lisbon", "2021-10-31", 600),
        ("Australia/Adelaide", "2024-04-07", 300),
    ],
)
def test_daylight_saving_leaves_no_trace(zone, day, step, named, order):
    first = datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp() - 86400
    count = 2 * 86400 // step
    rows = [
        (f"{datetime.fromtimestamp(first + step * i, ZoneInfo(zone)):%Y-%m-%d %H:%M}", i)
        for i in range(count)
    ]
    rows = {"logged": rows, "newest first": rows[::-1], "sorted by text": sorted(rows)}[order]
    text = "time,x\n" + "".join(f"{time},{i}\n" for time, i in rows)
    table = read(text, time_zone=zone if named else None).table
    grid = build_grid(table)
    assert_array_equal(grid.place(table.numbers["x"]), np.arange(count))
    assert_array_equal(grid.times()[grid.sample_of_row], table.times)
    assert_array_equal(grid_from_rules(table, grid.rules).sample_of_row, grid.sample_of_row)


def test_a_missing_hour_on_another_night_is_a_hole():
    minutes = np.r_[0:120, 180:600]
    assert build_grid(table_at(60 * minutes, x=minutes)).sample_count == 600


def test_rows_that_all_come_twice_show_no_clock_change():
    minutes = np.repeat(np.arange(600), 2)
    table = table_at(60 * minutes, np.datetime64("2024-10-27", "us"), x=minutes)
    assert_array_equal(placed(table), np.arange(600))


def test_averages_are_stamped_at_the_end_of_their_interval():
    table = table_at(60 * np.arange(1, 12), x=[1, 2, 3, 4, 5, 6, NAN, 8, 9, 10, 11])
    grid = build_grid(table, sample_seconds=300)
    assert_array_equal(grid.place(table.numbers["x"]), [3, 8.25, 11])
    span = grid.span(0, 3)
    assert (span.start_time, span.stop_time) == ("2024-01-15T00:05:00", "2024-01-15T00:15:00")
    assert_array_equal(grid.known_sample_of_row, [-1] * 4 + [0] * 5 + [1] * 2)
    assert not build_grid(table, sample_seconds=60).rules.averaged


def test_daily_averages_end_at_local_midnight():
    table = table_at(3600 * np.arange(100), zone="Asia/Kolkata", x=np.full(100, 0.1))
    grid = build_grid(table, sample_seconds=86400)
    assert grid.span(0, 1).start_time == "2024-01-16T00:00:00+05:30"
    assert set(grid.place(table.numbers["x"])) == {0.1}


def test_tags_on_their_own_seconds_take_nothing_from_after_the_target():
    minutes = 60.0 * np.arange(300)
    own = {name: (minutes + second,) * 2 for name, second in [("a", 0), ("y", 20), ("b", 40)]}
    table = from_events(**own)
    grid = build_grid(table, target="y")
    a, y, b = (grid.place(values)[1:-1] for values in table.numbers.values())
    assert grid.sample_seconds == 60
    assert (set(y - a), set(y - b)) == ({20}, {40})


def test_tags_of_one_scan_share_a_sample():
    rng, true = np.random.default_rng(0), np.arange(500)
    table = from_events(**{name: (60 * true + rng.uniform(-2, 2, 500), true) for name in "abcy"})
    grid = build_grid(table, target="y")
    for values in table.numbers.values():
        assert_array_equal(grid.place(values), true)


def stepwise(rng, count, rate):
    changes = np.flatnonzero(np.r_[True, rng.random(count - 1) < rate])
    return changes, changes[np.searchsorted(changes, np.arange(count), side="right") - 1]


@pytest.mark.parametrize("rates", [(1, 0.3, 0.02), (0.4, 0.1, 0.005), (0.1, 0.1, 0.05)])
def test_tags_logged_on_change_are_held(rates):
    rng = np.random.default_rng(1)
    tags = {name: stepwise(rng, 5000, rate) for name, rate in zip("abc", rates, strict=True)}
    table = from_events(**{name: (60.0 * at, at) for name, (at, _) in tags.items()})
    grid = build_grid(table, test_fraction=0.5)
    assert grid.sample_seconds == 60
    for name, (_, held) in tags.items():
        assert_array_equal(grid.place_input(name, table.numbers[name]), held[: grid.sample_count])


def test_uneven_times_take_the_latest_value_and_never_a_later_one():
    rng = np.random.default_rng(2)
    own = {name: (np.cumsum(rng.exponential(60, 2000)).round(3),) * 2 for name in "ab"}
    table = from_events(**own)
    grid = build_grid(table)
    stamps = (grid.times() - START) / np.timedelta64(1, "s")
    latest = np.append(own["a"][0], NAN)[np.searchsorted(own["a"][0], stamps, side="right") - 1]
    found = grid.place_input("a", table.numbers["a"])
    assert grid.sample_seconds == 30
    assert_array_equal(found[stamps < own["a"][0][-1]], latest[stamps < own["a"][0][-1]])


def test_a_hold_ends_at_a_hole_and_at_a_bad_value():
    minutes = np.r_[0:300, 400:1000]
    slow = np.where(np.isin(minutes, [0, 250, 450, 800]), minutes, NAN)
    slow[minutes == 600] = INVALID
    found = placed(table_at(60 * minutes, fast=minutes, x=slow))
    assert_array_equal(
        found[[249, 299, 310, 449, 599, 600, 799, 999]], [0, 250, NAN, NAN, 450, NAN, NAN, 800]
    )


def test_a_slower_tag_holds_for_its_period_and_a_dropout_does_not():
    minutes = np.arange(2000)
    slow = np.where((minutes % 15 == 0) & ((minutes < 600) | (minutes > 700)), minutes, NAN)
    patchy = np.where(minutes % 200 < 150, minutes, NAN)
    table = table_at(60 * minutes, fast=minutes, slow=slow, patchy=patchy)
    assert_array_equal(placed(table, "slow")[[14, 29, 650]], [0, 15, NAN])
    assert_array_equal(placed(table, "patchy")[[154, 155]], [149, NAN])


def test_a_tag_logged_on_change_is_averaged_over_time():
    at, held = stepwise(np.random.default_rng(3), 3000, 0.1)
    table = from_events(fast=(60.0 * np.arange(3000),) * 2, x=(60.0 * at, at))
    assert_allclose(
        placed(table, sample_seconds=600)[1:300], held[:2990].reshape(-1, 10).mean(axis=1)
    )


def test_the_test_part_changes_no_rule():
    at, held = stepwise(np.random.default_rng(4), 2000, 0.1)
    x = np.where(np.isin(np.arange(2000), at), held, NAN)
    rules = set()
    for late in (x[1000:], np.ones(1000), np.full(1000, NAN)):
        table = table_at(
            60 * np.arange(2000), y=np.r_[np.ones(1000), late], x=np.r_[x[:1000], late]
        )
        rules.add(build_grid(table, test_fraction=0.5).rules.model_dump_json())
    assert len(rules) == 1


@pytest.mark.parametrize("sample_seconds", [None, 300])
def test_stored_rules_give_the_latest_rows_the_same_samples(sample_seconds):
    rng = np.random.default_rng(5)
    table = table_at(60 * np.arange(1000) + rng.uniform(-5, 5, 1000), x=rng.normal(size=1000))
    whole = build_grid(table, sample_seconds=sample_seconds)
    latest = rows_of(table, slice(-23, None))
    grid = grid_from_rules(latest, GridRules.model_validate_json(whole.rules.model_dump_json()))
    assert_array_equal(grid.times()[-4:], whole.times()[-4:])
    assert_array_equal(grid.place(latest.numbers["x"])[-4:], whole.place(table.numbers["x"])[-4:])
    assert grid_from_rules(rows_of(table, slice(1)), whole.rules).sample_count == 1


def test_stored_rules_follow_a_logger_that_moved_by_half_a_step():
    rules = build_grid(table_at(60 * np.arange(100), x=np.arange(100))).rules
    seconds = 60 * np.arange(100) + 30 + np.random.default_rng(6).uniform(-2, 2, 100)
    assert_array_equal(grid_from_rules(table_at(seconds), rules).sample_of_row, np.arange(100))


def test_lab_samples_come_from_a_table_of_their_own():
    grid = build_grid(table_at(60 * np.arange(10), x=np.arange(10)))
    lab = table_at([9000, 545, 310, -900], y=[4, 3, 2, 1])
    assert_array_equal(grid.place_other(lab, lab.numbers["y"], -120)[[3, 7]], [2, 3])
    assert np.isnan(grid.place_other(lab, lab.numbers["y"], -120)).sum() == 8
    with pytest.raises(InputError, match="time_zone"):
        grid.place_other(replace(lab, time_zone="UTC"), lab.numbers["y"])


@pytest.mark.parametrize(("count", "step"), [(1000, 60), (1000, 3600), (10, 60)])
def test_one_time_in_1970_is_refused_and_a_range_settles_it(count, step):
    table = table_at(step * np.arange(count), x=np.arange(count))
    table.times[5] = np.datetime64(0, "us")
    with pytest.raises(LimitError, match=r"row 5 \(1970-01-01T00:00:00\).*time_range"):
        build_grid(table)
    assert build_grid(table, within=table.times >= START).sample_count == count


def test_a_stray_time_that_would_empty_half_the_grid_is_left_out():
    grid = build_grid(table_at(60 * np.r_[0:1000, 4000], x=np.arange(1001)))
    assert grid.sample_count == 1000
    assert "row 1000" in grid.notes[0]


@pytest.mark.parametrize("seconds", [[0], [0, 0, 0], [0, 1e-6], [0, 5, 7], [0, 3e9]])
def test_the_smallest_records_get_a_grid(seconds):
    assert placed(table_at(seconds, x=np.arange(len(seconds))))[-1] == len(seconds) - 1
