"""The cells of Excel and OpenDocument workbooks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from beliefgraph.errors import InputError
from beliefgraph.formats.text import open_bytes

ZIP = b"PK\x03\x04"
OLE = b"\xd0\xcf\x11\xe0"
"""How .xls, .doc and every Office file with a password begin."""


@dataclass(frozen=True)
class Sheet:
    name: str
    hidden: bool
    cells: Callable[[], Iterator[list[Any]]]


def is_workbook(path: Path, name: str) -> bool:
    """Tell by content: exports that are named .xls are often delimited text."""
    with open_bytes(path, name) as file:
        return file.read(4) in (ZIP, OLE)


def read_sheets(path: Path, name: str) -> Iterator[Sheet]:
    """Yield each sheet, named for messages."""
    import python_calamine as calamine

    try:
        with open_bytes(path, name) as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
        sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        for sheet in sheets:
            yield Sheet(
                f'{name}, sheet "{sheet.name}"' if len(sheets) > 1 else name,
                sheet.visible != calamine.SheetVisibleEnum.Visible,
                partial(_cells, book.get_sheet_by_name(sheet.name)),
            )
    except calamine.CalamineError as error:
        raise InputError(
            f"{name}: cannot be read as a workbook: it is damaged or has a password ({error})."
        ) from error


def _cells(sheet: Any) -> Iterator[list[Any]]:
    if sheet.start is not None:
        yield from sheet.iter_rows()
