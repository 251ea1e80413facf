"""Records from the rows of a table."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from beliefgraph.errors import InputError
from beliefgraph.formats.tables import Row, Table
from beliefgraph.ingest.inputs.fields import Layout, layout_of
from beliefgraph.ingest.inputs.objects import report
from beliefgraph.ingest.inputs.problems import Problems
from beliefgraph.ingest.inputs.validation import Defaults, Validator, slip
from beliefgraph.ingest.record import Record

BATCH_RECORDS = 2000
BATCH_CHARACTERS = 16 * 2**20

_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,20})?")
"""Not 007, +44 or a number of sixteen digits: those are codes, and stay text."""
_TRUTH = {"true": True, "false": False}


def table_records(
    table: Table, defaults: Defaults, file: str | None, problems: Problems
) -> Iterator[list[Record]]:
    """Yield the valid records of a table, in batches."""
    layout = _layout(table)

    def times() -> Iterator[Any]:
        return (cells[layout.fields["time"]] for cells in _survey(table))

    validator = Validator(defaults, file, times)
    typed = cache(lambda: _typed_columns(table, layout.extras.values()))
    for batch in _batches(table.rows(problems.add)):
        places = [f"{table.name}, row {number}" for number, _ in batch]
        columns: list[Sequence[Any]] = list(zip(*(cells for _, cells in batch), strict=True))
        for position in typed():
            columns[position] = list(map(_typed, columns[position]))
        records, faults = validator.records(layout, columns, places)
        if faults:
            report(faults, places, problems)
            records = [record for index, record in enumerate(records) if index not in faults]
        yield records


def _layout(table: Table) -> Layout:
    place = f"{table.name}, row {table.header_row}"
    try:
        layout = layout_of(tuple(table.columns))
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
    if layout.slips:
        raise InputError(*(f"{place}: {slip(*names)}" for names in layout.slips.values()))
    return replace(layout, slips={})


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    size = 0
    try:
        for row in rows:
            batch.append(row)
            size += sum([len(cell) for cell in row[1] if type(cell) is str])
            if len(batch) == BATCH_RECORDS or size > BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    except InputError:
        if batch:
            yield batch
        raise
    if batch:
        yield batch


def _survey(table: Table) -> Iterator[list[Any]]:
    """Yield the rows for a look ahead. Their faults are told when the reading reaches them."""
    ignore: Callable[[str], None] = lambda message: None  # noqa: E731
    with suppress(InputError):
        yield from (cells for _, cells in table.rows(ignore))


def _typed_columns(table: Table, positions: Iterable[int]) -> set[int]:
    """Return the columns that hold only numbers and truth values, so that Cypher can compare."""
    typed = set(positions)
    for cells in _survey(table) if typed else ():
        typed.difference_update([p for p in typed if isinstance(_typed(cells[p]), str)])
        if not typed:
            break
    return typed


def _typed(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return int(cell)
    if not isinstance(cell, str):
        return cell
    text = cell.strip()
    if number := _NUMBER.fullmatch(text):
        return float(text) if number[2] else int(text)
    return _TRUTH.get(text.lower(), text or None)
