"""What a set's columns hold: showing them, and saying what they are."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel

from beliefgraph.errors import InputError
from beliefgraph.reasoning.cases import store
from beliefgraph.reasoning.cases.bands import banded
from beliefgraph.reasoning.cases.coding import Cells, table_of
from beliefgraph.reasoning.cases.saving import attributes_text
from beliefgraph.reasoning.cases.sets import CaseSet, find_set, load_set
from beliefgraph.reasoning.cases.table import Attribute, Column, Direction, Kind, label
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction
from beliefgraph.words import first_few

SHOWN_VALUES, TOLD_VALUES = 30, 5


class ColumnSummary(BaseModel):
    """An attribute, and how the cases fall on it."""

    name: str
    kind: Kind
    direction: Direction | None
    ignored: bool
    cuts: list[float]
    counts: dict[str, int]
    """By value or band: all in their order, or else the commonest."""
    distinct: int
    low: float | None
    high: float | None
    unknown: int
    vague: int
    """Cells that hold "don't care" or a distribution."""
    filled: int

    @property
    def nature(self) -> str:
        """Its kind, in words."""
        return ", ".join(filter(None, (self.kind, self.direction, "ignored" * self.ignored)))

    @property
    def holds(self) -> str:
        """Its values, in words."""
        limits = [f" up to {label(cut)}" for cut in self.cuts] + [""] * len(self.counts)
        named = zip(self.counts.items(), limits, strict=False)
        told = [f"{value[:40]}{limit} ({count:,})" for (value, count), limit in named]
        if told:
            total = max(self.distinct if not self.cuts else 0, len(told))
            return first_few(told, total, TOLD_VALUES)
        return "" if self.low is None else f"{label(self.low)} to {label(self.high)}"


class ShownSet(CaseSet):
    """A set, with its columns and some of its cases."""

    columns: list[ColumnSummary]
    rows: list[dict[str, Any]]


class CaseRow(BaseModel):
    """A case, and which of its values were inferred."""

    row: int
    values: dict[str, Any]
    filled: dict[str, float]


def show_set(db: Database, name: str, limit: int = 10, max_cells: int | None = None) -> ShownSet:
    """Return a set, a summary of each column, and its first cases."""
    found, table = load_set(db, name, max_cells=max_cells)
    rows = table.take(range(min(limit, len(table)))).records()
    return ShownSet(**dict(found), columns=list(map(summary, table.columns)), rows=rows)


def case_rows(db: Database, name: str, offset: int = 0, limit: int = 100) -> list[CaseRow]:
    """Return some of a set's cases, in order."""
    _, table = load_set(db, name, slice(offset, offset + limit))
    return [
        CaseRow(
            row=offset + row,
            values=values,
            filled={c.name: c.filled[row] for c in table.columns if row in c.filled},
        )
        for row, values in enumerate(table.records())
    ]


def summary(column: Column) -> ColumnSummary:
    """Return how the cases fall on a column."""
    attribute, known = column.attribute, column.data[column.known]
    counts = {}
    if values := attribute.values:
        found = np.bincount(column.discrete().data[column.known], minlength=len(values))
        shown = range(len(values)) if len(values) <= SHOWN_VALUES else np.argsort(-found)
        counts = {values[code]: int(found[code]) for code in shown[:SHOWN_VALUES]}
    measured = attribute.numeric and len(known)
    return ColumnSummary(
        **attribute.model_dump(exclude={"values"}),
        counts=counts,
        distinct=len(np.unique(known)),
        low=known.min() if measured else None,
        high=known.max() if measured else None,
        unknown=len(column.data) - len(known) - len(column.vague),
        vague=len(column.vague),
        filled=len(column.filled),
    )


def set_attribute(
    db: Database,
    name: str,
    column: str,
    *,
    kind: Kind | None = None,
    order: Sequence[str] = (),
    direction: Direction | None = None,
    bands: int | Sequence[str] | None = None,
    cuts: Sequence[float] = (),
    ignored: bool | None = None,
    max_cells: int | None = None,
) -> ColumnSummary:
    """Say what a column is. Its cases keep their values, and trees keep theirs until updated.

    `order` lists an ordered attribute's values. A `kind` clears the bands and the direction.
    """
    found = load_set(db, name, max_cells=max_cells)[1][column]
    old = found.attribute
    if order and kind not in (None, "ordered"):
        raise InputError("Only an ordered attribute has an order.")
    if order or kind or (direction and old.kind == "nominal"):
        kind = kind or "ordered"
        plain = Column(Attribute(name=column, kind=old.kind), found.data, found.vague)
        values = (plain if old.numeric else found).discrete().attribute.values
        new = Attribute(
            name=column,
            kind=kind,
            values=() if kind == "numeric" else tuple(dict.fromkeys(order or values)),
            direction="rising" if kind == "ordered" else None,
        )
        found = table_of(Cells(name, {column: found.cells()}, declared={column: new})).columns[0]
    attribute = banded(found, bands, cuts) if bands is not None or cuts else found.attribute
    changes = {
        "direction": direction or attribute.direction,
        "ignored": old.ignored if ignored is None else ignored,
    }
    attribute = attribute.model_copy(update=changes)

    def work(tx: Transaction) -> None:
        held = find_set(tx, name)
        by_name = {each.name: each for each in held.attributes} | {column: attribute}
        declared = sorted({*held.declared, column}) if held.query else None
        text = attributes_text(list(by_name.values()))
        store.update_set(tx, name, {"attributes": text, "declared": declared})
        before, after = (each.model_dump(exclude={"values"}) for each in (old, attribute))
        tx.record_change("set attribute", f"cases {name}", before, after)

    if attribute != old:
        db.write(work)
    return summary(Column(attribute, found.data, found.vague, found.filled))
