"""What the engineer knows and the data does not show: which rows and values to leave out."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from tagsift.schema import Schema


class TimeRange(Schema):
    """From `start_time` to `stop_time`, both included. An absent end is open."""

    start_time: datetime | None = None
    stop_time: datetime | None = None


class ExcludedSpan(TimeRange):
    """Rows to leave out: by time, or by row number with `stop` excluded."""

    start: int | None = Field(None, ge=0)
    stop: int | None = Field(None, ge=0)


class ValidRange(Schema):
    """Values of `column` below `low` or above `high` count as missing."""

    column: str
    low: float | None = None
    high: float | None = None


class Condition(Schema):
    """True on rows where `column` compares so to `value` (numbers) or `text` (text)."""

    column: str
    operator: Literal["eq", "ne", "lt", "le", "gt", "ge"]
    value: float | None = None
    text: str | None = None


class Selection(Schema):
    """Fields that surveys and splits share."""

    time_range: TimeRange | None = None
    """Use only this stretch of the record."""
    exclude_spans: list[ExcludedSpan] = []
    valid_ranges: list[ValidRange] = []
    exclude_where: list[Condition] = []
    """A row is left out when any of these holds."""
