"""Numbers as people write them: either decimal mark, grouped thousands, `%` and `<0.5`."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from tagsift.arrays import BoolArray, FloatArray
from tagsift.tables.files.options import DecimalMark

FEW_TEXTS = 100
_NUMERAL = (
    r"^(?<limit>[<>]=?|[≤≥])?\s?(?<sign>[-+−(])?(?<digits>[.,]?[0-9][0-9.,'’\s]*?)"
    r"(?:(?:[eE]|[dD](?<fortran>[-+]))(?<exponent>[-+]?[0-9]+))?(?<closing>[-)])?\s?(?<percent>%)?$"
)


@dataclass(frozen=True)
class Numerals:
    """Each text read with either decimal mark; NaN where that reading is impossible."""

    point: FloatArray
    comma: FloatArray
    below: BoolArray
    above: BoolArray
    percent: BoolArray

    @property
    def ambiguous(self) -> BoolArray:
        """Such as 1,234."""
        return np.less(self.point, self.comma) | np.greater(self.point, self.comma)

    def proven_marks(self) -> set[DecimalMark]:
        only_point = ~np.isnan(self.point) & np.isnan(self.comma)
        only_comma = ~np.isnan(self.comma) & np.isnan(self.point)
        proofs: dict[DecimalMark, BoolArray] = {"point": only_point, "comma": only_comma}
        return {mark for mark, proof in proofs.items() if proof.any()}

    def values(self, mark: DecimalMark) -> FloatArray:
        """`mark` decides only where a text leaves it open."""
        first, second = (self.point, self.comma) if mark == "point" else (self.comma, self.point)
        return np.where(np.isnan(first), second, first)


def read_numerals(texts: pl.Series) -> Numerals:
    # Most columns have only a few status words, which are not worth starting a query for.
    if len(texts) <= FEW_TEXTS and not any(re.match(r"[^\w\[]*\d", text) for text in texts):
        nan, none = np.full(len(texts), np.nan), np.zeros(len(texts), dtype=bool)
        return Numerals(nan, nan, none, none, none)
    parts = texts.str.extract_groups(_NUMERAL).struct.unnest()
    frame = parts.select(
        point=_value(".", ","),
        comma=_value(",", "."),
        below=pl.col("limit").is_in(["<", "<=", "≤"]).fill_null(False),
        above=pl.col("limit").is_in([">", ">=", "≥"]).fill_null(False),
        percent=pl.col("percent").is_not_null(),
    )
    return Numerals(*(column.to_numpy() for column in frame))


def _value(mark: str, group: str) -> pl.Expr:
    digits, exponent = pl.col("digits"), pl.col("exponent")
    sign, closing = pl.col("sign").fill_null(""), pl.col("closing").fill_null("")
    plain = digits.str.contains(rf"^(?:\d+[{mark}]?\d*|[{mark}]\d+)$")
    grouped = digits.str.contains(
        rf"^(?:[1-9]\d{{0,2}}(?:[{group}'’\s]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}})"
        rf"(?:[{mark}]\d*)?$"
    )
    signs = pl.concat_str(sign, closing)
    text = pl.concat_str(
        digits.str.replace_all(rf"[{group}'’\s]", "").str.replace(mark, ".", literal=True),
        pl.lit("e"),
        pl.col("fortran").fill_null(""),
        exponent.fill_null("0"),
    )
    size = text.cast(pl.Float64, strict=False)
    valid = (plain | (grouped & exponent.is_null())) & size.is_finite()
    return (
        pl.when(valid & signs.is_in(["", "+"]))
        .then(size)
        .when(valid & signs.is_in(["-", "−", "()"]))
        .then(-size)
    )
