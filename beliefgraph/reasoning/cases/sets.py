"""Sets of cases in the graph: stored one node a case, or defined by a query that is run anew."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
from pydantic import BaseModel

from beliefgraph.errors import LimitError, NotFoundError, did_you_mean
from beliefgraph.reasoning.cases import store
from beliefgraph.reasoning.cases.coding import Cells, plain_cell, table_of
from beliefgraph.reasoning.cases.table import Attribute, CaseTable
from beliefgraph.reasoning.decide.rules.waking import cases_changed
from beliefgraph.schema.cypher import Limits, guarded_cypher, plain
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import ChangedMeanwhileError, Transaction

QUERY_LIMITS = Limits(seconds=120, rows=2_000_000, characters=512 * 2**20)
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
        return described(found[0])
    hint = did_you_mean(name, (each["name"] for each in store.sets(tx)))
    raise NotFoundError(f'There is no case set "{name}".{hint}')


def list_sets(db: Database) -> list[CaseSet]:
    """Return every case set."""
    return [described(each) for each in db.read(store.sets)]


def described(found: dict[str, Any]) -> CaseSet:
    """Return a set from its node's properties."""
    parsed = {key: json.loads(found[key]) for key in ("attributes", "parameters") if key in found}
    return CaseSet(**found | parsed | {"cases": found.get("selected", found["cases"])})


def delete_set(db: Database, name: str) -> CaseSet:
    """Delete a set and its cases. Models that were learnt from it stay, and still predict."""

    def work(tx: Transaction) -> CaseSet:
        found = find_set(tx, name)
        store.retire(tx, name)
        tx.record_change("delete cases", f"cases {name}", before=in_brief(found))
        return found

    found = db.write(work)
    cases_changed(db, name)
    sweep_drafts(db)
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
        ids, names = case_ids(tx, name)[rows], [attribute.name for attribute in found.attributes]
        held: list[list[Any]] = [[] for _ in names]
        for part in batches(ids, len(names)):
            for column, more in zip(held, store.values(tx, part, names), strict=True):
                column += more
            db.progress("Loading cases", len(held[0]), len(ids))
        fills = fills_of(tx, name, ids)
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


def case_ids(tx: Transaction, name: str) -> list[str]:
    """Return the ids of a set's nodes, in the order of its rows."""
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


def batches(items: Sequence[Any], width: int) -> Iterator[Sequence[Any]]:
    """Yield as many cases at a time as one statement should carry."""
    size = max(1, store.CELLS_AT_ONCE // max(width, 10))
    return (items[start : start + size] for start in range(0, len(items), size))


def sweep_drafts(db: Database) -> None:
    """Remove the cases of sets that were replaced, deleted or never finished."""
    while db.write(store.sweep):
        db.progress("Removing old cases", 0, None)


def in_brief(found: CaseSet) -> dict[str, Any]:
    """Return what the log of changes keeps of a set."""
    return found.model_dump(include={"cases", "source", "query"}, exclude_none=True)


def fills_of(tx: Transaction, name: str, ids: Sequence[str]) -> list[Fill]:
    """Return the filled values of some cases. Rows count within `ids`."""
    marks = dict(store.fills(tx, name))
    return [
        Fill(row=row, **each)
        for row, id in enumerate(ids if marks else ())
        for each in json.loads(marks.get(id, "[]"))
    ]
