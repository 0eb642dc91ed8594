"""Read one sheet of an Excel workbook."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import BinaryIO

import polars as pl
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from tagsift.errors import InputError
from tagsift.tables.files import source
from tagsift.tables.files.cells import Collector, RawTable, check_lines, from_values
from tagsift.tables.files.layout import find_layout, head_length
from tagsift.tables.files.options import ReadLimits, ReadOptions, check_growth
from tagsift.tables.wording import listed, quoted

BATCH_CELLS = 500_000
# A sheet this much smaller than another is a cover or a legend.
COVER_SHARE = 0.1


def read_workbook(file: BinaryIO, options: ReadOptions, limits: ReadLimits) -> RawTable:
    try:
        if source.first_bytes(file, 2) == b"PK":
            _check_archive(file, limits)
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as workbook:
            sheet, others = _choose_sheet(workbook, options.sheet)
            table = _read_sheet(sheet, options, limits)
            table.report |= {"sheet": sheet.name, "sheets": workbook.sheet_names}
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"The file cannot be read as an Excel workbook: {error}.") from None
    if others:
        table.notes.append(f"Read the sheet {sheet.name}, and not {listed(others)}.")
    return table


def _check_archive(file: BinaryIO, limits: ReadLimits) -> None:
    """Calamine allots a sheet's whole rectangle, so one far cell could take all the memory."""
    size = source.size_of(file)
    with zipfile.ZipFile(file) as archive:
        source.check_unpacked(sum(part.file_size for part in archive.infolist()), size, limits)
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(
                "The file is a zip archive but no xlsx workbook. Upload what it holds."
            )
        for part in archive.infolist():
            if re.search(r"sheets?/[^/]+$|sheet[^/]*\.xml$", part.filename, re.IGNORECASE):
                with archive.open(part) as xml:
                    rows, columns = _extent(iter(partial(xml.read, source.BLOCK_SIZE), b""))
                check_growth(rows, columns, part.file_size, "Delete the cells far from the data.")


def _extent(blocks: Iterator[bytes]) -> tuple[int, int]:
    """The last row and column that any cell with content refers to."""
    rows = columns = 0
    tail = b""
    for block in blocks:
        text = pl.Series([(tail + block).decode("latin-1")])
        cells = text.str.extract_all(r"""r=["'][A-Za-z]{1,7}\d{1,10}["'][^>/]*>""").explode()
        places = cells.str.slice(3).str.extract(r"^(\w+)", 0).drop_nulls()
        letters = places.str.strip_chars_end("0123456789").unique().str.to_uppercase()
        numbers = places.str.strip_chars_start("".join(letters) + "".join(letters).lower())
        rows = max(rows, *numbers.cast(pl.Int64).top_k(1), 0)
        columns = max(columns, *map(_column_number, letters), 0)
        tail = block[-200:]
    return rows, columns


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _choose_sheet(workbook: CalamineWorkbook, asked: str | None) -> tuple[CalamineSheet, list[str]]:
    """The sheet to read, and the names of others that hold something."""
    names = workbook.sheet_names
    load = partial(workbook.get_sheet_by_name, load_merged_cells=False)
    if asked is not None:
        by_number = {str(number): name for number, name in enumerate(names, 1)}
        if asked not in names and asked not in by_number:
            raise InputError(f"sheet {quoted(asked)} is not among {listed(names)}.")
        return load(asked if asked in names else by_number[asked]), []
    best, filled = None, []
    for about in workbook.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheet = load(about.name)
            filled += [sheet.name] if sheet.height else []
            if best is None or best.height * best.width < COVER_SHARE * sheet.height * sheet.width:
                best = sheet
    if best is None:
        raise InputError("The workbook has no visible sheet. Name one in sheet.")
    return best, [name for name in filled if name != best.name]


def _read_sheet(sheet: CalamineSheet, options: ReadOptions, limits: ReadLimits) -> RawTable:
    if sheet.height == 0:
        raise InputError(f"The sheet {quoted(sheet.name)} is empty.")
    check_lines(sheet.height, sheet.width, limits)
    rows = sheet.iter_rows(preserve_errors=True, empty_as_none=True)
    head = list(islice(rows, (sheet.start or (0, 0))[0] + head_length(sheet.width, options)))
    layout = find_layout([[_text(cell) for cell in row] for row in head], options)
    collectors = [Collector(heading) for heading in layout.headings]
    body = chain(head[layout.start :], rows)
    while batch := list(islice(body, BATCH_CELLS // sheet.width + 1)):
        for collector, values in zip(collectors, zip(*batch, strict=True), strict=True):
            from_values(collector, values, _text)
    return RawTable([collector.finish() for collector in collectors], layout.report(), layout.notes)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return "" if cell is None else str(getattr(cell, "value", cell))
