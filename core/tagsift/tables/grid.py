"""The regular time grid: from the caller's rows to samples."""

from dataclasses import dataclass

from tagsift.tables.span import Span


@dataclass(frozen=True)
class Grid:
    sample_count: int
    sample_seconds: float | None

    def span(self, start: int, stop: int) -> Span:
        return Span(start=start, stop=stop)
