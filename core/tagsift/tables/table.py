"""A table of plant data, in the caller's row order."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from tagsift.arrays import FloatArray, TextArray, TimeArray
from tagsift.errors import InputError


@dataclass(frozen=True)
class Table:
    """Columns of equal length.

    The mappings may load a column only when it is asked for, so take each column once and
    never write to it.
    """

    row_count: int
    numbers: Mapping[str, FloatArray]
    """NaN is missing; there is no infinity."""
    times: TimeArray | None = None
    """datetime64[us], NaT where a row has none. UTC if `time_zone` is set, else as written."""
    time_column: str | None = None
    time_zone: str | None = None
    texts: Mapping[str, TextArray] = field(default_factory=dict)
    """Strings, with None for missing."""
    units: Mapping[str, str] = field(default_factory=dict)

    def number(self, name: str, role: str = "column") -> FloatArray:
        """The number column `name`, or an error that says why there is none."""
        self.require_number(name, role)
        return self.numbers[name]

    def require_number(self, name: str, role: str = "column") -> None:
        if name in self.numbers:
            return
        if name in self.texts or name == self.time_column:
            kind = "text" if name in self.texts else "times"
            raise InputError(f"{role} {name!r} holds {kind}, not numbers.")
        raise unknown_column(name, role, self.numbers)


def unknown_column(name: str, role: str, known: Iterable[str]) -> InputError:
    by_folded = {other.casefold(): other for other in known}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5)
    hint = f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
    return InputError(f"{role} {name!r} is not a column of the data.{hint}")
