"""Splits answer while the caller waits, so work of over a minute is refused."""

from tagsift.errors import LimitError

MOST_SECONDS = 60.0
FASTER = "Use k_rank, y_rank, blocks or random, which have no such limit, or give fewer inputs."


def too_slow(method: str, rows: int, columns: int, advice: str = FASTER) -> LimitError:
    return LimitError(
        f"{method} on {rows:,} rows by {columns:,} columns would take longer than the limit of "
        f"about {MOST_SECONDS:.0f} s. {advice}"
    )
