"""A stretch of samples."""

from tagsift.schema import Schema


class Span(Schema):
    start: int
    stop: int
    """Excluded."""
    start_time: str | None = None
    """ISO time of the first sample, where the data has times."""
    stop_time: str | None = None
    """ISO time of the last sample."""
