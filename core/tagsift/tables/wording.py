"""Phrases for notes and errors."""

from collections.abc import Sequence
from typing import SupportsInt

MOST_LISTED = 8
LONGEST_QUOTE = 60


def counted(count: SupportsInt, noun: str) -> str:
    return f"{int(count):,} {noun}" + ("" if count == 1 else "s")


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(names[:MOST_LISTED])
    return shown if len(names) <= MOST_LISTED else f"{shown} and {len(names) - MOST_LISTED:,} more"


def quoted(text: str) -> str:
    return repr(text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…")
