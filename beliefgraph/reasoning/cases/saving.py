"""Stores a table or a query as a set, in batches that nothing sees until the last is in."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import uuid4

from beliefgraph.errors import ConflictError, InputError
from beliefgraph.reasoning.cases import store
from beliefgraph.reasoning.cases.coding import Cells, stored_cells, table_of
from beliefgraph.reasoning.cases.sets import (
    CaseSet,
    batches,
    described,
    find_set,
    in_brief,
    sweep_drafts,
)
from beliefgraph.reasoning.cases.table import Attribute, CaseTable
from beliefgraph.reasoning.decide.rules.waking import cases_changed
from beliefgraph.reasoning.names import checked_name
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction

MAX_COLUMN_NAME = 1000


def save_cases(
    db: Database,
    name: str,
    table: CaseTable,
    source: str,
    replace: bool = False,
    cells: Cells | None = None,
) -> CaseSet:
    """Store a table as a set. `cells` are what it was read from. The same again changes nothing."""
    digest = hashlib.sha256(repr([(c.attribute, c.vague) for c in table.columns]).encode())
    for column in table.columns:
        digest.update(column.data.tobytes())
    properties = {"source": source, "digest": digest.hexdigest()}
    return _save(db, name, table.attributes, properties, case_properties(table, cells), replace)


def save_query(
    db: Database,
    name: str,
    cells: Cells,
    query: str,
    parameters: Mapping[str, Any],
    replace: bool = False,
) -> CaseSet:
    """Store a query as a set. `cells` are what it gives now."""
    properties = {"query": query, "parameters": json.dumps(parameters), "selected": len(cells)}
    declared = list(cells.declared.values())
    digest = hashlib.sha256(repr([query, parameters, declared]).encode()).hexdigest()
    properties |= {"source": "Cypher", "digest": digest, "declared": list(cells.declared)}
    attributes = [
        cells.declared.get(each.name) or each.model_copy(update={"values": ()})
        for each in table_of(cells).attributes
    ]
    return _save(db, name, attributes, properties, [], replace)


def _save(
    db: Database,
    name: str,
    attributes: Sequence[Attribute],
    properties: store.Properties,
    cases: Sequence[store.Properties],
    replace: bool,
) -> CaseSet:
    key = uuid4().hex
    properties |= {"name": checked_name(name), "attributes": attributes_text(attributes)}
    for held in db.read(lambda tx: store.sets(tx, name)):
        if held.get("digest") == properties["digest"] and not replace:
            return described(held)

    def replaced(tx: Transaction) -> dict[str, Any] | None:
        found = store.sets(tx, name)
        if found and not replace:
            raise ConflictError(
                f'There is a case set "{name}". Give --append to add to it, or --replace.'
            )
        return in_brief(described(found[0])) if found else None

    def begin(tx: Transaction) -> None:
        replaced(tx)
        store.begin_draft(tx, key)

    def publish(tx: Transaction) -> CaseSet:
        before = replaced(tx)
        store.publish(tx, key, properties)
        found = find_set(tx, name)
        tx.record_change("import cases", f"cases {name}", before, in_brief(found))
        return found

    db.write(begin)
    try:
        done = 0
        for part in batches(cases, len(attributes)):
            db.write(lambda tx: store.add_to_draft(tx, key, done, part))  # noqa: B023
            done += len(part)
            db.progress("Storing cases", done, len(cases))
        saved = db.write(publish)
        cases_changed(db, name)
        return saved
    finally:
        db.write(lambda tx: store.abandon(tx, key))
        sweep_drafts(db)


def case_properties(table: CaseTable, cells: Cells | None = None) -> "Sequence[store.Properties]":
    """Return each case as the properties of its node."""
    for name in table.names:
        if not 0 < len(name) <= MAX_COLUMN_NAME or "\0" in name:
            raise InputError(
                f'{table.name}: "{name[:60]}" cannot name a column: a name has 1 to'
                f" {MAX_COLUMN_NAME:,} characters, and no null."
            )
    columns = [stored_cells(cells, c) if cells else c.cells() for c in table.columns]
    return _Rows(table.names, columns)


class _Rows(Sequence[store.Properties]):
    """Makes the cases a batch at a time: a million dictionaries would take a gigabyte."""

    def __init__(self, names: list[str], columns: list[list[Any]]) -> None:
        self.names, self.columns = names, columns

    def __len__(self) -> int:
        return len(self.columns[0])

    def __getitem__(self, rows: Any) -> Any:
        parts = zip(*(column[rows] for column in self.columns), strict=True)
        return [dict(zip(self.names, row, strict=True)) for row in parts]


def attributes_text(attributes: Sequence[Attribute]) -> str:
    """Return attributes as JSON, without the many names of one that only names the cases."""
    kept = (
        each.model_copy(update={"values": ()}) if each.ignored and each.kind == "nominal" else each
        for each in attributes
    )
    return json.dumps([each.model_dump(exclude_defaults=True) for each in kept])
