"""Refuse an xlsx file that would unpack into far more than it seems, before it is loaded."""

import re
import zipfile
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import polars as pl

from tagsift.arrays import IntArray
from tagsift.errors import InputError
from tagsift.tables.files import source
from tagsift.tables.files.options import ReadLimits, check_growth

_FILLED_CELL = r"""r=["'][A-Za-z]{1,7}[0-9]{1,10}["'][^>/]*>"""
_SHARED_TEXT = r"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>[0-9]{1,9}"""
LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
# A cell takes about 30 bytes of XML, and 32 of memory even if it is empty.
FEWEST_BYTES_PER_CELL = 3
SHORT_TEXT = 200


def check_archive(file: BinaryIO, limits: ReadLimits) -> None:
    """Calamine allots a sheet's whole rectangle, and a copy of a shared text for each cell."""
    size = source.size_of(file)
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
        source.check_unpacked(sum(part.file_size for part in parts), size, limits)
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError("The file is a zip archive but no xlsx workbook. Upload its content.")
        shared = b"".join(archive.read(p) for p in parts if "sharedstrings" in p.filename.lower())
        lengths = np.array([len(text) for text in re.split(rb"<(?:\w+:)?si\b", shared)[1:]] + [0])
        for part in parts:
            rows = columns = text_bytes = 0
            for xml in _blocks(archive, part):
                last_row, last_column = _extent(xml)
                rows, columns = max(rows, last_row), max(columns, last_column)
                if lengths.max() > SHORT_TEXT:
                    text_bytes += int(lengths.take(_shared_texts(xml), mode="clip").sum())
            most_cells = part.file_size // FEWEST_BYTES_PER_CELL
            check_growth(rows, columns, most_cells, "Delete the cells far from the data.")
            source.check_unpacked(text_bytes, size, limits)


def _blocks(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[pl.Series]:
    """They overlap, so that no cell is missed at a seam."""
    tail = b""
    with archive.open(part) as xml:
        while block := xml.read(source.BLOCK_SIZE):
            yield pl.Series([(tail + block).decode("latin-1")])
            tail = block[-200:]


def _extent(xml: pl.Series) -> tuple[int, int]:
    """The last row and column that any cell with content refers to."""
    cells = xml.str.extract_all(_FILLED_CELL)[0]
    places = cells.str.slice(3, 18).str.replace("'", '"', literal=True).str.splitn('"', 2).struct[0]
    letters = places.str.strip_chars_end("0123456789").unique().str.to_uppercase()
    last_row = places.str.strip_chars_start(LETTERS).cast(pl.Int64).to_numpy().max(initial=0)
    return int(last_row), max(map(_column_number, letters), default=0)


def _column_number(letters: str) -> int:
    return int(sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1])))


def _shared_texts(xml: pl.Series) -> IntArray:
    cells = xml.str.extract_all(_SHARED_TEXT)[0]
    return np.asarray(cells.str.extract("[0-9]+$", 0).cast(pl.Int64))
