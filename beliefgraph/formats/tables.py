"""Delimited text and workbooks as tables, wherever in the file the header stands.

Rows are numbered as a spreadsheet shows them. A cell of delimited text is a string; a cell of a
workbook may also be a number, a boolean, a date or a time. An empty cell is "".
"""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from beliefgraph.errors import InputError, LimitError
from beliefgraph.formats.text import MAX_LINE, lines_of, open_text
from beliefgraph.formats.workbooks import is_workbook, read_sheets

HEADER_WITHIN = 50
"""How many rows a title and notes may take above the header."""
MAX_COLUMNS = 16_384
"""As in Excel."""
DELIMITERS = ",\t;|"

_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,20})?")
"""Not 007, +44 or a number of sixteen digits: those are codes, and stay text."""
_THOUSANDS_OR_DECIMAL = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
_TRUTH = {"true": True, "false": False}

Row = tuple[int, list[Any]]
Complaint = Callable[[str], None]


@dataclass(frozen=True)
class Table:
    """A header and the rows under it, which can be read any number of times."""

    name: str
    """For messages: `reports.csv`, or `reports.xlsx, sheet "May"` if there are several."""
    header: list[str]
    """The column names, trimmed; a column without a name has ""."""
    header_row: int
    cells: Callable[[], Iterable[list[Any]]]
    """Every row as it stands in the file, from the first."""
    hidden: bool = False
    decimal_comma: bool = False
    """Whether 0,5 may be a half, as in the files that are separated by semicolons."""

    @property
    def columns(self) -> list[str]:
        """The header, with `column_3` for a third column that has no name."""
        return [name or f"column_{n}" for n, name in enumerate(self.header, 1)]

    def typed(self, cell: Any) -> Any:
        """Return a cell as a number or a truth value if it plainly is one, and None if empty."""
        if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
            return int(cell)
        if not isinstance(cell, str):
            return cell
        text = cell.strip()
        if self.decimal_comma and _THOUSANDS_OR_DECIMAL.fullmatch(text):
            return text
        if number := _NUMBER.fullmatch(text.replace(",", ".") if self.decimal_comma else text):
            return float(number[0]) if number[2] else int(text)
        return _TRUTH.get(text.lower(), text or None)

    def rows(self, complain: Complaint | None = None) -> Iterator[Row]:
        """Yield each row's number and cells, as many as there are columns.

        Empty rows and repeats of the header are passed over. A row with cells beyond the header
        goes to `complain`, or else raises.
        """
        width, header, first = len(self.header), self.header, self.header[0]
        for number, cells in islice(enumerate(self.cells(), 1), self.header_row, None):
            if len(cells) != width:
                if _filled(cells[width:]):
                    message = (
                        f"{self.name}, row {number}: has {len(_trimmed(cells))} cells, but the"
                        f" header has {width}. Name the column, or put the text in quotes."
                    )
                    if complain is None:
                        raise InputError(message)
                    complain(message)
                    continue
                cells = cells[:width] + [""] * (width - len(cells))
            start = str(cells[0]).strip("\ufeff \t\xa0")
            if (start and start != first) or (_filled(cells) and _names(cells) != header):
                yield number, cells


def read_tables(path: Path, name: str, expected: Collection[str] = ()) -> Iterator[Table]:
    """Yield the table in delimited text, or that of each sheet that is not empty.

    `expected` holds lower-case column names that tell the header from a title above it. Without
    them, the header is the first row that has the usual width and is more than half full.
    """
    if not is_workbook(path, name):
        yield _delimited(path, name, expected)
        return
    for sheet in read_sheets(path, name):
        _, number, header = _find_header(list(islice(sheet.cells(), HEADER_WITHIN)), expected)
        if header:
            yield Table(sheet.name, header, number, sheet.cells, sheet.hidden)


def _delimited(path: Path, name: str, expected: Collection[str]) -> Table:
    with open_text(path, name) as file:
        head = list(islice(lines_of(file, name), HEADER_WITHIN))
    if head and "\0" in head[0]:
        raise InputError(f"{name}: is not a table: it holds binary data.")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    # Excel takes the delimiter from a first line such as `sep=;`.
    declared = head[0][4:5] if head and head[0][:4].lower() == "sep=" else ""
    headers = {}
    for delimiter in declared.strip('\n"') or DELIMITERS:
        rows = list(csv.reader(head, delimiter=delimiter, skipinitialspace=True))
        headers[delimiter] = _find_header([[], *rows[1:]] if declared else rows, expected)
    delimiter = max(headers, key=lambda delimiter: headers[delimiter][0])
    _, number, header = headers[delimiter]
    if not header:
        raise InputError(f"{name}: is empty.")
    if len(header) > MAX_COLUMNS:
        raise LimitError(f"{name}, row {number}: has more than {MAX_COLUMNS:,} columns.")
    cells = partial(_split, path, name, delimiter)
    # Spreadsheets quote tab-separated text, but most programs write its quotation marks bare.
    quoted = delimiter != "\t" or _is_well_quoted(cells(True))
    return Table(name, header, number, partial(cells, quoted), decimal_comma=delimiter == ";")


def _is_well_quoted(rows: Iterable[list[str]]) -> bool:
    try:
        deque(rows, maxlen=0)
    except InputError:
        return False
    return True


def _split(path: Path, name: str, delimiter: str, quoted: bool) -> Iterator[list[str]]:
    with open_text(path, name) as file:
        rows = csv.reader(
            lines_of(file, name),
            delimiter=delimiter,
            quotechar='"' if quoted else None,
            skipinitialspace=True,
            strict=True,
        )
        number = 0
        try:
            for cells in rows:
                number += 1
                yield cells
        except csv.Error as error:
            raise InputError(
                f"{name}, row {number + 1}: a quotation mark is not closed where its cell ends,"
                ' so the rest was not read. Inside quotes, write " as "".'
            ) from error


def _find_header(
    rows: Sequence[Sequence[Any]], expected: Collection[str]
) -> tuple[tuple[int, int, int], int, list[str]]:
    """Return how well the likeliest header fits the rows, its row number and its names."""
    named = [_names(row) for row in rows]
    widths = Counter(len(row) for row in named if any(row))
    if not widths:
        return (0, 0, 0), 0, []
    usual = max(widths, key=lambda width: (widths[width], width > 1))
    known = [len({cell.casefold() for cell in row}.intersection(expected)) for row in named]
    if max(known):
        index = known.index(max(known))
    else:
        filled = [sum(map(bool, row)) if len(row) >= usual else 0 for row in named]
        index = next(n for n, count in enumerate(filled) if 2 * count > max(filled))
    # A column that has no name still belongs to the table if it lies within the header's row.
    width = len(rows[index])
    even = sum(len(row) == width for row in rows[index:]) if width > 1 else 0
    return (known[index], even, width), index + 1, named[index]


def _names(cells: Sequence[Any]) -> list[str]:
    return [str(cell).replace("\ufeff", "").strip() for cell in cells]


def _filled(cells: Sequence[Any]) -> bool:
    return any(str(cell).strip("\x1a \t\n\xa0") for cell in cells)


def _trimmed(cells: Sequence[Any]) -> Sequence[Any]:
    end = len(cells)
    while end and cells[end - 1] == "":
        end -= 1
    return cells[:end]
