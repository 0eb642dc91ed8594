"""Tell what separates a text file's cells, and cut its first lines into them."""

import csv
import re
from collections import Counter

from tagsift.errors import InputError
from tagsift.tables.files.layout import Rows
from tagsift.tables.files.vocabulary import TIME_NAME, Kind, kind_of

SPACE = "space"
NAMES = {"\t": "tab"}
CANDIDATES = ("\t", ";", ",", "|")
# Stands in for a separator in a file of one column.
NONE = "\x1f"
JUDGED_LINES, JUDGED_CHARACTERS = 30, 2000
_DECIMAL_COMMA = re.compile(r"-?\d+(,\d+)?")


def find_separator(lines: list[str]) -> str:
    """The candidate that leaves the most of the data as numbers and times, in even rows."""
    if declared := re.fullmatch(r'"?sep=([\t -/:-@|])"?[;,\s]*', lines[0], re.IGNORECASE):
        return SPACE if declared[1] == " " else declared[1]
    filled = [line for line in lines if line.strip(" \t,;|") and not line.startswith("#")]
    with_digits = [line for line in filled if re.search(r"\d", line)] or filled
    body = [line[:JUDGED_CHARACTERS] for line in with_digits[len(with_digits) // 3 :]]
    body = body[:: 1 + len(body) // JUDGED_LINES]
    if _is_one_column_of_decimal_commas(filled):
        return NONE
    scores = {separator: _score(body, separator) for separator in (*CANDIDATES, NONE, SPACE)}
    return max(scores, key=lambda separator: round(scores[separator], 1))


def _is_one_column_of_decimal_commas(lines: list[str]) -> bool:
    return (
        len(lines) > 1
        and not re.search(r"[,;\t|]", lines[0])
        and len(lines[0].split()) < 3
        and all(_DECIMAL_COMMA.fullmatch(line) or "," not in line for line in lines[1:])
        and kind_of(lines[1]) is not Kind.WORD
    )


def _score(lines: list[str], separator: str) -> float:
    if separator == SPACE:
        rows = [line.split() for line in lines]
    else:
        rows = [
            next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines
        ]
    if not rows or (separator != NONE and sum(len(row) > 1 for row in rows) < len(rows) / 2):
        return -1
    cells = [cell.strip() for row in rows for cell in row]
    values = sum(len(cell) for cell in cells if kind_of(cell) is not Kind.WORD)
    share = values / max(1, sum(map(len, cells)))
    evenness = Counter(map(len, rows)).most_common(1)[0][1] / len(rows)
    # Blanks also stand inside names and times, so they must do clearly better.
    if separator == SPACE:
        return share + 0.2 * evenness - 0.1 - any(mark in lines[0] for mark in ";\t|")
    return share + 0.2 * evenness + (0.3 if separator != NONE and share > 0 else 0)


def split_lines(lines: list[str], separator: str) -> Rows:
    """A row for each line. The later lines of a cell that spans several are empty rows."""
    rows: Rows = []
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            rows += [row or [""]] + [[""]] * (reader.line_num - len(rows) - 1)
    except csv.Error as error:
        raise InputError(f"Line {len(rows) + 1} cannot be cut into cells: {error}.") from None
    if rows and rows[0][0].lower().startswith("sep="):
        rows[0] = [""]
    return _with_names_split(rows)


def _with_names_split(rows: Rows) -> Rows:
    """Cut a header that was written with another separator than the data below it."""
    first = next((index for index, row in enumerate(rows) if len(row) > 1), 0)
    if first == 0 or not any(kind_of(cell) in (Kind.NUMBER, Kind.TIME) for cell in rows[first]):
        return rows
    line, width = rows[first - 1][0], len(rows[first])
    for separator in (*CANDIDATES, None):
        names = joined_date_and_time(line.split(separator), width)
        if len(names) == width and (separator or TIME_NAME.search(names[0])):
            return [*rows[: first - 1], names, *rows[first:]]
    return rows


def joined_date_and_time(names: list[str], width: int) -> list[str]:
    """`Date Time` is one name if there would otherwise be one too many."""
    if len(names) == width + 1 and all(TIME_NAME.search(name) for name in names[:2]):
        return [" ".join(names[:2]), *names[2:]]
    return names
