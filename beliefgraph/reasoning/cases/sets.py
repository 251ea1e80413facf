"""Sets of cases in the graph: stored one node a case, or defined by a query that is run anew."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import uuid4

import numpy as np
from pydantic import BaseModel

from beliefgraph.errors import ConflictError, InputError, LimitError, NotFoundError, did_you_mean
from beliefgraph.reasoning.cases import store
from beliefgraph.reasoning.cases.coding import Cells, plain_cell, stored_cells, table_of
from beliefgraph.reasoning.cases.table import Attribute, CaseTable
from beliefgraph.reasoning.decide.rules.waking import cases_changed
from beliefgraph.reasoning.names import checked_name
from beliefgraph.schema.cypher import Limits, guarded_cypher, plain
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import ChangedMeanwhileError, Transaction

QUERY_LIMITS = Limits(seconds=120, rows=2_000_000, characters=512 * 2**20)
MAX_COLUMN_NAME = 1000
MAX_SERVED = 2_000_000
"""The cells that the server loads or stores for one request: about half a minute's work."""


class CaseSet(BaseModel):
    """A set, and what it was made from."""

    name: str
    cases: int
    """For a query, as many as it gave when it was last stored."""
    attributes: list[Attribute]
    declared: list[str] = []
    """The attributes of a query that a user has described. The rest are read anew each time."""
    source: str
    query: str | None = None
    parameters: dict[str, Any] = {}
    models: list[str] = []
    at: datetime
    by: str
    version: int
    """Grows with every change to the set."""


class Fill(BaseModel):
    """A value that was inferred for a gap."""

    row: int
    column: str
    value: str | int | float
    confidence: float
    why: str = ""


def find_set(tx: Transaction, name: str) -> CaseSet:
    """Return a set's description, or raise."""
    if found := store.sets(tx, name):
        return _described(found[0])
    hint = did_you_mean(name, (each["name"] for each in store.sets(tx)))
    raise NotFoundError(f'There is no case set "{name}".{hint}')


def list_sets(db: Database) -> list[CaseSet]:
    """Return every case set."""
    return [_described(each) for each in db.read(store.sets)]


def _described(found: dict[str, Any]) -> CaseSet:
    parsed = {key: json.loads(found[key]) for key in ("attributes", "parameters") if key in found}
    return CaseSet(**found | parsed | {"cases": found.get("selected", found["cases"])})


def delete_set(db: Database, name: str) -> CaseSet:
    """Delete a set and its cases. Models that were learnt from it stay, and still predict."""

    def work(tx: Transaction) -> CaseSet:
        found = find_set(tx, name)
        store.retire(tx, name)
        tx.record_change("delete cases", f"cases {name}", before=_summary(found))
        return found

    found = db.write(work)
    cases_changed(db, name)
    _sweep(db)
    return found


def load_cases(db: Database, name: str, max_cells: int | None = None) -> CaseTable:
    """Return a set as a table. Filled values are in it, and marked."""
    return load_set(db, name, max_cells=max_cells)[1]


def load_set(
    db: Database, name: str, rows: slice = slice(None), max_cells: int | None = None
) -> tuple[CaseSet, CaseTable]:
    """Return a set's description, and its cases or some of them."""

    def work(tx: Transaction) -> tuple[CaseSet, Cells | None, list[Fill]]:
        found = find_set(tx, name)
        if found.query:
            return found, None, []
        refuse_over(max_cells, name, found.cases * len(found.attributes))
        ids, names = _ids(tx, name)[rows], [attribute.name for attribute in found.attributes]
        held: list[list[Any]] = [[] for _ in names]
        for part in batches(ids, len(names)):
            for column, more in zip(held, store.values(tx, part, names), strict=True):
                column += more
            db.progress("Loading cases", len(held[0]), len(ids))
        fills = _fills(tx, name, ids)
        if len(held[0]) != len(ids) or find_set(tx, name).version != found.version:
            raise ChangedMeanwhileError
        columns = dict(zip(names, map(_plain, held), strict=True))
        return found, Cells(name, columns), _standing(fills, columns)

    found, cells, fills = db.read(work)
    if cells is None:
        cells = query_cells(db, found.query or "", found.parameters)
        found.cases, cells.name = len(cells), name
        found.attributes = [each for each in found.attributes if each.name in found.declared]
        refuse_over(max_cells, name, len(cells) * len(cells.columns))
        cells.columns = {key: column[rows] for key, column in cells.columns.items()}
    cells.declared = {attribute.name: attribute for attribute in found.attributes}
    filled: dict[str, dict[int, float]] = {}
    for fill in fills:
        filled.setdefault(fill.column, {})[fill.row] = fill.confidence
    table = table_of(cells)
    found.attributes = list(table.attributes) if found.query else found.attributes
    return found, table.replacing(*(replace(table[c], filled=filled[c]) for c in filled))


def _standing(fills: list[Fill], columns: Mapping[str, list[Any]]) -> list[Fill]:
    """A filled value that someone has since overwritten is a known one."""
    return [fill for fill in fills if columns[fill.column][fill.row] == fill.value]


def _plain(column: list[Any]) -> list[Any]:
    """A user's own Cypher may have put a list or a date in a case."""
    if set(map(type, column)) <= {str, int, float, bool, type(None)}:
        return column
    return [plain_cell(plain(cell)) for cell in column]


def refuse_over(most: int | None, name: str, cells: int) -> None:
    """Raise if a set is too large for a caller that must answer soon."""
    if most is not None and cells > most:
        raise LimitError(f'"{name}" has over {most:,} cells. Use the command line or Python.')


def _ids(tx: Transaction, name: str) -> list[str]:
    rows, ids = store.members(tx, name)
    return [ids[n] for n in np.argsort(rows, kind="stable").tolist()]


def select_cases(
    db: Database,
    query: str,
    parameters: Mapping[str, Any] | None = None,
    limits: Limits = QUERY_LIMITS,
) -> CaseTable:
    """Return the rows of a query that only reads, as cases."""
    return table_of(query_cells(db, query, parameters, limits))


def query_cells(
    db: Database,
    query: str,
    parameters: Mapping[str, Any] | None = None,
    limits: Limits = QUERY_LIMITS,
) -> Cells:
    """Return a query's cells. A node or a map gives a column for each of its properties."""
    rows = guarded_cypher(db, query, parameters, limits)
    maps = {key for row in rows for key, value in row.items() if isinstance(value, dict)}

    def flat(row: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        for key, value in row.items():
            if key not in maps:
                yield key, value
            elif isinstance(value, dict):
                prefix = f"{key}." if len(row) > 1 else ""
                yield from ((prefix + inner, value[inner]) for inner in sorted(value))

    return Cells.of((dict(flat(row)) for row in rows), "The query")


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
            return _described(held)

    def replaced(tx: Transaction) -> dict[str, Any] | None:
        found = store.sets(tx, name)
        if found and not replace:
            raise ConflictError(
                f'There is a case set "{name}". Give --append to add to it, or --replace.'
            )
        return _summary(_described(found[0])) if found else None

    def begin(tx: Transaction) -> None:
        replaced(tx)
        store.begin_draft(tx, key)

    def publish(tx: Transaction) -> CaseSet:
        before = replaced(tx)
        store.publish(tx, key, properties)
        found = find_set(tx, name)
        tx.record_change("import cases", f"cases {name}", before, _summary(found))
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
        _sweep(db)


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


def batches(items: Sequence[Any], width: int) -> Iterator[Sequence[Any]]:
    """Yield as many cases at a time as one statement should carry."""
    size = max(1, store.CELLS_AT_ONCE // max(width, 10))
    return (items[start : start + size] for start in range(0, len(items), size))


def _sweep(db: Database) -> None:
    while db.write(store.sweep):
        db.progress("Removing old cases", 0, None)


def _summary(found: CaseSet) -> dict[str, Any]:
    return found.model_dump(include={"cases", "source", "query"}, exclude_none=True)


def _fills(tx: Transaction, name: str, ids: Sequence[str]) -> list[Fill]:
    marks = dict(store.fills(tx, name))
    return [
        Fill(row=row, **each)
        for row, id in enumerate(ids if marks else ())
        for each in json.loads(marks.get(id, "[]"))
    ]


def load_fills(db: Database, name: str) -> list[Fill]:
    """Return the filled values of a set, each with its reason."""
    return db.read(lambda tx: _fills(tx, find_set(tx, name).name, _ids(tx, name)))


def save_fills(db: Database, name: str, fills: Sequence[Fill], version: int | None = None) -> int:
    """Put these fills in place of the set's earlier ones, and return how many were stored.

    One for a cell that has a known value is passed over. With the `version` of the set that they
    were inferred from, they are refused if it has changed since.
    """

    def work(tx: Transaction) -> int:
        found = find_set(tx, name)
        if found.query:
            raise InputError(f'"{name}" is a query, so it has no cases of its own to fill.')
        if version not in (None, found.version):
            raise ConflictError(f'"{name}" has changed meanwhile. Run the command again.')
        ids, attributes = _ids(tx, name), {each.name: each for each in found.attributes}
        old, new = _by_row(_fills(tx, name, ids)), _by_row(fills)
        stored = 0
        for rows in batches(sorted(old.keys() | new.keys()), len(attributes)):
            changes = []
            held = store.values(tx, [ids[row] for row in rows], list(attributes))
            for row, *cells in zip(rows, *held, strict=True):
                case = dict(zip(attributes, cells, strict=True))
                stale = {f.column: None for f in old.get(row, ()) if case[f.column] == f.value}
                gaps = stale.keys() | {
                    column
                    for column, cell in case.items()
                    if cell is None or (cell == "?" and cell not in attributes[column].values)
                }
                kept = [fill for fill in new.get(row, ()) if fill.column in gaps]
                changes.append(_fill_change(ids[row], stale, kept))
                stored += len(kept)
            store.set_fills(tx, name, changes)
        store.update_set(tx, name, {})
        before = {"filled": sum(map(len, old.values()))}
        tx.record_change("fill cases", f"cases {name}", before, {"filled": stored})
        return stored

    count = db.write(work)
    cases_changed(db, name)
    return count


def _by_row(fills: Sequence[Fill]) -> dict[int, list[Fill]]:
    rows: dict[int, list[Fill]] = {}
    for fill in fills:
        rows.setdefault(fill.row, []).append(fill)
    return rows


def _fill_change(id: str, cleared: Mapping[str, None], fills: list[Fill]) -> store.Properties:
    marks = [fill.model_dump(exclude={"row"}) for fill in fills]
    return {
        "id": id,
        "values": {**cleared, **{fill.column: fill.value for fill in fills}},
        "filled": [fill.column for fill in fills] or None,
        "fills": json.dumps(marks) if marks else None,
    }
