"""A table of plant data, in the caller's row order."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from tagsift.arrays import BoolArray, FloatArray, TextArray, TimeArray
from tagsift.errors import InputError

# A NaN like any other, whose bits tell a reading known to be bad from no reading at all.
# A tag that is logged on change holds its value through the second, but not through the first.
_INVALID_BITS = np.int64(0x7FF8_0000_0000_0BAD)
INVALID = _INVALID_BITS.view(np.float64)


def is_invalid(values: FloatArray) -> BoolArray:
    return np.equal(values.view(np.int64), _INVALID_BITS)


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
