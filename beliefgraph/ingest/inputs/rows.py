"""Records from the rows of a table."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from beliefgraph.errors import InputError
from beliefgraph.formats.tables import Row, Table
from beliefgraph.ingest.inputs.batching import batches
from beliefgraph.ingest.inputs.fields import Layout, layout_of
from beliefgraph.ingest.inputs.objects import report
from beliefgraph.ingest.inputs.problems import Problems
from beliefgraph.ingest.inputs.validation import Defaults, Validator, slip
from beliefgraph.ingest.record import Record


def table_records(
    table: Table, defaults: Defaults, file: str | None, problems: Problems
) -> Iterator[list[Record]]:
    """Yield the valid records of a table, in batches."""
    layout = _layout(table)

    def times() -> Iterator[Any]:
        return (cells[layout.fields["time"]] for cells in _survey(table))

    validator = Validator(defaults, file, times)
    typed = _typed_columns(table, layout.extras.values())
    for batch in batches(table.rows(problems.add), _size):
        places = [f"{table.name}, row {number}" for number, _ in batch]
        columns: list[Sequence[Any]] = list(zip(*(cells for _, cells in batch), strict=True))
        for position in typed:
            columns[position] = list(map(table.typed, columns[position]))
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


def _size(row: Row) -> int:
    try:
        return len("".join(row[1]))
    except TypeError:
        return 0  # A workbook's cells are in memory already.


def _survey(table: Table) -> Iterator[list[Any]]:
    """Yield the rows for a look ahead. Their faults are told when the reading reaches them."""
    with suppress(InputError):
        yield from (cells for _, cells in table.rows(lambda problem: None))


def _typed_columns(table: Table, positions: Iterable[int]) -> set[int]:
    """Return the columns that hold only numbers and truth values, so that Cypher can compare."""
    typed = set(positions)
    for cells in _survey(table) if typed else ():
        typed.difference_update([p for p in typed if isinstance(table.typed(cells[p]), str)])
        if not typed:
            break
    return typed
