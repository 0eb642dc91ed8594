"""Time zones: from wall-clock times to UTC and back, through daylight saving."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from tagsift.arrays import BoolArray, IntArray, TimeArray
from tagsift.errors import InputError

TIME = "datetime64[us]"
SECOND = 1_000_000
HOUR = 3600 * SECOND
# One zone for each widespread pair of dates and hours on which clocks change.
CLOCK_CHANGE_ZONES = (
    "Europe/Berlin",
    "America/New_York",
    "Europe/London",
    "Europe/Helsinki",
    "Australia/Sydney",
    "Pacific/Auckland",
    "America/Santiago",
    "America/Sao_Paulo",
    "America/Mexico_City",
    "Asia/Jerusalem",
)


def require_zone(zone: str) -> None:
    try:
        pl.Series([0], dtype=pl.Datetime("us")).dt.replace_time_zone(zone)
        ZoneInfo(zone)
    except (pl.exceptions.PolarsError, KeyError, ValueError, OSError):
        raise InputError(f"time_zone {zone!r} is not a name such as 'Europe/Berlin'.") from None


def newest_first(ticks: IntArray) -> bool:
    steps = np.diff(ticks)
    return bool(np.count_nonzero(steps < 0) > np.count_nonzero(steps > 0))


def time_order(times: TimeArray) -> IntArray:
    """The rows that have a time, oldest first. Equal times keep the order they were logged in."""
    rows = np.flatnonzero(~np.isnat(times))
    ticks = times.view(np.int64)
    if newest_first(ticks[rows]):
        rows = rows[::-1]
    return rows[np.argsort(ticks[rows], kind="stable")]


def to_utc(wall: TimeArray, zone: str) -> TimeArray:
    """Row order tells the two passes of a repeated hour apart. A skipped hour gives NaT."""
    series = pl.Series(wall)
    first, second = (
        series.dt.replace_time_zone(zone, ambiguous=choice, non_existent="null")
        .dt.convert_time_zone("UTC")
        .to_numpy(writable=True)
        for choice in ("earliest", "latest")
    )
    repeated = np.flatnonzero(first < second)
    if len(repeated) and newest_first(wall[~np.isnat(wall)].view(np.int64)):
        repeated = repeated[::-1]
    days = wall[repeated].astype("datetime64[D]")
    for day in np.unique(days):
        rows = repeated[days == day]
        later = rows[_second_pass(wall[rows].view(np.int64))]
        first[later] = second[later]
    return first


def _second_pass(ticks: IntArray) -> BoolArray:
    back = np.flatnonzero(np.diff(ticks) < 0)
    if len(back) == 1:
        return np.arange(len(ticks)) > int(back[0])
    seen = np.ones(len(ticks), dtype=bool)
    seen[np.unique(ticks, return_index=True)[1]] = False
    return seen


def to_wall(utc: TimeArray, zone: str) -> TimeArray:
    return in_zone(utc, zone).dt.replace_time_zone(None).to_numpy()


def in_zone(utc: TimeArray, zone: str) -> pl.Series:
    return pl.Series(utc).dt.replace_time_zone("UTC").dt.convert_time_zone(zone)


def times_of(column: pl.Series) -> tuple[TimeArray, str | None]:
    """A column of dates or times as a table holds it, and its zone."""
    return within_calendar(column.to_numpy().astype(TIME)), getattr(column.dtype, "time_zone", None)


def within_calendar(times: TimeArray) -> TimeArray:
    """NaT for times that ISO 8601 might not be able to write once a zone shifts them."""
    valid = (times >= np.datetime64("0002-01-01")) & (times < np.datetime64("9999-01-01"))
    return np.where(valid, times, np.datetime64("NaT", "us"))


def iso_series(times: TimeArray, zone: str | None) -> pl.Series:
    """ISO 8601 text, with the zone's offset if there is a zone."""
    if zone is None:
        return pl.Series(times).dt.to_string("%Y-%m-%dT%H:%M:%S%.f")
    return in_zone(times, zone).dt.to_string("%Y-%m-%dT%H:%M:%S%.f%:z")


def iso_times(times: TimeArray, zone: str | None) -> list[str | None]:
    return iso_series(times, zone).to_list()


def iso_time(time: np.datetime64, zone: str | None) -> str:
    return str(iso_series(np.array([time], dtype=TIME), zone)[0])


def instant(moment: datetime, zone: str | None, field: str) -> np.datetime64:
    """A caller's time on the clock of a table whose zone is `zone`."""
    if zone is None:
        if moment.tzinfo is not None:
            raise InputError(
                f"{field} has an offset but the data's times have none. "
                "Leave the offset out, or give the data a time_zone."
            )
        return np.datetime64(moment, "us")
    offset = (moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(zone))).utcoffset()
    return np.datetime64(moment.replace(tzinfo=None), "us") - np.timedelta64(offset, "us")


def zone_of_clock_changes(wall: TimeArray) -> str | None:
    """A zone whose clock changes explain an hour that these times repeat or skip, if any."""
    ticks = wall[~np.isnat(wall)].view(np.int64)
    if len(ticks) < 3:
        return None
    ticks = ticks[::-1] if newest_first(ticks) else ticks
    ordered = np.sort(ticks)
    odd_hours = [(hour, 1) for hour in _repeated_hours(ticks, ordered)]
    odd_hours += [(hour, -1) for hour in _skipped_hours(ordered)]
    if not odd_hours:
        return None
    explained = {
        zone: sum(_clock_change(hour, zone) == change for hour, change in odd_hours)
        for zone in CLOCK_CHANGE_ZONES
    }
    for zone in sorted(explained, key=lambda zone: -explained[zone]):
        if explained[zone] and all_exist(wall, zone):
            return zone
    return None


def all_exist(wall: TimeArray, zone: str) -> bool:
    """Whether none of the times lies in an hour that the zone skips."""
    return np.array_equal(np.isnat(to_utc(wall, zone)), np.isnat(wall))


def _repeated_hours(ticks: IntArray, ordered: IntArray) -> list[int]:
    """Hours in which the clock fails to advance, and that hold more rows than their neighbours."""
    hours = _at_night(np.unique(ticks[1:][np.diff(ticks) <= 0] // HOUR))
    edges = np.searchsorted(ordered, (hours[:, None] + np.arange(-1, 3)) * HOUR)
    before, during, after = np.diff(edges).T
    return list(hours[during >= 1.5 * np.maximum(before, after)].tolist())


def _skipped_hours(ordered: IntArray) -> list[int]:
    """Hours that are missing exactly, from a record that seldom misses one."""
    steps = np.diff(ordered)
    long = np.flatnonzero(steps > HOUR)
    if len(long) == 0 or len(long) > len(steps) / 20:
        return []
    usual = np.median(steps[steps > 0])
    exact = long[steps[long] <= HOUR + 1.5 * usual]
    hours = (ordered[exact] + HOUR) // HOUR
    return list(_at_night(hours[ordered[exact + 1] >= (hours + 1) * HOUR]).tolist())


def _at_night(hours: IntArray) -> IntArray:
    return hours[((hours + 1) % 24 <= 4) & (hours > 0) & (hours < 2_000_000)]


def _clock_change(hour: int, zone: str) -> int:
    """1 if the zone repeats this wall-clock hour, -1 if it skips it, else 0."""
    moment = datetime.fromtimestamp(hour * 3600 + 1800, UTC).replace(tzinfo=ZoneInfo(zone))
    return int(np.sign(moment.replace(fold=1).timestamp() - moment.timestamp()))
