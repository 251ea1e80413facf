"""Brings cases into the graph from files, records, an SQL database or a query."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from beliefgraph.errors import ConflictError, InputError, LimitError
from beliefgraph.reasoning.cases import saving, sets, store
from beliefgraph.reasoning.cases.coding import Cells, Decimal, forget, table_of
from beliefgraph.reasoning.cases.files import Cases, read_cells, read_files
from beliefgraph.reasoning.cases.sets import CaseSet
from beliefgraph.reasoning.cases.table import Attribute
from beliefgraph.reasoning.cases.tree.updating import TreeChange, update_trees
from beliefgraph.reasoning.decide.rules.waking import cases_changed
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction

MAX_APPENDED = 1_000_000
"""Cells. They are added in one transaction, so that all arrive or none."""

Mode = Literal["create", "append", "replace"]


class Reading(BaseModel, extra="forbid"):
    """What the cells alone do not say."""

    sheet: str | None = None
    decimal: Decimal | None = None
    unknown: list[str] = []
    """More words that mean an unknown value."""
    keep: list[Literal["?", "*"]] = []
    """Marks that are plain values here."""
    nominal: list[str] = []
    ordered: dict[str, list[str]] = {}
    """Each such attribute's values, from worst to best."""
    ignore: list[str] = []


class Imported(CaseSet):
    """A set after an import, and what became of its trees."""

    added: int
    trees: list[TreeChange]


def import_cases(
    db: Database,
    cases: Cases | Sequence[str | Path],
    name: str,
    mode: Mode = "create",
    reading: Reading | None = None,
    max_cells: int | None = None,
) -> Imported:
    """Store the cases of a file, of several files, or of records."""
    reading = reading or Reading()
    given: list[Any] = [cases] if isinstance(cases, str | Path) else list(cases)
    if not (given and all(isinstance(each, str | Path) for each in given)):
        return _store(db, read_cells(given), name, "records", mode, reading, max_cells)
    held = db.read(lambda tx: sets.find_set(tx, name)).attributes if mode == "append" else []
    cells = read_files(given, reading.sheet, [attribute.name for attribute in held])
    source = ", ".join(Path(file).name for file in given)
    return _store(db, cells, name, source, mode, reading, max_cells)


def import_sql(
    db: Database,
    url: str,
    name: str,
    table: str | None = None,
    query: str | None = None,
    mode: Mode = "create",
    reading: Reading | None = None,
) -> Imported:
    """Store the rows of a table or a query, from an SQLAlchemy URL."""
    from beliefgraph.reasoning.cases.sql import read_sql

    if table and query:
        raise InputError("Give a table or a query, not both.")
    cells = read_sql(url, table, query)
    return _store(db, cells, name, cells.name, mode, reading or Reading(), None)


def import_query(
    db: Database,
    query: str,
    name: str,
    parameters: Mapping[str, Any] | None = None,
    snapshot: bool = False,
    mode: Mode = "create",
    reading: Reading | None = None,
    max_cells: int | None = None,
) -> Imported:
    """Make a set of a Cypher query. It is run at each use, unless a `snapshot` copies its rows."""
    reading, cells = reading or Reading(), sets.query_cells(db, query, parameters)
    if snapshot or mode == "append":
        return _store(db, cells, name, f"Cypher: {query}", mode, reading, max_cells)
    if reading.unknown:
        raise InputError("Let the query return null for what is unknown, or give --snapshot.")
    _declare(cells, reading, max_cells)
    found = saving.save_query(db, name, cells, query, parameters or {}, mode == "replace")
    return Imported(**dict(found), added=0, trees=update_trees(db, name, max_cells))


def _store(
    db: Database,
    cells: Cells,
    name: str,
    source: str,
    mode: Mode,
    reading: Reading,
    max_cells: int | None,
) -> Imported:
    _declare(cells, reading, max_cells)
    added = len(cells)
    if mode == "append":
        found = _append(db, cells, name, source, max_cells)
    else:
        before = db.read(lambda tx: store.sets(tx, name))
        found = saving.save_cases(db, name, table_of(cells), source, mode == "replace", cells)
        if before and before[0]["version"] == found.version:
            return Imported(**dict(found), added=0, trees=[])
    return Imported(**dict(found), added=added, trees=update_trees(db, name, max_cells))


def _declare(cells: Cells, reading: Reading, max_cells: int | None) -> None:
    if not len(cells):
        raise InputError(f"{cells.name}: has no cases.")
    sets.refuse_over(max_cells, cells.name, len(cells) * len(cells.columns))
    cells.decimal = reading.decimal or cells.decimal
    forget(cells, reading.unknown)
    for name in map(cells.need, reading.nominal):
        cells.declared[name] = Attribute(name=name)
    for given, values in reading.ordered.items():
        name, order = cells.need(given), tuple(dict.fromkeys(values))
        cells.declared[name] = Attribute(
            name=name, kind="ordered", values=order, direction="rising"
        )
    ignored = set(map(cells.need, reading.ignore))
    for name, column in cells.columns.items():
        marks = tuple(mark for mark in reading.keep if mark in column)
        if marks or name in ignored:
            old = table_of(replace(cells, columns={name: column})).attributes[0]
            kept = old.values if old.numeric else tuple(dict.fromkeys(old.values + marks))
            changes = {"values": kept, "ignored": old.ignored or name in ignored}
            cells.declared[name] = old.model_copy(update=changes)


def _append(db: Database, cells: Cells, name: str, source: str, max_cells: int | None) -> CaseSet:
    if len(cells) * len(cells.columns) > MAX_APPENDED:
        raise LimitError(
            f"{cells.name}: has over {MAX_APPENDED:,} cells. Append it in parts, or import all the"
            " files together with --replace."
        )

    def work(tx: Transaction) -> CaseSet:
        found = sets.find_set(tx, name)
        if found.query:
            raise ConflictError(f'"{name}" is a query, so cases join it by entering the graph.')
        sets.refuse_over(max_cells, name, (found.cases + len(cells)) * len(found.attributes))
        held = Cells(f'The set "{name}"', {each.name: [] for each in found.attributes})
        named = Cells(
            cells.name,
            {held.need(column): values for column, values in cells.columns.items()},
            cells.place,
            # A column that has had no value yet takes its kind from the first that arrive.
            {each.name: each for each in found.attributes if each != Attribute(name=each.name)},
            cells.decimal,
            cells.may_be_comma,
        )
        if len(named.columns) < len(cells.columns):
            raise InputError(f"{cells.name}: has two columns for one of the set's.")
        table = table_of(named)
        first = store.next_row(tx, name)
        for part in sets.batches(saving.case_properties(table, named), len(table.columns)):
            store.add_to_set(tx, name, first, part)
            first += len(part)
        grown = [table[a.name].attribute if a.name in table else a for a in found.attributes]
        store.update_set(tx, name, {"attributes": saving.attributes_text(grown)})
        after = {"cases": found.cases + len(table), "source": source}
        tx.record_change("append cases", f"cases {name}", {"cases": found.cases}, after)
        return sets.find_set(tx, name)

    grown = db.write(work)
    cases_changed(db, name)
    return grown
