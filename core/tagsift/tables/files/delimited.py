"""Read delimited text: settle the layout from its head, then parse it in bulk, block by block."""

import csv
import io
import re
from dataclasses import dataclass, field
from itertools import chain
from typing import TextIO

import polars as pl

from tagsift.errors import InputError, LimitError
from tagsift.tables.files import separators
from tagsift.tables.files.cells import Collector, RawTable, check_lines, plain_numbers
from tagsift.tables.files.layout import HEAD_ROWS, Heading, Layout, Rows, find_layout, head_length
from tagsift.tables.files.numerals import read_numerals
from tagsift.tables.files.options import DecimalMark, ReadLimits, ReadOptions, check_growth
from tagsift.tables.files.padded import find_padding
from tagsift.tables.files.source import LONGEST_LINE, text_blocks

# Cells that differ only in which digits they have prove the same mark.
_ONE_DIGIT = str.maketrans("23456789", "1" * 8)
LONGEST_PREAMBLE = 2000
_BLANK_LINES = re.compile(r"\n(?: *\n)+")


def read_delimited(text: TextIO, size: int, options: ReadOptions, limits: ReadLimits) -> RawTable:
    rest = text_blocks(text)
    first = next(rest, "")
    expected_rows = min(int(1.05 * first.count("\n") * size / max(1, len(first))), limits.max_rows)
    lines = _head_lines(first, options, limits)
    asked = {"tab": "\t"}.get(options.separator or "", options.separator)
    found = separator = asked or separators.find_separator(lines)
    if separator == separators.SPACE:
        padding = find_padding(lines)
        first, rest, separator = padding.tabbed(first), map(padding.tabbed, rest), "\t"
        lines = first.split("\n", len(lines))[: len(lines)]
    rows = separators.split_lines(lines, separator)
    limits.check_size(0, max(map(len, rows)) - 1)
    layout = find_layout(rows, options)
    decimal = options.decimal or _decimal_of_head(rows, layout, separator)
    parser = _Parser(
        separator=separator,
        decimal=decimal,
        collectors=[
            Collector(heading, expected_rows) for heading in (*layout.headings, Heading(""))
        ],
        plain=[
            index
            for index, heading in enumerate(layout.headings)
            if layout.holds_numbers[index] and heading.name not in options.text_columns
        ],
        pads_quotes=any(f'{separator} "' in line for line in lines[layout.start :]),
    )
    body, first = first.split("\n", layout.start)[-1], ""
    for block in chain([body], rest):
        parser.add(block, limits)
    *columns, surplus = (collector.finish() for collector in parser.collectors)
    named = None if found == separators.NONE else separators.NAMES.get(found, found)
    report = {"separator": named, **layout.report()}
    return RawTable(columns, report, layout.notes, found, decimal, surplus)


def _head_lines(first: str, options: ReadOptions, limits: ReadLimits) -> list[str]:
    """Enough lines that most are data, even below a preamble with a line for each tag."""
    most = LONGEST_PREAMBLE + head_length(1, options)
    lines = first.split("\n", most)[:most]
    if max(map(len, lines)) > LONGEST_LINE:
        raise LimitError(f"A line is longer than the limit of {LONGEST_LINE:,} characters.")
    if any("\0" in line for line in lines[:HEAD_ROWS]):
        raise InputError("The file is not text. If it is UTF-16 without a mark, give its encoding.")
    probe = lines[len(lines) * 3 // 4]
    separator = max(separators.CANDIDATES, key=probe.count)
    marks = probe.count(separator)
    limits.check_size(0, marks // 2)
    preamble = next(i for i, line in enumerate(lines) if line.count(separator) >= marks / 2)
    return lines[: 3 * preamble + head_length(max(marks + 1, len(probe.split())), options)]


def _decimal_of_head(rows: Rows, layout: Layout, separator: str) -> DecimalMark | None:
    """The mark that the head proves. Without one, all but whole numbers wait as text."""
    cells = {
        cell.strip().translate(_ONE_DIGIT)
        for row in rows[layout.start :]
        for cell, holds_numbers in zip(row, layout.holds_numbers, strict=False)
        if holds_numbers
    }
    marks = read_numerals(pl.Series(list(cells), dtype=pl.String)).proven_marks()
    if not marks and separator == "," and not any("," in cell for cell in cells):
        return "point"
    return marks.pop() if len(marks) == 1 else None


@dataclass
class _Parser:
    separator: str
    decimal: DecimalMark | None
    collectors: list[Collector]
    """One more than there are columns, for cells past the last."""
    plain: list[int]
    """The columns expected to hold mostly plain numbers."""
    pads_quotes: bool
    lines: int = 0
    characters: int = 0
    messy: set[int] = field(default_factory=set)
    """Those of `plain` that have had other cells, and are likely to have more."""

    def add(self, block: str, limits: ReadLimits) -> None:
        if len(self.collectors) > 2 and (_BLANK_LINES.search(block) or block[:1].isspace()):
            block = _BLANK_LINES.sub("\n", "\n" + block)[1:]
        self.lines += block.count("\n")
        self.characters += len(block)
        check_lines(self.lines, len(self.collectors) - 1, limits)
        check_growth(self.lines, len(self.collectors) - 1, 2 * self.characters)
        frame = self._frame(self._requoted(block) if self.pads_quotes else block)
        frame, dtypes = frame.rechunk(), frame.dtypes
        as_text = [str(index) for index in self.plain if dtypes[index] == pl.String]
        numbers = frame.select(plain_numbers(pl.col(as_text), self.decimal)).to_dict()
        for index, (collector, column) in enumerate(zip(self.collectors, frame, strict=True)):
            if column.dtype == pl.Float64:
                collector.add(column)
            else:
                collector.add(numbers.get(column.name), column)
                if collector.has_texts:
                    self.messy.add(index)

    def _frame(self, block: str) -> pl.DataFrame:
        try:
            frame = self._parse(block, set(self.plain if self.decimal else ()) - self.messy)
            if self.decimal != "comma" or _points_in(frame) == block.count("."):
                return frame
        except pl.exceptions.PolarsError:
            pass  # a column has a word in it, which is found by reading the block as text
        try:
            return self._parse(block, set())
        except pl.exceptions.PolarsError:
            return self._parse(self._requoted(block), set())

    def _parse(self, block: str, number_columns: set[int]) -> pl.DataFrame:
        schema = {
            str(index): pl.Float64 if index in number_columns else pl.String
            for index in range(len(self.collectors))
        }
        return pl.read_csv(
            (self.separator.join(schema) + "\n" + block).encode(),
            schema=schema,
            separator=self.separator,
            decimal_comma=self.decimal == "comma",
            truncate_ragged_lines=False,
        )

    def _requoted(self, block: str) -> str:
        """Polars takes neither cells such as `6" pipe` nor rows far longer than the rest."""
        reader = csv.reader(
            io.StringIO(block), delimiter=self.separator, skipinitialspace=True, strict=True
        )
        width = len(self.collectors) - 1
        rows = ([*row[:width], "".join(row[width:])] for row in reader)
        requoted = io.StringIO()
        try:
            csv.writer(requoted, delimiter=self.separator, lineterminator="\n").writerows(rows)
        except csv.Error as error:
            row = self.lines - block.count("\n") + requoted.getvalue().count("\n")
            raise InputError(
                f"Row {row} has unmatched quotes or an endless cell: {error}."
            ) from None
        return requoted.getvalue()


def _points_in(frame: pl.DataFrame) -> int:
    """Polars would take 1.234 for a fraction even among decimal commas, so points are counted."""
    return sum(frame.select(pl.col(pl.String).str.count_matches(".", literal=True).sum()).row(0))
