"""Stores the values that were inferred for a set's gaps, marked apart from the known ones."""

import json
from collections.abc import Mapping, Sequence

from beliefgraph.errors import ConflictError, InputError
from beliefgraph.reasoning.cases import store
from beliefgraph.reasoning.cases.sets import Fill, batches, case_ids, fills_of, find_set
from beliefgraph.reasoning.decide.rules.waking import cases_changed
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction


def load_fills(db: Database, name: str) -> list[Fill]:
    """Return the filled values of a set, each with its reason."""
    return db.read(lambda tx: fills_of(tx, find_set(tx, name).name, case_ids(tx, name)))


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
        ids, attributes = case_ids(tx, name), {each.name: each for each in found.attributes}
        old, new = _by_row(fills_of(tx, name, ids)), _by_row(fills)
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
